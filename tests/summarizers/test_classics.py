"""Each published algorithm, on a matrix small enough to work out on paper."""

from itertools import islice
from math import log, sqrt

import numpy as np
import pytest
from pytest import approx

from gistmill.entry import Budget
from gistmill.page import Block
from gistmill.summarizers import centroid, graph, lsa
from tests.summarizers.texts import FLOOD, build_document, build_matrix, summarize_text, to_dense

ONE = Budget(max_sentences=1)


def test_sparse_products_agree_with_dense_ones():
    random = np.random.default_rng(0)
    cells = random.integers(1, 4, (9, 30)) * (random.random((9, 30)) < 0.15)
    sparse, terms = build_matrix(*cells), random.random(30)
    assert sparse.compute_gram_matrix() == approx(cells @ cells.T)
    assert sparse.dot(terms) == approx(cells @ terms)
    assert sparse.compute_weighted_sum(terms[:9]) == approx(terms[:9] @ cells)


def test_lsa_keeps_the_concepts_above_half_the_first_and_explains_each():
    text = "Mills, mills, mills, mills grind. Boats, boats, boats sail. Gulls fly."
    *concepts, table = summarize_text(text, "lsa", ONE, weighting="frequency").reasons()
    assert list(table.columns) == ["Concept 1", "Concept 2"]
    assert sorted(concepts[0].weights.values()) == approx([1 / sqrt(17), 4 / sqrt(17)])


def test_without_the_quality_filter_the_top_sentence_is_selected_whatever_its_grade():
    top = "However, storms cancel the mail ferry, delay the ferry mail, and close the ferry."
    text = f"The island has forty houses. {top} Puffins nest on the cliffs in spring."
    options = {"lead_bias": 0, "selection": "gong-liu", "weighting": "frequency"}
    assert summarize_text(text, "lsa", ONE, **options).text != top
    assert summarize_text(text, "lsa", ONE, quality_filter=False, **options).text == top


def test_lsa_drops_a_cell_that_equals_its_concepts_mean():
    assert lsa.keep_above_mean(np.array([[1.0, 2.0, 3.0]])).tolist() == [[0, 0, 3]]


@pytest.mark.parametrize("name", ["lead", "learned"])
def test_a_large_budget_ranks_more_than_the_default_number_of_sentences(name):
    text = " ".join(f"The mill ground {n} sacks of wheat." for n in range(400))
    summary = summarize_text(text, name, Budget(max_sentences=100))
    assert sum(score > 0 for score in summary.scores) == 300


def test_the_term_matrix_counts_stems_and_leaves_out_stop_words():
    page = build_document("The floods flooded the mill. The mill stood.")
    assert list(page.tokens.stems) == ["the", "flood", "mill", "stood"]
    assert to_dense(page.matrix).tolist() == [[0, 2, 1, 0], [0, 0, 1, 1]]


def test_the_weighted_centroid_decays_with_position():
    x = build_matrix([3, 4, 0], [1, 0, 0], [0, 0, 2]).normalize_rows()
    assert centroid.compute_weighted_centroid(x) == approx([0.6 + 1 / 2, 0.8, 1 / (1 + 2**0.8)])


def test_a_pick_damps_its_terms_so_that_the_next_is_reportedmething_new():
    # The centroid (1.1, 0.8, 0.365) becomes (0.44, 0.16, 0.365), and then (0, 0.16, 0.365).
    x = build_matrix([3, 4, 0], [1, 0, 0], [0, 0, 2]).normalize_rows()
    assert centroid.select_closest_greedily(
        x, centroid.compute_weighted_centroid(x), np.ones(3), 3
    ) == [0, 1, 2]
    duplicates = build_matrix([1, 0], [1, 0], [0, 1]).normalize_rows()
    assert centroid.select_closest_greedily(duplicates, np.array([1.5, 0.4]), np.ones(3), 3) == [
        0,
        2,
        1,
    ]


def test_the_tf_idf_centroid_keeps_the_heaviest_terms():
    tf_idf = build_matrix([3, 1, 0], [2, 0, 0], [0, 0, 2]).compute_tf_idf()
    heaviest = centroid.compute_truncated_centroid(tf_idf, 2)
    assert heaviest == approx([5 * log(2) / 3, 0, 4 * log(2) / 3])
    assert centroid.compute_cosines(tf_idf.normalize_rows(), heaviest)[1:] == approx(
        [5 / sqrt(41), 4 / sqrt(41)]
    )


def test_cosine_edges_weigh_terms_by_idf():
    # The idf are log 2, log 4 and log 2.
    edges = graph.compute_cosine_edges(build_matrix([1, 1, 0], [1, 0, 1], [0, 0, 1]))
    assert (edges[0, 1], edges[1, 2], edges[0, 2]) == approx((1 / sqrt(10), 1 / sqrt(2), 0))


def test_overlap_edges_are_shared_terms_over_log_lengths():
    assert graph.compute_overlap_edges(build_matrix([2, 1, 1, 0], [1, 1, 0, 1]))[0, 1] == approx(
        2 / (log(4) + log(3))
    )


def test_distortion_edges_measure_difference():
    edges = graph.compute_distortion_edges(build_matrix([2, 1, 1, 0], [1, 0, 0, 3], [3, 0, 0, 1]))
    assert edges[0, 1] == approx(((1 / 2 - 1 / 4) ** 2 + 2 / 4**2 + (3 / 4) ** 2) / 3)
    assert edges[1, 2] == 0


def test_a_damped_walk_on_a_star_reaches_its_known_ranks():
    # hub = 1/6 + leaf and leaf = 1/6 + hub/4.
    step = graph.build_transition_matrix(np.array([[0.0, 1, 1], [1, 0, 0], [1, 0, 0]]), damping=0.5)
    assert graph.run_power_iteration(step, 1) == approx([1 / 2, 1 / 4, 1 / 4])
    assert graph.run_power_iteration(step, 1000, 1e-20) == approx([4 / 9, 5 / 18, 5 / 18])
    assert graph.run_power_iteration(step, 1000, 0.1) == approx([1 / 2, 1 / 4, 1 / 4])


def test_the_decomposition_has_known_values_and_fixed_signs():
    # Aᵀ A is [[5, 2], [2, 2]], with eigenvalues 6 and 1.
    sigma, vt = lsa.decompose(build_matrix([2, 1, 0], [1, 0, 1]))
    assert sigma == approx([sqrt(6), 1])
    assert vt == approx(np.array([[2, 1], [-1, 2]]) / sqrt(5))
    assert lsa.compute_concept_lengths(sigma, vt) == approx([sqrt(5), sqrt(2)])
    assert lsa.compute_concept_lengths(sigma[:1], vt[:1]) == approx([sqrt(24 / 5), sqrt(6 / 5)])


@pytest.mark.parametrize(
    ("weighting", "first", "second"),
    [
        ("frequency", [3, 1, 2], [1, 1, 0]),
        ("binary", [1, 1, 1], [1, 1, 0]),
        ("tf-idf", [3 * log(1.5), log(1.5), 2 * log(3)], [log(1.5), log(1.5), 0]),
        ("modified-tf-idf", [3 * log(1.5), 0, 2 * log(3)], [0, 0, 0]),
        # A term split 3 to 1 has 0.811278 bits of entropy.
        ("log-entropy", [log(4) * 0.188722, 0, log(3)], [log(2) * 0.188722, 0, 0]),
    ],
)
def test_cell_weightings(weighting, first, second):
    cells = to_dense(lsa.WEIGHTINGS[weighting](build_matrix([3, 1, 2], [1, 1, 0])))
    assert cells == approx(np.array([first, second]), abs=1e-5)


VT = np.array([[0.8, 0.7, 0.1, 0.0], [0.9, 0.0, 0.6, 0.1], [0.0, 0.1, 0.7, 0.8]])


def test_gong_liu_takes_each_concepts_best_sentence_not_yet_taken():
    assert lsa.select_by_concept(VT, [0, 1, 2, 0]) == [0, 2, 3, 1]


def test_murray_gives_each_concept_a_proportional_number_of_selections():
    assert list(islice(lsa.iter_proportional_concepts(np.array([3.0, 1.0])), 8)) == [0, 0, 1, 0] * 2


def test_cross_and_topic_drop_the_cells_under_a_concepts_mean():
    cells = lsa.keep_above_mean(VT)
    assert cells.tolist() == [[0.8, 0.7, 0, 0], [0.9, 0, 0.6, 0], [0, 0, 0.7, 0.8]]
    assert lsa.compute_topic_strengths(cells) == approx(
        [0.8 + 0.9, 0.8 + 0.9 + 0.6 + 0.7, 0.6 + 0.7]
    )


@pytest.mark.parametrize("selection", ["gong-liu", "steinberger", "murray", "cross", "topic"])
def test_every_selection_finds_the_main_concept(selection):
    built = summarize_text(FLOOD, "lsa", ONE, selection=selection, concepts=1, lead_bias=0)
    assert built.chosen[0] >= 3
    assert set(list(built.reasons()[0].weights)[:3]) == {"flood", "mill", "bridge"}


def test_basic_opens_with_the_description_and_then_follows_the_markup():
    page = build_document(
        "Tides rule the harbour.",
        Block("Ropes are kept in the shed.", "item"),
        "Gulls nest on the pier.",
        Block("Ferries", "heading", level=2),
        "Ferries leave at dawn.",
        description="A guide to the harbour.",
    )
    three = Budget(max_sentences=3)
    assert summarize_text(page, "basic", three).text == (
        "A guide to the harbour. Tides rule the harbour. Ferries leave at dawn."
    )
    assert summarize_text(page, "basic", three, description="false").chosen == (0, 2, 3)
