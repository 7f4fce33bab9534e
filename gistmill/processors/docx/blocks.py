"""Convert a Word document's body to blocks, with its text as Word shows it."""

from collections.abc import Iterator

from gistmill.page import Block
from gistmill.processors.cleaning import CELL_SEPARATOR, clean_code, clean_text
from gistmill.processors.docx.styles import Element, Styles, get_hidden_flag, get_value
from gistmill.processors.text import ends_sentence

_CHARACTERS = {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
#: Properties, a drawing's second copy, tracked removals, and ruby readings.
_SKIPPED = frozenset(("pPr", "rPr", "Fallback", "moveFrom", "del", "rt"))
#: The linear notation for the parts of an equation: what precedes each, and what follows it.
_MATH_DELIMITERS = {
    "sup": ("^", ""),
    "sub": ("_", ""),
    "den": ("/", ""),
    "rad": ("√", ""),
    "d": ("(", ")"),
}
#: A cell with sentences and more characters than this belongs to a layout table.
_MAX_DATA_CELL_CHARS = 160


class BlockReader:
    def __init__(self, styles: Styles) -> None:
        self._styles = styles

    def iter_blocks(self, parent: Element) -> Iterator[Block]:
        for element in parent:
            if (name := _get_name(element)) == "p":
                yield from self._read_paragraph(element)
            elif name == "tr":
                yield from self._read_row(element)
            elif name not in _SKIPPED:  # Tables and content controls only wrap their paragraphs.
                yield from self.iter_blocks(element)

    def _read_row(self, row: Element) -> list[Block]:
        cells = [list(self.iter_blocks(cell)) for cell in row if _get_name(cell) in ("tc", "sdt")]
        texts = [clean_text(" ".join([block.text for block in cell])) for cell in cells]
        if len(cells) < 2 or any(len(t) > _MAX_DATA_CELL_CHARS and ends_sentence(t) for t in texts):
            return [block for cell in cells for block in cell]
        return [Block(CELL_SEPARATOR.join(filter(None, texts)), "row")]

    def _read_paragraph(self, paragraph: Element) -> Iterator[Block]:
        """Yield the paragraph, and then the text boxes that are anchored in it."""
        style_id, text_boxes = get_value(paragraph, "{*}pPr/{*}pStyle"), list[Element]()
        text = self._extract_text(paragraph, self._styles.is_hidden(style_id), text_boxes)
        is_numbered = paragraph.find("{*}pPr/{*}numPr") is not None
        kind, level = self._styles.get_kind(style_id) or ("item" if is_numbered else "paragraph", 0)
        yield Block(clean_code(text) if kind == "code" else clean_text(text), kind, level=level)
        for text_box in text_boxes:
            yield from self.iter_blocks(text_box)

    def _extract_text(self, parent: Element, is_hidden: bool, text_boxes: list[Element]) -> str:
        parts = []
        for element in parent:
            if (name := _get_name(element)) == "t":
                parts.append(element.text or "")
            elif name in _CHARACTERS:
                parts.append(_CHARACTERS[name])
            elif name == "txbxContent":
                text_boxes.append(element)
            elif name in _SKIPPED or (name == "r" and self._is_hidden_run(element, is_hidden)):
                continue
            elif text := self._extract_text(element, is_hidden, text_boxes):
                prefix, suffix = _MATH_DELIMITERS.get(name, ("", ""))
                is_compound = name in ("num", "den", "sup", "sub", "rad") and not text.isalnum()
                parts += [prefix, f"({text})" if is_compound else text, suffix]
        return "".join(parts)

    def _is_hidden_run(self, run: Element, is_paragraph_hidden: bool) -> bool:
        if len(run) < 2:  # It has no properties.
            return is_paragraph_hidden
        if (is_hidden := get_hidden_flag(run)) is not None:
            return is_hidden
        return is_paragraph_hidden or self._styles.is_hidden(get_value(run, "{*}rPr/{*}rStyle"))


def _get_name(element: Element) -> str:
    """Return the tag without its namespace, which differs in strict Open XML."""
    return str(element.tag).rpartition("}")[2]
