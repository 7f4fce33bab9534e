"""Extract a PDF page's text lines, with their positions and fonts."""

import ctypes
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, pairwise

import pypdfium2 as pdfium  # type: ignore[import-untyped]
from pypdfium2 import raw

from gistmill.processors.cleaning import CELL_SEPARATOR
from gistmill.processors.pdf.bidi import RIGHT_TO_LEFT, Glyph, order_logically

#: PDFium's replacement for a hyphen at the end of a line.
HYPHEN = "\ufffe"
#: The minimum gap between cells, in ems. Justified text has narrower spaces.
_CELL_GAP = 1.15
_MAX_REORDERED_CHARS = 1000

_LINE = re.compile(rf"\S[^\r\n{HYPHEN}]*{HYPHEN}?")
_SPACE = re.compile(r"(?<=\S) +(?=\S)")
_FIXED_PITCH = re.compile(rb"mono(?!type)|courier|consol|menlo|typewriter|cmtt|sftt|monl", re.I)
_BOLD = re.compile(rb"bold|black|heavy|demi|-medi|cmbx|sfbx", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Line:
    text: str
    page: int
    #: In points, from the lower left corner of the page.
    left: float
    right: float
    baseline: float
    size: float
    bold: bool
    fixed_pitch: bool
    #: The text with cell separators if it has wide gaps, and otherwise "".
    cells: str


def extract_lines(page: pdfium.PdfTextPage, number: int) -> list[Line]:
    text = page.get_text_range(errors="replace")
    if len(text) != page.count_chars():
        # Positions use PDFium's character indices, so the text must have the same indices.
        codes = [raw.FPDFText_GetUnicode(page.raw, index) for index in range(page.count_chars())]
        text = "".join([HYPHEN if code == 2 else chr(min(code, 0x10FFFF)) for code in codes])
    spans = [line.span() for line in _LINE.finditer(text)]
    if not text.isascii() and RIGHT_TO_LEFT.search(text):
        spans = list(_join_right_to_left_spans(page, text, spans))
    return [_build_line(page, number, text[start:end].rstrip(), start) for start, end in spans]


def _join_right_to_left_spans(
    page: pdfium.PdfTextPage, text: str, spans: list[tuple[int, int]]
) -> Iterator[tuple[int, int]]:
    """PDFium can break a right-to-left line after any glyph. Its pieces share a baseline."""
    for _, group in groupby(spans, lambda span: round(_get_origin(page, span[0])[1])):
        pieces = list(group)
        start, end = pieces[0][0], pieces[-1][1]
        is_joined = end - start <= _MAX_REORDERED_CHARS and RIGHT_TO_LEFT.search(text, start, end)
        yield from [(start, end)] if is_joined else pieces


def _build_line(page: pdfium.PdfTextPage, number: int, text: str, first: int) -> Line:
    last = first + len(text) - 1
    # A line may open with a bullet or a bold word, and end with a footnote mark.
    middle = first + len(text[: len(text) // 2 + 1].rstrip()) - 1
    left, _ = _get_origin(page, first)
    size = sorted([_get_font_size(page, index) for index in (first, middle, last)])[1]
    fonts = [_get_font_name(page, index) for index in (first, middle, last)]
    right, cells = page.get_charbox(last)[2], ""
    if not text.isascii() and len(text) <= _MAX_REORDERED_CHARS and RIGHT_TO_LEFT.search(text):
        glyphs = [
            Glyph(character, *page.get_charbox(index, loose=True)[::2])
            for index, character in enumerate(text, first)
            if not raw.FPDFText_IsGenerated(page.raw, index)
        ]
        text = order_logically(glyphs, size)
        # Mirrored, so that `left` is where the line starts, as in other lines.
        left, right = -max(g.right for g in glyphs), -min(g.left for g in glyphs)
    else:
        cells = _split_cells(page, text, first, _CELL_GAP * size)
    return Line(
        # PDFium counts the two halves of a surrogate pair as two characters.
        text=_join_surrogates(text),
        page=number,
        left=left,
        right=right,
        baseline=_get_origin(page, middle)[1],
        size=size,
        bold=all(map(_BOLD.search, fonts)),
        fixed_pitch=all(map(_FIXED_PITCH.search, fonts)),
        cells=_join_surrogates(cells),
    )


def _join_surrogates(text: str) -> str:
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "ignore")


def _get_origin(page: pdfium.PdfTextPage, index: int) -> tuple[float, float]:
    x, y = ctypes.c_double(), ctypes.c_double()
    raw.FPDFText_GetCharOrigin(page.raw, index, x, y)
    return x.value, y.value


def _get_font_size(page: pdfium.PdfTextPage, index: int) -> float:
    """Return the rendered size. Many generators use one-point fonts with a scaling matrix."""
    matrix = raw.FS_MATRIX()
    raw.FPDFText_GetMatrix(page.raw, index, matrix)
    size: float = raw.FPDFText_GetFontSize(page.raw, index) * math.hypot(matrix.c, matrix.d)
    return round(abs(size), 1)


def _get_font_name(page: pdfium.PdfTextPage, index: int) -> bytes:
    name = ctypes.create_string_buffer(128)
    raw.FPDFText_GetFontInfo(page.raw, index, name, len(name), None)
    return name.value


def _split_cells(page: pdfium.PdfTextPage, text: str, first: int, gap: float) -> str:
    # A line has few rectangles and many spaces, so spaces are measured only if there is a gap.
    rectangles = [page.get_rect(index) for index in range(page.count_rects(first, len(text)))]
    if all(after[0] - before[2] <= gap for before, after in pairwise(rectangles)):
        return ""

    def replace_space(space: re.Match[str]) -> str:
        before = page.get_charbox(first + space.start() - 1, loose=True)
        after = page.get_charbox(first + space.end(), loose=True)
        return CELL_SEPARATOR if after[0] - before[2] > gap else " "

    cells = _SPACE.sub(replace_space, text)
    return cells if cells.count(CELL_SEPARATOR) > text.count(CELL_SEPARATOR) else ""
