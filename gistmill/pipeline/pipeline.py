"""The three stages in sequence, sharing one set of loaded plugins."""

from collections.abc import Mapping, Sequence
from functools import cached_property

from gistmill.config import Config, prefix_config_errors
from gistmill.entry import Entry
from gistmill.errors import Drop
from gistmill.pipeline.classify import ClassifyStage
from gistmill.pipeline.fingerprint import compute_fingerprint
from gistmill.pipeline.parse import ParseResult, ParseStage
from gistmill.pipeline.plugins import load_plugins
from gistmill.pipeline.summarize import SummarizeStage
from gistmill.site_profile import Template
from gistmill.summarizers import Summarizer


class Pipeline:
    """Loads and validates everything that a config names. After that, each stage is pure."""

    def __init__(
        self,
        config: Config,
        extra_plugins: Sequence[object] = (),
        instances: Mapping[str, Summarizer] | None = None,
    ) -> None:
        """`instances` holds summarizers that the caller has created, by name."""
        self._config = config
        with prefix_config_errors(config.file):
            self.plugins = load_plugins(config, extra_plugins)
            self.parse_stage = ParseStage(config, self.plugins)
            self.classify_stage = ClassifyStage(config, self.plugins)
            self.summarize_stage = SummarizeStage(config, self.plugins, instances or {})

    def build_entries(
        self,
        parsed: ParseResult,
        templates: Sequence[Template] = (),
        sentences: Sequence[str] | None = None,
    ) -> list[Entry]:
        """Classify and summarize, giving an entry for each part. Raises Drop if none remains."""
        entries, drop_reason = [], ""
        self.summarize_stage.add_templates(templates)
        for page in self.classify_stage.classify(parsed, templates):
            try:
                entries.append(self.summarize_stage.build_entry(page, sentences=sentences))
            except Drop as drop:
                drop_reason = str(drop)
        if not entries:
            raise Drop(drop_reason)
        return entries

    def notify_crawl_finished(self, counts: Mapping[str, int]) -> None:
        for plugin in self.plugins:
            plugin.call_hook("crawl_finished", counts=counts, index=self._config.index)

    def find_missing_plugins(self, entry: Entry) -> list[str]:
        """Return the names of the plugins that processed `entry` and are not loaded."""
        loaded_names = {plugin.name for plugin in self.plugins}
        return [name for name in entry.plugins if name not in loaded_names]

    def get_fingerprint(self, url: str) -> str:
        """Return a digest that changes whenever the same response could give another entry."""
        return self.fingerprints[self._config.get_rule(url).match]

    @cached_property
    def fingerprints(self) -> Mapping[str, str]:
        """The fingerprint of each rule, by its glob."""
        resolve_paths = self.summarize_stage.resolve_option_paths
        return {
            rule.match: compute_fingerprint(
                self._config, rule, self.plugins, resolve_paths(rule.summarizer).values()
            )
            for rule in reversed(self._config.rules)
        }
