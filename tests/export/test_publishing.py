"""The outputs that are meant to be published."""

import json
import mimetypes
import random
import re
import shlex
from datetime import UTC, datetime
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from gistmill.export.sections import iter_section_rows
from gistmill.index import open_store
from gistmill.page import Block
from gistmill.search import Index
from tests.commands import EXAMPLES
from tests.entries import SITE, add_entries, build_entry
from tests.sites import StubResponse

DOCS = (Path(__file__).parents[2] / "docs/publishing.md").read_text("utf-8")


def write_entries(cli, *entries):
    with Index(open_store(cli.index, create=True)) as index:
        add_entries(index, *entries)


def test_an_entry_that_becomes_private_counts_as_removed_and_a_repeated_one_is_no_change(cli):
    write_entries(cli, *(build_entry(path, f"Text of {path}.") for path in "abc"))
    since = datetime.now(UTC).isoformat()
    write_entries(
        cli,
        build_entry("a", "Text of a."),
        build_entry("b", "Text of b.", private=True),
        build_entry("c", "New text."),
        build_entry("d", "Text of d."),
    )
    changes = {
        row["url"][-1]: row["change"] for row in cli("changes", "--json", "--since", since).rows
    }
    assert changes == {"b": "removed", "c": "changed", "d": "added"}
    assert [row["url"][-1] for row in cli("export", "--since", since).rows] == ["c", "d"]
    for output_format in ("sections", "llms"):
        assert f"{SITE}b" not in cli("export", "--format", output_format).stdout
        assert f"{SITE}b" in cli("export", "--format", output_format, "--private").stdout


def test_section_rows_fit_the_limit_and_keep_every_word():
    rng = random.Random(0)
    for _ in range(100):
        blocks = [
            Block(" ".join(rng.choices(["tide", "Ferry.", "quay"], k=rng.randint(1, 60))), kind)
            for kind in rng.choices(["paragraph", "code"], k=5)
        ]
        entry, max_chars = build_entry("a", *blocks), rng.randint(10, 300)
        texts = [row["text"] for row in iter_section_rows(entry, max_chars)]
        assert max(map(len, texts)) <= max_chars
        assert " ".join(texts).split() == entry.text.split()


def test_a_section_id_survives_an_edit_of_another_section():
    section = Block("Fares", "heading", "fares", 2), Block("It is free.", anchor="fares")
    [old] = iter_section_rows(build_entry("a", *section), 2000)
    [_, new] = iter_section_rows(build_entry("a", "An introduction.", *section), 2000)
    assert old == new and old["link"] == f"{SITE}a#fares"


def test_crawled_text_cannot_leave_its_line_or_link_in_llms_txt(cli):
    markup = "x](https://evil.example/)\n# Heading <b>[y](z)"
    write_entries(cli, build_entry("a/b (1)", "Text.", title=markup, summary=markup))
    html = MarkdownIt().render(cli("export", "--format=llms").stdout)
    assert re.findall(r'href="(.*?)"', html) == [f"{SITE}a/b%20%281%29"]
    assert html.count("<h1>") == 1 and "<b>" not in html


def test_the_documented_commands_run(cli):
    cli("crawl", EXAMPLES / "crawl.toml", "--index", cli.index)
    for command in re.findall(r"(?m)^gistmill (?!.*pagefind)([^#\n]*)", DOCS):
        assert cli(*shlex.split(command)).status == 0
    rows = (cli.directory / "sections.jsonl").read_text("utf-8").splitlines()
    assert "https://skerry.example/ferry.html#storms" in {json.loads(row)["link"] for row in rows}
    assert "- [The ferry](" in (cli.directory / "llms.txt").read_text("utf-8")


def test_a_pagefind_bundle_is_searched_in_a_browser(cli, serve, chromium):
    pytest.importorskip("pagefind", reason="run `uv sync --extra pagefind`")
    write_entries(
        cli,
        build_entry("a.pdf", "The ferry sails daily.", title="Times", summary="When it sails."),
        build_entry("b", "The ferry is for sale.", private=True),
    )
    assert cli("export", "--format=pagefind", "public/pagefind").status == 0
    site, root = serve({"/": '<html lang="en">'}), cli.directory / "public"

    def serve_file(request):
        file = root / request.path[1:].partition("?")[0]
        media_type = mimetypes.guess_file_type(file)[0] or "application/octet-stream"
        return StubResponse(file.read_bytes(), headers={"Content-Type": media_type})

    site["*"] = serve_file
    [example] = re.findall(r"(?s)```js\n(.*?)```", DOCS)
    with chromium.new_page() as page:
        page.goto(site.url)
        result = page.evaluate(f"async () => {{ {example} return [results.length, url, meta] }}")
    assert result == [1, f"{SITE}a.pdf", {"title": "Times", "summary": "When it sails."}]
