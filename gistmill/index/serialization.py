"""The stored form of an entry: JSON without default or repeated values, in a Zstandard frame."""

from collections.abc import Mapping
from compression import zstd
from dataclasses import fields, replace
from itertools import starmap
from typing import Any

from msgspec import DecodeError, Struct, json

from gistmill.entry import Entry, SummarizerSpec
from gistmill.errors import GistmillError
from gistmill.page import Block, BlockKind, Page

_DEFAULT_PAGE = Page("")
_TRANSIENT_FIELDS = ("links", "link_texts", "robots", "html")
_PAGE_FIELDS = [f.name for f in fields(Page) if f.name not in ("blocks", *_TRANSIENT_FIELDS)]
#: The checksum detects a damaged byte.
_COMPRESSOR = zstd.ZstdCompressor(options={zstd.CompressionParameter.checksum_flag: True})


class DamagedEntryError(GistmillError):
    """A stored entry cannot be decoded."""


class _StoredEntry[P](Struct, omit_defaults=True):
    page: P
    #: Each block's text, kind, anchor and level.
    blocks: list[tuple[str, BlockKind, str, int]]
    summarizer: SummarizerSpec
    summary: str | None = None
    reason: str | None = None
    keywords: tuple[str, ...] = ()
    plugins: tuple[str, ...] = ()
    is_private: bool = False
    #: These three are stored only if a hook made them differ from the page's.
    title: str | None = None
    description: str | None = None
    fields: Mapping[str, Any] | None = None


_decode_entry = json.Decoder(_StoredEntry[Page]).decode


def compress(data: bytes) -> bytes:
    return _COMPRESSOR.compress(data, _COMPRESSOR.FLUSH_FRAME)


def serialize_entry(entry: Entry) -> bytes:
    page = entry.page
    values = {name: getattr(page, name) for name in _PAGE_FIELDS}
    stored = _StoredEntry(
        {k: v for k, v in values.items() if v != getattr(_DEFAULT_PAGE, k)} | {"url": page.url},
        [(block.text, block.kind, block.anchor, block.level) for block in page.blocks],
        entry.choice,
        entry.summary,
        entry.reason,
        entry.keywords,
        entry.plugins,
        entry.private,
        entry.title if entry.title != page.title else None,
        entry.description if entry.description != page.description else None,
        entry.fields if entry.fields != page.fields else None,
    )
    return compress(json.encode(stored))


def deserialize_entry(serialized: bytes) -> Entry:
    """Raises DamagedEntryError."""
    try:
        stored = _decode_entry(zstd.decompress(serialized))
    except (zstd.ZstdError, DecodeError) as error:
        raise DamagedEntryError(str(error)) from None
    page = replace(stored.page, blocks=tuple(starmap(Block, stored.blocks)))
    return Entry(
        page,
        page.title if stored.title is None else stored.title,
        page.description if stored.description is None else stored.description,
        stored.summary,
        stored.reason,
        stored.keywords,
        page.fields if stored.fields is None else stored.fields,
        stored.summarizer,
        stored.plugins,
        stored.is_private,
    )


def is_intact(serialized: bytes) -> bool:
    try:
        return bool(zstd.decompress(serialized))
    except zstd.ZstdError:
        return False
