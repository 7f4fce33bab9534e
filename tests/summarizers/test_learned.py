import random
from itertools import combinations

import numpy as np
import pytest

from gistmill.entry import Budget
from gistmill.page import Block, Page
from gistmill.processors.text import parse_text_blocks
from gistmill.summarizers import Document, summarize
from gistmill.summarizers.learned import coverage
from gistmill.summarizers.learned.features import FeatureExtractor
from gistmill.summarizers.learned.key_features import KeyFeatureExtractor
from gistmill.summarizers.learned.key_sentence import select_openers, should_use_description
from gistmill.summarizers.learned.model import WEIGHTS_PATH, Lexicon, load_model, save_model
from tests.summarizers.texts import FLOOD, build_document, summarize_text

FOUR = "Ants dig deep nests. Bees make wax combs. Cats hunt grey mice. Dogs herd lost sheep."
FOUR_PARAGRAPHS = FOUR.replace(". ", ".\n").splitlines()


def run_search(page, incidence, probabilities, budget, width=8):
    top = np.arange(len(incidence))
    found = coverage.CoverageSearch(
        page, top, np.array(incidence, bool), np.array(probabilities), budget
    )
    return found.search(width, np.full(len(top), True), np.full(len(top), 0.001))


def test_a_gram_counts_once_however_many_sentences_contain_it():
    incidence = [[1, 1, 0], [1, 1, 0], [0, 0, 1], [0, 0, 0]]
    document = build_document(*FOUR_PARAGRAPHS)
    assert run_search(document, incidence, [0.5, 0.5, 0.6], Budget(max_chars=70)) == [0, 2]


@pytest.mark.parametrize(
    ("blocks", "budget", "expected"),
    [
        (FOUR_PARAGRAPHS, Budget(max_chars=60), [0]),
        (FOUR_PARAGRAPHS, Budget(max_chars=99), [0, 1]),
        (FOUR_PARAGRAPHS, Budget(max_sentences=2), [0, 1]),
        ([FOUR], Budget(max_chars=60), [0, 1]),
    ],
)
def test_a_sentence_that_adds_too_little_is_left_out_unless_the_summary_is_short(
    blocks, budget, expected
):
    probabilities = [1, 0.01, 0.001, 0.001]
    assert run_search(build_document(*blocks), np.eye(4), probabilities, budget) == expected


def test_a_later_section_is_selected_only_if_it_outweighs_its_penalty():
    texts, probabilities = ["Aa bb cc dd.", "Ee ff gg hh.", "Ii jj kk ll."], [1, 0.5, 0.57]
    two = Budget(max_sentences=2)
    assert run_search(build_document(*texts), np.eye(3), probabilities, two) == [0, 2]
    sectioned = build_document(*texts[:2], Block("Later", "heading", level=2), texts[2])
    assert run_search(sectioned, np.eye(3), probabilities, two) == [0, 1]


@pytest.mark.parametrize("seed", range(10))
def test_a_wide_beam_finds_the_best_set(seed):
    rng = np.random.default_rng(seed)
    incidence, probabilities = rng.random((4, 12)) < 0.4, rng.random(12)

    def compute_objective(pair):
        distance = np.log2(1 + pair[1] / coverage.NEAR_SENTENCE_COUNT)
        penalty = coverage.GAP_PENALTY + coverage.DISTANCE_PENALTY * distance
        covered = probabilities @ incidence[list(pair)].any(axis=0)
        return covered * np.exp(-penalty * (pair[1] > pair[0] + 1))

    best = max(combinations(range(4), 2), key=compute_objective)
    assert run_search(
        build_document(FOUR), incidence, probabilities, Budget(max_sentences=2)
    ) == list(best)


def test_the_bundled_weights_prefer_the_topic():
    page = build_document(FLOOD, title="Flood damages mill and bridge")
    built = summarize_text(page, budget=Budget(max_sentences=1))
    assert built.text == "The river flood damaged the mill and the bridge."
    key_sentence, *_, features = built.reasons()
    assert np.argmax(key_sentence.columns["Key sentence"]) == 3
    assert features.columns["Share of the title's words"][3] == 1


def test_the_summary_opens_with_the_definition_and_not_with_an_aside():
    page = build_document(
        Block("tides — Tide tables", "heading", level=1),
        "New in version 2.5.",
        "Thanks to everyone who sent in a bug report this year.",
        "The tides module computes tide tables for any harbour. It needs no network.",
        *(f"Harbour {name} has two tides a day in the tables." for name in "ABCDEFGH"),
        title="tides — Tide tables",
    )
    assert summarize_text(page).text.startswith("The tides module computes tide tables")


@pytest.mark.parametrize("name", ["learned", "lead", "graph"])
def test_a_name_line_opens_a_manual_page_and_does_not_run_into_the_next_sentence(name):
    text = "MOOR(1)\n\nNAME\n   moor - tie a boat to a berth\n\nUSAGE\n   Moor finds a berth."
    page = build_document(*parse_text_blocks(text))
    assert summarize_text(page, name).text == "moor - tie a boat to a berth · Moor finds a berth."


def test_a_lead_in_is_followed_by_its_list():
    items = [Block(name, "item") for name in ("Bowline", "Reef knot. It slips.", "Clove hitch")]
    lead_in = "This guide covers the following sailing knots:"
    page = build_document(lead_in, *items, "Rope is sold by the metre.", title="Sailing knots")
    assert summarize_text(page).text == f"{lead_in} Bowline · Reef knot. Clove hitch"


@pytest.mark.parametrize(("subject", "is_used"), [("walking boots", True), ("outdoor gear", False)])
def test_a_page_with_no_key_sentence_gets_a_description_of_its_own_subject(subject, is_used):
    description = f"Shop our range of {subject} for every season and terrain."
    blocks = [Block("Delivery", "heading", level=2), Block("Orders ship on Monday.", "item")]
    page = build_document(*blocks, title="Walking boots", description=description)
    assert should_use_description(page, np.array([0.2])) is is_used
    assert not should_use_description(page, np.array([0.4, 0.3]))


def test_the_end_of_a_long_page_is_not_even_split(monkeypatch):
    page = build_document(*(f"Gauge {i} showed water after the rain." for i in range(5000)))
    seen, split = [], page.locale.sentences
    monkeypatch.setattr(page.locale, "sentences", lambda text: seen.append(text) or split(text))
    assert summarize_text(page).keywords
    assert len(seen) < 100


def test_a_lexicon_knows_only_its_own_languages_stems():
    def get_keys(text, lang):
        return FeatureExtractor(Document(Page("", (Block(text),), lang=lang))).keys

    lexicon = Lexicon(get_keys("Tag.", "en"), np.array([2.0]))
    assert lexicon.get_biases(get_keys("Tag wind.", "en")).tolist() == [2, 0]
    assert lexicon.get_biases(get_keys("Tag.", "de")).tolist() == [0]


def test_the_weights_contain_no_pickled_objects():
    with np.load(WEIGHTS_PATH, allow_pickle=False) as arrays:
        assert {array.dtype.kind for array in arrays.values()} == {"f", "u", "U"}


def test_training_learns_where_the_key_sentences_and_the_references_are(tmp_path, monkeypatch):
    pytest.importorskip("sklearn", reason="training needs scikit-learn")
    from gistmill.summarizers.learned.summarizer import Learned
    from training import summaries_key
    from training import summaries_learned as training
    from training.summaries_data import Example, hash_sentence

    rng, examples = random.Random(0), []
    for site in map(str, range(41)):
        texts = [" ".join(f"W{rng.randrange(99)}" for _ in range(6)) + "." for _ in range(5)]
        page, key_hashes = (
            build_document(" ".join(texts)).page,
            frozenset([hash_sentence(texts[1])]),
        )
        examples.append(Example("web_en", site, page, (texts[-1],), key_hashes))
    unseen = examples.pop()
    monkeypatch.setattr(summaries_key, "STEP_COUNT", 100)
    monkeypatch.setattr(training, "STEPS", 150)
    monkeypatch.setattr(training, "MIN_PAGES", 2)
    save_model(training.train(training.build_training_examples(examples)), tmp_path / "weights.npz")
    trained = training.with_model(Learned(), load_model(tmp_path / "weights.npz"))
    assert summarize(unseen.document, trained, Budget(max_sentences=2)).chosen == (1, 4)


@pytest.mark.parametrize("name", ["learned", "lead"])
def test_a_long_budget_reaches_beyond_the_usual_leading_sentences(name):
    page = build_document(*(f"Gauge {i} showed water after the rain." for i in range(300)))
    assert len(summarize_text(page, name, Budget(max_sentences=90)).chosen) == 90


def test_a_key_sentence_is_cut_only_if_no_fitting_one_is_nearly_as_probable():
    page = build_document(f"The mill {'and the barn ' * 9}flooded. The mill is old.")
    assert select_openers(page, np.array([0.9, 0.05]), Budget(max_chars=60)) == [0]
    assert select_openers(page, np.array([0.7, 0.2]), Budget(max_chars=60)) == [1]


@pytest.mark.parametrize(
    ("blocks", "may_open"),
    [
        (["A guide to the ferry"], True),
        (["Ferry timetable winter edition"], False),
        (["class Ferry extends the Boat<T>"], False),
        (["Figure 1.2 of the ferry deck"], False),
        ([Block(text, "heading", level=2) for text in "ABC"] + ["A view of the ferry"], False),
        (["The ferry calls at these piers:"], True),
        (["Bring all of these things:"], False),
        (["The ferry has a page at www.example.org too."], True),
        (["(The ferry is red and white.)"], False),
        (["However, the ferry is often late."], False),
    ],
)
def test_which_sentences_may_open_a_summary(blocks, may_open):
    page = build_document(*blocks[:-1], "Boats are slow but safe.", blocks[-1], FOUR, title="Ferry")
    assert KeyFeatureExtractor(FeatureExtractor(page)).may_open[1] == may_open
