import gzip
import json

import pytest
from click.testing import CliRunner

from gistmill.cli import gistmill
from gistmill.config import load_config
from gistmill.index import open_store
from gistmill.index.bulk_write import write_entries
from gistmill.page import Block, Page
from gistmill.pipeline import Pipeline
from gistmill.summarizers import SUMMARIZERS

OPENING = "Coffee is served upstairs in the hall today."
FLOOD = "The river flood damaged the mill and the bridge."
TEXT = (
    f"{OPENING} {FLOOD} Engineers say the flood weakened the bridge. "
    "The mill closed after the river rose."
)
ROW = {"id": "flood", "text": TEXT, "references": [FLOOD]}
GRAPH = "graph:lead_bias=0"


@pytest.fixture(autouse=True)
def in_empty_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write_rows(*rows, name="rows.jsonl"):
    with (gzip.open if name.endswith(".gz") else open)(name, "wt", encoding="utf-8") as file:
        file.writelines(f"{row if isinstance(row, str) else json.dumps(row)}\n" for row in rows)
    return name


def run_evaluate(*arguments):
    return CliRunner().invoke(gistmill, ["evaluate", *arguments], catch_exceptions=False)


def parse_rows(result, kind="mean"):
    return [row for row in map(json.loads, result.stdout.splitlines()) if row["kind"] == kind]


def create_index(*pages):
    pipeline = Pipeline(load_config(summarizer="lead"))
    with open_store("site.db", create=True) as store:
        write_entries(store, [[pipeline.summarize_stage.build_entry(page)] for page in pages])
    return "site.db"


def build_page(name, description, text=TEXT):
    blocks = (Block(f"{text} This is the page called {name}."),) if text else ()
    return Page(f"https://example.org/{name}", blocks, name, "en", description)


def test_a_better_summarizer_comes_first_with_its_gain_on_lead():
    result = run_evaluate(
        write_rows(ROW, ROW), "--summarizer", GRAPH, "--max-sentences", "1", "--json"
    )
    graph, lead = parse_rows(result)
    assert (graph["summarizer"], lead["summarizer"]) == (GRAPH, "lead")
    assert graph["rouge_1"] == graph["rouge_2"] == graph["rouge_l"] == 100
    assert graph["vs_lead"]["rouge_2"] == {"difference": 100, "low": 100, "high": 100}
    assert (lead["rouge_2"], lead["vs_lead"], lead["documents"]) == (0, None, 2)
    assert (lead["chars"], lead["words"]) == (len(OPENING), 8)
    assert "ms" in lead
    assert parse_rows(result, "document") == []


def test_with_none_named_every_summarizer_is_scored():
    rows = parse_rows(run_evaluate(write_rows(ROW), "--json"))
    assert sorted(row["summarizer"] for row in rows) == sorted(SUMMARIZERS)


def test_the_configs_summarizer_is_scored_with_its_options_and_budget():
    config = write_rows(
        "[summarizer]", 'name = "graph"', "lead_bias = 0", "max_sentences = 1", name="c"
    )
    rows = parse_rows(run_evaluate(write_rows(ROW), "--config", config, "--json"))
    assert {row["summarizer"]: row["chars"] for row in rows}[GRAPH] == len(FLOOD)


def test_a_null_summary_counts_as_0():
    rows = write_rows({"text": FLOOD, "references": FLOOD}, {"text": " ", "references": FLOOD})
    [lead] = parse_rows(run_evaluate(rows, "--summarizer", "lead", "--json"))
    assert (lead["rouge_1"], lead["nulls"], lead["documents"]) == (50, 1, 2)


def test_each_document_gets_a_row_on_request_from_plain_or_gzipped_files():
    ready = {
        "sentences": ["Das Brot ist alt. Es ist hart.", "Der Ofen ist aus."],
        "references": "x",
    }
    files = write_rows(ROW), write_rows(ready, name="more.jsonl.gz")
    result = run_evaluate(
        *files, "--summarizer=lead", "--max-sentences=1", "--per-document", "--json"
    )
    assert [(row["id"], row["lang"], row["summary"]) for row in parse_rows(result, "document")] == [
        ("flood", "en", OPENING),
        (1, "de", "Das Brot ist alt. Es ist hart."),
    ]


def test_words_match_by_stem_unless_asked_not_to():
    rows = write_rows(
        {"text": "The rivers flooded the mills.", "references": "The river floods the mill"}
    )
    scores = [
        parse_rows(run_evaluate(rows, "--summarizer=lead", "--json", *flag))[0]["rouge_1"]
        for flag in ([], ["--no-stem"])
    ]
    assert scores == [100, 40]


def test_the_table_shows_documents_means_and_intervals():
    result = run_evaluate(
        write_rows(ROW, ROW), "--summarizer", GRAPH, "--max-sentences=1", "--per-document"
    )
    lines = [" ".join(line.split()) for line in result.stdout.splitlines()]
    assert f"flood {GRAPH} 100.0 100.0 100.0 100.0 48" in lines
    assert "summarizer ROUGE-1 ROUGE-2 ROUGE-L ROUGE-Lsum chars words nulls ms" in lines
    assert "+100.0 [+100.0, +100.0]*" in lines[-1]


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        ("{not json", "malformed"),
        ({"text": TEXT}, "references"),
        ({"text": TEXT, "references": [" "]}, "references"),
        ({"references": [FLOOD]}, "text"),
    ],
)
def test_a_bad_row_is_named_and_fails_the_job_but_the_rest_are_scored(bad, cause):
    result = run_evaluate(write_rows(ROW, bad, ROW), "--summarizer", "lead", "--json")
    assert result.exit_code == 1
    assert "rows.jsonl, line 2" in result.stderr
    assert cause in result.stderr
    assert parse_rows(result)[0]["documents"] == 2


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        (["missing.jsonl"], 1, "missing.jsonl"),
        (["empty.jsonl"], 1, "nothing to score"),
        ([], 1, "gistmill.db"),
        (["rows.jsonl", "--summarizer", "grahp"], 2, "'graph'"),
        (["rows.jsonl", "--lang", "zz"], 2, "unknown language"),
        (["rows.jsonl", "--index", "site.db"], 2, "not both"),
    ],
)
def test_an_impossible_evaluation_gives_a_reason(arguments, status, cause):
    write_rows(ROW)
    write_rows(name="empty.jsonl")
    result = run_evaluate(*arguments)
    assert (result.exit_code, result.stdout) == (status, "")
    assert cause in result.stderr


def test_an_index_is_scored_on_descriptions_that_are_written_for_their_page():
    index = create_index(
        build_page("own", "High water has harmed our mill and bridge."),
        build_page("bare", ""),
        build_page("shared-1", "News from the valley."),
        build_page("shared-2", "news from the valley"),
        build_page("excerpt", f"{OPENING} The river flood damaged the mi… Read more"),
        build_page("gallery", "Pictures of the weir.", text=""),
    )
    result = run_evaluate("--index", index, "--summarizer=lead", "--per-document", "--json")
    assert result.exit_code == 0
    assert [row["id"] for row in parse_rows(result, "document")] == ["https://example.org/own"]
    assert sorted(result.stderr.splitlines()) == [
        "Left out 1: a description that is an excerpt",
        "Left out 1: no description",
        "Left out 1: no text",
        "Left out 2: a description that other pages share",
    ]


def test_descriptions_are_hidden_from_the_summarizers():
    index = create_index(build_page("own", "High water has harmed our mill and bridge."))
    rows = parse_rows(run_evaluate("--index", index, "--per-document", "--json"), "document")
    assert "basic" in [row["summarizer"] for row in rows]
    assert not any("High water" in row["summary"] for row in rows)


def test_an_index_with_no_usable_description_is_reported():
    result = run_evaluate("--index", create_index(build_page("bare", "")))
    assert result.exit_code == 1
    assert "a description of its own" in result.stderr


def test_means_have_precision_recall_and_intervals():
    rows = write_rows(ROW, {"text": OPENING, "references": f"{OPENING} {OPENING}"})
    [lead] = parse_rows(run_evaluate(rows, "--summarizer=lead", "--max-sentences=1", "--json"))
    assert (lead["precision"]["rouge_2"], round(lead["recall"]["rouge_2"])) == (50, 23)
    assert lead["intervals"]["rouge_2"]["low"] == 0 < lead["intervals"]["rouge_2"]["high"]


def test_provided_summaries_are_scored_with_or_without_a_text():
    rows = write_rows(
        ROW,
        ROW | {"summaries": {"bart": FLOOD}},
        {"summary": None, "summaries": {"bart": FLOOD}, "references": FLOOD},
    )
    result = run_evaluate(rows, "--summarizer=lead", "--max-sentences=1", "--json")
    bart, lead, unnamed = parse_rows(result)
    assert (bart["summarizer"], bart["documents"], bart["rouge_lsum"]) == (
        "bart (provided)",
        2,
        100,
    )
    assert bart["vs_lead"]["rouge_2"] == {"difference": 100, "low": None, "high": None}
    assert (lead["documents"], unnamed["nulls"], unnamed["vs_lead"]) == (2, 1, None)


def test_a_directory_of_texts_is_matched_with_a_directory_of_references(tmp_path):
    files = {f"texts/{name}.txt": FLOOD for name in ("1", "1-b", "10", "orphan")} | {
        "references/1.a.txt": "\ufeff" + FLOOD,
        "references/1/b.TXT": "Nothing matches",
        "references/1-B.txt": FLOOD,
        "references/10_gold.sum": FLOOD,
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    flags = ("--summarizer=lead", "--per-document", "--json")
    result = run_evaluate("texts", "--references", "references", *flags)
    scores = {row["id"]: row["rouge_1"] for row in parse_rows(result, "document")}
    assert scores == {"1.txt": 50, "1-b.txt": 100, "10.txt": 100}
    assert (result.exit_code, "orphan.txt has no reference" in result.stderr) == (1, True)
    assert "--references" in run_evaluate("texts").stderr
