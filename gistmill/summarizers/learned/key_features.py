"""Features that tell a page's key sentence: the one that says what the page is about."""

import re
from functools import cached_property
from itertools import accumulate
from urllib.parse import unquote

import numpy as np
from numpy.typing import ArrayLike

from gistmill.analysis.document import hash_stems
from gistmill.analysis.matrix import Floats, Ints, Mask, safe_divide, scale_to_max
from gistmill.analysis.sentence_quality import (
    SentenceQuality,
    has_terminator,
    is_lead_in,
    is_version_note,
)
from gistmill.page import TERM_LEVEL, Block
from gistmill.summarizers.learned.features import Columns, FeatureExtractor

#: The key sentence is among this many leading candidates on 99% of the labelled pages.
WINDOW_SIZE = 16
#: A sentence's subject is usually among this many leading words.
SUBJECT_WORDS = 4
#: Unterminated text with fewer words, no stop word, or code syntax is a label or a signature.
MIN_PHRASE_WORDS = 4
_CODE_SYNTAX = re.compile(r"[<>{}=]|\w\( |,$")
_FIGURE_LABEL = re.compile(r"[^\W\d]+\s?\d+\.\d")
#: The words of a heading or a URL that are read.
MAX_LABEL_CHARS = 80
#: Salts that make the same stem a different cue by its position.
FIRST_WORD, SECOND_WORD, AFTER_TITLE_TERM, IN_HEADING = 1, 2, 3, 4


class KeyFeatureExtractor:
    """Features of the first WINDOW_SIZE sentences of an extractor's document."""

    def __init__(self, extractor: FeatureExtractor) -> None:
        self._extractor, self._document = extractor, extractor.document
        self.sentences = self._document.sentences[:WINDOW_SIZE]
        self.size = len(self.sentences)
        self.qualities = np.array(list(map(self._document.get_quality, self.sentences)))
        tokens = extractor.tokens
        end = tokens.rows.searchsorted(self.size)
        self._rows, self._columns = tokens.rows[:end], tokens.columns[:end]
        self._offsets = np.arange(end) - self._rows.searchsorted(self._rows)
        self._is_title_term = (extractor.in_title & ~extractor.is_stop)[self._columns]
        self._is_terminated = np.array([has_terminator(s.text) for s in self.sentences])
        blocks = self._document.page.blocks
        #: The block above each sentence that opens its own block.
        self._above = [
            blocks[s.block - 1] if s.block and s.start < SUBJECT_WORDS else Block("")
            for s in self.sentences
        ]

    @cached_property
    def may_open(self) -> Mask:
        """Whether each sentence may open a summary."""
        qualities, blocks = self.qualities, self._document.page.blocks
        stop_word_counts = np.bincount(
            self._rows, self._extractor.is_stop[self._columns], self.size
        )
        title_word_counts = np.bincount(self._rows, self._is_title_term, self.size)

        def may_open_if_weak(index: int) -> bool:
            sentence = self.sentences[index]
            names_subject = title_word_counts[index] > 0 and not sentence.text.startswith("(")
            if self._is_terminated[index]:  # It is very short, or has a link or an aside's wording.
                is_best = qualities.min() > SentenceQuality.STANDALONE
                return bool(names_subject or is_best) and not is_version_note(sentence.text)
            if is_lead_in(sentence.text):
                following = blocks[sentence.block + 1 : sentence.block + 2]
                return bool(names_subject) or any(block.kind != "paragraph" for block in following)
            if sum(
                block.kind == "heading" for block in blocks[1 : sentence.block]
            ) > 1 or _FIGURE_LABEL.match(sentence.text):
                return False  # It is a caption, where an earlier phrase would be a subtitle.
            is_phrase = (
                stop_word_counts[index] and self._extractor.lengths[index] >= MIN_PHRASE_WORDS
            )
            return bool(is_phrase) and not _CODE_SYNTAX.search(sentence.text)

        return np.array(
            [
                may_open_if_weak(index)
                if quality in (SentenceQuality.WEAK, SentenceQuality.FRAGMENT)
                else quality in (SentenceQuality.STANDALONE, SentenceQuality.DEFINITION)
                for index, quality in enumerate(qualities.tolist())
            ]
        )

    def extract_features(self) -> Columns:
        document, extractor, qualities = self._document, self._extractor, self.qualities
        texts, blocks = [s.text for s in self.sentences], document.page.blocks
        is_usable, is_terminated = qualities == qualities.min(), self._is_terminated
        title = self._measure_coverage(extractor.in_title)
        description = self._measure_coverage(extractor.find_stems(document.description))
        path = unquote(document.page.url).rstrip("/").rpartition("/")[2].replace("_", " ")
        is_subject = self._is_title_term & (self._offsets < SUBJECT_WORDS)
        is_title_pair = self._is_title_term[:-1] & self._is_title_term[1:]
        is_subheading = (block.level > 1 for block in blocks[: self.sentences[-1].block])
        headings = list(accumulate(is_subheading, initial=0))
        heading_counts = np.array([headings[s.block] for s in self.sentences])
        return {
            "Needs the sentence before it": qualities == SentenceQuality.DEPENDENT,
            "Is in a reference entry": qualities == SentenceQuality.DEFINITION,
            "Is unfinished or an aside": qualities == SentenceQuality.WEAK,
            "Is a label or boilerplate": qualities >= SentenceQuality.FRAGMENT,
            "Few usable sentences before it": 1 / (1 + is_usable.cumsum() - is_usable),
            "Is the first usable sentence": is_usable & (is_usable.cumsum() == 1),
            "The page has a standalone sentence": qualities.min() == SentenceQuality.STANDALONE,
            "Ends like a sentence": is_terminated,
            "Is the first that ends like a sentence": is_terminated & (is_terminated.cumsum() == 1),
            "Starts in lower case": [text[0].islower() for text in texts],
            "Has an inner colon": [": " in text for text in texts],
            "Ends with a colon": list(map(is_lead_in, texts)),
            "Ends with a question mark": [text[-1] in "?？؟" for text in texts],
            "Is a manual page's NAME line": [
                s.block == document.name_line_block for s in self.sentences
            ],
            "Repeats the title": [text.rstrip(".") in document.title for text in texts],
            "Follows the main heading": [block.level == 1 for block in self._above],
            "Follows a subheading": [1 < block.level < TERM_LEVEL for block in self._above],
            "Follows a signature or code": [
                b.level == TERM_LEVEL or b.kind == "code" for b in self._above
            ],
            "Subheadings before it (log)": np.log1p(heading_counts),
            "Sections after the first text (log)": np.log1p(heading_counts - heading_counts[0]),
            "Starts with a title word": np.bincount(self._rows, is_subject, self.size) > 0,
            "Pairs of title words (log)": np.log1p(
                np.bincount(self._rows[1:], is_title_pair, self.size)
            ),
            "Title words, against the best sentence": scale_to_max(title),
            "Title words in an earlier sentence": np.maximum.accumulate(np.append(0, title[:-1])),
            "Share of the URL's words": self._measure_coverage(
                extractor.find_stems(path[:MAX_LABEL_CHARS])
            ),
            "Share of the description's words": description,
            "Description words, against the best sentence": scale_to_max(description),
            "The page has a description": bool(document.description),
        }

    def extract_cues(self) -> tuple[Ints, Ints, Floats]:
        """Return the sentence, the hash and the weight of each cue: a stem in some position."""
        extractor, locale = self._extractor, self._document.locale
        keys = extractor.keys[self._columns]
        follows_title_term = np.append(False, self._is_title_term[:-1]) & (self._offsets > 0)
        salted = [
            (self._offsets == 0, FIRST_WORD),
            (self._offsets == 1, SECOND_WORD),
            (follows_title_term & ~self._is_title_term, AFTER_TITLE_TERM),
        ]
        headings = [
            (row, stem)
            for row, block in enumerate(self._above)
            if 1 < block.level < TERM_LEVEL
            for stem in locale.stems(block.text[:MAX_LABEL_CHARS])
        ]
        heading_keys = hash_stems(stem for _, stem in headings) ^ (extractor.salt ^ IN_HEADING)
        rows: list[ArrayLike] = [
            self._rows,
            *(self._rows[mask] for mask, _ in salted),
            [r for r, _ in headings],
        ]
        hashes = np.concatenate([keys, *(keys[mask] ^ salt for mask, salt in salted), heading_keys])
        weights = np.full(len(hashes), 0.5)
        weights[: len(keys)] = extractor.compute_cue_weights()[: len(keys)]
        return np.concatenate(rows).astype(np.intp), hashes, weights

    def describe_key_sentence(self, index: int) -> str:
        """Return the main evidence for the sentence at `index`, as a verb phrase."""
        if self.sentences[index].block == self._document.name_line_block:
            return "is the manual page's NAME line"
        is_first = not (self.qualities[:index] <= self.qualities[index]).any()
        evidence = {
            "opens the page": is_first,
            "opens a section": not is_first and self._above[index].kind == "heading",
            "names its subject": self._is_title_term[self._rows == index].any(),
        }
        phrases = " and ".join(phrase for phrase, is_true in evidence.items() if is_true)
        return f"{phrases or 'reads as an introduction'}, so it is likely to say what the page is"

    def _measure_coverage(self, has_stem: Mask) -> Floats:
        """Return the fraction of the marked terms that each sentence has."""
        terms = (has_stem & ~self._extractor.is_stop).astype(float)
        return safe_divide(self._extractor.binary.dot(terms)[: self.size], terms.sum())
