"""Rescore a candidate from its terms, as a whole page and by its best passage.

Each feature uses BM25's saturation (Robertson and Zaragoza 2009) with IDF weights that sum to 1,
so it lies between 0 and 1. docs/search.md describes how the feature weights were chosen.
"""

from collections.abc import Sequence, Set
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from gistmill.index.documents import PASSAGE_CHARS, PASSAGE_SEPARATOR
from gistmill.index.search_index import Candidate
from gistmill.locales import locale_for
from gistmill.search.query_builder import QueryTerm

#: BM25's k1 and b.
SATURATION, LENGTH_NORMALIZATION = 1.2, 0.75
#: The weight of a stop word in a pair of adjacent words, in units of IDF.
STOP_WORD_IDF = 0.2
#: A character bigram recurs in unrelated words, so its presence says more than its frequency.
BIGRAM_COVERAGE_FACTOR = 3


class TermFeatures(NamedTuple):
    body: float
    best_passage: float
    coverage: float
    title: float
    title_precision: float
    headings: float
    summary: float
    anchors: float
    secondary: float
    #: Adjacent query words that are adjacent in the text.
    body_pairs: float
    name_pairs: float
    #: Query words that start a block after the first, as a term that is being defined does.
    block_starts: float
    #: Whether a heading consists of just the query's words.
    whole_heading: float


WEIGHTS = TermFeatures(
    body=1.5,
    best_passage=3.0,
    coverage=1.0,
    title=1.5,
    title_precision=1.0,
    headings=0.7,
    summary=0.7,
    anchors=0.7,
    secondary=0.3,
    body_pairs=1.0,
    name_pairs=1.0,
    block_starts=1.4,
    whole_heading=0.7,
)


@dataclass(frozen=True, slots=True)
class TermPattern:
    """A query term in one language: substrings to count in a string of terms."""

    #: Each substring, with the weight of one occurrence.
    substrings: tuple[tuple[str, float], ...]
    weight: float

    def count(self, terms: str, prefix: str = "") -> float:
        return sum([terms.count(prefix + text) * weight for text, weight in self.substrings])

    def find_matches(self, terms: str) -> tuple[TermPattern, float]:
        """Return the pattern with only the substrings that occur in `terms`, and their count."""
        found = [(item, count) for item in self.substrings if (count := terms.count(item[0]))]
        total = sum([weight * count for (_, weight), count in found])
        return TermPattern(tuple([item for item, _ in found]), self.weight), total


class Patterns(NamedTuple):
    words: list[TermPattern]
    pairs: list[TermPattern]
    #: The whole query as a line of terms.
    query_line: str


class Scorer:
    def __init__(
        self, terms: Sequence[QueryTerm], candidates: Sequence[Candidate], block_languages: Set[str]
    ) -> None:
        self._terms, self._block_languages = terms, block_languages
        self._mean_body_chars = 1 + sum(len(c.body) for c in candidates) / (len(candidates) or 1)
        self.get_patterns = cache(self._build_patterns)

    def extract_features(self, candidate: Candidate) -> tuple[TermFeatures, int]:
        """Return the candidate's features, and the index of its best passage."""
        words, pairs, query_line = self.get_patterns(candidate.lang)
        body = candidate.body
        length_factor = _normalize_length(len(body) / self._mean_body_chars)
        matches = [word.find_matches(body) for word in words]
        found = [word for word, count in matches if count]
        found_pairs = (
            [pair for pair in pairs if pair.count(body)]
            if len(found) > 1 or len(words) == 1
            else []
        )
        passage_score, passage_index = _find_best_passage(body, found)
        in_title = [word for word in words if word.count(candidate.title)]
        title_weight = sum([word.weight for word in in_title])
        features = TermFeatures(
            body=sum([word.weight * n / (n + length_factor) for word, n in matches]),
            best_passage=passage_score,
            coverage=sum(
                [w.weight for w, (_, n) in zip(words, matches, strict=True) if n or w in in_title]
            )
            * (1 if locale_for(candidate.lang).spaced else BIGRAM_COVERAGE_FACTOR),
            title=_sum_saturated(in_title, candidate.title),
            title_precision=title_weight
            * min(1, len(in_title) / (candidate.title.count(" ") - 1 or 1)),
            headings=_sum_saturated(words, candidate.headings),
            summary=_sum_saturated(words, candidate.summary),
            anchors=_sum_saturated(words, candidate.anchors),
            secondary=_sum_saturated(words, candidate.secondary),
            body_pairs=_sum_saturated(found_pairs, body, length_factor),
            name_pairs=_sum_saturated(
                pairs if len(in_title) > 1 else found_pairs,
                f"{candidate.title}\n{candidate.headings}",
            ),
            block_starts=_sum_saturated(found, body.replace(PASSAGE_SEPARATOR, "\n"), prefix="\n"),
            whole_heading=f"\n{query_line}\n" in f"\n{candidate.headings}\n",
        )
        return features, passage_index

    def _build_patterns(self, lang: str) -> Patterns:
        codes = {locale_for(lang).code, *self._block_languages}
        substrings = [
            tuple(
                (f" {' '.join(phrase)} ".removesuffix("* "), alternative.weight)
                for phrase, alternative in term.alternatives.items()
                if not codes.isdisjoint(alternative.languages)
            )
            for term in self._terms
        ]
        idfs = [STOP_WORD_IDF if term.is_stop_word else term.idf for term in self._terms]
        words = [
            (texts, term.idf)
            for texts, term in zip(substrings, self._terms, strict=True)
            if term.idf
        ]
        pairs = [
            (((_join_adjacent(first[0][0], second[0][0]), 1.0),), first_idf + second_idf)
            for (first, first_idf), (second, second_idf) in pairwise(
                zip(substrings, idfs, strict=True)
            )
            if first and second
        ]
        query_line = "".join([texts[0][0].rstrip() for texts in substrings if texts]) + " "
        return Patterns(_normalize_weights(words), _normalize_weights(pairs), query_line)


def _normalize_weights(
    items: Sequence[tuple[tuple[tuple[str, float], ...], float]],
) -> list[TermPattern]:
    total = sum(weight for _, weight in items) or 1
    return [TermPattern(substrings, weight / total) for substrings, weight in items]


def _join_adjacent(first: str, second: str) -> str:
    """Join two substrings. Consecutive character bigrams share their middle character."""
    head, *tail = second.split()
    return first + " ".join(tail if tail and first.endswith(f" {head} ") else [head, *tail]) + " "


def _normalize_length(relative_length: float) -> float:
    return SATURATION * (1 - LENGTH_NORMALIZATION + LENGTH_NORMALIZATION * relative_length)


def _sum_saturated(
    patterns: Sequence[TermPattern], terms: str, length_factor: float = SATURATION, prefix: str = ""
) -> float:
    score = 0.0
    for pattern in patterns if len(terms) > 1 else ():
        if count := pattern.count(terms, prefix):
            score += pattern.weight * count / (count + length_factor)
    return score


def _find_best_passage(body: str, patterns: Sequence[TermPattern]) -> tuple[float, int]:
    passages = body.split(PASSAGE_SEPARATOR)
    scores = [0.0] * len(passages)
    for pattern in patterns:
        counts: dict[int, float] = {}
        for text, weight in pattern.substrings:
            for index in [index for index, passage in enumerate(passages) if text in passage]:
                counts[index] = counts.get(index, 0) + weight * passages[index].count(text)
        for index, count in counts.items():
            length_factor = _normalize_length(max(1, len(passages[index]) / PASSAGE_CHARS))
            scores[index] += pattern.weight * count / (count + length_factor)
    best_score = max(scores)
    return best_score, scores.index(best_score)
