"""Load and print the page that `explain` or `compare` names."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from gistmill.cli.terminal import print_result, print_status, wrap_text
from gistmill.errors import ConfigError, GistmillError

if TYPE_CHECKING:
    from gistmill.config import Config
    from gistmill.entry import Entry
    from gistmill.pipeline import Pipeline
    from gistmill.pipeline.explanation import Explanation


def load_entries(
    target: str, config: Config, pipeline: Pipeline, lang: str | None, must_open: bool
) -> list[Entry]:
    """Return a URL's stored entries, or else process it. A file is always read again."""
    from gistmill.cli.inputs import iter_input_results
    from gistmill.locales import validate_tag
    from gistmill.urls import is_http_url

    stored = _load_stored_entries(target, config, pipeline, must_open)
    if stored and ("://" in target or not Path(target).is_file()):
        pages = [
            replace(entry.page, lang=validate_tag(lang) if lang else entry.lang) for entry in stored
        ]
        return [replace(entry, page=page) for entry, page in zip(stored, pages, strict=True)]
    if is_http_url(target):
        print_status(f"{target} is not in the index, so it is fetched.")
    elif "://" in target:
        raise GistmillError(f"{target} is not in the index")
    entries: list[Entry] = []
    templates = list(pipeline.summarize_stage.templates.values())
    for result in iter_input_results([target], config, pipeline, templates):
        if not result.entries:
            raise GistmillError(result.reason)
        entries += result.entries
    return [replace(entry, choice=stored[0].choice) for entry in entries] if stored else entries


def _load_stored_entries(
    target: str, config: Config, pipeline: Pipeline, must_open: bool
) -> list[Entry]:
    from gistmill.index.factory import is_remote_index
    from gistmill.index.profiles import load_template
    from gistmill.search import open_index
    from gistmill.urls import normalize_user_url

    location = config.index
    if not (must_open or is_remote_index(location) or Path(location).exists()):
        return []
    with open_index(location) as index:
        entries = index.parts(target) or index.parts(normalize_user_url(target))
        for entry in entries:
            if template := load_template(index.store, entry.page.template_id):
                pipeline.summarize_stage.add_templates([template])
    if entries and (missing := pipeline.find_missing_plugins(entries[0])):
        message = f"{target} was made with the plugin {', '.join(missing)}; --config can load it"
        if entries[0].choice.name not in pipeline.summarize_stage.registry:
            raise ConfigError(message)
        print_status(f"{message}.")
    return entries


def print_heading(entry: Entry) -> None:
    print_result(entry.title or entry.url, bold=True)
    print_result(f"{entry.url}\n", fg="green")


def print_summary(explained: Explanation) -> None:
    numbers = ", ".join(str(scored.number) for scored in explained.chosen)
    source = f"sentence{'s' * (',' in numbers)} {numbers}" if numbers else "the description"
    details = f"  ({len(explained.summary)} characters, from {source})" if explained.summary else ""
    print_result(f"{explained.spec}{details}", bold=True)
    print_result(wrap_text(explained.summary or f"No summary: {explained.reason}.", "  ") + "\n")
