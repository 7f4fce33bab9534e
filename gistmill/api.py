"""Summaries from Python, with no crawl and no index."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from os import PathLike
from pathlib import Path
from typing import Any

from gistmill.config import BUDGET_KEYS, load_config, override_summarizer
from gistmill.entry import Entry
from gistmill.errors import ConfigError
from gistmill.page import Page, Response
from gistmill.pipeline import ParseResult, Pipeline
from gistmill.processors.text import parse_text_blocks
from gistmill.summarizers import Summarizer

ConfigFile = str | PathLike[str] | None


def summarize(
    text: str,
    summarizer: str | Summarizer | None = None,
    *,
    title: str = "",
    config: ConfigFile = None,
    plugins: Sequence[object] = (),
    **settings: Any,
) -> Entry:
    """Summarize plain text.

    `settings` are `lang`, the budget's limits, such as `max_chars`, and the summarizer's options.
    `plugins` are modules or objects with hooks, which run after those of `config`.
    """
    pipeline = _get_pipeline(config, summarizer, plugins, settings)
    page = Page("", parse_text_blocks(text), title, media_type="text/plain")
    return pipeline.build_entries(ParseResult(page))[0]


def process(
    body: bytes | str,
    url: str = "",
    *,
    media_type: str = "text/html",
    summarizer: str | Summarizer | None = None,
    config: ConfigFile = None,
    plugins: Sequence[object] = (),
    **settings: Any,
) -> Entry:
    """Find a document's main content and summarize it. `settings` are as for `summarize`.

    Raises Unreadable if there is no page in `body`, and Drop if a plugin drops it.
    """
    if isinstance(body, str):
        body, media_type = body.encode(errors="replace"), f"{media_type}; charset=utf-8"
    pipeline = _get_pipeline(config, summarizer, plugins, settings)
    response = Response(url, body, {"content-type": media_type})
    return pipeline.build_entries(pipeline.parse_stage.parse(response))[0]


def _get_pipeline(
    config: ConfigFile,
    summarizer: str | Summarizer | None,
    plugins: Sequence[object],
    settings: dict[str, Any],
) -> Pipeline:
    flags = {name: settings.pop(name) for name in ("lang", *BUDGET_KEYS) if name in settings}
    instances = {}
    if isinstance(summarizer, Summarizer):
        if settings:
            raise ConfigError(f"a summarizer instance takes no options: {', '.join(settings)}")
        name = type(summarizer).__name__.lower()
        instances, summarizer = {name: summarizer}, name
    if settings:
        spec = override_summarizer(load_config(config).summarizer, summarizer)
        summarizer = str(replace(spec, options={**spec.options, **settings}))
    if plugins or instances:
        loaded = load_config(config, summarizer=summarizer, **flags)
        if instances:  # The config's options belong to its own summarizer.
            loaded = replace(loaded, summarizer=replace(loaded.summarizer, options={}))
        return Pipeline(loaded, plugins, instances)
    config_mtime = Path(config).stat().st_mtime_ns if config and Path(config).exists() else 0
    return _load_pipeline(
        str(config) if config else None, config_mtime, summarizer=summarizer, **flags
    )


@lru_cache(maxsize=16)
def _load_pipeline(config: str | None, config_mtime: int, **flags: Any) -> Pipeline:
    """Cache the pipeline, so that plugins and models load once per `config_mtime`."""
    return Pipeline(load_config(config, **flags))
