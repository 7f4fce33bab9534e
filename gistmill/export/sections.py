"""Split an entry into sections of a bounded size, for a retrieval pipeline."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import batched
from typing import Any

from gistmill.entry import Entry
from gistmill.index.documents import compute_digest
from gistmill.locales import locale_for
from gistmill.page import Block


def iter_section_rows(entry: Entry, max_chars: int) -> Iterator[dict[str, Any]]:
    """Yield a row for each section, or for each chunk of a section that is over `max_chars`."""
    path_counts: Counter[tuple[str, ...]] = Counter()
    for headings, blocks in _iter_sections(entry.page.blocks):
        pieces = (piece for block in blocks for piece in _split_block(block, entry.lang, max_chars))
        anchor = blocks[0].anchor if "#" not in entry.url else ""
        for text in _join_pieces(pieces, "\n\n", max_chars):
            path_counts[headings] += 1
            yield {
                # An edit elsewhere on the page changes neither the path nor the position in it.
                "id": compute_digest(
                    repr((entry.url, entry.part, headings, path_counts[headings]))
                ),
                "url": entry.url,
                "link": f"{entry.url}#{anchor}" if anchor else entry.url,
                "title": entry.title,
                "section": headings[-1] if headings else "",
                "headings": headings,
                "lang": entry.lang,
                "summary": entry.summary,
                "text": text,
            }


def _iter_sections(blocks: Sequence[Block]) -> Iterator[tuple[tuple[str, ...], list[Block]]]:
    """Yield each section's heading path and blocks. A section without text yields its heading."""
    path: list[Block] = []
    body: list[Block] = []
    for block in (*blocks, Block("", "heading")):
        if block.kind != "heading":
            body.append(block)
            continue
        if body or (path and block.level <= path[-1].level):
            yield tuple(heading.text for heading in path), body or path[-1:]
        path, body = [*(heading for heading in path if heading.level < block.level), block], []


def _split_block(block: Block, lang: str, max_chars: int) -> Iterable[str]:
    if len(block.text) <= max_chars:
        return [block.text]
    locale = locale_for(lang)
    if block.kind == "code":
        units, separator = block.text.split("\n"), "\n"
    else:
        units, separator = locale.sentences(block.text), " " if locale.spaced else ""
    pieces = (piece for unit in units for piece in _split_unit(unit, max_chars))
    return _join_pieces(pieces, separator, max_chars)


def _split_unit(text: str, max_chars: int) -> Iterable[str]:
    """Split an oversized sentence or line at spaces, and an oversized word anywhere."""
    if len(text) <= max_chars:
        return [text]
    words = (
        "".join(part) for word in text.split() for part in batched(word, max_chars, strict=False)
    )
    return _join_pieces(words, " ", max_chars)


def _join_pieces(pieces: Iterable[str], separator: str, max_chars: int) -> Iterator[str]:
    chunk: list[str] = []
    chunk_chars = 0
    for piece in pieces:
        if chunk and chunk_chars + len(piece) > max_chars:
            yield separator.join(chunk)
            chunk, chunk_chars = [], 0
        chunk.append(piece)
        chunk_chars += len(piece) + len(separator)
    if chunk:
        yield separator.join(chunk)
