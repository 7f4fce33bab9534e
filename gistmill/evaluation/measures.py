"""ROUGE-1, ROUGE-2, ROUGE-L and ROUGE-Lsum (Lin 2004), on the words of any locale."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from gistmill.locales import Locale

type Words = Sequence[str]


class Rouge(NamedTuple):
    """One statistic of each measure, from 0 to 100."""

    rouge_1: float
    rouge_2: float
    rouge_l: float
    rouge_lsum: float


class RougeScores(NamedTuple):
    precision: Rouge
    recall: Rouge
    f_measure: Rouge


class Overlap(NamedTuple):
    """The number of units that match, and the number in each of the two texts."""

    match_count: int
    candidate_count: int
    reference_count: int

    def compute_statistics(self) -> tuple[float, ...]:
        """Return the precision, the recall and their harmonic mean."""
        matches, candidate, reference = self
        totals = (candidate, reference, (candidate + reference) / 2)
        return tuple(100 * matches / total if matches else 0.0 for total in totals)


MEASURES = Rouge._fields


def compute_rouge(
    summary: str | None, references: Sequence[str], locale: Locale, *, stem: bool = True
) -> RougeScores:
    """Return the mean scores of `summary` over `references`. A null summary scores 0."""

    def tokenize(text: str) -> list[Words]:
        sentences = map(locale.units, chain.from_iterable(map(locale.sentences, text.splitlines())))
        return [list(map(locale.stem, words)) if stem else words for words in sentences]

    candidate = tokenize(summary or "")
    return average_scores([_score_pair(candidate, tokenize(text)) for text in references])


def average_scores(scores: Sequence[RougeScores]) -> RougeScores:
    return RougeScores._make(map(Rouge._make, np.mean(scores, axis=0).tolist()))


def count_ngrams(words: Words, n: int) -> Counter[tuple[str, ...]]:
    return Counter(zip(*(words[i:] for i in range(n)), strict=False))


def _score_pair(candidate: Sequence[Words], reference: Sequence[Words]) -> RougeScores:
    candidate_words, reference_words = list(chain(*candidate)), list(chain(*reference))
    lengths = len(candidate_words), len(reference_words)
    overlaps = (
        _match_ngrams(candidate_words, reference_words, 1),
        _match_ngrams(candidate_words, reference_words, 2),
        Overlap(len(list(_find_lcs(candidate_words, reference_words))), *lengths),
        Overlap(_count_union_lcs(candidate, reference), *lengths),
    )
    by_statistic = zip(*(overlap.compute_statistics() for overlap in overlaps), strict=True)
    return RougeScores._make(map(Rouge._make, by_statistic))


def _match_ngrams(candidate: Words, reference: Words, n: int) -> Overlap:
    first, second = count_ngrams(candidate, n), count_ngrams(reference, n)
    return Overlap((first & second).total(), first.total(), second.total())


def _count_union_lcs(candidate: Sequence[Words], reference: Sequence[Words]) -> int:
    """Count the words of each reference sentence that are in its LCS with any candidate sentence.

    No word counts more often than the candidate has it.
    """
    matched = Counter(
        sentence[index]
        for sentence in reference
        for index in {i for other in candidate for i in _find_lcs(other, sentence)}
    )
    return (matched & Counter(chain(*candidate))).total()


def _find_lcs(candidate: Words, reference: Words) -> Iterator[int]:
    """Yield the indices in `reference` of a longest common subsequence, from the last.

    The usual table is built bit-parallel (Crochemore et al. 2001): one integer holds each row, with
    a 0 bit wherever the row steps up.
    """
    bitmasks: dict[str, int] = {}
    for i, word in enumerate(reference):
        bitmasks[word] = bitmasks.get(word, 0) | 1 << i
    rows = [ones := (1 << len(reference)) - 1]
    for word in candidate:
        matches = rows[-1] & bitmasks.get(word, 0)
        rows.append(((rows[-1] + matches) | (rows[-1] - matches)) & ones)
    i, j = len(reference) - 1, len(candidate) - 1
    while i >= 0 and j >= 0:
        if reference[i] == candidate[j]:
            yield i
            i, j = i - 1, j - 1
        elif rows[j + 1] >> i & 1:
            i -= 1
        else:
            j -= 1
