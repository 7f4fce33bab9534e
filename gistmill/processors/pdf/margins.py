"""Remove what a PDF prints in its margins: running heads, page numbers and line numbers."""

import re
from collections import Counter
from dataclasses import replace
from itertools import pairwise
from statistics import median

from gistmill.processors.cleaning import CELL_SEPARATOR
from gistmill.processors.pdf.lines import Line
from gistmill.processors.text import ends_sentence

#: A running head's maximum font size, relative to the median line's.
_MAX_HEAD_SCALE = 1.25
#: Running heads and feet are among this many lines at each end of a page.
_MARGIN_LINES = 2
#: A line that recurs at the same height on this many pages is a running head.
_MIN_RECURRENCES = 3
#: A page has line numbers if this many lines have one, and most of them count up evenly.
_MIN_LINE_NUMBERS = 4

_NUMBER = re.compile(r"\d+|\b[ivxlc]+\b")
_PAGE_NUMBER = re.compile(r"\W*(?:page )?#(?:(?: of |\s*/\s*)#)?\W*")
_LINE_NUMBER = re.compile(r"(\d{1,4})(?: +|$)")


def remove_line_numbers(lines: list[Line]) -> list[Line]:
    """Return a page's lines without the numbers that count them, if it has such numbers."""
    numbered = {line: match for line in lines if (match := _LINE_NUMBER.match(line.text))}
    steps = Counter(int(b[1]) - int(a[1]) for a, b in pairwise(numbered.values()))
    step = max((1, 5), key=steps.__getitem__)
    if steps[step] + 1 < max(_MIN_LINE_NUMBERS, 0.4 * len(lines) / step):
        return lines
    if any(line.cells.count(CELL_SEPARATOR) > 1 for line in numbered):  # A table's first column.
        return lines
    stripped = (
        replace(line, text=line.text[numbered[line].end() :], cells="")
        if line in numbered
        else line
        for line in lines
    )
    return [line for line in stripped if line.text]


def remove_running_heads(pages: list[list[Line]]) -> list[Line]:
    """Return all lines except page numbers and recurring margin lines."""
    margins = [_find_margin_lines(lines) for lines in pages]
    patterns = Counter(
        pattern for lines in margins for pattern in set(map(_get_line_pattern, lines))
    )
    min_count = min(_MIN_RECURRENCES, max(len(pages), 2))
    # The running heads of a short chapter recur too rarely, but share the others' height.
    heights: Counter[int] = Counter()
    for (height, _), count in patterns.items():
        heights[height] += count if count >= min_count else 0
    # A line that is larger than the body's text is a title, as on a slide.
    max_size = _MAX_HEAD_SCALE * median([line.size for lines in pages for line in lines] or [0])
    margins = [[line for line in lines if line.size <= max_size] for lines in margins]
    dropped = {
        line
        for lines in margins
        for line in lines
        if patterns[pattern := _get_line_pattern(line)] >= min_count
        or heights[pattern[0]] > len(pages) / 2
        or (_PAGE_NUMBER.fullmatch(pattern[1]) and line in (lines[0], lines[-1]))
    }
    return [line for lines in pages for line in lines if line not in dropped]


def _find_margin_lines(lines: list[Line]) -> list[Line]:
    """Return the top and bottom lines that a vertical gap separates from the body."""
    ordered = sorted(lines, key=lambda line: line.baseline)
    has_gap = [
        above.baseline - below.baseline > 1.8 * below.size for below, above in pairwise(ordered)
    ]
    foot = max((n + 1 for n, gap in enumerate(has_gap[:_MARGIN_LINES]) if gap), default=0)
    head = max((n + 1 for n, gap in enumerate(has_gap[::-1][:_MARGIN_LINES]) if gap), default=0)
    return ordered[:foot] + ordered[len(ordered) - head :] if has_gap else ordered


def _get_line_pattern(line: Line) -> tuple[int, str]:
    # Sentences that differ in their numbers are distinct, so their numbers are not masked.
    text = line.text.lower()
    is_sentence = ends_sentence(text) and " " in text
    return round(line.baseline), text if is_sentence else _NUMBER.sub("#", text)
