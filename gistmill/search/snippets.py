"""Build a hit's snippet from its best passage."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import compress, pairwise

from gistmill.entry import Entry
from gistmill.index.analyzer import Analyzer, get_analyzer, get_block_analyzer
from gistmill.index.documents import PASSAGE_SEPARATOR
from gistmill.locales.words import find_search_words
from gistmill.page import Block
from gistmill.search.ranking import TermPattern

#: About two lines.
MAX_CHARS = 200
#: A snippet starts at its first match's sentence if that starts within this many characters.
MAX_LEAD_IN_CHARS, SHORT_LEAD_IN_CHARS = 130, 50
#: For equal matches, prose is more informative than code, and a heading introduces its section.
KIND_WEIGHTS = {"heading": 1.3, "code": 0.7, "row": 0.8, "item": 0.9}
#: Finding the offsets of matches is slow, so longer text is first narrowed by its terms.
WINDOW_CHARS = 600
_SENTENCE_START = re.compile(r"[.!?؟।][\"'”)]* +(?![a-z])|[。！？]|· ")


@dataclass(frozen=True, slots=True)
class Snippet:
    text: str = ""
    #: The start and end of each match in `text`, in code points.
    marks: tuple[tuple[int, int], ...] = ()
    anchor: str = ""
    #: The heading above the snippet.
    section: str = ""

    def iter_pieces(self) -> Iterator[tuple[str, bool]]:
        """Yield the text in order, each piece with whether it is a match."""
        offset = 0
        for start, end in self.marks:
            yield self.text[offset:start], False
            yield self.text[start:end], True
            offset = end
        yield self.text[offset:], False


def build_snippet(
    entry: Entry, body: str, passage_index: int, patterns: Sequence[TermPattern]
) -> Snippet:
    """`body` is the entry's terms, with one line per block."""
    blocks, analyzer = entry.page.blocks, get_analyzer(entry.lang)
    *earlier, passage = body.split(PASSAGE_SEPARATOR, passage_index + 1)[: passage_index + 1]
    first_block = sum([text.count("\n") + 1 for text in earlier])
    scores = [
        sum([p.weight for p in patterns if p.count(line)]) * KIND_WEIGHTS.get(block.kind, 1)
        for line, block in zip(passage.split("\n"), blocks[first_block:], strict=False)
    ]
    if not any(scores):  # The match is elsewhere, as in the title or outside the main content.
        texts = [
            entry.summary or entry.description or entry.text[:WINDOW_CHARS],
            *entry.page.secondary_texts,
        ]
        text = max(texts, key=lambda text: _score_text(text, analyzer, patterns))
        analyzer = get_block_analyzer(text, entry.lang)
        return Snippet(*_highlight(" ".join(text.split()), analyzer, patterns))
    best = first_block + scores.index(max(scores))
    section = next((b.text for b in blocks[best::-1] if b.kind == "heading"), "")
    analyzer = get_block_analyzer(blocks[best].text, entry.lang)
    text, marks = _highlight(_join_following_blocks(blocks[best : best + 4]), analyzer, patterns)
    return Snippet(text, marks, blocks[best].anchor, section)


def _join_following_blocks(blocks: Sequence[Block]) -> str:
    text = blocks[0].text
    for previous, block in pairwise(blocks):
        if len(text) >= MAX_CHARS / 2 or (block.kind == "heading" and previous.kind != "heading"):
            break
        text += (" " if text[-1:] in ".!?:。" else " · ") + block.text
    return " ".join(text.split())


def _score_text(text: str, analyzer: Analyzer, patterns: Sequence[TermPattern]) -> float:
    line = analyzer.analyze_text(text)
    return sum([pattern.weight for pattern in patterns if pattern.count(line)])


def _highlight(
    text: str, analyzer: Analyzer, patterns: Sequence[TermPattern]
) -> tuple[str, tuple[tuple[int, int], ...]]:
    """Return the best MAX_CHARS of `text`, and the offsets of its matches."""
    offset = 0
    if len(text) > WINDOW_CHARS:
        starts = range(0, len(text) - MAX_CHARS, WINDOW_CHARS - MAX_CHARS)
        offset = max(
            starts, key=lambda i: _score_text(text[i : i + WINDOW_CHARS], analyzer, patterns)
        )
    window = text[offset : offset + WINDOW_CHARS]
    matches = sorted(
        (offset + s, offset + e, n) for s, e, n in _iter_matches(window, analyzer, patterns)
    )

    def score_start(match: tuple[int, int, int]) -> float:
        last = match[0] + MAX_CHARS - SHORT_LEAD_IN_CHARS
        return sum(
            patterns[n].weight for n in {n for s, e, n in matches if match[0] <= s and e <= last}
        )

    start, end, is_sentence_start = _find_bounds(
        text, max(matches, key=score_start)[0] if matches else 0
    )
    prefix, suffix = "" if is_sentence_start else "…", "…" if end < len(text) else ""
    marks: list[tuple[int, int]] = []
    for first, last, _ in matches:
        if start <= first and last <= end:
            first, last = first - start + len(prefix), last - start + len(prefix)
            if marks and first <= marks[-1][1]:
                first, last = marks[-1][0], max(last, marks.pop()[1])
            marks.append((first, last))
    return prefix + text[start:end] + suffix, tuple(marks)


def _iter_matches(
    text: str, analyzer: Analyzer, patterns: Sequence[TermPattern]
) -> Iterator[tuple[int, int, int]]:
    """Yield the start and end in `text` of each match, with its pattern's index."""
    words, starts = find_search_words(text)
    terms = list(map(analyzer.get_term, words))
    indices = list(compress(range(len(terms)), terms))  # A word of only marks has no term.
    line = f" {' '.join(filter(None, terms))} "
    for index, pattern in enumerate(patterns):
        for substring, _ in pattern.substrings:
            position = -1
            while (position := line.find(substring, position + 1)) >= 0:
                first = line.count(" ", 0, position)
                last = indices[first + len(substring.split()) - 1]
                yield starts[indices[first]], starts[last] + len(words[last]), index


def _find_bounds(text: str, match_start: int) -> tuple[int, int, bool]:
    """Return a range that contains `match_start`, and whether it starts a sentence."""
    earliest = max(0, match_start - MAX_LEAD_IN_CHARS)
    starts = [m.end() for m in _SENTENCE_START.finditer(text, earliest, match_start + 1)]
    starts = [0] * (not earliest) + [start for start in starts if start <= match_start]
    start = (
        0 if len(text) <= MAX_CHARS else starts[-1] if starts else match_start - SHORT_LEAD_IN_CHARS
    )
    if start and not starts:
        start = text.find(" ", start, match_start) + 1 or start
    end = start + MAX_CHARS
    if end < len(text) and (space := text.rfind(" ", end - SHORT_LEAD_IN_CHARS, end)) > 0:
        end = space
    return start, end, bool(starts) or not start
