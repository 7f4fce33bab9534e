"""A Word document's styles, which determine block kinds and can hide text."""

import re
from collections.abc import Iterator
from functools import cache

from lxml.etree import _Element

from gistmill.page import BlockKind

type Element = _Element

#: Built-in styles have English names in every localization of Word.
_HEADING_STYLE = re.compile(r"heading ([1-9])|title$")
_STYLE_KINDS: dict[str, BlockKind] = {
    "toc ": "row",
    "caption": "caption",
    "subtitle": "caption",
    "quote": "quote",
    "list": "item",
    "code": "code",
    "preformatted": "code",
    "macro": "code",
}


def get_value(element: Element, path: str, attribute: str = "val") -> str | None:
    """Return an attribute of the element at `path`, "" if it has none, or None if it is absent."""
    if (found := element.find(path)) is None:
        return None
    return next((value for name, value in found.items() if name.endswith("}" + attribute)), "")


def get_hidden_flag(element: Element) -> bool | None:
    """Return whether a run or a style is hidden, or None if it does not specify that."""
    value = get_value(element, "{*}rPr/{*}vanish")
    return None if value is None else value not in ("0", "false", "off")


class Styles:
    def __init__(self, style_sheet: Element) -> None:
        self._styles = {get_value(s, ".", "styleId"): s for s in style_sheet.iter("{*}style")}
        self.get_kind, self.is_hidden = cache(self._find_kind), cache(self._find_hidden_flag)

    def _find_kind(self, style_id: str | None) -> tuple[BlockKind, int] | None:
        """Return the kind and the heading level of a paragraph style, if it implies them."""
        names = [get_value(style, "{*}name") or "" for style in self._iter_chain(style_id)]
        # Word knows its built-in styles even if the file does not define them.
        for name in map(str.lower, names or [re.sub(r"(?=\d)", " ", style_id or "", count=1)]):
            if heading := _HEADING_STYLE.match(name):
                return "heading", min(int(heading[1] or 1), 6)
            for word, kind in _STYLE_KINDS.items():
                if word in name:
                    return kind, 0
        return None

    def _find_hidden_flag(self, style_id: str | None) -> bool:
        flags = map(get_hidden_flag, self._iter_chain(style_id))
        return next((flag for flag in flags if flag is not None), False)

    def _iter_chain(self, style_id: str | None) -> Iterator[Element]:
        """Yield a style and then its base styles."""
        seen = set()
        while style_id in self._styles and style_id not in seen:
            seen.add(style_id)
            yield (style := self._styles[style_id])
            style_id = get_value(style, "{*}basedOn")
