"""The shared layer: budgets, fallbacks, and sentences that read on their own."""

from dataclasses import dataclass

import pytest

from gistmill.entry import Budget
from gistmill.page import TERM_LEVEL, Block, Page
from gistmill.summarizers import SUMMARIZERS, Document, Ranking, Summarizer, summarize
from tests.summarizers.texts import FLOOD, build_document, summarize_text

GOOD = "The lighthouse guides ships past the northern reef."
LONG = "The lighthouse, " + "which stands on a bare rock, " * 12 + "guides ships."
ONE = Budget(max_sentences=1)


@dataclass(frozen=True)
class Last(Summarizer):
    def rank(self, document, budget):
        return Ranking(range(len(document.sentences)))


@pytest.mark.parametrize(
    "blemish",
    [
        "Home About Contact",
        "Posted by Ada Quill on the third of May.",
        "The lighthouse keeper needs the following things for a long night on the rock:",
        "However, it guides few ships these days.",
        "and so the lighthouse was never finished.",
        "Lighthouse | 31 m | 1874 | white with a red band and a black gallery | active.",
        "for (ship of ships) { lighthouse.guide(ship); count = count + 1; log(count) }",
        "The lighthouse was built in 1874 [3] of granite.",
        "The lighthouse has a page at https://example.org/light for visitors.",
        "This site uses cookies to guide ships.",
        "(The lighthouse is closed to ships.)",
        "Table 7.1.",
        "Lighthouse, , , , , , , , , , , , , , , , , , , , , , , , , ships and reefs.",
        "Warning: the lighthouse stairs are steep. Ships must keep clear of the lighthouse.",
    ],
)
@pytest.mark.parametrize("name", SUMMARIZERS)
def test_a_low_quality_sentence_ranks_below_a_standalone_one(name, blemish):
    assert summarize_text(build_document("Coastal notes", blemish, GOOD), name).text == GOOD


def test_a_page_about_cookies_may_mention_them():
    text = "Most sites use cookies to remember a visitor."
    assert (
        summarize_text(build_document(text, GOOD, title="How cookies work"), "lead", ONE).text
        == text
    )


def test_a_dependent_sentence_comes_only_with_the_one_before_it():
    page = build_document(f"{GOOD} However, it stands empty.")
    assert summarize(page, Last(), ONE).text == GOOD
    assert summarize(page, Last(), Budget(max_sentences=2)).chosen == (0, 1)


def test_a_definition_loses_to_the_introduction_but_serves_a_glossary():
    entry = [
        Block("Lamps", "heading", "lamps", 1),
        Block("dim(level)", "heading", "dim", TERM_LEVEL),
        Block("This is part of the stable interface since version 2.1.", anchor="dim"),
        Block("Return the lamp to a lower level.", anchor="dim"),
    ]
    assert summarize(build_document(GOOD, *entry), Last(), Budget()).text == GOOD
    assert summarize_text(build_document(*entry)).text == entry[-1].text


def test_lines_that_were_wrapped_are_taken_from_the_start_of_their_sentence():
    lines = [
        "The harbour board met on Monday to hear why the northern lighthouse went",
        "Dark for three nights in March, and was told by its keeper that the cable",
        "Ferrying power from the mainland had been cut by a trawler that strayed",
        "East of the marked channel.",
    ]
    assert summarize(build_document(*lines), Last(), Budget(max_sentences=2)).chosen == (0, 1)


def test_standalone_prose_is_found_behind_any_amount_of_non_text():
    assert (
        summarize_text(build_document(*(f"Read more {i}." for i in range(300)), GOOD)).text == GOOD
    )


def test_a_repeated_sentence_is_included_once():
    assert summarize_text(build_document(GOOD, GOOD.upper(), GOOD), "lead").text == GOOD


def test_a_budget_is_used_to_its_last_character():
    text = "The tide turns at noon. Boats leave at one."
    assert summarize_text(text, "lead", Budget(max_chars=len(text))).chosen == (0, 1)
    assert summarize_text(text, "lead", Budget(max_chars=len(text) - 1)).chosen == (0,)


def test_a_long_best_sentence_is_truncated_if_only_fragments_would_fit():
    built = summarize_text(f"{LONG} Gulls nest there.", "lead", Budget(max_chars=70))
    assert built.text == "The lighthouse, which stands on a bare rock, which stands on a bare…"
    assert built.chosen == (0,)
    assert summarize_text(f"{LONG} {GOOD}", "lead", Budget(max_chars=70)).text == GOOD
    assert summarize_text(LONG, "lead", Budget(max_words=2)).text == "The lighthouse…"


def test_unspaced_text_is_cut_between_characters_but_not_inside_a_latin_word():
    page = build_document("维修期间WIFI照常开放。", lang="zh")
    assert summarize_text(page, budget=Budget(max_chars=7)).text == "维修期间…"
    assert summarize_text(page, budget=Budget(max_words=6)).text == "维修期间WIFI照…"


def test_thai_keeps_the_space_that_ends_its_sentences():
    lines = ["เรือข้ามฟากออกจากท่าตอนเช้า", "พายุทำให้เรือหยุดวิ่งเดือนละสองครั้ง"]
    assert summarize_text(build_document(*lines, lang="th"), "lead").text == " ".join(lines)


def test_a_page_without_prose_gets_its_description():
    code = Block("print(1)", "code")
    assert summarize_text(build_document(code, description=f" {GOOD}\n")).text == GOOD
    cut = summarize_text(build_document(code, description=LONG), budget=Budget(max_chars=20))
    assert (cut.text, cut.reason, cut.chosen) == ("The lighthouse…", None, ())


def test_a_missing_summary_gives_a_reason():
    menu = [Block(f"Chapter {i}", "item") for i in range(20)]
    assert (
        summarize_text(build_document(*menu)).reason == "the page has no prose and no description"
    )
    assert (
        summarize_text(build_document(empty_because="it needs JavaScript")).reason
        == "it needs JavaScript"
    )
    assert "budget" in summarize_text(GOOD, budget=Budget(max_chars=1)).reason


def test_a_page_of_a_few_words_is_its_own_summary():
    assert summarize_text("Closed for lunch").text == "Closed for lunch"


def test_ready_sentences_are_not_split_again():
    given = ["Dr. No. Yes he did.", "The end came soon."]
    page = Document(Page("", tuple(map(Block, given)), lang="en"), given)
    assert [sentence.text for sentence in page.sentences] == given


@pytest.mark.parametrize("name", SUMMARIZERS)
def test_keywords_are_spelled_as_on_the_page_whatever_the_summarizer(name):
    text = f"{FLOOD} Floods worry NATO. The river worries NATO. Nothing else worries NATO."
    assert summarize_text(text, name).keywords == ("flood", "river", "mill", "bridge", "worry")
    assert summarize_text("Ships salute NATO. Gulls ignore NATO.", name).keywords[0] == "NATO"


def test_lead_bias_works_on_a_summarizer_that_does_not_implement_it():
    assert summarize(build_document(FLOOD), Last(), ONE).chosen == (6,)
    assert summarize(build_document(FLOOD), Last(lead_bias=3), ONE).chosen == (1,)


def test_too_few_scores_are_an_error_that_names_the_summarizer():
    class Short(Summarizer):
        def rank(self, document, budget):
            return Ranking([1])

    with pytest.raises(ValueError, match="rank returned 1 scores for 7 sentences"):
        summarize(build_document(FLOOD), Short(), ONE)


def test_candidates_come_from_across_a_long_page_and_keep_their_numbers():
    filler = [f"Item{i} lacks{i} kin{i} entirely{i}." for i in range(500)]
    topic = [f"The flood broke bridge {i}." for i in range(500)]
    built = summarize_text(build_document(*filler, *topic), "graph", ONE, lead_bias=0)
    edges, table = built.reasons()
    assert built.chosen[0] >= 500
    assert all(i >= 500 for i, _, _ in edges.edges)
    assert max(built.scores) == pytest.approx(
        table.columns["Share of all rank, from 0 to 1"][built.chosen[0]]
    )
