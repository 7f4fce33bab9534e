"""Restore the logical order of right-to-left text from its characters' positions."""

import unicodedata
from collections.abc import Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

import regex

RIGHT_TO_LEFT = regex.compile(r"[\p{Bidi_Class=R}\p{Bidi_Class=AL}]")
#: A wider gap between two glyphs is a space, in ems.
_MIN_SPACE_WIDTH = 0.15
_LEFT_TO_RIGHT = r"[\p{Bidi_Class=L}\p{Nd}]"
_OPPOSITE_RUNS = {
    True: regex.compile(
        rf"{_LEFT_TO_RIGHT}(?:[^\p{{Bidi_Class=R}}\p{{Bidi_Class=AL}}]*{_LEFT_TO_RIGHT})?"
    ),
    False: regex.compile(
        rf"{RIGHT_TO_LEFT.pattern}(?:\P{{Bidi_Class=L}}*{RIGHT_TO_LEFT.pattern})?"
    ),
}
_MIRRORED_BRACKETS = str.maketrans("()[]", ")(][")
_PRESENTATION_FORMS = regex.compile(r"[\ufb1d-\ufdff\ufe70-\ufefc]+")


class Glyph(NamedTuple):
    text: str
    left: float
    right: float


def order_logically(characters: Sequence[Glyph], font_size: float) -> str:
    """Return a line's text. `characters` are in PDFium's order, which is unreliable."""
    glyphs = sorted(_join_clusters(characters), key=lambda glyph: glyph.left + glyph.right)
    texts = [glyph.text for glyph in glyphs[:1]]
    for before, glyph in pairwise(glyphs):
        texts += [" "] * (glyph.left - before.right > _MIN_SPACE_WIDTH * font_size) + [glyph.text]
    line = "".join(texts)
    is_rtl = len(RIGHT_TO_LEFT.findall(line)) >= len(regex.findall(r"\p{Bidi_Class=L}", line))
    if is_rtl:
        texts.reverse()
    for run in _OPPOSITE_RUNS[is_rtl].finditer("".join([text[0] for text in texts])):
        texts[run.start() : run.end()] = texts[run.start() : run.end()][::-1]
    text = " ".join("".join(texts).split())
    if is_rtl and regex.match(r"[^()]*\)[^()]*\(", text):  # The brackets are stored mirrored.
        text = text.translate(_MIRRORED_BRACKETS)
    text = regex.sub(r"(?<=\() | (?=\))", "", text)
    return _PRESENTATION_FORMS.sub(lambda match: unicodedata.normalize("NFKC", match[0]), text)


def _join_clusters(characters: Sequence[Glyph]) -> list[Glyph]:
    """Join a ligature's characters, which share one box, and attach marks to their letters."""
    marks = [c for c in characters if unicodedata.combining(c.text)]
    # A space without a width has an arbitrary position, and its gap is detected anyway.
    letters = (
        c
        for c in characters
        if not unicodedata.combining(c.text) and (c.text != " " or c.right > c.left)
    )
    glyphs = [
        Glyph("".join([c.text for c in group]), *box)
        for box, group in groupby(letters, lambda c: (c.left, c.right))
    ]
    for index, glyph in enumerate(glyphs):
        # Where PDFium has reversed a run of glyphs, it has reversed each ligature's text too.
        neighbours = glyphs[max(0, index - 1) : index + 2]
        if len(glyph.text) > 1 and any(
            abs(before.left - after.right) < (glyph.right - glyph.left) / 2
            for before, after in pairwise(neighbours)
        ):
            glyphs[index] = glyph._replace(text=glyph.text[::-1])
    for mark in marks if glyphs else ():
        distances = [abs(g.left + g.right - mark.left - mark.right) for g in glyphs]
        index = distances.index(min(distances))
        glyphs[index] = glyphs[index]._replace(text=glyphs[index].text + mark.text)
    return glyphs
