"""A page's prose as sentences, tokens and a term matrix, each computed lazily."""

import copy
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, count, repeat
from math import inf
from typing import NamedTuple
from zlib import crc32

import numpy as np

from gistmill.analysis.matrix import Floats, Ints, Mask, Matrix, argsort_descending
from gistmill.analysis.sentence_quality import (
    MIN_UNFINISHED_CHARS,
    SentenceQuality,
    are_wrapped_lines,
    grade_sentence,
    has_terminator,
    has_unpunctuated_sentences,
    is_complete,
    is_name_line,
    is_reference_note,
    starts_with_notice,
)
from gistmill.entry import Budget
from gistmill.locales import Locale, locale_for
from gistmill.locales.blocks import detect_block_locale
from gistmill.page import TERM_LEVEL, Block, Page
from gistmill.site_profile import Template

PROSE_KINDS = frozenset({"paragraph", "item", "quote"})
#: Text without a terminator can be a whole book, so only this prefix is analyzed.
MAX_READ_CHARS = 1000
#: The number of leading sentences to rank. More add cost and little quality.
LEAD_SENTENCE_COUNT = 24
#: A page whose first defined term comes later than this is not a reference page.
MAX_INTRODUCTION_BLOCKS = 200
#: The number of fragments before them that may open a summary, and their minimum length.
LEAD_FRAGMENT_COUNT, MIN_FRAGMENT_CHARS = 3, 16
#: A manual page's NAME line is among this many leading blocks.
MAX_NAME_LINE_BLOCKS = 6

#: A list number that is part of the text: "1) " or "2-4) ".
_ENUMERATOR = re.compile(r"\(?\d\d?(?:[,-]\d\d?)*\) ")
#: A block without an inner terminator is one sentence, and skips the sentence splitter.
_INNER_TERMINATOR = re.compile(r"(?s)[.!?].")


class Sentence(NamedTuple):
    text: str
    #: Its block's index in `page.blocks`, and its offset in that block's text.
    block: int
    start: int
    #: Its index among all of the page's sentences.
    number: int


@dataclass(frozen=True, slots=True)
class Tokens:
    """Every word in reading order, with its sentence's row and its stem's column."""

    words: list[str]
    rows: Ints
    columns: Ints
    is_stop: Mask
    #: The column of each stem, in order of first appearance.
    stems: dict[str, int]


def hash_stems(stems: Iterable[str]) -> Ints:
    """Return the `hash_text` of each stem."""
    return np.fromiter(map(crc32, map(str.encode, stems)), np.intp)


def _fold_case(text: str) -> str:
    """Return `text` in lower case, where Turkish "İ" and "ı" are "i", so that offsets are kept."""
    return text.lower() if text.isascii() else text.replace("İ", "i").lower().replace("ı", "i")


def _find_first_definition(blocks: Sequence[Block]) -> float:
    """Return the index of the first defined term with its own anchor, or infinity."""
    for i, block in enumerate(blocks[1:MAX_INTRODUCTION_BLOCKS], 1):
        if block.level == TERM_LEVEL and block.anchor != blocks[i - 1].anchor:
            return i
    return inf


def _find_name_line(page: Page) -> int | None:
    """Return the index of the block that is a manual page's "name - purpose" line."""
    for index, block in enumerate(page.blocks[:MAX_NAME_LINE_BLOCKS]):
        is_named = index and page.blocks[index - 1].text.upper() == "NAME"
        context = block.text if is_named else page.title
        if (
            block.kind == "paragraph"
            and block.text != page.title
            and is_name_line(block.text, context)
        ):
            return index
    return None


def _select_prose(page: Page) -> tuple[Locale, Iterator[int]]:
    """Return a locale and the indices of its prose: the page's own, if it has a sentence."""
    page_locale, counts = locale_for(page.lang), Counter[Locale]()
    for block in page.blocks:
        if block.kind in PROSE_KINDS and is_complete(block.text):
            if (locale := detect_block_locale(block.text, page_locale)) is page_locale:
                break
            counts[locale] += 1
    else:
        locale = max(counts, key=counts.__getitem__, default=page_locale)
    return locale, (
        index
        for index, block in enumerate(page.blocks)
        if block.kind in PROSE_KINDS
        and detect_block_locale(block.text, page_locale) in (locale, page_locale)
    )


class Document:
    """The sentences of a page's paragraphs, list items and quotes.

    `sentences`, if given, are the texts of the page's blocks, and are not split again.
    """

    def __init__(
        self, page: Page, sentences: Sequence[str] | None = None, template: Template | None = None
    ) -> None:
        self.page, self.template = page, template
        is_shared = template and template.is_recurring(page.description)
        #: The page's description, unless other pages of its site have the same.
        self.description = "" if is_shared else page.description.strip()
        self.title = page.title
        self.locale, self._unsplit_blocks = _select_prose(page)
        self._is_graded = True
        self._is_split = sentences is not None
        lead_texts = [block.text for block in page.blocks[:20] if block.kind == "paragraph"]
        self._is_wrapped = are_wrapped_lines(lead_texts)
        #: Whether a missing terminator indicates a fragment on this page.
        self.requires_terminator = not (self._is_wrapped or has_unpunctuated_sentences(self.locale))
        self._first_definition = _find_first_definition(page.blocks)
        self.name_line_block = _find_name_line(page)
        self._excerpts: dict[tuple[Sentence, ...], Document] = {}
        # The following state is shared by all views, so no sentence is split or graded twice.
        self._split: list[Sentence] = []
        self._complete: list[Sentence] = []
        self._words: dict[int, Sequence[str]] = {}
        self._qualities: dict[int, SentenceQuality] = {}

    @cached_property
    def sentences(self) -> Sequence[Sentence]:
        self._split_blocks()
        return self._split

    def _split_blocks(self, min_count: float = inf) -> None:
        """Split blocks until there are `min_count` complete sentences, or the page ends."""
        split, complete = self._split, self._complete
        while len(complete) < min_count and (block := next(self._unsplit_blocks, -1)) >= 0:
            text, end = self.page.blocks[block].text, 0
            if text[:1] < "A" and not self._is_split and (enumerator := _ENUMERATOR.match(text)):
                end = enumerator.end()
            is_single_sentence = self._is_split or (
                text.isascii() and not _INNER_TERMINATOR.search(text)
            )
            pieces = (
                [text[end:].strip()] if is_single_sentence else self.locale.sentences(text[end:])
            )
            for piece in filter(None, pieces):
                start = text.find(piece, end)
                end = start + len(piece)
                split.append(Sentence(piece, block, start, len(split)))
                if (
                    is_complete(piece)
                    or not self.requires_terminator
                    or block == self.name_line_block
                ):
                    complete.append(split[-1])

    def select_sentences(self, sentences: Iterable[Sentence]) -> Document:
        """Return a view of the same page that has only `sentences`."""
        kept = tuple(sentences)
        if not (excerpt := self._excerpts.get(kept)):
            excerpt = self._excerpts[kept] = copy.copy(self)
            excerpt.sentences, excerpt._excerpts = kept, {}
            for derived in ("tokens", "matrix", "stem_hashes", "site_frequencies"):
                vars(excerpt).pop(derived, None)
        return excerpt

    def disable_quality_filter(self) -> Document:
        """Return the same page as a document in which every sentence is STANDALONE."""
        texts = [block.text for block in self.page.blocks] if self._is_split else None
        document = Document(self.page, texts, self.template)
        document._is_graded = document.requires_terminator = False
        return document

    def get_lead(self, min_size: int = 0) -> Document:
        """Return a view of the leading complete sentences, and of a few fragments before them."""
        self._split_blocks(size := max(min_size, LEAD_SENTENCE_COUNT))
        sentences = (self._complete or self._split)[:size]
        leading = self._split[: sentences[0].number] if sentences else []
        fragments = [s for s in leading if len(s.text) >= MIN_FRAGMENT_CHARS][:LEAD_FRAGMENT_COUNT]
        return self.select_sentences([*fragments, *sentences])

    def sample_evenly(self, size: int) -> Document:
        """Return a view of `size` sentences: half from the start, and half evenly spaced."""
        self._split_blocks()
        sentences = self._complete or self._split
        if len(sentences) > size:
            rest = np.linspace(size // 2, len(sentences) - 1, size - size // 2).astype(int)
            sentences = sentences[: size // 2] + [sentences[i] for i in rest.tolist()]
        return self.select_sentences(sentences)

    def estimate_sentence_count(self, budget: Budget) -> int:
        """Return how many short sentences fit in `budget`."""
        chars, words = (60, 10) if self.locale.spaced else (25, 15)
        limits = (budget.max_chars, chars), (budget.max_words, words), (budget.max_sentences, 1)
        return min(
            (-(-limit // per_sentence) for limit, per_sentence in limits if limit), default=1
        )

    def words(self, sentence: Sentence) -> Sequence[str]:
        if sentence.number not in self._words:
            self._words[sentence.number] = self.locale.words(sentence.text[:MAX_READ_CHARS])
        return self._words[sentence.number]

    def get_quality(self, sentence: Sentence) -> SentenceQuality:
        """Return how well `sentence` would read in a summary."""
        if sentence.number not in self._qualities:
            self._qualities[sentence.number] = self._grade_in_context(sentence)
        return self._qualities[sentence.number]

    def _grade_in_context(self, sentence: Sentence) -> SentenceQuality:
        if not self._is_graded:
            return SentenceQuality.STANDALONE
        if self.template and self.template.is_recurring(sentence.text):
            return SentenceQuality.BOILERPLATE
        if sentence.block == self.name_line_block and not sentence.start:
            return SentenceQuality.STANDALONE
        text = sentence.text[-MAX_READ_CHARS:]
        quality = grade_sentence(
            text, self.words(sentence), self.title, self.locale, self.requires_terminator
        )
        if quality > SentenceQuality.DEPENDENT:
            return quality
        if self._is_in_notice(sentence):
            return SentenceQuality.WEAK
        if sentence.block > self._first_definition:
            is_full = quality is SentenceQuality.STANDALONE and not is_reference_note(
                text, self.words(sentence)
            )
            return SentenceQuality.DEFINITION if is_full else SentenceQuality.WEAK
        if not sentence.number:
            return SentenceQuality.STANDALONE
        is_continuation = self._is_wrapped and not has_terminator(
            self._split[sentence.number - 1].text
        )
        return SentenceQuality.DEPENDENT if is_continuation else quality

    def _is_in_notice(self, sentence: Sentence) -> bool:
        block, previous = (
            self.page.blocks[sentence.block],
            self.page.blocks[max(sentence.block - 1, 0)],
        )
        # "New in version 2.1." is a whole notice, where "Warning" only labels what follows.
        is_label = len(previous.text) < MIN_UNFINISHED_CHARS and not any(
            map(str.isdigit, previous.text)
        )
        return starts_with_notice(block.text, self.locale) or (
            is_label and starts_with_notice(previous.text, self.locale)
        )

    @cached_property
    def tokens(self) -> Tokens:
        by_sentence = list(map(self.words, self.sentences))
        words = list(chain.from_iterable(by_sentence))
        # Each mapping assigns the next integer to an unseen key.
        forms: dict[str, int] = defaultdict(count().__next__)
        stems: dict[str, int] = defaultdict(count().__next__)
        form = np.fromiter(map(forms.__getitem__, words), np.intp, len(words))
        columns = np.fromiter(map(stems.__getitem__, map(self.locale.stem, forms)), np.intp)
        is_stop = np.fromiter(map(self.locale.is_stop, forms), bool, len(forms))
        rows = np.arange(len(by_sentence)).repeat(list(map(len, by_sentence)))
        return Tokens(words, rows, columns[form], is_stop[form], dict(stems))

    @cached_property
    def matrix(self) -> Matrix:
        """The count of each stem in each sentence. The columns of stop words are empty."""
        tokens = self.tokens
        shape, kept = (len(self.sentences), len(tokens.stems)), ~tokens.is_stop
        return Matrix.from_coordinates(tokens.rows[kept], tokens.columns[kept], shape)

    @cached_property
    def stem_hashes(self) -> Ints:
        return hash_stems(self.tokens.stems)

    @cached_property
    def site_frequencies(self) -> Floats:
        """The fraction of its template's pages that have each stem, or zeros without a template."""
        if not self.template:
            return np.zeros(len(self.tokens.stems))
        counts = map(self.template.document_frequencies.get, self.stem_hashes.tolist(), repeat(1))
        return np.asarray(np.fromiter(counts, float) / (self.template.page_count + 1))

    def describe_terms(self, row: int, weights: Floats, description: str) -> str:
        """Return a verb phrase that quotes the three heaviest terms of sentence `row`, or ""."""
        columns = self.matrix.columns[self.matrix.rows == row]
        top = columns[argsort_descending(weights[columns])[:3]].tolist()
        terms = ", ".join(f"“{self.get_surface_form(term)}”" for term in top if weights[term] > 0)
        return terms and f"has {terms}, which rank among {description}"

    def get_surface_form(self, column: int) -> str:
        """Return a term as it occurs on the page, preferably not at the start of a sentence."""
        tokens = self.tokens
        surface_form = ""
        for token in np.flatnonzero(tokens.columns == column)[:3].tolist():
            word, text = tokens.words[token], self.sentences[tokens.rows[token]].text
            start = _fold_case(text[:MAX_READ_CHARS]).find(_fold_case(word))
            found = text[start : start + len(word)]
            if _fold_case(found) == _fold_case(word):
                surface_form = found
                if start:
                    break
        return surface_form or word
