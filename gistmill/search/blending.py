"""Combine each candidate's score for the query's words with its similarity in meaning."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from gistmill.index.search_index import Candidate

#: The weight of the similarity, where the score for the words has the rest.
SEMANTIC_WEIGHT = 0.5


@dataclass(slots=True)
class ScoredCandidate:
    candidate: Candidate
    score: float
    passage_index: int


def blend_scores(
    items: Sequence[ScoredCandidate],
    get_similarity: Callable[[str], float | None],
    get_boost: Callable[[str], float],
) -> list[ScoredCandidate]:
    """Rank `items` by both scores, each scaled to [0, 1]. One without a vector keeps its rank."""
    similarities = [get_similarity(item.candidate.digest) for item in items]
    embedded = [
        (item, value) for item, value in zip(items, similarities, strict=True) if value is not None
    ]
    if not embedded:
        return list(items)
    word_scores = _scale_to_unit([item.score for item, _ in embedded])
    meaning_scores = _scale_to_unit(
        [value * get_boost(item.candidate.url) for item, value in embedded]
    )
    blended = [
        replace(item, score=(1 - SEMANTIC_WEIGHT) * words + SEMANTIC_WEIGHT * meaning)
        for (item, _), words, meaning in zip(embedded, word_scores, meaning_scores, strict=True)
    ]
    blended.sort(key=lambda item: -item.score)
    for rank, (item, similarity) in enumerate(zip(items, similarities, strict=True)):
        if similarity is None:
            blended.insert(rank, replace(item, score=blended[rank - 1].score if rank else 1))
    return blended


def _scale_to_unit(values: Sequence[float]) -> list[float]:
    low, high = min(values), max(values)
    return [(value - low) / (high - low) if high > low else 1 for value in values]
