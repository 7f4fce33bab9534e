"""`gistmill search` and `show`."""

from difflib import get_close_matches
from typing import Any

import click

from gistmill.cli import options
from gistmill.cli.terminal import escape_controls, print_json, print_result, print_status, wrap_text
from gistmill.errors import GistmillError


# Unknown options are let through, so that `-word` can be typed bare.
@click.command(context_settings={"ignore_unknown_options": True, "help_option_names": ["--help"]})
@click.argument("words", metavar="QUERY", nargs=-1, required=True)
@options.create_count_option("--limit", "Maximum hits.", default=10, show_default=True)
@options.create_count_option("--offset", "Hits to skip.", min_value=0, default=0)
@click.option("--prefer-lang", metavar="TAG", help="Which translation of a page to show.")
@options.index
@options.as_json
def search(
    words: tuple[str, ...],
    limit: int,
    offset: int,
    prefer_lang: str | None,
    as_json: bool,
    **flags: Any,
) -> None:
    """Find pages. Try "a phrase", -word, OR, prefix*, site:, lang: and filetype:."""
    from gistmill.config import load_config
    from gistmill.locales import validate_tag
    from gistmill.search import open_index

    # An unknown option is part of a pasted command, unless it is a misspelling of one of ours.
    known = [name for option in search.params for name in option.opts]
    for word in words[1:]:
        if word.startswith("--") and (
            near := get_close_matches(word.partition("=")[0], known, cutoff=0.8)
        ):
            raise click.NoSuchOption(word, possibilities=near)
    with open_index(load_config(**flags).index) as index:
        hits = index.search(
            " ".join(words), limit, offset, prefer_lang=prefer_lang and validate_tag(prefer_lang)
        )
    if hits.closest:
        print_status("No page has all the words. These are the closest.")
    elif not hits:
        print_status("No page matches.")
    if hits.suggestion:
        print_status(f"Showing hits for: {hits.suggestion}")
    for hit in hits:
        if as_json:
            print_json(hit.as_dict())
            continue
        section = f" › {hit.section}" if hit.section not in ("", hit.title) else ""
        print_result((hit.title or hit.url) + section, bold=True)
        print_result(hit.link, fg="green")
        if hit.summary:
            print_result(wrap_text(hit.summary, "  "))
        pieces = hit.passage.iter_pieces()
        marked = "".join(
            click.style(escape_controls(t), bold=True) if m else escape_controls(t)
            for t, m in pieces
        )
        click.echo(wrap_text(marked, "  > ") + "\n")


@click.command()
@click.argument("url")
@options.index
@options.as_json
def show(url: str, as_json: bool, **flags: Any) -> None:
    """Show a URL's entry, or why it has none."""
    from gistmill.config import load_config
    from gistmill.search import open_index
    from gistmill.urls import normalize_user_url

    with open_index(load_config(**flags).index) as index:
        entries = index.parts(url) or index.parts(normalize_user_url(url))
        if not entries:
            from gistmill.ingest.diagnostics import explain_missing_entry

            raise GistmillError(
                f"{url} has no entry: {explain_missing_entry(index.store, normalize_user_url(url))}"
            )
    for entry in entries:
        if as_json:
            print_json(entry.as_dict())
            continue
        print_result(entry.title or entry.url, bold=True)
        print_result(entry.url, fg="green")
        print_result(f"\n{wrap_text(entry.summary or f'No summary: {entry.reason}.')}\n")
        facts = {
            "summarizer": entry.summarizer,
            "language": entry.lang,
            "keywords": entry.keywords,
            "description": entry.description,
            "published": entry.page.published,
            "text": f"{len(entry.text):,} characters (--json prints it)",
        }
        for name, value in [*facts.items(), *entry.fields.items()]:
            if text := ", ".join(map(str, value)) if isinstance(value, list | tuple) else value:
                print_result(f"{name + ':':<12} {text}")
        print_result()
