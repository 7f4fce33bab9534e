"""The views that run a summarizer: an entry, its comparison, and pasted text."""

from functools import partial
from typing import Any

from flask import abort, render_template, request

from gistmill.entry import Entry, SummarizerSpec
from gistmill.errors import ConfigError, Drop, GistmillError, Unreadable
from gistmill.evaluation.sample import count_differences, sample_entries
from gistmill.index.profiles import load_template
from gistmill.ingest.diagnostics import explain_missing_entry
from gistmill.page import Response
from gistmill.pipeline.explanation import collect_votes, list_comparison_specs
from gistmill.processors.formats import sniff_text_type
from gistmill.search import Index
from gistmill.urls import normalize_document_url, normalize_seed_url
from gistmill.web.charts import build_explanation_view
from gistmill.web.index_scans import IndexScans
from gistmill.web.login import is_public_request
from gistmill.web.parameters import get_integer_parameter
from gistmill.web.restricted_pipeline import RestrictedPipeline
from gistmill.web.settings import (
    build_location_flags,
    build_spec_flags,
    find_rule,
    format_config_lines,
)
from gistmill.web.summarizer_parameters import BUDGETS, SummarizerParameters

FORMATS = {"text/html": "HTML", "text/markdown": "Markdown", "text/plain": "Plain text"}
#: The URL of a pasted page that was given none.
PASTED_URL = "https://pasted.invalid/"
#: A plugin can split a page into any number of entries, and each is summarized and drawn.
MAX_PASTED_PARTS = 10
DEFAULT_SAMPLE_SIZE, MAX_SAMPLE_SIZE = 10, 50

View = tuple[str, int]


class EntryViews:
    def __init__(self, index: Index, restricted: RestrictedPipeline, scans: IndexScans) -> None:
        self._index, self._scans = index, scans
        self._restricted = restricted
        restricted.pipeline.summarize_stage.load_template = partial(load_template, index.store)
        self._location_flags = build_location_flags(restricted.config, index.store.location)

    def entry(self) -> View:
        context = self._load_entry_context()
        entry, base_spec = context["entry"], context["base_spec"]
        parameters = SummarizerParameters(self._restricted, base_spec)
        spec, view, error_message = base_spec, None, ""
        try:
            spec = parameters.build_spec(parameters.name)
            view = build_explanation_view(self._restricted.explain(entry.page, spec))
        except GistmillError as error:
            error_message = str(error)
        html = render_template(
            "entry.html",
            **context,
            view=view,
            template=self._restricted.pipeline.summarize_stage.get_template(entry.page),
            spec=spec,
            error_message=error_message,
            controls=self._restricted.list_controls(spec.name),
            link_parameters=parameters.get_link_parameters(spec if view else None),
            rule=find_rule(self._restricted.config, entry.url),
            config_lines=format_config_lines(
                spec,
                self._restricted.config,
                entry.url,
                self._restricted.list_controls(spec.name),
            ),
            flags=self._location_flags + build_spec_flags(spec),
        )
        return html, 400 if error_message else 200

    def compare(self) -> View:
        if "url" not in request.args:
            return self._compare_sample()
        context = self._load_entry_context()
        parameters = SummarizerParameters(self._restricted, context["base_spec"])
        specs, explanations, failures = self._list_specs(parameters, context["base_spec"]), [], {}
        for spec in specs:
            try:
                explanations.append(self._restricted.explain(context["entry"].page, spec))
            except GistmillError as error:
                failures[str(spec)] = str(error)
        html = render_template(
            "compare.html",
            **context,
            spec=specs[0],
            link_parameters=parameters.get_link_parameters(),
            explanations=explanations,
            failures=failures,
            votes=collect_votes(explanations),
        )
        return html, 200

    def paste(self) -> View:
        pipeline = self._restricted.pipeline
        text, spec = request.form.get("text", ""), self._restricted.config.summarizer
        parts, exclusion_reason, error_message = [], "", ""
        try:
            if request.method == "POST":
                response = _build_pasted_response(text)
                spec = self._restricted.config.get_rule(response.url).summarizer
                parameters = SummarizerParameters(self._restricted, spec)
                spec = parameters.build_spec(parameters.name)
                for entry in self._restricted.build_entries(response, spec)[:MAX_PASTED_PARTS]:
                    parts.append(
                        (
                            entry,
                            build_explanation_view(self._restricted.explain(entry.page, spec)),
                        )
                    )
        except (Drop, Unreadable) as error:
            exclusion_reason = str(error)
        except GistmillError as error:
            error_message = str(error)
        html = render_template(
            "paste.html",
            text=text,
            formats=FORMATS,
            budgets=BUDGETS,
            summarizers=list(pipeline.summarize_stage.registry),
            parts=parts,
            exclusion_reason=exclusion_reason,
            error_message=error_message,
        )
        return html, 400 if error_message else 200

    def _compare_sample(self) -> View:
        size = get_integer_parameter("sample", DEFAULT_SAMPLE_SIZE, 1, MAX_SAMPLE_SIZE)
        listed = self._scans.get_entry_lists(is_public_request())["all"]
        entries = sample_entries(self._index, listed, size)
        base_spec = self._restricted.config.summarizer
        if entries:
            base_spec = self._restricted.sanitize_spec(entries[0].choice, entries[0].url)
        parameters = SummarizerParameters(self._restricted, base_spec)
        specs = self._list_specs(parameters, base_spec)
        pages = [[self._restricted.explain(e.page, spec) for spec in specs] for e in entries]
        html = render_template(
            "sample.html",
            size=size,
            pages=list(zip(entries, pages, strict=True)),
            differences=count_differences(pages),
            budgets=BUDGETS,
            spec=specs[0],
            link_parameters=parameters.get_link_parameters(),
        )
        return html, 200

    def _list_specs(
        self, parameters: SummarizerParameters, base_spec: SummarizerSpec
    ) -> list[SummarizerSpec]:
        specs = list_comparison_specs(self._restricted.pipeline, base_spec)
        return [parameters.build_spec(spec.name) for spec in specs]

    def _load_entry_context(self) -> dict[str, Any]:
        """Return the template context for the entry that the request names."""
        url, part = request.args.get("url", ""), get_integer_parameter("part", 0, 0, 10**9)
        parts = self._index.parts(url) or self._index.parts(normalize_document_url(url))
        if is_public_request():
            parts = [entry for entry in parts if not entry.private]
        if not parts:
            cause = explain_missing_entry(
                self._index.store, normalize_document_url(url) or url, is_public=is_public_request()
            )
            abort(404, f"{url} has no entry: {cause}." if url else "No entry was named.")
        if not (entry := next((each for each in parts if each.part == part), None)):
            abort(404, f"{url} has no part {part}.")
        base_spec = self._restricted.sanitize_spec(entry.choice, entry.url)
        return {
            "entry": entry,
            "parts": parts,
            "base_spec": base_spec,
            "missing": self._list_missing(entry, base_spec),
            "budgets": BUDGETS,
            "summarizers": list(self._restricted.pipeline.summarize_stage.registry),
        }

    def _list_missing(self, entry: Entry, base_spec: SummarizerSpec) -> list[str]:
        """Return the plugins, summarizer and options that the server's config lacks."""
        missing = [
            f"the plugin {name}" for name in self._restricted.pipeline.find_missing_plugins(entry)
        ]
        if base_spec.name != entry.choice.name:
            return [*missing, f"the summarizer {entry.choice.name}"]
        return missing + [
            f"the option {k}" for k in entry.choice.options if k not in base_spec.options
        ]


def _build_pasted_response(text: str) -> Response:
    """Return `text` as a response. Its URL only selects rules, and is not fetched."""
    if (media_type := request.form.get("format") or sniff_text_type(text.encode())) not in FORMATS:
        raise ConfigError(f"the format must be one of {', '.join(FORMATS)}")
    url = normalize_seed_url(request.form.get("url", "").strip() or PASTED_URL)
    return Response(url, text.encode(), {"content-type": f"{media_type}; charset=utf-8"})
