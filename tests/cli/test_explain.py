import json

import pytest
from click.testing import CliRunner

from gistmill.cli import gistmill
from gistmill.config import Config
from gistmill.entry import Budget, SummarizerSpec
from gistmill.index import open_store
from gistmill.index.bulk_write import write_entries
from gistmill.page import Block, Page
from gistmill.pipeline import Pipeline
from gistmill.summarizers import SUMMARIZERS
from tests.commands import CommandResult
from tests.sites import build_html

URL = "https://example.org/mill"
SENTENCES = [
    "The mill grinds wheat for the whole valley.",
    "However, it stands idle in dry summers.",
    "A wooden wheel turns the stones of the mill.",
    "Farmers bring their wheat to the mill in autumn.",
    "Swallows nest under the roof.",
]
TEXT = " ".join(SENTENCES)
STORED_SPEC = SummarizerSpec("lsa", {"selection": "murray"}, Budget(max_sentences=2))


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Run a command in this process, in a temporary directory."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mill.txt").write_text(TEXT)

    def run_command(*arguments):
        result = CliRunner().invoke(gistmill, arguments, catch_exceptions=False, color=True)
        return CommandResult(result.exit_code, result.stdout, result.stderr)

    return run_command


def store_entry(text=TEXT, url=URL, title="The mill"):
    entry = Pipeline(Config()).summarize_stage.build_entry(
        Page(url, (Block(text),), title, "en"), STORED_SPEC
    )
    with open_store("gistmill.db", create=True) as index:
        write_entries(index, [[entry]])
    return entry


def configure_plugin(directory, plugin):
    (directory / "extra.py").write_text(f"import dataclasses, gistmill\n{plugin}")
    (directory / "crawl.toml").write_text('plugins = ["extra.py"]')
    return "--config", "crawl.toml"


def test_explain_repeats_the_stored_summary_with_the_entrys_own_spec(run):
    entry = store_entry()
    [row] = run("explain", URL + "#wheel", "--json").rows
    assert (row["summarizer"], row["summary"]) == ("lsa:selection=murray", entry.summary)
    assert [sentence["text"] for sentence in row["sentences"]] == SENTENCES
    assert " ".join(s["text"] for s in row["sentences"] if s["chosen"]) == entry.summary
    assert " ".join(SENTENCES[number - 1] for number in row["chosen"]) == entry.summary


def test_another_summarizer_keeps_the_entrys_budget_and_another_budget_its_summarizer(run):
    store_entry()
    [row] = run("explain", URL, "--summarizer", "lead", "--json").rows
    assert (row["summarizer"], row["chosen"]) == ("lead", [1, 2])
    [row] = run("explain", URL, "--max-sentences", "1", "--json").rows
    assert (row["summarizer"], len(row["chosen"])) == ("lsa:selection=murray", 1)


def test_a_file_needs_no_index_and_agrees_with_summarize(run, tmp_path):
    [explained] = run("explain", "mill.txt", "--max-chars", "100", "--json").rows
    [summarized] = run("summarize", "mill.txt", "--max-chars", "100", "--json").rows
    assert explained["summary"] == summarized["summary"]
    assert not (tmp_path / "gistmill.db").exists()


def test_an_indexed_file_is_read_again_with_its_entrys_spec(run, tmp_path):
    store_entry("The mill was once a bakery.", (tmp_path / "mill.txt").resolve().as_uri())
    [row] = run("explain", "mill.txt", "--json").rows
    assert (row["summarizer"], len(row["sentences"])) == (str(STORED_SPEC), len(SENTENCES))


def test_only_a_url_that_is_not_in_the_index_is_fetched(run, cli, serve):
    site = serve(
        {"/new": build_html("The ferry sails at dawn."), "/old": build_html("It has changed.")}
    )
    store_entry(url=site.url + "old")
    assert run("explain", site.url + "old").status == 0
    assert site.requests == []
    fetched = cli("explain", site.url + "new", "--json")
    assert fetched.rows[0]["summary"] == "The ferry sails at dawn."
    assert "not in the index" in fetched.stderr


def test_the_listing_marks_the_chosen_and_gives_exclusion_reasons(run):
    out = run("explain", "mill.txt", "--summarizer", "graph", "--max-sentences", "1").stdout
    listed = [line for line in out.partition("Sentences")[2].splitlines() if "mill" in line]
    assert sum("*" in line for line in listed) == 1
    assert f"{SENTENCES[1]}  [needs the sentence before it]" in out
    assert "1–4 (" in out


@pytest.mark.parametrize("name", SUMMARIZERS)
def test_the_listing_and_the_json_give_the_same_reasons(run, name):
    [row] = run("explain", "mill.txt", "--summarizer", name, "--json").rows
    out = run("explain", "mill.txt", "--summarizer", name).stdout
    assert all(sentence in out for sentence in SENTENCES)
    assert all(reason["title"] in out for reason in row["reasons"])


def test_edges_and_tables_number_sentences_as_the_listing_does(run):
    [row] = run("explain", "mill.txt", "--summarizer", "graph", "--json").rows
    edges, table = row["reasons"]
    assert {(i, j) for i, j, _ in edges["edges"]} == {(1, 3), (1, 4), (3, 4)}
    assert [weight > 0 for weight in table["table"]["Total weight of its links"]] == [1, 0, 1, 1, 0]


def test_sentences_that_were_not_candidates_have_no_score(run, tmp_path):
    (tmp_path / "long.txt").write_text(" ".join(f"Gauge {n} rose overnight." for n in range(200)))
    [row] = run("explain", "long.txt", "--summarizer", "graph:max_candidates=30", "--json").rows
    assert len(row["sentences"]) == 200
    assert sum(sentence["score"] is not None for sentence in row["sentences"]) == 30


def test_compare_runs_every_summarizer_within_the_entrys_budget(run):
    entry = store_entry()
    stored, *others = run("compare", URL, "--json").rows
    assert (stored["summarizer"], stored["summary"]) == (str(STORED_SPEC), entry.summary)
    assert {row["summarizer"] for row in others} == set(SUMMARIZERS) - {"lsa"}
    assert all(1 <= len(row["chosen"]) <= 2 for row in others)


def test_compare_runs_those_that_are_named(run):
    names = ["graph:edges=overlap", "graph"]
    rows = run("compare", "mill.txt", *(f"--summarizer={name}" for name in names), "--json").rows
    assert [row["summarizer"] for row in rows] == names


def test_entry_hooks_are_applied(run, tmp_path):
    plugin = """
@gistmill.hookimpl
def process_entry(entry):
    return dataclasses.replace(entry, summary=entry.summary.upper())
"""
    flags = (
        *configure_plugin(tmp_path, plugin),
        "--summarizer=lead",
        "--max-sentences=1",
        "--json",
    )
    assert run("explain", "mill.txt", *flags).rows[0]["summary"] == SENTENCES[0].upper()


def test_reasons_that_raise_are_an_error_that_names_the_summarizer(run, tmp_path):
    plugin = """
class Mute(gistmill.Summarizer):
    def rank(self, document, budget):
        return gistmill.Ranking([1] * len(document.sentences), reasons=lambda: 1 / 0)

@gistmill.hookimpl
def summarizers():
    return {"mute": Mute}
"""
    command_result = run(
        "explain", "mill.txt", *configure_plugin(tmp_path, plugin), "--summarizer=mute"
    )
    assert command_result.status == 1
    assert "mute cannot give its reasons: ZeroDivisionError" in command_result.stderr


@pytest.mark.parametrize("command", ["explain", "compare"])
def test_crawled_text_cannot_control_the_terminal(run, command):
    store_entry("The mill \x1b[2Jgrinds \x9b1mwheat \u202eall day.", title="\x1b]0;owned\x07")
    for out in run(command, URL).stdout, run(command, URL, "--json").stdout:
        assert "grinds" in out
        assert not any(code in out for code in ("\x1b[2J", "\x1b]", "\x07", "\x9b"))
    assert json.loads(out.splitlines()[0])["title"] == "\x1b]0;owned\x07"


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["explain", "missing.html"], 1, "missing.html: cannot read the file"),
        (["explain", "file:///gone.html"], 1, "is not in the index"),
        (["explain", "mill.txt", "--index", "other.db"], 1, "there is no index at other.db"),
        (["explain", "mill.txt", "--summarizer", "grahp"], 2, "did you mean 'graph'"),
        (["compare", "mill.txt", "--summarizer", "lsa:concept=2"], 2, "did you mean 'concepts'"),
    ],
)
def test_a_failure_names_its_cause(run, arguments, status, message):
    command_result = run(*arguments)
    assert (command_result.status, command_result.stdout) == (status, "")
    assert message in command_result.stderr


@pytest.mark.parametrize("name", SUMMARIZERS)
def test_each_chosen_sentence_and_the_best_other_one_has_a_reason_in_words(run, name):
    flags = ("--summarizer", name, "--max-chars", "60")
    [row] = run("explain", "mill.txt", *flags, "--json").rows
    [chosen] = [s["why"] for s in row["sentences"] if s["chosen"]]
    [loser] = [s["why"] for s in row["sentences"] if s["why"] and not s["chosen"]]
    assert len(chosen.split()) > 7
    assert not chosen.startswith("Its score")
    assert loser.startswith("Scored ")
    assert loser in " ".join(run("explain", "mill.txt", *flags).stdout.split())


def test_a_sentence_that_lost_says_what_kept_it_out(run):
    def get_reason(*flags):
        [row] = run("explain", "mill.txt", *flags, "--json").rows
        return next(s["why"] for s in row["sentences"] if s["why"] and not s["chosen"])

    remaining_count = 60 - len(SENTENCES[0]) - 1
    assert get_reason("--summarizer=lead", "--max-chars=60") == (
        f"Scored next best, but did not fit in the {remaining_count} characters left."
    )
    assert get_reason("--summarizer=lead", "--max-sentences=2").endswith("0 sentences left.")


def test_compare_on_a_sample_counts_the_differences(run):
    for number in range(9):
        store_entry(TEXT.replace("valley", f"valley {number}"), f"{URL}{number}")
    flags = (
        "--sample=3",
        "--summarizer=lead",
        "--summarizer=graph",
        "--summarizer=lead:lead_bias=1",
    )
    *rows, graph, lead = run("compare", *flags, "--json").rows
    assert [row["url"] for row in rows[::3]] == [f"{URL}1", f"{URL}4", f"{URL}7"]
    assert (graph["different_summary_count"], lead["different_summary_count"]) == (3, 0)
    assert "graph differs on 3 of 3 pages" in run("compare", *flags).stdout
    assert run("compare").status == run("compare", URL, "--sample=1").status == 2


def test_max_ratio_is_a_fraction_of_the_text(run):
    [row] = run("summarize", "mill.txt", "--summarizer=lead", "--max-ratio=0.45", "--json").rows
    assert row["summary"] == " ".join(SENTENCES[:2])
    assert run("summarize", "mill.txt", "--max-ratio=20").status == 2
