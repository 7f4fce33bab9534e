"""The summarizer base classes, and the types that they return."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Annotated

import numpy as np
from msgspec import Meta

from gistmill.analysis.document import Document
from gistmill.analysis.matrix import Floats, argsort_descending
from gistmill.entry import Budget

LeadBias = Annotated[float, Meta(ge=0, le=10)]
Fraction = Annotated[float, Meta(ge=0, le=1)]
Count = Annotated[int, Meta(ge=1)]

#: The number of terms in a `Terms` reason.
MAX_TERMS = 20


@dataclass(frozen=True, slots=True)
class Terms:
    """A reason: weighted terms, in their surface form."""

    title: str
    weights: Mapping[str, float]

    @classmethod
    def from_weights(cls, title: str, document: Document, weights: Floats) -> Terms:
        """Return the top terms, given a weight for each column of `document.matrix`."""
        terms = [
            term for term in argsort_descending(weights)[:MAX_TERMS].tolist() if weights[term] > 0
        ]
        return cls(title, {document.get_surface_form(term): float(weights[term]) for term in terms})


@dataclass(frozen=True, slots=True)
class Table:
    """A reason: named columns, each with a value per sentence."""

    title: str
    columns: Mapping[str, Sequence[float]]


@dataclass(frozen=True, slots=True)
class Edges:
    """A reason: weighted links, each between two sentences."""

    title: str
    edges: Sequence[tuple[int, int, float]]


Reason = Terms | Table | Edges


@dataclass(frozen=True, slots=True)
class Ranking:
    """A summarizer's result for its candidate sentences."""

    #: One for each sentence. Higher is better.
    scores: Sequence[float] | Floats
    #: Indices of the sentences to select first, in order. The others follow by score.
    order: Sequence[int] = ()
    #: Indices of sentences that form a complete summary, to which no others are added.
    pick: Sequence[int] = ()
    #: Called only to explain a summary.
    reasons: Callable[[], Iterable[Reason]] = tuple
    #: Whether the page's description comes before the sentences.
    starts_with_description: bool = False
    #: The index of a sentence that opens the summary, whatever its grade. It precedes the `pick`.
    key_sentence: int | None = None
    #: Returns why the sentence at an index scored well, as a verb phrase: "resembles many others".
    describe_score: Callable[[int], str] = lambda index: ""

    def get_full_order(self) -> list[int]:
        """Return the index of every sentence, in order of selection."""
        by_score = argsort_descending(np.asarray(self.scores, float)).tolist()
        return list(dict.fromkeys([*map(int, self.pick), *map(int, self.order), *by_score]))


@dataclass(frozen=True)
class Summarizer:
    """Subclass this as a frozen dataclass whose fields are its options, and implement `rank`."""

    #: The exponent of the position prior. At 0, the ranking is as published.
    lead_bias: LeadBias = field(default=0, kw_only=True)
    #: Whether sentence grades keep fragments, asides and boilerplate out of the summary.
    quality_filter: bool = field(default=True, kw_only=True)

    def rank(self, document: Document, budget: Budget) -> Ranking:
        """Score the sentences of `document`, which has at least one.

        Plain scores are multiplied by the position prior afterwards. A summarizer that returns an
        `order` or a `pick` applies the prior itself.
        """
        raise NotImplementedError(f"{type(self).__name__} has no rank method")

    def select_candidates(self, document: Document, budget: Budget) -> Document:
        """Return the view of `document` that `rank` receives. Other sentences score 0."""
        return document

    def compute_prior(self, document: Document) -> Floats:
        """Return the weight of each sentence's position: 1 / (1 + i) ** lead_bias."""
        prior: Floats = np.arange(1.0, len(document.sentences) + 1) ** -self.lead_bias
        return prior

    def rank_with_prior(self, document: Document, budget: Budget) -> Ranking:
        """Return the result of `rank`, validated and with the prior applied."""
        ranking = self.rank(document, budget)
        scores = np.asarray(ranking.scores, float)
        if scores.shape != (len(document.sentences),):
            raise ValueError(
                f"{type(self).__name__}.rank returned {scores.size} scores"
                f" for {len(document.sentences)} sentences"
            )
        scores = np.where(np.isfinite(scores), scores, 0)
        order, pick = list(ranking.order), list(ranking.pick)
        if self.lead_bias and not order and not pick:
            scores = (scores - scores.min(initial=0)) * self.compute_prior(document)
        return replace(ranking, scores=scores, order=order, pick=pick)


@dataclass(frozen=True)
class SamplingSummarizer(Summarizer):
    """A summarizer that ranks a bounded sample of the page's sentences."""

    #: The upper limit keeps a matrix of all pairs to 32 MB.
    max_candidates: Annotated[int, Meta(ge=2, le=2000)] = field(default=64, kw_only=True)

    def select_candidates(self, document: Document, budget: Budget) -> Document:
        # A long summary needs more candidates than it has sentences.
        return document.sample_evenly(
            min(max(self.max_candidates, 2 * document.estimate_sentence_count(budget)), 2000)
        )
