import random

import numpy as np
import pytest
from rouge_score.rouge_scorer import RougeScorer

from gistmill.evaluation import compute_rouge
from gistmill.locales import locale_for

ENGLISH = locale_for("en")
WORDS = (
    "The the a of ferry ferries Island islands carries carried mail, storm's storms cancelled "
    "cancels running runs (twice) 3.5 well-known os_path harbour harbours"
)


def test_scores_match_manual_calculation():
    # Of 4 and 6 words, 4 are shared and 3 are in order. Of 3 and 5 pairs, 1 is shared.
    scores = compute_rouge("mail the ferry takes", ["The ferry always takes our mail."], ENGLISH)
    assert scores.f_measure == pytest.approx((80, 25, 60, 60))
    assert (scores.precision.rouge_1, scores.recall.rouge_2) == (100, 20)


@pytest.mark.parametrize("stem", [True, False])
def test_english_scores_agree_with_the_rouge_score_package(stem):
    peer = RougeScorer(["rouge1", "rouge2", "rougeL", "rougeLsum"], use_stemmer=stem)
    rng = random.Random(0)
    for _ in range(100):
        summary, reference = (
            "\n".join(
                " ".join(rng.choices(WORDS.split(), k=rng.randint(1, 25)))
                for _ in range(rng.randint(1, 4))
            )
            for _ in range(2)
        )
        expected = 100 * np.transpose(list(peer.score(reference, summary).values()))
        actual = compute_rouge(summary, [reference], ENGLISH, stem=stem)
        assert np.array(actual) == pytest.approx(expected)


@pytest.mark.parametrize("summary", [None, "", "…"])
def test_a_null_or_wordless_summary_scores_0(summary):
    assert compute_rouge(summary, ["The ferry leaves.", "?"], ENGLISH) == ((0, 0, 0, 0),) * 3


def test_several_references_are_averaged():
    assert compute_rouge("red boat", ["red boat", "blue car"], ENGLISH).f_measure == (
        50,
        50,
        50,
        50,
    )


@pytest.mark.parametrize(
    ("code", "summary", "reference", "rouge_1"),
    [
        ("de", "alte Häuser", "altes Haus", 100),
        ("ru", "новые книги", "старая книга", 50),
        ("hi", "किताब", "कुतुब", 0),
        ("zh", "老茶馆", "茶馆开", 200 / 3),
        ("th", "แม่น้ำ", "น้ำตา", 50),
    ],
)
def test_each_language_is_scored_on_its_own_stems_or_characters(code, summary, reference, rouge_1):
    assert compute_rouge(summary, [reference], locale_for(code)).f_measure.rouge_1 == pytest.approx(
        rouge_1
    )


def test_long_texts_can_be_compared():
    words = [f"w{i}" for i in range(10_000)]
    scores = compute_rouge(" ".join(words), [" ".join(words[5000:] + words[:5000])], locale_for(""))
    assert (scores.f_measure.rouge_1, scores.f_measure.rouge_l) == (100, 50)
