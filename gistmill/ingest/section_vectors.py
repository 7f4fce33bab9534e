"""Embed the sections of new and changed entries for `[search] model`, when a run ends."""

import os
from collections import ChainMap
from collections.abc import Iterator
from functools import cache
from hashlib import sha256
from itertools import batched
from textwrap import wrap
from typing import TYPE_CHECKING

from gistmill.config import Config
from gistmill.entry import Entry
from gistmill.errors import ConfigError
from gistmill.index import CrawlStore
from gistmill.index.documents import build_stored_fields
from gistmill.index.factory import is_remote_index
from gistmill.index.search_settings import get_model_name, load_search_settings
from gistmill.index.sqlite.vectors import PageVectors, VectorInfo
from gistmill.locales import locale_for

if TYPE_CHECKING:
    from gistmill.embeddings.onnx_model import EmbeddingModel

#: A section has about 120 words. It ends early at a heading, unless it is shorter than the minimum.
MIN_SECTION_CHARS, MAX_SECTION_CHARS = 200, 800
#: The rest of a longer page is found only by its words.
MAX_SECTIONS = 300
HASH_BYTES = 8
#: The pages that are embedded and committed together.
BATCH_SIZE = 32


def validate_search_model(config: Config) -> None:
    """Raise ConfigError before a crawl whose `[search] model` would fail at its end."""
    if config.search.model and is_remote_index(config.index):
        raise ConfigError("search.model needs an index file; OpenSearch stores no vectors")
    if config.search.model:
        _load_model(config.search.model)


def update_section_vectors(store: CrawlStore) -> None:
    """Make the stored vectors agree with the entries and with the index's model setting."""
    if not (table := store.vectors):
        return
    name, info = get_model_name(load_search_settings(store)), table.get_info()
    if name != info.model:
        info = VectorInfo(name, _load_model(name).detect_language() if name else "")
        table.write([], info)
    if not name:
        return
    from tqdm import tqdm

    known = dict(pair for page in table.list_unused_pages() for pair in _split_vectors(page))
    missing = [
        (url, part)
        for url, part, lang in table.list_missing_entries()
        if info.language in ("", locale_for(lang).code)
    ]
    progress = tqdm(missing, "Embedding", leave=False, unit=" pages", delay=1, disable=None)
    for batch in batched(progress, BATCH_SIZE, strict=False):
        entries = [e for url, part in batch for e in store.load_entries(url) if e.part == part]
        table.write(_embed_entries(entries, name, known), info)
    table.delete_unused_pages()


def split_sections(entry: Entry) -> list[str]:
    """Return the texts to embed. Each starts with the title, which gives it a context."""
    sections = [""]
    for block in entry.page.blocks:
        is_long = len(block.text) > MAX_SECTION_CHARS
        for text in (
            wrap(block.text[: MAX_SECTIONS * MAX_SECTION_CHARS], MAX_SECTION_CHARS)
            if is_long
            else [block.text]
        ):
            is_boundary = block.kind == "heading" or len(sections[-1] + text) > MAX_SECTION_CHARS
            if is_boundary and len(sections[-1]) >= MIN_SECTION_CHARS:
                sections.append("")
            sections[-1] += f" {text}"
    return [f"{entry.title}.{section}" for section in sections[:MAX_SECTIONS]]


def _embed_entries(
    entries: list[Entry], model_name: str, known: dict[bytes, bytes]
) -> list[PageVectors]:
    """Return the vectors of `entries`, reusing those that `known` has by section hash."""
    from gistmill.embeddings.onnx_model import quantize_vectors

    pages = [[(_hash_section(text), text) for text in split_sections(entry)] for entry in entries]
    new = {key: text for sections in pages for key, text in sections if key not in known}
    embedded = (
        quantize_vectors(_load_model(model_name).embed_texts(list(new.values()))) if new else ()
    )
    vectors = ChainMap(dict(zip(new, embedded, strict=True)), known)
    return [
        PageVectors(
            build_stored_fields(entry).digest,
            b"".join([key for key, _ in sections]),
            b"".join([vectors[key] for key, _ in sections]),
        )
        for entry, sections in zip(entries, pages, strict=True)
    ]


def _split_vectors(page: PageVectors) -> Iterator[tuple[bytes, bytes]]:
    hashes = list(map(bytes, batched(page.section_hashes, HASH_BYTES, strict=True)))
    size = len(page.vectors) // len(hashes)
    return ((key, page.vectors[i * size : (i + 1) * size]) for i, key in enumerate(hashes))


def _hash_section(text: str) -> bytes:
    return sha256(text.encode(errors="replace")).digest()[:HASH_BYTES]


@cache
def _load_model(name: str) -> EmbeddingModel:
    from gistmill.embeddings.onnx_model import EmbeddingModel

    return EmbeddingModel(name, prefers_quantized=True, thread_count=os.process_cpu_count() or 1)
