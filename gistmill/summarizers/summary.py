"""Build a summary within its budget from any summarizer's ranking."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from gistmill.analysis.document import Document, Sentence
from gistmill.analysis.keywords import extract_keywords
from gistmill.analysis.matrix import Floats
from gistmill.analysis.sentence_quality import SentenceQuality, is_lead_in
from gistmill.entry import Budget
from gistmill.summarizers.base import Edges, Ranking, Reason, Summarizer, Table
from gistmill.summarizers.budget import RemainingBudget, get_effective_budget

#: If whole sentences use less of the budget, the top sentence is truncated instead.
MIN_USED_FRACTION = 0.3
#: Stop after this many oversized sentences, since later ones would be selected only for length.
MAX_OVERSIZED_SENTENCES = 3
#: A page with only fragments has no prose, unless it has at most this many.
MAX_FRAGMENTS = 12


@dataclass(frozen=True)
class Summary:
    document: Document = field(repr=False)
    text: str | None
    #: Why there is no text.
    reason: str | None = None
    #: Indices into `document.sentences`, in page order. Empty if the text is the description.
    chosen: tuple[int, ...] = ()
    #: The sentences that were ranked.
    candidates: Sequence[Sentence] = field(default=(), repr=False)
    _ranking: Ranking = field(default=Ranking(()), repr=False)

    @cached_property
    def keywords(self) -> tuple[str, ...]:
        return extract_keywords(self.document)

    @cached_property
    def scores(self) -> list[float]:
        """One for each of `document.sentences`. Those that were not candidates score 0."""
        return self._expand_to_all_sentences(self._ranking.scores)

    def reasons(self) -> list[Reason]:
        """Return the summarizer's reasons, with sentences indexed as in `document.sentences`."""
        return [self._renumber_reason(reason) for reason in self._ranking.reasons()]

    @property
    def key_sentence(self) -> Sentence | None:
        """The sentence that the summarizer has selected to open the summary, if it selects one."""
        index = self._ranking.key_sentence
        return None if index is None else self.candidates[index]

    def describe_score(self, sentence: Sentence) -> str:
        """Return why `sentence` scored well, as a verb phrase, or "" if that is unknown."""
        is_ranked = sentence in self.candidates
        return self._ranking.describe_score(self.candidates.index(sentence)) if is_ranked else ""

    def _expand_to_all_sentences(self, values: Sequence[float] | Floats) -> list[float]:
        column = np.zeros(len(self.document.sentences))
        column[[sentence.number for sentence in self.candidates]] = values
        return list(column.tolist())

    def _renumber_reason(self, reason: Reason) -> Reason:
        if isinstance(reason, Table):
            columns = reason.columns.items()
            return Table(
                reason.title, {name: self._expand_to_all_sentences(v) for name, v in columns}
            )
        if isinstance(reason, Edges):
            numbers = [sentence.number for sentence in self.candidates]
            return Edges(reason.title, [(numbers[i], numbers[j], w) for i, j, w in reason.edges])
        return reason


def summarize(document: Document, summarizer: Summarizer, budget: Budget) -> Summary:
    """Return whole sentences in page order within `budget`, or the description, or a reason."""
    budget = get_effective_budget(budget, document.page)
    if not summarizer.quality_filter:
        document = document.disable_quality_filter()
    candidates = summarizer.select_candidates(document, budget)
    sentences = candidates.sentences
    ranking = summarizer.rank_with_prior(candidates, budget) if sentences else Ranking(())
    ranked = [sentences[i] for i in ranking.get_full_order()]
    if (best_quality := _get_best_quality(document, ranked)) >= SentenceQuality.WEAK:
        # The sentences that were not candidates are a last resort.
        ranked += document.sentences
        if _get_best_quality(document, ranked) < best_quality:
            ranking = replace(ranking, key_sentence=None, pick=())
    accepted_quality = _get_accepted_quality(document, ranked)

    builder = SummaryBuilder(document, budget)
    if accepted_quality is None or ranking.starts_with_description:
        builder.add_description(document.description)
    if accepted_quality is not None and ranking.key_sentence is not None:
        if not builder.description_sentences:
            builder.add_pick(sentences[ranking.key_sentence], [sentences[i] for i in ranking.pick])
    elif accepted_quality is not None and not builder.is_truncated:
        builder.add_sentences([sentences[i] for i in ranking.pick], accepted_quality)
        if builder.chosen:
            # A pick is unordered, so the scores determine the top sentence.
            ranked = [sentences[i] for i in Ranking(ranking.scores).get_full_order()]
        else:
            builder.add_sentences(ranked, accepted_quality)
        builder.truncate_if_underfilled(
            next(s for s in ranked if document.get_quality(s) <= accepted_quality)
        )

    reason = (
        None
        if builder.text
        else _explain_missing_summary(document, has_prose=accepted_quality is not None)
    )
    chosen = tuple(sorted(builder.chosen))
    return Summary(document, builder.text or None, reason, chosen, sentences, ranking)


def _get_accepted_quality(document: Document, ranked: Sequence[Sentence]) -> SentenceQuality | None:
    """Return the best sentence quality on the page, or None if it has no prose."""
    best = _get_best_quality(document, ranked)
    if best <= SentenceQuality.WEAK:
        return best
    if best is SentenceQuality.NON_TEXT or document.description:
        return None
    fragments = document.sentences
    is_menu = len(fragments) > MAX_FRAGMENTS or any(
        document.page.blocks[s.block].kind == "item" and len(document.words(s)) < 2
        for s in fragments
    )
    return None if is_menu else best


def _get_best_quality(document: Document, sentences: Iterable[Sentence]) -> SentenceQuality:
    best = SentenceQuality.NON_TEXT
    for sentence in sentences:
        best = min(best, document.get_quality(sentence))
        if best is SentenceQuality.STANDALONE:
            break
    return best


def _explain_missing_summary(document: Document, has_prose: bool) -> str:
    page = document.page
    if has_prose or document.description:
        return "the budget is too small for any text"
    if any(block.text.strip() for block in page.blocks):
        return page.empty_because or "the page has no prose and no description"
    return page.empty_because or "the page has no text"


class SummaryBuilder:
    """Accumulates a summary's sentences within a budget."""

    def __init__(self, document: Document, budget: Budget) -> None:
        self.document = document
        self.budget = budget
        self.remaining = RemainingBudget(budget, document)
        self.description_sentences: list[str] = []
        self.chosen: dict[int, str] = {}
        self.is_truncated = False
        self._added_texts: set[str] = set()

    @property
    def text(self) -> str:
        sentences = (self.chosen[number] for number in sorted(self.chosen))
        return self.remaining.join_sentences([*self.description_sentences, *sentences])

    def add_description(self, description: str) -> None:
        """Add as much of `description` as fits."""
        for text in self.document.locale.sentences(" ".join(description.split())):
            if self._is_new(text) and self.remaining.fits(text):
                self._consume_budget(text)
                self.description_sentences.append(text)
            elif self._is_new(text):
                if self.remaining.used_fraction < MIN_USED_FRACTION and (
                    prefix := self.remaining.truncate(text)
                ):
                    self.description_sentences.append(prefix)
                    self.is_truncated = True
                return

    def add_sentences(
        self, sentences: Iterable[Sentence], accepted_quality: SentenceQuality
    ) -> None:
        """Add each sentence that has `accepted_quality`, is not a duplicate, and fits."""
        oversized_count = 0
        seen: dict[int, Sentence] = {}
        for first in sentences:
            seen[first.number] = first
            # The next sentence may have been skipped only because it depends on this one.
            number = first.number
            while (sentence := seen.get(number)) and self._is_acceptable(
                sentence, accepted_quality
            ):
                if not self._add_if_fitting(sentence):
                    oversized_count += 1
                    break
                number += 1
            if (
                oversized_count >= MAX_OVERSIZED_SENTENCES
                and self.remaining.used_fraction >= MIN_USED_FRACTION
            ):
                return

    def add_pick(self, key_sentence: Sentence, pick: Iterable[Sentence]) -> None:
        """Add `key_sentence`, truncated if necessary, and what fits of `pick`, of any grade."""
        if not self.remaining.fits(key_sentence.text):
            self.truncate_if_underfilled(key_sentence)
            return
        for sentence in (key_sentence, *pick):
            self._add_if_fitting(sentence)
        if is_lead_in(key_sentence.text):
            for sentence in self._iter_list_items(key_sentence):
                if not self._add_if_fitting(sentence):
                    break

    def truncate_if_underfilled(self, best: Sentence) -> None:
        """Use a truncated `best` if it is too long and little else was added."""
        if self.description_sentences or self.remaining.used_fraction >= MIN_USED_FRACTION:
            return
        remaining = RemainingBudget(self.budget, self.document)
        if not remaining.fits(best.text) and (prefix := remaining.truncate(best.text)):
            self.chosen, self.is_truncated = {best.number: prefix}, True

    def _iter_list_items(self, lead_in: Sentence) -> Iterator[Sentence]:
        """Yield the first sentence of each item of the list that follows `lead_in`."""
        previous = lead_in
        for sentence in self.document.sentences[lead_in.number + 1 :]:
            if sentence.block == previous.block:
                continue
            if (
                sentence.block > previous.block + 1
                or self.document.page.blocks[sentence.block].kind != "item"
            ):
                return
            yield (previous := sentence)

    def _add_if_fitting(self, sentence: Sentence) -> bool:
        if is_added := self._is_new(sentence.text) and self.remaining.fits(sentence.text):
            self._consume_budget(sentence.text)
            self.chosen[sentence.number] = sentence.text
        return is_added

    def _is_acceptable(self, sentence: Sentence, accepted_quality: SentenceQuality) -> bool:
        quality = self.document.get_quality(sentence)
        is_supported = quality is SentenceQuality.DEPENDENT and sentence.number - 1 in self.chosen
        return (quality <= accepted_quality or is_supported) and self._is_new(sentence.text)

    def _is_new(self, text: str) -> bool:
        return text.casefold() not in self._added_texts

    def _consume_budget(self, text: str) -> None:
        self.remaining.consume(text)
        self._added_texts.add(text.casefold())
