"""The plain text processor, for hard-wrapped and unwrapped text.

Blank lines separate chunks. A chunk is a paragraph unless it has the layout of a heading, code, a
table, a quote or a list.
"""

import re
import textwrap
from collections.abc import Iterator, Sequence
from itertools import groupby

from gistmill.config import Content
from gistmill.page import Block, Page, Response
from gistmill.processors.cleaning import (
    CELL_SEPARATOR,
    clean_code,
    clean_text,
    get_declared_language,
)
from gistmill.processors.limits import decode_text_body

MAX_TITLE_CHARS = 120
#: A longer line is an unwrapped paragraph.
_MAX_WRAP_WIDTH = 200
#: Prose contains almost none of the characters in `_CODE_SYMBOL`.
_MIN_CODE_SYMBOL_RATIO = 0.04

#: Source code is served as plain text, and its comments would be classified as prose.
_SOURCE_FILE = re.compile(
    r"\.(?:c|cc|cpp|cs|css|diff|go|h|java|js|json|patch|pl|py|rb|rs|sh|sql|toml|ts|ya?ml)$"
)
_RULE = re.compile(r"\s*([-=~^*#_+])\1{2,}\s*")
_TABLE_RULE = re.compile(r"[-=+*_~|: \t\u2500-\u257f]{3,}")
_HASH_HEADING = re.compile(r"(#{1,6}) +(\S.*)")
#: A manual page's section name, which is in capitals above its indented text.
_MANUAL_HEADING = re.compile(r"[A-Z]{2}[A-Z /=,-]{0,58}")
_WORD = re.compile(r"\w+(?:-\w+)*")
_BROKEN_WORD = re.compile(r"\b([^\W\d]{2,})-(?:\r\n?|\n)[ \t]*([a-zß-ÿа-я]{2,})")
_BULLET = re.compile(r"\s*(?:[-*+•◦▪‣●○]|\d{1,3}[.)])\s+(?=\S)")
_PROMPT = re.compile(r"\s*(?:>>> |\$ [^\d\s]|```|#!/)")
_SECTION_NUMBER = re.compile(r"(\d{1,2}(?:\.\d{1,2}){1,5})\.? +[^\sa-z]")
_CODE_SYMBOL = re.compile(r"[{}<>=_\\|$#*/`\[\]]|\w\(|;$", re.MULTILINE)
_CELL_BAR = re.compile(r"[|│┃║]")
_CELL_GAP = re.compile(r"\t\s*| {3,}")
_SENTENCE_END = re.compile(r"[.!?…。！？؟।][\"'”’»)」]*$")


def process(response: Response, content: Content) -> Page:
    text = decode_text_body(response)
    is_source = _SOURCE_FILE.search(response.url) and not (response.item and response.item.is_body)
    blocks = (Block(clean_code(text), "code"),) if is_source else parse_text_blocks(text)
    return Page(
        url=response.url,
        blocks=blocks,
        title=infer_title(blocks),
        lang=get_declared_language(response),
        media_type=response.media_type,
    )


def parse_text_blocks(text: str) -> tuple[Block, ...]:
    """Return the typed blocks of `text`."""
    groups = groupby(_join_broken_words(text).splitlines(), key=lambda line: bool(line.strip()))
    chunks = [list(lines) for nonblank, lines in groups if nonblank]
    return tuple(block for chunk in chunks for block in _parse_chunk(chunk) if block.text)


def infer_title(blocks: Sequence[Block]) -> str:
    """Return the first block's text if it is a heading or a short non-sentence, or ""."""
    for block in blocks[:1]:
        is_label = block.kind == "paragraph" and not ends_sentence(block.text)
        if (block.kind == "heading" or is_label) and len(block.text) <= MAX_TITLE_CHARS:
            return block.text
    return ""


def ends_sentence(line: str) -> bool:
    return bool(_SENTENCE_END.search(line.rstrip()[-8:]))


def _join_broken_words(text: str) -> str:
    """Join the words that a line break hyphenates. The rest of the text shows which keep it."""
    if "-\n" not in text and "-\r" not in text:
        return text
    words = set(_WORD.findall(text.lower()))
    breaks = [(head.lower(), tail) for head, tail in _BROKEN_WORD.findall(text)]
    is_hyphenated = sum(head + tail in words for head, tail in breaks) > sum(
        f"{head}-{tail}" in words for head, tail in breaks
    )

    def join_parts(match: re.Match[str]) -> str:
        head, tail = match.groups()
        if f"{head.lower()}-{tail}" in words:
            return f"{head}-{tail}"
        return head + tail if is_hyphenated else match[0]

    return _BROKEN_WORD.sub(join_parts, text)


def _parse_chunk(lines: list[str]) -> Iterator[Block]:
    if len(lines) == 1 and lines[0][0].isalpha() and lines[0].rstrip()[-1] not in ";}":
        # Fast path: every other layout has several lines, or a marker at the start or end.
        yield Block(clean_text(lines[0]))
        return
    if _RULE.fullmatch(lines[0]):
        lines = lines[1:]
    if heading := _parse_heading(lines):
        yield heading
        lines = lines[2:]
    elif (
        len(lines) > 1 and _MANUAL_HEADING.fullmatch(lines[0]) and lines[1].startswith(("  ", "\t"))
    ):
        yield Block(clean_text(lines[0]), "heading", level=2)
        lines = lines[1:]
    if not lines:
        return
    is_transcript = _PROMPT.match(lines[0])
    if not is_transcript and (rows := _parse_table_rows(lines, _CELL_BAR)):
        yield from rows
    elif is_transcript or _is_code(lines):
        yield Block(textwrap.dedent(clean_code("\n".join(lines))), "code")
    elif not ends_sentence(lines[-1]) and (rows := _parse_table_rows(lines, _CELL_GAP)):
        yield from rows
    elif all(line.lstrip().startswith(">") for line in lines):
        yield Block(clean_text("\n".join([line.lstrip("> \t") for line in lines])), "quote")
    else:
        yield from _parse_prose(lines)


def _parse_heading(lines: list[str]) -> Block | None:
    """Return a heading for a short line that is underlined, or has a # or number prefix."""
    if not lines or len(text := clean_text(lines[0])) > MAX_TITLE_CHARS:
        return None
    if len(lines) > 1:
        rule = _RULE.fullmatch(lines[1])
        return Block(text, "heading", level=1 if rule[1] in "=#*" else 2) if rule else None
    if hashed := _HASH_HEADING.fullmatch(text):
        return Block(hashed[2], "heading", level=len(hashed[1]))
    if (index := _SECTION_NUMBER.match(text)) and not ends_sentence(text):
        return Block(text, "heading", level=index[1].count(".") + 1)
    return None


def _is_code(lines: list[str]) -> bool:
    if ends_sentence(lines[-1]) or _BULLET.match(lines[0]):
        return False
    if not (lines[-1].startswith(("  ", "\t")) or lines[-1].rstrip().endswith((";", "}"))):
        return False
    return has_code_symbols("\n".join([line.strip() for line in lines]))


def has_code_symbols(text: str) -> bool:
    return len(_CODE_SYMBOL.findall(text)) > _MIN_CODE_SYMBOL_RATIO * len(text)


def _parse_table_rows(lines: list[str], separator: re.Pattern[str]) -> list[Block]:
    """Return the rows of a table whose cells `separator` divides, or [] if it is no table."""
    nonblank = [line.strip() for line in lines if not _TABLE_RULE.fullmatch(line)]
    if len(lines) < 2 or not all(map(separator.search, nonblank)):
        return []
    rows = [filter(None, map(clean_text, separator.split(line))) for line in nonblank]
    return [Block(CELL_SEPARATOR.join(cells), "row") for cells in rows]


def _parse_prose(lines: list[str]) -> Iterator[Block]:
    """Join wrapped lines, and split at each list item and unwrapped paragraph."""
    lines = [line for line in lines if not _TABLE_RULE.fullmatch(line)]
    bullets = [_BULLET.match(line) for line in lines]
    # A single leading dash or number is more often a result of line wrapping.
    is_list = sum(map(bool, bullets)) > 1
    pieces: list[tuple[bool, list[str]]] = []
    for index, (line, bullet) in enumerate(zip(lines, bullets, strict=True)):
        if bullet and (is_list or (index == 0 and not line.lstrip()[0].isdigit())):
            pieces.append((True, [line[bullet.end() :]]))
        elif index == 0 or (
            len(lines[index - 1]) > _MAX_WRAP_WIDTH and ends_sentence(lines[index - 1])
        ):
            pieces.append((False, [line]))
        else:
            pieces[-1][1].append(line.strip())
    for is_item, piece in pieces:
        yield Block(clean_text("\n".join(piece)), "item" if is_item else "paragraph")
