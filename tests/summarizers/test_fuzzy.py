from itertools import product
from math import exp, log, sqrt

import numpy as np
import pytest
from pytest import approx

from gistmill.analysis.idf import DocumentFrequencies
from gistmill.entry import Budget
from gistmill.errors import ConfigError
from gistmill.summarizers import iter_idf_lines
from gistmill.summarizers.fuzzy import summarizer as fuzzy
from gistmill.summarizers.fuzzy.mamdani import Mamdani, defuzzify, reduce_type
from gistmill.summarizers.fuzzy.rules import FuzzyRule, RuleBase, read_rule_base
from tests.summarizers.texts import (
    FLOOD,
    build_document,
    build_matrix,
    build_summarizer,
    summarize_text,
    to_dense,
)

ONE = Budget(max_sentences=1)
SETS = {"low": (0, 0.5), "high": (1, 0.5)}
BASE = RuleBase(
    (FuzzyRule((("a", "high"), ("b", "high")), "good"), FuzzyRule((("a", "low"),), "bad", 0.5)),
    {"a": SETS, "b": SETS},
    {"bad": (0, 0.25, 0.5), "good": (0.5, 0.75, 1)},
)
INPUTS = {"a": np.array([1.0]), "b": np.array([0.5])}


def test_inference_takes_the_minimum_and_the_centroid_of_clipped_sets():
    good, bad = exp(-0.5), 0.5 * exp(-2)
    assert Mamdani(BASE).compute_firing_strengths(INPUTS)[:, 0] == approx([good, bad])
    # A triangle clipped at height h keeps h (2 − h) of its area.
    areas = [bad * (2 - bad), good * (2 - good)]
    expected = np.average([0.25, 0.75], weights=areas)
    assert Mamdani(BASE).infer_type_1(INPUTS) == approx([expected], abs=0.003)


def test_type_reduction_finds_the_extreme_centroids():
    grid = np.linspace(0, 1, 6)
    lower, upper = np.sort(np.random.default_rng(0).random((2, 6)), axis=0)
    centroids = defuzzify(np.array(list(product(*zip(lower, upper, strict=True)))), grid)
    left, right = reduce_type(lower[None], upper[None], grid)
    assert (left[0], right[0]) == approx((centroids.min(), centroids.max()))


def test_type_2_is_type_1_without_uncertainty():
    system = Mamdani(BASE)
    assert system.infer_type_2(INPUTS, 0) == approx(system.infer_type_1(INPUTS))
    assert system.infer_type_2(INPUTS, 0.5) != approx(system.infer_type_1(INPUTS), abs=0.01)


def test_a_rule_loses_its_clauses_on_other_features():
    assert list(map(str, BASE.restrict_to_features({"b"}).rules)) == ["if b is high then good"]


def test_features_of_a_small_page():
    page = build_document("Floods ruin mills. Floods ruin 2 of 3 old bridges. Gulls nest here.")
    features = build_summarizer("fuzzy").extract_features(page)
    assert features["position"] == approx([1, 1 / sqrt(2), 1 / sqrt(3)])
    assert features["length"] == approx([3 / 7, 1, 3 / 7])
    assert features["numbers"] == approx([0, 1, 0])
    assert features["centrality"] == approx([1, 1, 0])
    assert features["tfidf_pivot"].argmax() == 2
    assert fuzzy.score_positions(100)[-2:] == approx([0.2, 0.4])


def test_tfidf_favours_the_terms_that_weigh_most_on_the_page():
    page = build_document("Floods, floods, floods. Gulls nest early.")
    assert build_summarizer("fuzzy").extract_features(page)["tfidf"] == approx([1, 1 / 3])


def test_the_sparse_pivot_agrees_with_the_dense_one():
    cells, terms = (
        build_matrix([2, 0, 1], [0, 0, 0], [1, 1, 0], [0, 3, 0]),
        np.array([2.0, 0, 2, 1]),
    )
    dense = to_dense(cells) / terms.clip(1)[:, None]
    assert fuzzy.compute_sparse_pivot_distance(cells, terms) == approx(
        fuzzy.compute_pivot_distance(dense)
    )
    assert fuzzy.compute_pivot_distance(np.array([[1.0], [2], [6]])) == approx([1, 0, 2])


def test_a_users_rules_and_sets_decide(tmp_path):
    rules = tmp_path / "rules.toml"
    rules.write_text(
        'rules = ["if length is tiny then essential", "if length is high then minor with 0.5"]\n'
        "[inputs.length]\ntiny = [0.25, 0.05]\n"
    )
    built = summarize_text(FLOOD, "fuzzy", ONE, rules=str(rules), lead_bias=0)
    assert built.text == "Welcome back, everyone."
    assert list(built.reasons()[1].columns) == [
        "if length is tiny then essential",
        "if length is high then minor with 0.50",
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('rules = ["if lenght is low then minor"]', "did you mean 'length'"),
        ('rules = ["if length is hihg then minor"]', "did you mean 'high'"),
        ('rules = ["if length is low then minnor"]', "did you mean 'minor'"),
        ('rules = ["length low"]', "is malformed"),
        ('rules = ["if length is low then minor with 7"]', "is malformed"),
        ("rule = []", "did you mean 'rules'"),
        ("[inputs.size]", "unknown feature 'size'"),
        ("[inputs.length]\nlow = [0, 0]", "> 0"),
        ("[outputs]\nminor = [1, 0.5, 0]", "rising"),
        ("rules = [", "rules.toml"),
    ],
)
def test_a_faulty_rule_file_is_named_with_its_fault(tmp_path, text, message):
    (tmp_path / "rules.toml").write_text(text)
    with pytest.raises(ConfigError, match=message) as error:
        build_summarizer("fuzzy", rules=str(tmp_path / "rules.toml"))
    assert "rules.toml" in str(error.value)


def test_trained_weights_belong_to_the_built_in_rules():
    trained = build_summarizer("fuzzy", weights="trained").system.rules
    plain = read_rule_base().restrict_to_features(fuzzy.Fuzzy.features).rules
    assert [rule.clauses for rule in trained] == [rule.clauses for rule in plain]
    assert trained != plain


def test_a_corpus_supplies_the_idf(tmp_path):
    pages = [build_document(text).page for text in ("Floods and floods.", "A flood.", "The gulls.")]
    path = tmp_path / "idf.tsv"
    path.write_text("\n".join(iter_idf_lines(pages)), "utf-8")
    assert DocumentFrequencies.read(str(path)).compute_idf(["flood", "gull", "new"]) == approx(
        [log(2), log(4), log(4)]
    )
    page = build_document("The floods. The gulls.")
    assert build_summarizer("fuzzy").extract_features(page)["tfidf"] == approx([1, 1])
    assert build_summarizer("fuzzy", idf=str(path)).extract_features(page)["tfidf"] == approx(
        [0.5, 1]
    )
