"""Text whose line breaks matter: <pre> elements, and lines that <br> separates."""

import re

from lxml import etree

from gistmill.page import Block
from gistmill.processors.cleaning import clean_code, clean_text
from gistmill.processors.html import markup
from gistmill.processors.html.tree import Element, get_text
from gistmill.processors.text import ends_sentence, has_code_symbols, parse_text_blocks

#: U+2028 LINE SEPARATOR, which `clean_text` replaces with a space.
LINE_BREAK = "\u2028"
#: A <pre> is prose, as in a mail archive or an RFC, if paragraphs are this fraction of its text.
MIN_PROSE_RATIO, MIN_PROSE_CHARS = 0.4, 120
_NOT_CODE = ("button", "script", "style", "svg")
_CODE_CLASS = re.compile(r"highlight|code|program|lang|source|syntax|screen|example|listing")
_COMMENT_LINE = re.compile(r"^\s*(?://|#|--|/\*|;|%) ", re.MULTILINE)
#: A line that ends with a comma, or with a short lower-case word, continues on the next.
_UNFINISHED_LINE = re.compile(r"(?:[,;、，–-]|\b[a-z]{1,3})$")


def parse_preformatted(element: Element) -> list[Block]:
    """Return a <pre> as one code block, or as the blocks of a plain text if it is prose."""
    text = clean_code(_get_preformatted_text(element))
    if len(text) >= MIN_PROSE_CHARS and not _is_marked_as_code(element):
        blocks = parse_text_blocks(text)
        paragraphs = (b.text for b in blocks if b.kind != "code" and ends_sentence(b.text))
        prose_chars = sum(len(p) for p in paragraphs if not has_code_symbols(p))
        is_prose = prose_chars >= MIN_PROSE_RATIO * sum(len(block.text) for block in blocks)
        if is_prose and len(_COMMENT_LINE.findall(text)) <= text.count("\n") / 10:
            return list(blocks)
    return [Block(text, "code")] if text else []


def split_lines(text: str) -> tuple[str, ...]:
    """Split `text` at the line breaks that separate items, as opposed to wrapping a sentence."""
    items: list[list[str]] = []
    for line in filter(None, map(clean_text, text.split(LINE_BREAK))):
        previous = items[-1][-1] if items else ""
        is_continued = line[0].islower() or _UNFINISHED_LINE.search(previous[-5:])
        if items and (is_continued or ends_sentence(previous)):
            items[-1].append(line)
        else:
            items.append([line])
    return tuple(map(" ".join, items)) if len(items) > 1 else ()


def _is_marked_as_code(element: Element) -> bool:
    parent = element.getparent()
    classes = f"{element.get('class')} {'' if parent is None else parent.get('class')}"
    return bool(_CODE_CLASS.search(classes)) or next(element.iter("code"), None) is not None


def _get_preformatted_text(element: Element) -> str:
    """Return the text of a <pre>, whose lines a highlighter may have wrapped and numbered."""
    first_span = next(element.iter("span"), None)
    is_numbered = first_span is not None and any(
        map(markup.is_line_number, (first_span, *first_span[:1]))
    )
    if not is_numbered and next(element.iter("br", "div", *_NOT_CODE), None) is None:
        return get_text(element)
    parts = [""]
    walker = etree.iterwalk(element, events=("start", "end"))
    for event, node in walker:
        if (
            event == "start"
            and node is not element
            and (node.tag in _NOT_CODE or markup.is_line_number(node))
        ):
            walker.skip_subtree()
        elif event == "start":
            parts.append(node.text or "")
        elif node is not element:
            ends_line = node.tag == "br" or (node.tag == "div" and parts[-1][-1:] != "\n")
            if tail := "\n" * ends_line + (node.tail or ""):
                parts.append(tail)
    return "".join(parts)
