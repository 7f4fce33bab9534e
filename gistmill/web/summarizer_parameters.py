"""The summarizer, budget and options that a request sets, which its page's links pass on.

`option.NAME` applies to the request's summarizer. Links name an option that only some summarizers
have as `option.SUMMARIZER.NAME`, so that it stays set while another summarizer is shown.
"""

from dataclasses import asdict, fields

from flask import request

from gistmill.config import override_summarizer
from gistmill.entry import SummarizerSpec
from gistmill.summarizers.base import SamplingSummarizer
from gistmill.web.parameters import get_integer_parameter
from gistmill.web.restricted_pipeline import RestrictedPipeline

#: Each limit's label, and the most that a request may ask: a longer summary ranks more sentences.
BUDGETS = {
    "max_chars": ("Characters", 5000),
    "max_words": ("Words", 1000),
    "max_sentences": ("Sentences", 50),
}
OPTION = "option."
SHARED_OPTIONS = frozenset(option.name for option in fields(SamplingSummarizer))


class SummarizerParameters:
    def __init__(self, restricted: RestrictedPipeline, base_spec: SummarizerSpec) -> None:
        self._restricted, self._base_spec = restricted, base_spec
        self.name = request.values.get("summarizer") or base_spec.name
        self._options = {
            self._qualify_option(key.removeprefix(OPTION)): values
            for key, values in request.args.lists()
            if key.startswith(OPTION)
        }

    def build_spec(self, name: str) -> SummarizerSpec:
        """Return summarizer `name` with the request's settings. Raises ConfigError if invalid."""
        shared_names = SHARED_OPTIONS & {
            control.name for control in self._restricted.list_controls(name)
        }
        options = {
            key.removeprefix(f"{name}."): values
            for key, values in self._options.items()
            if key in shared_names or key.startswith(f"{name}.")
        }
        return self._restricted.apply_options(_apply_budget(self._get_initial_spec(name)), options)

    def get_link_parameters(self, spec: SummarizerSpec | None = None) -> dict[str, object]:
        """Return the parameters to pass on, without the options that `spec` leaves unchanged."""
        # A form submits every field, but a link has only those that the user has set.
        is_form = request.args.keys() >= BUDGETS.keys()
        unchanged = self._find_unchanged_options(spec) if spec and is_form else set()
        options = {OPTION + k: values for k, values in self._options.items() if k not in unchanged}
        return {
            **{key: request.args.get(key) or None for key in ("summarizer", *BUDGETS)},
            **options,
        }

    def _find_unchanged_options(self, spec: SummarizerSpec) -> set[str]:
        initial = self._get_initial_spec(spec.name).options
        return {
            self._qualify_option(control.name)
            for control in self._restricted.list_controls(spec.name)
            if spec.options.get(control.name) == initial.get(control.name)
        }

    def _get_initial_spec(self, name: str) -> SummarizerSpec:
        base_spec = self._base_spec
        return (
            base_spec if name == base_spec.name else SummarizerSpec(name, budget=base_spec.budget)
        )

    def _qualify_option(self, key: str) -> str:
        return key if key in SHARED_OPTIONS or "." in key else f"{self.name}.{key}"


def _apply_budget(spec: SummarizerSpec) -> SummarizerSpec:
    """Apply the request's limits. As on the command line, they replace the budget."""
    initial = asdict(spec.budget)
    limits = {
        key: get_integer_parameter(key, 0, 1, max(max_value, initial[key] or 0)) or None
        for key, (_, max_value) in BUDGETS.items()
    }
    return override_summarizer(spec, None, **limits)
