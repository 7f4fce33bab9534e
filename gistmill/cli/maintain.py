"""`gistmill resummarize`, `remove` and `import`."""

from collections.abc import Iterator
from itertools import chain
from typing import TYPE_CHECKING, Any

import click

from gistmill.cli import options
from gistmill.cli.terminal import (
    print_error,
    print_json,
    print_status,
)
from gistmill.errors import Unreadable

if TYPE_CHECKING:
    from gistmill.entry import Entry, SummarizerSpec


@click.command()
@options.index
@options.summarizer
@options.budget
@options.as_json
def resummarize(
    file: str | None, index: str | None, as_json: bool, **summarizer_flags: Any
) -> None:
    """Make new summaries from the stored pages, with no fetching.

    Each entry keeps its own settings, but for those that flags or the config give.
    """
    from gistmill.config import Config, load_config
    from gistmill.index import open_store
    from gistmill.ingest import maintenance
    from gistmill.ingest.lock import lock_index
    from gistmill.pipeline import Pipeline

    configs: dict[str, Config] = {}

    def get_spec(entry: Entry) -> SummarizerSpec:
        if (key := repr(entry.choice)) not in configs:
            configs[key] = load_config(file, fallback=entry.choice, **summarizer_flags)
        return configs[key].get_rule(entry.url).summarizer

    config = load_config(file, index=index, **summarizer_flags)
    pipeline = Pipeline(config)
    with open_store(config.index) as store, lock_index(store):
        count, errors = maintenance.resummarize(store, pipeline, get_spec)
    _print_outcome("resummarized", count, errors, as_json)


@click.command()
@click.argument("patterns", metavar="URL|GLOB...", nargs=-1, required=True)
@options.index
@options.as_json
def remove(patterns: tuple[str, ...], as_json: bool, **flags: Any) -> None:
    """Take entries out now. To keep them out, add the glob to `exclude`."""
    from gistmill.config import load_config
    from gistmill.index import open_store
    from gistmill.ingest import maintenance

    with open_store(load_config(**flags).index) as store:
        counts = {pattern: maintenance.remove_entries(store, pattern) for pattern in patterns}
        if any(counts.values()):  # Otherwise the removed terms stay on disk until a merge.
            store.open_search_index(rebuild=True)
    errors = [f"no entry matches {pattern}" for pattern, count in counts.items() if not count]
    _print_outcome("removed", sum(counts.values()), errors, as_json)


@click.command("import")
@click.argument("source", metavar="FILE|-", default="-")
@options.index
@options.as_json
def import_(source: str, as_json: bool, **flags: Any) -> None:
    """Add the entries of an export to an index."""
    from gistmill.config import load_config
    from gistmill.index import open_store
    from gistmill.ingest.sources.exported import ExportedEntry, import_entries
    from gistmill.ingest.sources.jsonl import read_jsonl

    errors = []

    def iter_valid_rows() -> Iterator[ExportedEntry]:
        for row in read_jsonl(source, ExportedEntry):
            if isinstance(row, Unreadable):
                errors.append(str(row))
            else:
                yield row

    rows, count = iter_valid_rows(), 0
    if first := next(rows, None):  # No index is made for a file with nothing to put in it.
        with open_store(load_config(**flags).index, create=True) as store:
            count = import_entries(store, chain([first], rows), errors)
    _print_outcome("imported", count, errors, as_json)


def _print_outcome(verb: str, count: int, errors: list[str], as_json: bool) -> None:
    if as_json:
        print_json({verb: count})
    for error in errors:
        print_error(error)
    if count or not errors:
        print_status(f"{count:,} {verb}.")
    if errors:
        raise SystemExit(1)
