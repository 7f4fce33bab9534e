"""Format a summarizer spec as config lines and command-line flags."""

import json
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from itertools import starmap

from gistmill.config import Config, Rule, load_config
from gistmill.entry import SummarizerSpec
from gistmill.web.controls import Control


def find_rule(config: Config, url: str) -> Rule | None:
    """Return the configured rule that governs `url`, if there is one."""
    rule = config.get_rule(url)
    return rule if rule in config.rule else None


def format_config_lines(
    spec: SummarizerSpec, config: Config, url: str, controls: Sequence[Control]
) -> str:
    """Return the `[summarizer]` table, or the whole `[[rule]]`, that applies `spec` to `url`."""
    summarizer = {"name": spec.name, **_get_limits(spec), **spec.options}
    if not (rule := find_rule(config, url)):
        return _format_table("[summarizer]", summarizer)
    # A rule inherits the top-level options of the same summarizer, unless it resets them.
    inherited = config.summarizer.options if config.summarizer.name == spec.name else {}
    defaults = {
        c.name: c.default for c in controls if c.name in inherited and c.name not in summarizer
    }
    inheriting = asdict(
        Rule("", content=config.content, lang=config.lang, render=config.fetch.render)
    )
    own = {key: value for key, value in asdict(rule).items() if value != inheriting[key]}
    return _format_table("[[rule]]", own | {"summarizer": summarizer | defaults})


def _format_table(header: str, settings: Mapping[str, object]) -> str:
    return "\n".join([header, *starmap(_format_pair, settings.items())])


def _format_pair(key: str, value: object) -> str:
    """Except for tables, JSON values are valid TOML."""
    key = key if key.isidentifier() and key.isascii() else json.dumps(key, ensure_ascii=False)
    if isinstance(value, Mapping):
        return f"{key} = {{ {', '.join(starmap(_format_pair, value.items()))} }}"
    return f"{key} = {json.dumps(value, ensure_ascii=False, default=str)}"


def build_location_flags(config: Config, location: str) -> list[str]:
    """Return the flags that select the same config and index."""
    flags = [f"--config {shlex.quote(config.file)}"] if config.file else []
    is_implied = load_config(config.file or None).index == config.index
    return flags if is_implied else [*flags, f"--index {shlex.quote(location)}"]


def build_spec_flags(spec: SummarizerSpec) -> list[str]:
    limits = (f"--{key.replace('_', '-')} {limit}" for key, limit in _get_limits(spec).items())
    return [f"--summarizer {shlex.quote(str(spec))}", *limits]


def _get_limits(spec: SummarizerSpec) -> dict[str, float]:
    return {key: limit for key, limit in asdict(spec.budget).items() if limit}
