"""Parse HTML into an lxml tree without losing text."""

import re
from html import unescape
from html.entities import html5

from lxml import etree

from gistmill.errors import EmptyBodyError, Unreadable

Element = etree._Element

#: libxml2's own limit with `huge_tree`. Without that option it drops text at a depth of 256.
MAX_DEPTH = 2048
_HTML5_TOKENIZER_VERSION = (2, 14)
_FORMATTING_TAG = re.compile(r"</?(?:font|b|i|u|em|strong|span|small|big|center)\b[^<>]*>", re.I)
#: libxml2 is quadratic in one element's attributes, so those beyond this count are dropped.
MAX_ATTRIBUTES = 1000
#: A tag with enough attributes to be slow contains a whole window of this size.
_WINDOW_BYTES = 8192
_ATTRIBUTE = rb"""[\s/]*+[^\s/>=]++(?:\s*+=\s*+(?:"[^"]*+"|'[^']*+'|[^\s>]*+))?+"""
_OVERSIZED_TAG = re.compile(
    rb"<[a-zA-Z][^\s/>]*+(?:%b){%d}((?:%b)*+)" % (_ATTRIBUTE, MAX_ATTRIBUTES, _ATTRIBUTE)
)


def parse_html(source: str) -> Element:
    """Return the root element. Raises Unreadable if `source` is empty or nested too deeply.

    The HTML parser ignores DTDs, so XHTML cannot load external entities.
    """
    parser = etree.HTMLParser(
        encoding="utf-8",
        huge_tree=True,
        remove_comments=True,
        remove_pis=True,
        collect_ids=False,
    )
    if etree.LIBXML_VERSION < _HTML5_TOKENIZER_VERSION:  # As in lxml's wheel for Windows.
        source = convert_character_references(source)
    markup = _drop_excess_attributes(source.encode("utf-8", "replace").replace(b"\0", b""))
    try:
        root: Element | None = etree.fromstring(markup, parser)
    except etree.XMLSyntaxError:
        root = None
    if any(error.type_name == "ERR_NO_MEMORY" for error in parser.error_log):
        raise MemoryError
    if any("depth" in error.message for error in parser.error_log.filter_from_fatals()):
        if (flattened := _FORMATTING_TAG.sub("", source)) != source:
            return parse_html(flattened)  # Unclosed formatting tags nest without limit.
        raise Unreadable(f"the page nests elements more than {MAX_DEPTH} deep")
    if root is None:
        raise EmptyBodyError
    # Browsers continue after </html>, where libxml2 starts another document.
    root.extend(list(root.itersiblings()))
    return root


def _drop_excess_attributes(markup: bytes) -> bytes:
    pieces, start, offset = [], 0, 0
    while (offset := offset + _WINDOW_BYTES) < len(markup):
        if markup.find(b">", offset - _WINDOW_BYTES, offset) >= 0:
            continue
        tag_start = markup.find(b"<", markup.rfind(b">", 0, offset) + 1, offset)
        tag = _OVERSIZED_TAG.match(markup, tag_start) if tag_start >= start else None
        if tag and b"<" not in tag[1]:  # Otherwise it is a comparison in a script.
            pieces.append(markup[start : tag.start(1)])
            start = tag.end()
        if (offset := markup.find(b">", max(start, offset))) < 0:
            break
    return b"".join([*pieces, markup[start:]])


def convert_character_references(source: str) -> str:
    """Rewrite HTML5's character references as the numeric ones that any libxml2 decodes."""

    def convert(match: re.Match[str]) -> str:
        is_known = match[1].startswith("#") or match[1] in html5
        return "".join([f"&#{ord(c)};" for c in unescape(match[0])]) if is_known else match[0]

    return re.sub(r"&(#?\w+;)", convert, source)


def get_text(element: Element) -> str:
    """Return the concatenated text of `element` and its descendants."""
    if len(element):
        return etree.tostring(element, method="text", encoding=str, with_tail=False)
    return element.text or ""
