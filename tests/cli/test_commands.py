import csv
import gzip
import io
import json
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

import gistmill
from gistmill.index import open_store
from gistmill.search import Index
from tests.commands import GistmillRunner
from tests.entries import SITE, add_entries, build_entry
from tests.sites import build_html

TEXT = "The ferry leaves at dawn. It carries mail to three islands. "
TEXT += "Storms cancel the ferry twice a month."


def index_entries(cli, *entries):
    with Index(open_store(cli.index, create=True)) as index:
        add_entries(index, *entries)


def test_summarize_gives_one_result_per_input_in_order(cli):
    (cli.directory / "a.html").write_text(build_html(TEXT, title="Salt &amp; Smoke"))
    rows = [{"id": "r1", "text": TEXT}, {"sentences": ["It rains. It pours.", "Stay inside."]}]
    lines = "\r\n".join([json.dumps(rows[0]), "", "{oops", json.dumps(rows[1])])
    (cli.directory / "b.JSONL.gz").write_bytes(gzip.compress(lines.encode("utf-8-sig")))
    flags = ["--max-sentences", 1, "--summarizer", "lead", "--json"]
    completed = cli(
        "summarize", "a.html", "missing.txt", *flags, "b.JSONL.gz", "-", stdin=build_html(TEXT)
    )
    first = "The ferry leaves at dawn."
    summaries = [first, None, first, None, "It rains. It pours.", first]
    assert (completed.status, [row["summary"] for row in completed.rows]) == (1, summaries)
    assert (completed.rows[0]["title"], completed.rows[2]["id"]) == ("Salt & Smoke", "r1")
    assert "missing.txt" in completed.rows[1]["reason"] and "line 3" in completed.rows[3]["reason"]
    assert completed.rows[0].keys() == completed.rows[1].keys()


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        (["summarize", "-", "--summarizer", "fuzy"], 2, "did you mean 'fuzzy'"),
        (["summarize", "-", "--lang", "zz"], 2, "de"),
        (["summarize", "-", "--max-chars", "0"], 2, "--max-chars"),
        (["crawl", "missing.toml"], 2, "missing.toml"),
        (["crawl", "missing"], 1, "missing"),
        (["crawl", "ftp://example.org/"], 2, "http"),
        (["crawl"], 2, "start"),
        (["search", "tide"], 1, "no index at gistmill.db"),
        (["search", "tide", "--limt", "3"], 2, "--limt"),
        (["search", "tide", "--index", "notes.txt"], 1, "not a gistmill index"),
        (["crawl", "notes.txt", "--index", "other.db"], 1, "not a gistmill index"),
        (["export", "other.db", "--index", "notes.txt"], 1, "not a gistmill index"),
        (["import", "missing.jsonl"], 1, "missing.jsonl"),
        (["remove", "caf\udce9"], 2, "UTF-8"),
    ],
)
def test_an_error_is_one_line_with_its_cause_and_changes_nothing(cli, arguments, status, cause):
    (cli.directory / "notes.txt").write_text(TEXT * 9)
    with closing(sqlite3.connect(cli.directory / "other.db")) as db:
        db.execute("CREATE TABLE theirs (x)")
    before = {file: file.read_bytes() for file in cli.directory.iterdir()}
    completed = cli(*arguments)
    assert (completed.status, completed.stdout, len(completed.stderr.splitlines())) == (
        status,
        "",
        1,
    )
    assert cause in completed.stderr
    assert {file: file.read_bytes() for file in cli.directory.iterdir()} == before


def test_init_writes_a_config_that_crawls_and_never_overwrites_one(cli, serve):
    site = serve({"/": build_html(TEXT)})
    assert [cli("init", site.url).status, cli("init", site.url).status] == [0, 1]
    assert cli("crawl", "crawl.toml", "--json").counts == {"indexed": 1}


def test_search_prints_the_summary_and_accepts_a_bare_minus_word(cli):
    index_entries(
        cli,
        build_entry("a", TEXT, summary="About the ferry."),
        build_entry("b", "The ferry is hired."),
    )
    [hit] = cli("search", "ferry", "-hired", "--json").rows
    assert hit.keys() >= {"url", "anchor", "title", "summary", "snippet", "score"}
    assert "About the ferry." in cli("search", "mail").stdout
    corrected = cli("search", "ferrry", "--json")
    assert (corrected.status, len(corrected.rows)) == (0, 2) and "ferry" in corrected.stderr


def test_crawled_text_stays_text_in_the_terminal_and_in_a_spreadsheet(cli):
    index_entries(
        cli,
        build_entry("a", "Tide \x1b[2J\x9b\u2028 table", title="=SUM(A1)", summary="\x1b]0;x\x07"),
    )
    for arguments in (["search", "tide"], ["show", f"{SITE}a"], ["export"]):
        assert not {"\x1b", "\x9b", "\x07"} & set(cli(*arguments).stdout)
    [row] = csv.DictReader(io.StringIO(cli("export", "--format", "csv").stdout))
    assert row["title"] == "'=SUM(A1)"


def test_export_and_import_move_whole_entries(cli, tmp_path_factory):
    heading = gistmill.Block("Times", "heading", "times", 2)
    index_entries(
        cli,
        build_entry("a", heading, TEXT, fields={"k": ["v"]}, private=True),
        build_entry("b", "Ünï."),
    )
    copy = GistmillRunner(tmp_path_factory.mktemp("copy"))
    assert copy("import", "-", stdin=cli("export").stdout).status == 0
    assert copy.entries() == cli.entries()


def test_export_overwrites_no_config_and_no_index(cli):
    index_entries(cli, build_entry("a", TEXT))
    assert [cli("export", name).status for name in (cli.write_config(), cli.index)] == [2, 2]
    assert len(cli("export", "--config", "crawl.toml").rows) == 1


def test_import_normalizes_urls_as_a_crawl_does_and_names_a_bad_row(cli):
    rows = '{"url": "http://[x"}\n{"url": "https://Example.org/café#x", "text": "Coffee."}'
    completed = cli("import", stdin=rows)
    assert completed.status == 1 and "line 1" in completed.stderr
    assert cli.search_urls("coffee") == [f"{SITE}caf%C3%A9"]


def test_resummarize_starts_from_each_entrys_own_settings(cli):
    for name, summarizer in (("a", "lead"), ("b", "lsa:selection=murray")):
        (cli.directory / f"{name}.txt").write_text(TEXT)
        cli.crawl(f"{name}.txt", flags=["--summarizer", summarizer, "--max-sentences", 1])
        (cli.directory / f"{name}.txt").unlink()
    assert cli("resummarize", "--max-sentences", 2, "--json").rows == [{"resummarized": 2}]
    a, b = cli.entries().values()
    assert (a.summarizer, b.summarizer) == ("lead", "lsa:selection=murray")
    assert a.summary == "The ferry leaves at dawn. It carries mail to three islands."
    assert cli("resummarize", "--summarizer", "nope").status == 2
    assert list(cli.entries().values()) == [a, b]
    cli(
        "resummarize",
        "--config",
        cli.write_config(toml='[[rule]]\nmatch = "*/a.*"\nsummarizer = "graph"'),
    )
    assert [(e.summarizer, e.choice.budget) for e in cli.entries().values()] == [
        ("graph", a.choice.budget),
        (b.summarizer, b.choice.budget),
    ]


def test_resummarize_loses_nothing_when_it_is_killed(cli):
    index_entries(
        cli, *(build_entry(f"{n:04}", f"Lock {n} lifts the boats. {TEXT}") for n in range(1500))
    )
    with cli.start("resummarize") as process, gistmill.open_index(cli.index) as index:
        while not index.get(f"{SITE}0000").summary:
            assert process.poll() is None
        process.kill()
    assert len(cli.entries()) == len(cli.search_urls("lifts")) + 500 == 1500


def test_remove_takes_a_url_or_a_glob(cli):
    index_entries(cli, *(build_entry(path, path) for path in ("a?x=1", "a_x=1", "old/b", "old/c")))
    assert cli("remove", f"{SITE}a?x=1", "*/old/*", "--json").rows == [{"removed": 3}]
    assert list(cli.entries()) == [f"{SITE}a_x=1"]
    assert cli("remove", "*/old/*").status == 1


def test_the_python_functions():
    assert gistmill.summarize(TEXT, summarizer="lead", max_chars=30).summary == TEXT[:25]
    assert gistmill.summarize(TEXT, "lsa", selection="murray").summarizer == "lsa:selection=murray"
    body = b"\xef\xbb\xbf" + build_html("Crème brûlée is served on Sundays.").encode()
    built = gistmill.process(body, url="https://example.org/")
    assert (built.url, built.summary) == (
        "https://example.org/",
        "Crème brûlée is served on Sundays.",
    )
    with pytest.raises(gistmill.Unreadable):
        gistmill.process(b"")


def test_help_and_search_load_neither_scrapy_nor_numpy(cli):
    index_entries(cli, build_entry("a", TEXT))
    script = """
import sys
from gistmill.cli import gistmill
for arguments in (["--help"], ["search", "ferry"]):
    gistmill(arguments, standalone_mode=False)
assert not {"scrapy", "numpy", "lxml"} & sys.modules.keys()
"""
    completed = subprocess.run(
        [sys.executable, "-c", script], cwd=cli.directory, capture_output=True
    )
    assert completed.returncode == 0 and b"The ferry leaves" in completed.stdout, completed.stderr


def test_entries_that_differ_only_in_their_fragments_survive_an_export(cli, tmp_path_factory):
    index_entries(cli, build_entry("list#a", "A lamp."), build_entry("list#b", "A desk."))
    copy = GistmillRunner(tmp_path_factory.mktemp("copy"))
    assert copy("import", "-", stdin=cli("export").stdout).status == 0
    assert copy.entries().keys() == {f"{SITE}list#a", f"{SITE}list#b"}
