"""The summarize stage: run the summarizer and the entry hooks on a page."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import fields, is_dataclass, replace
from pathlib import Path

from gistmill.config import Config
from gistmill.entry import Entry, SummarizerSpec
from gistmill.page import Page
from gistmill.pipeline.plugins import Plugin
from gistmill.site_profile import Template
from gistmill.summarizers import (
    SUMMARIZERS,
    Document,
    Summarizer,
    Summary,
    create_summarizer,
    summarize,
)

#: Inspector requests can name an unbounded number of option combinations.
MAX_CACHED_SUMMARIZERS = 256


class SummarizeStage:
    def __init__(
        self, config: Config, plugins: Sequence[Plugin], instances: Mapping[str, Summarizer]
    ) -> None:
        self._config, self._plugins = config, plugins
        self.registry = dict(SUMMARIZERS)
        self._plugins_by_summarizer: dict[str, Plugin] = {}
        self.templates: dict[str, Template] = {}
        #: Loads a stored page's template by its id.
        self.load_template: Callable[[str], Template | None] = lambda template_id: None
        self._instances = dict(instances)
        for plugin in plugins:
            summarizers = plugin.get_summarizers()
            self.registry |= summarizers
            self._plugins_by_summarizer |= dict.fromkeys(summarizers, plugin)
        for rule in config.rules:
            self.get_summarizer(rule.summarizer)

    def summarize(
        self, page: Page, spec: SummarizerSpec, sentences: Sequence[str] | None = None
    ) -> Summary:
        summarizer = self.get_summarizer(spec)
        plugin = self._plugins_by_summarizer.get(spec.name)
        with plugin.wrap_errors() if plugin else nullcontext():
            return summarize(
                Document(page, sentences, self.get_template(page)), summarizer, spec.budget
            )

    def build_entry(
        self, page: Page, spec: SummarizerSpec | None = None, sentences: Sequence[str] | None = None
    ) -> Entry:
        """Summarize `page`, by default as its rule specifies. An entry hook may raise Drop."""
        spec = spec or self._config.get_rule(page.url).summarizer
        return self.build_entry_from_summary(page, spec, self.summarize(page, spec, sentences))

    def build_entry_from_summary(self, page: Page, spec: SummarizerSpec, summary: Summary) -> Entry:
        """Return the entry that has `summary`, after the entry hooks."""
        entry = Entry(
            page=page,
            title=page.title,
            description=page.description,
            summary=summary.text,
            reason=summary.reason,
            keywords=summary.keywords,
            fields=page.fields,
            choice=spec,
            plugins=tuple(plugin.name for plugin in self._plugins),
        )
        for plugin in self._plugins:
            entry = plugin.process_entry(entry)
        return entry

    def rebuild_entry(self, entry: Entry, spec: SummarizerSpec | None = None) -> Entry:
        """Summarize a stored entry's page again."""
        return replace(self.build_entry(entry.page, spec), private=entry.private)

    def add_templates(self, templates: Iterable[Template]) -> None:
        self.templates.update({template.id: template for template in templates})

    def get_template(self, page: Page) -> Template | None:
        is_unloaded = page.template_id and page.template_id not in self.templates
        if is_unloaded and (template := self.load_template(page.template_id)):
            self.templates[template.id] = template
        return self.templates.get(page.template_id)

    def get_summarizer(self, spec: SummarizerSpec) -> Summarizer:
        """Return the cached summarizer for `spec`. Raises ConfigError if `spec` is invalid."""
        if (key := str(spec)) not in self._instances:
            if len(self._instances) >= MAX_CACHED_SUMMARIZERS:
                self._instances.popitem()  # Evict the newest, so that the config's own stay cached.
            paths = {name: str(path) for name, path in self.resolve_option_paths(spec).items()}
            resolved = replace(spec, options={**spec.options, **paths})
            self._instances[key] = create_summarizer(resolved, self.registry)
        return self._instances[key]

    def resolve_option_paths(self, spec: SummarizerSpec) -> dict[str, Path]:
        """Return the existing paths that `spec`'s options name, relative to the config file."""
        cls = self.registry.get(spec.name)
        options = fields(cls) if is_dataclass(cls) else ()
        paths = {
            option.name: Path(self._config.file).parent / str(spec.options[option.name])
            for option in options
            if option.metadata.get("path") and option.name in spec.options
        }
        return {name: path for name, path in paths.items() if path.exists()}
