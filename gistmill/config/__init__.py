"""The typed crawl config."""

from gistmill.config.load import (
    BUDGET_KEYS,
    load_config,
    load_crawl_config,
    override_summarizer,
    prefix_config_errors,
)
from gistmill.config.model import DEFAULT_INDEX, Config, Content, Fetch, Rule

__all__ = [
    "BUDGET_KEYS",
    "DEFAULT_INDEX",
    "Config",
    "Content",
    "Fetch",
    "Rule",
    "load_config",
    "load_crawl_config",
    "override_summarizer",
    "prefix_config_errors",
]
