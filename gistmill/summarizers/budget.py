"""Measure text against a budget."""

import sys
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import replace
from operator import sub
from unicodedata import category

from gistmill.analysis.document import Document
from gistmill.analysis.sentence_quality import (
    has_terminator,
    has_unpunctuated_sentences,
    is_lead_in,
)
from gistmill.entry import DEFAULT_BUDGET, Budget
from gistmill.page import Page

ELLIPSIS = "…"
#: Follows a sentence without a terminator, which would otherwise run into the next one.
FRAGMENT_SEPARATOR = " · "


def get_effective_budget(budget: Budget, page: Page) -> Budget:
    """Return `budget` with `max_ratio` converted to characters, or the default if it is empty."""
    if not budget.max_ratio:
        return DEFAULT_BUDGET if budget == Budget() else budget
    max_chars = min(max(1, int(budget.max_ratio * len(page.text))), budget.max_chars or sys.maxsize)
    return replace(budget, max_chars=max_chars, max_ratio=None)


class RemainingBudget:
    """The unused part of a budget, in characters, words and sentences."""

    def __init__(self, budget: Budget, document: Document) -> None:
        self.locale = locale = document.locale
        self._marks_fragments = document.requires_terminator
        self.separator = " " if locale.spaced or has_unpunctuated_sentences(locale) else ""
        self._counts_words = budget.max_words is not None
        chars, words, sentences = (
            sys.maxsize // 2 if limit is None else limit
            for limit in (budget.max_chars, budget.max_words, budget.max_sentences)
        )
        # Each sentence's cost includes a separator, which the last sentence does not have.
        self.limits: tuple[int, ...] = (chars + len(self.separator), words, sentences)
        self._remaining = self.limits

    def measure_cost(self, text: str) -> tuple[int, int, int]:
        return self._count_units(text + self.get_separator_after(text))

    def _count_units(self, text: str) -> tuple[int, int, int]:
        # "Well-known" is one word or two, and a lone dash one or none: stay within both counts.
        words = max(len(text.split()), len(self.locale.units(text))) if self._counts_words else 0
        return len(text), words, 1

    def get_separator_after(self, text: str) -> str:
        """A sentence in a spaced script keeps its space inside unspaced text."""
        if self._marks_fragments and not (has_terminator(text) or is_lead_in(text)):
            return FRAGMENT_SEPARATOR
        return self.separator or " " * text.endswith(tuple(".!?"))

    def join_sentences(self, texts: Sequence[str]) -> str:
        return "".join([t + self.get_separator_after(t) for t in texts[:-1]] + list(texts[-1:]))

    def fits(self, text: str) -> bool:
        chars, words, sentences = self._remaining
        if len(text) + len(self.separator) > chars or sentences < 1:
            return False
        return not self._counts_words or self._count_units(text)[1] <= words

    def describe_exceeded_limit(self, text: str) -> str:
        """Return what remains of a limit that `text` exceeds, such as "80 characters", or ""."""
        chars, words, sentences = self._remaining
        amounts = zip(
            ("character", "word", "sentence"),
            (chars - len(self.separator), words, sentences),
            strict=True,
        )
        for (unit, amount), cost, limit in zip(
            amounts, self._count_units(text + self.separator), self._remaining, strict=True
        ):
            if cost > limit:
                return f"{max(amount, 0)} {unit}{'s' * (amount != 1)}"
        return ""

    def consume(self, text: str) -> None:
        self._remaining = tuple(map(sub, self._remaining, self.measure_cost(text), strict=False))

    @property
    def used_fraction(self) -> float:
        """The consumed fraction of the tightest limit."""
        pairs = zip(self._remaining, self.limits, strict=True)
        return 1 - min(remaining / (limit or 1) for remaining, limit in pairs)

    def truncate(self, text: str) -> str:
        """Return the longest prefix of `text` that fits with an ellipsis, or "" if none does."""
        lengths = range(1, min(len(text), self.limits[0]))
        end = bisect_left(lengths, True, key=lambda n: not self.fits(text[:n] + ELLIPSIS))
        boundary = next((i for i in range(end, 0, -1) if self._is_boundary(text, i)), end)
        prefix = text[:boundary].rstrip(" \u00a0,;:-–—(，、；：（")
        return prefix + ELLIPSIS if prefix else ""

    def _is_boundary(self, text: str, i: int) -> bool:
        if self.locale.spaced:
            return text[i].isspace()
        # Unspaced text may break anywhere but inside a Latin word or before a vowel sign.
        pair = text[i - 1 : i + 1]
        return not (pair.isascii() and pair.isalnum()) and not category(text[i]).startswith("M")
