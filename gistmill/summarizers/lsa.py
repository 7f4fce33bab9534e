"""Latent semantic analysis: select the sentences that represent the page's main concepts."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import cycle
from typing import Annotated, Literal

import numpy as np
from msgspec import Meta

from gistmill.analysis.document import Document
from gistmill.analysis.matrix import Floats, Matrix, argsort_descending, safe_divide
from gistmill.analysis.tagger import DEFAULT_TAGGER, Tagger
from gistmill.entry import Budget
from gistmill.summarizers.base import LeadBias, Ranking, Reason, SamplingSummarizer, Table, Terms

Weighting = Literal["frequency", "binary", "tf-idf", "log-entropy", "root-type", "modified-tf-idf"]
Selection = Literal["gong-liu", "steinberger", "murray", "cross", "topic"]

#: Values closer than this differ only by rounding error, which depends on the BLAS.
EPSILON = 1e-6
SHOWN_CONCEPTS = 5


@dataclass(frozen=True)
class Lsa(SamplingSummarizer):
    weighting: Weighting = "binary"
    selection: Selection = "steinberger"
    #: How many concepts to use. With 0, those whose σ is at least half of the largest.
    concepts: Annotated[int, Meta(ge=0)] = 0
    #: The spaCy model that finds nouns for `root-type`.
    tagger: str = field(default=DEFAULT_TAGGER, metadata={"path": True})
    lead_bias: LeadBias = field(default=1.0, kw_only=True)

    def __post_init__(self) -> None:
        if self.weighting == "root-type":
            _ = self._tagger

    @cached_property
    def _tagger(self) -> Tagger:
        return Tagger(self.tagger)

    def rank(self, document: Document, budget: Budget) -> Ranking:
        if self.weighting == "root-type":
            a = self._tagger.count_nouns(document)
        else:
            a = WEIGHTINGS[self.weighting](document.matrix)
        sigma, vt = decompose(a)
        if not len(sigma):
            return Ranking(np.ones(a.shape[0]))
        concept_count = self.concepts or np.count_nonzero(sigma >= sigma[0] / 2 - EPSILON)
        sigma, vt = sigma[:concept_count], vt[:concept_count]

        def list_reasons() -> Iterator[Reason]:
            shown = {f"Concept {k + 1}": k for k in range(min(len(sigma), SHOWN_CONCEPTS))}
            for name, k in shown.items():
                u = a.compute_weighted_sum(vt[k]) / sigma[k]
                yield Terms.from_weights(
                    f"{name} (strength σ = {sigma[k]:.2f}): the weight of its terms", document, u
                )
            yield Table(
                "How strongly each sentence expresses each concept, from −1 to 1",
                {name: vt[k].tolist() for name, k in shown.items()},
            )

        def describe_score(index: int) -> str:
            k = int(np.abs(sigma * vt[:, index]).argmax())
            weights = a.compute_weighted_sum(vt[k]) * np.sign(vt[k, index])
            return document.describe_terms(
                index, weights, f"the terms of the page's concept {k + 1}"
            )

        cells = keep_above_mean(vt) if self.selection in ("cross", "topic") else vt
        if self.selection in ("steinberger", "cross"):
            return Ranking(
                compute_concept_lengths(sigma, cells),
                reasons=list_reasons,
                describe_score=describe_score,
            )
        concept_order: Iterable[int]
        if self.selection == "murray":
            concept_order = iter_proportional_concepts(sigma)
        elif self.selection == "topic":
            concept_order = cycle(argsort_descending(compute_topic_strengths(cells)).tolist())
        else:
            concept_order = cycle(range(len(sigma)))
        order = select_by_concept(cells * self.compute_prior(document), concept_order)
        return Ranking(
            1 / (1.0 + np.argsort(order)),
            order,
            reasons=list_reasons,
            describe_score=describe_score,
        )


def weight_by_log_entropy(counts: Matrix) -> Matrix:
    """log(1 + f) (1 + Σ p log p / log n), where p is a sentence's share of the term's count."""
    p = counts.values / counts.sum_columns()[counts.columns]
    global_weight = 1 + safe_divide(counts.sum_columns(p * np.log(p)), np.log(counts.shape[0]))
    return counts.with_values(np.log1p(counts.values) * global_weight[counts.columns])


def weight_by_modified_tf_idf(counts: Matrix) -> Matrix:
    """Ozsoy et al. (2010): tf-idf, with the cells at or under their term's mean at 0."""
    a = counts.compute_tf_idf()
    mean = a.sum_columns() / a.shape[0]
    return a.with_values(a.values * (a.values > mean[a.columns] + EPSILON))


WEIGHTINGS = {
    "frequency": lambda counts: counts,
    "binary": Matrix.binarize,
    "tf-idf": Matrix.compute_tf_idf,
    "log-entropy": weight_by_log_entropy,
    "modified-tf-idf": weight_by_modified_tf_idf,
}


def decompose(a: Matrix) -> tuple[Floats, Floats]:
    """Σ and Vᵀ of A = U Σ Vᵀ, from Aᵀ A = V Σ² Vᵀ, which is far smaller than A."""
    squares, v = np.linalg.eigh(a.compute_gram_matrix())
    is_nonzero = squares > EPSILON
    sigma, vt = np.sqrt(squares[is_nonzero])[::-1], v.T[is_nonzero][::-1]
    largest = vt[np.arange(len(vt)), np.abs(vt).round(6).argmax(axis=1)]
    return sigma, vt * np.sign(largest)[:, None]


def keep_above_mean(vt: Floats) -> Floats:
    """Ozsoy et al. (2010): keep a sentence in a concept only if it is above that row's mean."""
    return np.where(vt > vt.mean(axis=1, keepdims=True) + EPSILON, vt, 0)


def compute_concept_lengths(sigma: Floats, vt: Floats) -> Floats:
    """Steinberger and Ježek (2004): the length of each sentence's column of Σ Vᵀ."""
    length: Floats = np.sqrt(sigma**2 @ vt**2)
    return length


def compute_topic_strengths(cells: Floats) -> Floats:
    """Ozsoy et al. (2010): sum both concepts' cells for each sentence shared with another."""
    shared = cells @ (cells != 0).T
    np.fill_diagonal(shared, 0)
    strengths: Floats = (shared + shared.T).sum(axis=1)
    return strengths


def iter_proportional_concepts(sigma: Floats) -> Iterator[int]:
    """Murray et al. (2005): yield each concept in proportion to σ / Σσ."""
    share, deficit = sigma / sigma.sum(), np.zeros(len(sigma))
    while True:
        deficit += share
        concept = int(deficit.round(6).argmax())
        deficit[concept] -= 1
        yield concept


def select_by_concept(cells: Floats, concept_order: Iterable[int]) -> list[int]:
    """Gong and Liu (2001): from each concept in turn, the best sentence not yet taken."""
    cells, order = cells.round(9), []
    for _, concept in zip(range(cells.shape[1]), concept_order, strict=False):
        order.append(int(cells[concept].argmax()))
        cells[:, order[-1]] = -np.inf
    return order
