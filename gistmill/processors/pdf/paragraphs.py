"""Join the lines of PDF pages into blocks."""

import re
import unicodedata
from collections import Counter
from itertools import pairwise

from gistmill.page import Block, BlockKind
from gistmill.processors.cleaning import CELL_SEPARATOR, clean_code, clean_text
from gistmill.processors.pdf.lines import HYPHEN, Line
from gistmill.processors.text import MAX_TITLE_CHARS, ends_sentence

#: A heading's minimum font size, relative to the body's.
_MIN_HEADING_SCALE = 1.12
#: Lines further apart than this many times the usual spacing are in different paragraphs.
_PARAGRAPH_SPACING = 1.2
#: A line that ends this many ems before the margin was not wrapped.
_SHORT_LINE_EMS = 5

_BULLET = re.compile(r"(?:[•◦▪‣●○■*\uf0a7\uf0b7]\s*|(?:[-–]|\d{1,2}[.)])\s+)(?=\S)")
_LEADER = re.compile(r"(?:\. ?){5,}")
_COMPOUND = re.compile(r"\b\w+-\w+")
_BROKEN_WORD = re.compile(rf"\b(\w+){HYPHEN}\n(\w+)")
_LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl"})
#: TeX's older fonts draw an accent as a glyph of its own, before its letter.
_LOOSE_ACCENT = re.compile(r"[¨ˆ˜ˇ˘˚˝¯˙¸][^\W\d_]|´[aeiouyıAEIOU]|(?<=\w)`[aeiouı]")
_COMBINING_ACCENTS = str.maketrans(
    "¨ˆ˜ˇ˘˚˝¯˙¸´`ı", "\u0308\u0302\u0303\u030c\u0306\u030a\u030b\u0304\u0307\u0327\u0301\u0300i"
)


def _attach_accent(match: re.Match[str]) -> str:
    composed = unicodedata.normalize("NFC", match[0][::-1].translate(_COMBINING_ACCENTS))
    return composed if len(composed) == 1 else match[0]


def build_blocks(lines: list[Line]) -> tuple[Block, ...]:
    if not lines:
        return ()
    style = _DocumentStyle(lines)
    paragraphs: list[tuple[BlockKind, list[Line]]] = []
    for line in lines:
        kind = style.classify_line(line)
        if paragraphs and style.continues_block(*paragraphs[-1], kind, line):
            paragraphs[-1][1].append(line)
        else:
            paragraphs.append((kind, [line]))
    return tuple(block for paragraph in paragraphs if (block := style.build_block(*paragraph)).text)


class _DocumentStyle:
    """A document's dominant font size and line spacing, used to classify its lines."""

    def __init__(self, lines: list[Line]) -> None:
        sizes: Counter[float] = Counter()
        for line in lines:
            sizes[line.size] += len(line.text)
        self.size = sizes.most_common(1)[0][0]
        self.heading_sizes = sorted(size for size in sizes if size > _MIN_HEADING_SCALE * self.size)
        # Fixed pitch or bold identifies nothing in a document that mostly uses it.
        prose = [line for line in lines if ends_sentence(line.text)]
        self.is_fixed_pitch_code = sum(line.fixed_pitch for line in prose) <= len(prose) / 2
        self.is_bold_heading = sum(line.bold for line in lines) <= len(lines) / 2
        steps = sorted(
            (above.baseline - below.baseline) / below.size
            for above, below in pairwise(lines)
            if above.size == below.size > 0
            and above.baseline - below.baseline > below.size / 2
            and not ends_sentence(above.text)
        )
        #: The line spacing within a paragraph, in ems.
        self.spacing = steps[len(steps) // 4] if steps else 1.2
        self.compounds = set(_COMPOUND.findall(" ".join([line.text for line in lines]).lower()))

    def classify_line(self, line: Line) -> BlockKind:
        if _LEADER.search(line.text):
            return "row"
        if (
            line.fixed_pitch
            and self.is_fixed_pitch_code
            and not line.size > _MIN_HEADING_SCALE * self.size
        ):
            return "code"
        if line.size > _MIN_HEADING_SCALE * self.size:
            return "heading"
        bullet = _BULLET.match(line.text)
        if CELL_SEPARATOR in line.cells[bullet.end() + 1 if bullet else 0 :]:
            return "row"
        if line.bold and self.is_bold_heading and not ends_sentence(line.text):
            return "heading"
        return "item" if bullet else "paragraph"

    def continues_block(
        self, kind: BlockKind, lines: list[Line], next_kind: BlockKind, line: Line
    ) -> bool:
        """Return whether `line` continues the block that consists of `lines`."""
        last = lines[-1]
        if last.text.endswith(HYPHEN):
            return True
        step = last.baseline - line.baseline
        is_next = 0 <= step <= _PARAGRAPH_SPACING * self.spacing * max(line.size, last.size)
        if abs(step) < line.size / 2 and line.page == last.page and line.left >= last.right - 1:
            return True
        if kind in ("heading", "code"):
            return next_kind == kind and is_next and (kind == "code" or line.size == last.size)
        if kind == "row":
            # The second line of a cell.
            return next_kind == "paragraph" and is_next and line.left > lines[0].left + line.size
        if (
            next_kind != "paragraph"
            or abs(line.size - last.size) > (_MIN_HEADING_SCALE - 1) * last.size
        ):
            return False
        widest = max(other.right - other.left for other in (*lines[-3:], line))
        is_short = last.right - last.left < widest - _SHORT_LINE_EMS * last.size
        if line.page != last.page or step < 0:
            # Only an unfinished sentence continues across a page or column break.
            return not (ends_sentence(last.text) or (is_short and not line.text[0].islower()))
        is_indented = kind == "paragraph" and line.left > last.left + line.size / 2
        if ends_sentence(last.text):
            return is_next and not (is_short or is_indented)
        return is_next

    def build_block(self, kind: BlockKind, lines: list[Line]) -> Block:
        anchor = f"page={lines[0].page}"
        text = "\n".join([(kind == "row" and line.cells) or line.text for line in lines])
        text = _BROKEN_WORD.sub(self._dehyphenate, text.translate(_LIGATURES)).replace(HYPHEN, "-")
        if kind == "code":
            return Block(clean_code(text), kind, anchor)
        text = (
            text if text.isascii() and "`" not in text else _LOOSE_ACCENT.sub(_attach_accent, text)
        )
        if kind == "item" and (bullet := _BULLET.match(text)):
            text = text[bullet.end() :]
        text = clean_text(_LEADER.sub(CELL_SEPARATOR, text))
        if kind != "heading":
            return Block(text, kind, anchor)
        if len(text) > MAX_TITLE_CHARS and ends_sentence(text):
            return Block(text, "paragraph", anchor)
        larger = sum(size > lines[0].size for size in self.heading_sizes)
        return Block(text, kind, anchor, min(larger + 1, 6))

    def _dehyphenate(self, word: re.Match[str]) -> str:
        """Join a word broken at a line end, keeping the hyphen if it occurs so elsewhere."""
        compound = f"{word[1]}-{word[2]}"
        starts_name = word[1][-1].islower() and not word[2][0].islower()
        return compound if starts_name or compound.lower() in self.compounds else word[1] + word[2]
