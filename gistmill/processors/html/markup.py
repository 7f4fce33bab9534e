"""Markup conventions: anchors, permalink and footnote markers, and hidden text."""

import re
from functools import lru_cache
from itertools import islice

from gistmill.processors.html.tree import Element

_PERMALINK = re.compile(r"(?:[¶§#🔗⚓↩↑⤴^\ufe0e\ufe0f]|permalink)+", re.IGNORECASE)
_BRACKETED_MARKER = re.compile(r"(?:\[(?:(?:note )?\d{1,4}|[a-z*†‡])\],? ?)+")
_BARE_MARKER = re.compile(r"\(?(?:\d{1,4}|[a-z*†‡])\)?")
#: Links with longer text skip the marker test.
MAX_MARKER_CHARS = 16
_HIDING_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
_HIDING_CLASS = re.compile(r"sr-only|screen-?reader|visually-?hidden|material-(?:icon|symbol)")
_COLLAPSIBLE = re.compile(r"\btab(?:panel|s|bed)?\b|collaps|accordion|until-found")
_BOILERPLATE_NAME = re.compile(
    r"\b(?:nav|navigation|navbar|menu|footer|header|banner|form|dialog|modal|popup|breadcrumbs?|ads?"
    r"|advert\w*|cookies?|consent|gdpr|copyright|newsletter|subscribe|share|social|promo)\b",
    re.IGNORECASE,
)
_BLOCK_STYLE = re.compile(r"display\s*:\s*(?:block|flex|grid|list-item|table)| (?:d-)?block ")
_LINE_NUMBER_CLASS = re.compile(
    r"\b(?:lineno(?:s|div)?|line-?num(?:ber)?|lnt?|gutter|hljs-ln-numbers)\b(?!-)"
)
_MAX_FORMULA_PARTS, _MAX_ALTERNATIVES = 4, 8
_FOOTNOTE_NUMBERS = re.compile(r"\d{1,3}(?:[,–-] ?\d{1,3})*\)?|[*†‡]+")
#: A number after punctuation or after a word is a footnote. After a unit or a variable it is not.
_FOOTNOTE_CONTEXT = re.compile(
    r"(?:[.,;:!?”\"。，]|[^\W\d_]{4}(?<!feet)(?<!inch)(?<!mile)(?<!metre)(?<!meter))$"
)
_EXPONENT = re.compile(r"[-−+]?\d+")
_SUPERSCRIPTS = str.maketrans("0123456789-−+", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁻⁺")
#: How many descendants, and how many preceding elements, to search for a heading's anchor.
_MAX_ANCHOR_DISTANCE = 6


def is_marker_link(link: Element, text: str) -> bool:
    """Return whether `link` is a permalink, a footnote reference or a footnote backlink."""
    if "#" not in link.get("href", ""):
        return False
    if _PERMALINK.fullmatch(text) or _BRACKETED_MARKER.fullmatch(text):
        return True
    if not _BARE_MARKER.fullmatch(text):
        return False
    is_superscript = any(
        node is not None and node.tag == "sup" for node in (link.getparent(), *link[:1])
    )
    return is_superscript or "note" in link.get("class", "") + link.get("role", "")


def is_hidden(element: Element) -> bool:
    """Return whether the element's own attributes hide it visually."""
    if not (names := element.keys()):
        return False
    if "class" in names and _is_hiding_class(element.get("class", "")):
        return True
    return "hidden" in names or (
        "style" in names and bool(_HIDING_STYLE.search(element.get("style", "")))
    )


def is_hidden_block(element: Element) -> bool:
    """As `is_hidden`, except for a tab or a collapsed section, which a reader can open."""
    return is_hidden(element) and not _COLLAPSIBLE.search(
        f"{element.get('role')} {element.get('class')} {element.get('hidden')}"
    )


def is_shown_alternative(element: Element) -> bool:
    """Return whether to render one of several hidden siblings, of which a script reveals one.

    Alternative paragraphs are all rendered, and of alternative words only the last.
    """
    parent = element.getparent()
    if parent is None or not 2 <= len(parent) <= _MAX_ALTERNATIVES or (parent.text or "").strip():
        return False
    if not all("hidden" in child.attrib and not (child.tail or "").strip() for child in parent):
        return False
    return element is parent[-1] or element.find(".//p") is not None


def is_marked_boilerplate(element: Element) -> bool:
    names = f"{element.tag!s} {element.get('role')} {element.get('id')} {element.get('class')}"
    return bool(_BOILERPLATE_NAME.search(names)) or is_hidden_block(element)


def is_formula_rendering(element: Element) -> bool:
    """Return whether `element` is the visual copy of a MathML formula beside it."""
    parent = element.getparent()
    if element.get("aria-hidden") != "true" or parent is None or len(parent) > _MAX_FORMULA_PARTS:
        return False
    formula = next(parent.iter("math"), None)
    return formula is not None and element not in (formula, *formula.iterancestors())


def is_styled_as_block(element: Element) -> bool:
    return bool(_BLOCK_STYLE.search(f"{element.get('style', '')}; {element.get('class', '')} "))


@lru_cache(maxsize=1 << 12)
def is_neutral_class(names: str | None) -> bool:
    """Return whether these class names neither hide an element nor style it as a block."""
    return not (_is_hiding_class(names or "") or _BLOCK_STYLE.search(f" {names} "))


@lru_cache(maxsize=1 << 12)
def _is_hiding_class(names: str) -> bool:
    return bool(_HIDING_CLASS.search(names))


def is_line_number(element: Element) -> bool:
    return bool(_LINE_NUMBER_CLASS.search(element.get("class", "")))


def render_superscript(text: str, preceding_text: str) -> str | None:
    """Return "" for a footnote marker, superscript digits for an exponent, and else None."""
    if _BRACKETED_MARKER.fullmatch(text := text.strip()):
        return ""
    if _FOOTNOTE_NUMBERS.fullmatch(text) and _FOOTNOTE_CONTEXT.search(preceding_text[-8:]):
        return ""
    return text.translate(_SUPERSCRIPTS) if _EXPONENT.fullmatch(text) else None


def decode_masked_address(encoded: str) -> str:
    """Decode the `data-cfemail` value of a masked address: a key byte, then XORed text."""
    try:
        key, *data = bytes.fromhex(encoded)
    except ValueError:
        return ""
    return bytes(byte ^ key for byte in data).decode(errors="replace")


def find_anchor(heading: Element) -> str:
    """Return the URL fragment of a heading or defined term, or "" if it has none."""
    if heading_id := heading.get("id"):
        return heading_id
    for descendant in islice(heading.iterdescendants(), _MAX_ANCHOR_DISTANCE):
        if name := _get_fragment_name(descendant):
            return name
    # A section's id is often on an empty element before its heading, or on a wrapper.
    node: Element | None = heading
    for _ in range(_MAX_ANCHOR_DISTANCE):
        if node is None or node.tag in ("body", "html"):
            break
        if name := _get_fragment_name(node):
            return name
        node = _get_preceding_anchor_candidate(node)
    return ""


def _get_preceding_anchor_candidate(element: Element) -> Element | None:
    """Return the previous sibling if it is empty, or the parent if `element` starts it."""
    previous, parent = element.getprevious(), element.getparent()
    if previous is None:
        return None if parent is None or (parent.text or "").strip() else parent
    is_empty = not (len(previous) or (previous.text or "").strip() or (previous.tail or "").strip())
    return previous if is_empty else None


def _get_fragment_name(element: Element) -> str:
    return element.get("id") or (element.get("name", "") if element.tag == "a" else "")
