"""`gistmill export` and `changes`."""

import sys
from collections.abc import Iterable
from contextlib import redirect_stdout
from datetime import datetime
from typing import TYPE_CHECKING, Any

import click

from gistmill.cli import options
from gistmill.cli.terminal import escape_controls, print_json, print_result, print_status
from gistmill.errors import ConfigError

if TYPE_CHECKING:
    from gistmill.entry import Entry
    from gistmill.search import Index

#: These formats are made to be published, so they exclude private entries by default.
PUBLIC_FORMATS = ("sections", "llms", "pagefind")


def _parse_time(context: click.Context, option: click.Parameter, value: str | None) -> float | None:
    try:
        return None if value is None else datetime.fromisoformat(value.strip().upper()).timestamp()
    except ValueError, OverflowError:
        raise ConfigError(
            f"--since is {value!r}; expected a time such as 2027-01-31T18:00Z"
        ) from None


_since = click.option("--since", metavar="TIME", callback=_parse_time, help="An ISO 8601 time.")
_private = click.option(
    "--private", "include_private", is_flag=True, help="Include private entries."
)


@click.command()
@_since
@_private
@options.index
@options.as_json
def changes(since: float | None, include_private: bool, as_json: bool, **flags: Any) -> None:
    """List the URLs that were added, changed or removed since the last crawl began."""
    from gistmill.config import load_config
    from gistmill.index import open_store
    from gistmill.index.change_log import iter_net_changes
    from gistmill.ingest.crawl_run import get_last_run_start

    with open_store(load_config(**flags).index) as store:
        since = get_last_run_start(store) if since is None else since
        change = None
        for change in iter_net_changes(store, since, include_private=include_private):
            if as_json:
                print_json(change.as_dict())
            else:
                print_result(f"{change.kind:<8} {change.url}")
        if not change:
            print_status("No changes.")


@click.command()
@click.argument("target", metavar="[FILE|-]", default="-")
@click.option(
    "--format",
    "format_name",
    type=click.Choice(["jsonl", "csv", "idf", *PUBLIC_FORMATS], case_sensitive=False),
    help="[default: jsonl, or csv for a .csv file]",
)
@_since
@_private
@options.create_count_option(
    "--section-chars", "Maximum characters in a section row.", default=2000, show_default=True
)
@click.option("--duplicates", is_flag=True, help="Keep entries that repeat another.")
@options.index
@options.as_json
def export(
    target: str,
    format_name: str | None,
    since: float | None,
    include_private: bool,
    section_chars: int,
    duplicates: bool,
    as_json: bool,
    **flags: Any,
) -> None:
    """Print every entry, or write them to a file."""
    from gistmill.config import load_config
    from gistmill.export.output import open_output
    from gistmill.search import open_index

    format_name = format_name or (
        "csv" if target.lower().removesuffix(".gz").endswith(".csv") else "jsonl"
    )
    if since is not None and format_name in ("idf", "llms", "pagefind"):
        raise ConfigError(
            f"--format {format_name} describes the whole index, so it takes no --since"
        )
    is_public = not include_private and (since is not None or format_name in PUBLIC_FORMATS)
    with open_index(load_config(**flags).index) as index:
        entries = _select_entries(index, since, is_public=is_public, duplicates=duplicates)
        if format_name == "pagefind":
            from gistmill.export.pagefind import write_bundle

            write_bundle(entries, target)
        else:
            with open_output(target) as stream, redirect_stdout(stream):
                if format_name == "llms":
                    from gistmill.export.llms import iter_llms_lines

                    for line in iter_llms_lines(lambda: index.iter_stored_fields(public=is_public)):
                        print_result(line)
                else:
                    _print_entries(entries, format_name, section_chars)
        if index.store.damaged_urls:
            raise SystemExit(1)


def _select_entries(
    index: Index, since: float | None, *, is_public: bool, duplicates: bool
) -> Iterable[Entry]:
    if since is None:
        return index.entries(duplicates=duplicates, public=is_public)
    from gistmill.index.change_log import iter_net_changes

    net_changes = iter_net_changes(index.store, since, include_private=not is_public)
    return (entry for change in net_changes for entry in change.entries)


def _print_entries(entries: Iterable[Entry], format_name: str, section_chars: int) -> None:
    from gistmill.export.sections import iter_section_rows
    from gistmill.ingest.sources.exported import export_entry

    if format_name == "csv":
        from gistmill.export.spreadsheet import write_csv

        write_csv(entries, sys.stdout, escape_controls)
    elif format_name == "idf":
        from gistmill.summarizers import iter_idf_lines

        for line in iter_idf_lines(entry.page for entry in entries):
            print_result(line)
    else:
        for entry in entries:
            is_whole = format_name == "jsonl"
            for row in (
                [export_entry(entry)] if is_whole else iter_section_rows(entry, section_chars)
            ):
                print_json(row)
