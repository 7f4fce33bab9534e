"""Sentences as the nodes of a graph, ranked by power iteration."""

from dataclasses import dataclass, field
from typing import Annotated, Literal

import numpy as np
from msgspec import Meta

from gistmill.analysis.document import Document
from gistmill.analysis.matrix import Floats, Matrix, argsort_descending, safe_divide
from gistmill.entry import Budget
from gistmill.summarizers.base import (
    Edges,
    Fraction,
    LeadBias,
    Ranking,
    Reason,
    SamplingSummarizer,
    Table,
)

#: Power iteration need not converge without damping, so a threshold alone cannot end it.
MAX_ITERATIONS = 1000
#: The number of edges in an `Edges` reason.
MAX_EDGES = 150


@dataclass(frozen=True)
class Graph(SamplingSummarizer):
    edges: Literal["cosine", "overlap", "distortion"] = "cosine"
    #: The probability of following a `cosine` or `overlap` edge instead of a random jump.
    damping: Fraction = 0.85
    iterations: Annotated[int, Meta(ge=1, le=MAX_ITERATIONS)] = 10
    #: If above 0, iterate until the squared change in one iteration is below this value.
    threshold: Annotated[float, Meta(ge=0)] = 0
    lead_bias: LeadBias = field(default=0.6, kw_only=True)

    def rank(self, document: Document, budget: Budget) -> Ranking:
        weights = EDGES[self.edges](document.matrix)
        np.fill_diagonal(weights, 0)
        transitions = (
            weights
            if self.edges == "distortion"
            else build_transition_matrix(weights, self.damping)
        )
        iteration_count = MAX_ITERATIONS if self.threshold else self.iterations
        scores = run_power_iteration(transitions, iteration_count, self.threshold)

        def list_reasons() -> list[Reason]:
            return [
                Edges(
                    f"The strongest links between sentences, by {self.edges}",
                    find_strongest_edges(weights),
                ),
                Table(
                    "The graph",
                    {
                        "Total weight of its links": weights.sum(1).tolist(),
                        "Share of all rank, from 0 to 1": scores.tolist(),
                    },
                ),
            ]

        def describe_score(index: int) -> str:
            if not (link_count := np.count_nonzero(weights[index])):
                return ""
            closest = document.sentences[int(weights[index].argmax())].number + 1
            relation = "differs from" if self.edges == "distortion" else "shares terms with"
            return f"{relation} {link_count} of the other sentences, most of all sentence {closest}"

        return Ranking(scores, reasons=list_reasons, describe_score=describe_score)


def compute_cosine_edges(counts: Matrix) -> Floats:
    """The idf-modified cosine of continuous LexRank (Erkan and Radev 2004)."""
    return counts.compute_tf_idf().normalize_rows().compute_gram_matrix()


def compute_overlap_edges(counts: Matrix) -> Floats:
    """TextRank (Mihalcea and Tarau 2004): |S_i ∩ S_j| / (log |S_i| + log |S_j|)."""
    log_length = np.log(np.maximum(counts.sum_rows(), 1))
    # Two sentences of one term each would divide by 0.
    return safe_divide(
        counts.binarize().compute_gram_matrix(), (log_length[:, None] + log_length).clip(np.log(2))
    )


def compute_distortion_edges(counts: Matrix) -> Floats:
    """Samei et al. (2014): Σ (p_i − p_j)² over all terms, over the number of unshared terms."""
    p = counts.with_values(counts.values / counts.sum_rows()[counts.rows])
    return safe_divide(_compute_squared_distances(p), _compute_squared_distances(counts.binarize()))


def _compute_squared_distances(x: Matrix) -> Floats:
    products = x.compute_gram_matrix()
    squares = products.diagonal()
    distances: Floats = np.maximum(squares[:, None] + squares - 2 * products, 0)
    return distances


EDGES = {
    "cosine": compute_cosine_edges,
    "overlap": compute_overlap_edges,
    "distortion": compute_distortion_edges,
}


def build_transition_matrix(weights: Floats, damping: float) -> Floats:
    """Return the transition probability from each column's sentence to each row's."""
    transitions: Floats = (1 - damping) / len(weights) + damping * safe_divide(
        weights, weights.sum(0)
    )
    return transitions


def run_power_iteration(transitions: Floats, iteration_count: int, threshold: float = 0) -> Floats:
    p = np.full(len(transitions), 1 / len(transitions))
    for _ in range(iteration_count):
        product = transitions @ p
        if not (total := product.sum()):
            break
        previous, p = p, product / total
        if threshold and ((p - previous) ** 2).sum() < threshold:
            break
    return p


def find_strongest_edges(weights: Floats) -> list[tuple[int, int, float]]:
    i, j = np.nonzero(np.triu(weights))
    top = argsort_descending(weights[i, j])[:MAX_EDGES]
    return list(zip(i[top].tolist(), j[top].tolist(), weights[i, j][top].tolist(), strict=True))
