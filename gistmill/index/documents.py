"""Convert an entry to the document that a store writes."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from hashlib import sha256
from posixpath import splitext
from urllib.parse import unquote, urlsplit

from msgspec import Struct

from gistmill.entry import Entry
from gistmill.index.analyzer import Analyzer, get_analyzer
from gistmill.index.serialization import serialize_entry
from gistmill.locales import locale_for
from gistmill.locales.blocks import detect_block_locale
from gistmill.locales.translations import get_language_hint, get_translation_key
from gistmill.page import Block

#: The `text_hash` of entries that have no text.
EMPTY_TEXT_HASH = "-"
#: Filter terms cannot occur in any text.
PRIVATE_TERM, MATCH_ALL_TERM = "!private", "!every"
#: Marks a block's language. Queries then use its analyzer too, but `lang:` does not match it.
BLOCK_TAG_SUFFIX = "-zz"
#: Ends a block's line of terms if it also ends a passage.
PASSAGE_SEPARATOR = "\f"
#: A passage ends before a heading, or after the block that brings its terms to this length.
PASSAGE_CHARS = 500
#: The maximum directory depth that `site:` can filter on.
_MAX_SITE_DEPTH = 12
_RESERVED_CHARACTER = re.compile(r'[\s"*\x00-\x1f]')
_FILETYPES = {
    "text/html": "html",
    "application/xhtml+xml": "html",
    "text/plain": "txt",
    "text/markdown": "md",
    "text/x-markdown": "md",
    "application/pdf": "pdf",
    "application/x-pdf": "pdf",
    "application/vnd.openxmlformats-officedocument.wordprocessingml.document": "docx",
}


class StoredFields(Struct, frozen=True):
    """The fields needed to list an entry and to detect its duplicates."""

    url: str
    part: int
    lang: str
    title: str
    summary: str | None
    #: Equal for duplicates: entries with the same title and the same, non-empty text.
    digest: str
    #: Of duplicates, the one that sorts first by this is shown.
    preference: str
    is_private: bool


class FieldTerms(Struct, frozen=True):
    """An entry's search terms by field. Every term has a space on both sides."""

    title: str
    headings: str
    summary: str
    #: One line per block.
    body: str
    secondary: str
    #: Filter terms, such as `lang:de`, and the terms of the entry's fields.
    filters: str
    #: The term dictionary's items: surface forms, and mappings from a word's variants to its term.
    words: str
    #: Equal for the translations of a page, and "" for a page without any.
    translation_key: str


class IndexDocument(Struct, frozen=True):
    stored_fields: StoredFields
    terms: FieldTerms
    serialized_entry: bytes


def build_document(entry: Entry) -> IndexDocument:
    return IndexDocument(build_stored_fields(entry), build_terms(entry), serialize_entry(entry))


def build_stored_fields(entry: Entry) -> StoredFields:
    text = entry.text
    digest = compute_digest(f"{entry.title}\n{text}" if text else f"{entry.url} {entry.part}")
    # Of untranslated copies, prefer the one whose URL names the language of its text.
    is_misfiled = get_language_hint(entry.url) not in ("", entry.lang.partition("-")[0])
    rank = f"{_rank_canonical(entry)}{is_misfiled:d}{len(entry.url):05}"
    preference = f"{rank}{entry.url} {entry.part:05}"
    return StoredFields(
        entry.url,
        entry.part,
        entry.lang,
        entry.title,
        entry.summary,
        digest,
        preference,
        entry.private,
    )


def build_terms(entry: Entry) -> FieldTerms:
    analyzer, page = get_analyzer(entry.lang), entry.page
    values = [
        " ".join(map(str, value)) if isinstance(value, list | tuple) else str(value)
        for value in entry.fields.values()
    ]
    summary_texts = [entry.summary or "", entry.description, *values]
    block_texts = [block.text for block in page.blocks]
    texts = [entry.title, " ".join(page.secondary_texts), *summary_texts, *block_texts]
    (title, secondary, *lines), words, block_languages = _analyze_by_language(texts, entry.lang)
    languages = {analyzer.locale.code, entry.lang, entry.lang.partition("-")[0]}
    languages |= {code + BLOCK_TAG_SUFFIX for code in block_languages}
    summary, body = lines[: len(summary_texts)], lines[len(summary_texts) :]
    headings = [
        line + _get_anchor_terms(analyzer, block, line)
        for block, line in zip(page.blocks, body, strict=True)
        if block.kind == "heading"
    ]
    filters = [
        *_build_url_filter_terms(entry),
        *(build_filter_term("lang", lang) for lang in sorted(languages)),
        MATCH_ALL_TERM,
        PRIVATE_TERM if entry.private else "",
    ]
    for name, line in zip(entry.fields, summary[2:], strict=True):
        filters += [build_filter_term(name) + term for term in line.split()]
    return FieldTerms(
        title,
        "\n".join(headings),
        "\n".join(summary),
        _join_passages(page.blocks, body),
        secondary,
        " ".join(filters),
        words,
        get_translation_key(page),
    )


def compute_digest(text: str) -> str:
    return sha256(text.encode()).hexdigest()[:24]


def hash_entry_text(entries: Iterable[Entry]) -> str:
    text = "".join(entry.text for entry in entries)
    return compute_digest(text) if text else EMPTY_TEXT_HASH


def build_filter_term(name: str, value: str = "") -> str:
    return _RESERVED_CHARACTER.sub("_", f"{name}:{value}".lower())


def _analyze_by_language(texts: Sequence[str], lang: str) -> tuple[list[str], str, set[str]]:
    """Return each text's terms, the dictionary items, and the languages other than `lang`."""
    page_locale, indices_by_code = locale_for(lang), defaultdict(list)
    for index, text in enumerate(texts):
        # The title and the secondary texts come first, and have the page's language.
        locale = detect_block_locale(text, page_locale) if index > 1 else page_locale
        indices_by_code[locale.code].append(index)
    lines, words = [""] * len(texts), ""
    for code, indices in indices_by_code.items():
        analyzed, items = get_analyzer(code).analyze_texts([texts[index] for index in indices])
        words += items
        for index, line in zip(indices, analyzed, strict=False):
            lines[index] = line
    return lines, words, indices_by_code.keys() - {page_locale.code}


def _join_passages(blocks: Sequence[Block], lines: Sequence[str]) -> str:
    pieces, passage_chars, previous_kind = list[str](), 0, "heading"
    for block, line in zip(blocks, lines, strict=True):
        is_boundary = block.kind == "heading" or passage_chars >= PASSAGE_CHARS
        if is_boundary and previous_kind != "heading":
            pieces[-1], passage_chars = PASSAGE_SEPARATOR, 0
        pieces += [line, "\n"]
        passage_chars += len(line)
        previous_kind = block.kind
    return "".join(pieces[:-1])


def _rank_canonical(entry: Entry) -> int:
    """Return 0 for a canonical URL, 1 if the page names none, and 2 if it names another."""
    canonical = entry.page.canonical.partition("#")[0]
    return 1 if not canonical else 0 if unquote(canonical) == unquote(entry.url) else 2


def _get_anchor_terms(analyzer: Analyzer, heading: Block, line: str) -> str:
    """Return the terms of a heading's anchor if they overlap the heading's own."""
    name = analyzer.analyze_text(heading.anchor)
    return "" if set(name.split()).isdisjoint(line.split()) else "\n" + name


def _build_url_filter_terms(entry: Entry) -> list[str]:
    parts = urlsplit(entry.url)
    labels = (parts.hostname or "").split(".")
    segments = unquote(parts.path).strip("/").split("/")[:_MAX_SITE_DEPTH]
    sites = [parts.netloc, *(".".join(labels[i:]) for i in range(len(labels)))]
    hosts = {"", parts.netloc, ".".join(labels), ".".join(labels).removeprefix("www.")}
    sites += ["/".join([host, *segments[: i + 1]]) for host in hosts for i in range(len(segments))]
    types = [_FILETYPES.get(entry.page.media_type), splitext(parts.path.rstrip("/"))[1][1:]]
    return [build_filter_term("site", site) for site in sites if site] + [
        build_filter_term("filetype", name) for name in types if name
    ]
