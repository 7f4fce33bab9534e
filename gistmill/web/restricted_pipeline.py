"""The pipeline as requests may use it: with validated options and serialized plugin calls."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from threading import Lock

from gistmill.config import Config
from gistmill.config.schema import build_unknown_name_error
from gistmill.entry import Entry, SummarizerSpec
from gistmill.errors import Drop
from gistmill.page import Page, Response
from gistmill.pipeline import Pipeline
from gistmill.pipeline.exclusion import get_exclusion_reason
from gistmill.pipeline.explanation import Explanation, explain
from gistmill.web.controls import Control, build_controls


class RestrictedPipeline:
    def __init__(self, config: Config) -> None:
        self.config = config
        self.pipeline = Pipeline(config)
        # A crawl calls each plugin from one thread, so plugins need not be thread-safe.
        self._lock = Lock()

    def list_controls(self, name: str) -> list[Control]:
        return build_controls(name, self.pipeline.summarize_stage.registry)

    def sanitize_spec(self, stored: SummarizerSpec, url: str) -> SummarizerSpec:
        """Return `stored` without the free-text options that the server's config lacks.

        An index is untrusted input, and such an option could name any file.
        """
        config = self.config
        if stored.name not in self.pipeline.summarize_stage.registry:
            return replace(config.get_rule(url).summarizer, budget=stored.budget)
        configured_options = [
            r.summarizer.options for r in config.rules if r.summarizer.name == stored.name
        ]
        controls = {control.name: control for control in self.list_controls(stored.name)}

        def is_safe(key: str, value: object) -> bool:
            if any(key in options and options[key] == value for options in configured_options):
                return True
            if not (control := controls.get(key)) or control.kind == "fixed":
                return False
            return control.kind != "many" or set(control.format_values(value)) <= set(
                control.choices
            )

        return replace(stored, options={k: v for k, v in stored.options.items() if is_safe(k, v)})

    def apply_options(
        self, base: SummarizerSpec, user_input: Mapping[str, Sequence[str]]
    ) -> SummarizerSpec:
        """Return `base` with a form's options applied. Default values are omitted."""
        controls = {control.name: control for control in self.list_controls(base.name)}
        options = dict(base.options)
        for key, values in user_input.items():
            if not (control := controls.get(key)):
                raise build_unknown_name_error(f"{base.name} option", key, controls)
            # A form sends the entry's own value back, and that may be beyond a request's bounds.
            if key in options and set(filter(None, values)) == set(
                control.format_values(options[key])
            ):
                continue
            options[key] = control.parse(values)
            if options[key] == control.default:
                del options[key]
        return replace(base, options=options)

    def explain(self, page: Page, spec: SummarizerSpec) -> Explanation:
        with self._lock:
            explanation = explain(self.pipeline, page, spec)
            _ = explanation.reasons  # They run a plugin's code too.
            return explanation

    def build_entries(self, response: Response, spec: SummarizerSpec) -> list[Entry]:
        """Return the entries that a crawl would store. Raises Drop if there are none."""
        with self._lock:
            parsed = self.pipeline.parse_stage.parse(response)
            if reason := get_exclusion_reason(self.config, response, parsed.page):
                raise Drop(reason)
            entries = self.pipeline.build_entries(parsed)
            return [
                entry
                if entry.choice == spec
                else self.pipeline.summarize_stage.build_entry(entry.page, spec)
                for entry in entries
            ]
