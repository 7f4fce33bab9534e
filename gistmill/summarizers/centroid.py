"""Rank sentences by their cosine similarity to the centroid of the page's terms."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from gistmill.analysis.document import Document
from gistmill.analysis.matrix import Floats, Matrix, argsort_descending, safe_divide
from gistmill.entry import Budget
from gistmill.summarizers.base import Count, LeadBias, Ranking, SamplingSummarizer, Terms

#: Yioop's exponent for the decay of a sentence's weight with its position.
POSITION_DECAY = 0.8


@dataclass(frozen=True)
class Centroid(SamplingSummarizer):
    weighting: Literal["weighted", "tf-idf"] = "weighted"
    #: The number of terms in the `tf-idf` centroid.
    terms: Count = 20
    lead_bias: LeadBias = field(default=0.1, kw_only=True)

    def rank(self, document: Document, budget: Budget) -> Ranking:
        order: list[int] = []
        if self.weighting == "weighted":
            x, prior = document.matrix.normalize_rows(), self.compute_prior(document)
            centroid = compute_weighted_centroid(x)
            scores = compute_cosines(x, centroid) * prior
            order = select_closest_greedily(
                x, centroid, prior, 2 * document.estimate_sentence_count(budget)
            )
        else:
            tf_idf = document.matrix.compute_tf_idf()
            centroid = compute_truncated_centroid(tf_idf, self.terms)
            scores = compute_cosines(tf_idf.normalize_rows(), centroid)
        return Ranking(
            scores,
            order,
            reasons=lambda: [
                Terms.from_weights(
                    "Centroid: the weight of the page's main terms", document, centroid
                )
            ],
            describe_score=lambda index: document.describe_terms(
                index, centroid, "the page's main terms"
            ),
        )


def compute_cosines(x: Matrix, centroid: Floats) -> Floats:
    return safe_divide(x.dot(centroid), np.sqrt(centroid @ centroid))


def compute_weighted_centroid(x: Matrix) -> Floats:
    """Return Σ x_i / (1 + i^0.8) over the unit vectors x_i, as Yioop defines it."""
    return x.compute_weighted_sum(1 / (1 + np.arange(x.shape[0], dtype=float) ** POSITION_DECAY))


def select_closest_greedily(x: Matrix, centroid: Floats, prior: Floats, count: int) -> list[int]:
    """Select the closest sentence, multiply the centroid by 1 − x_i, and repeat."""
    centroid = centroid.copy()
    order: list[int] = []
    for _ in range(min(count, x.shape[0])):
        similarity = (x.dot(centroid) * prior).round(12)
        similarity[order] = -1
        order.append(int(similarity.argmax()))
        cells = x.rows == order[-1]
        centroid[x.columns[cells]] *= 1 - x.values[cells]
    return order


def compute_truncated_centroid(tf_idf: Matrix, count: int) -> Floats:
    """Return the mean tf-idf of the top `count` terms (Radev et al. 2004)."""
    centroid = tf_idf.sum_columns() / tf_idf.shape[0]
    centroid[argsort_descending(centroid)[count:]] = 0
    return centroid
