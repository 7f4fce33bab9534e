"""The index's documents: one per entry, per URL, per logged change and per metadata key.

A URL's document has its crawl record, its staged update, its inbound anchor text, and the parts,
digest and visibility of its entries.
"""

import json
from base64 import b64encode
from collections.abc import Sequence
from hashlib import sha256
from pathlib import Path

from msgspec.structs import asdict

from gistmill.index.analyzer import get_analyzer
from gistmill.index.documents import IndexDocument, StoredFields
from gistmill.index.opensearch.client import Action, Json
from gistmill.index.records import get_visibility
from gistmill.index.search_index import Candidate, build_filter_terms
from gistmill.index.serialization import deserialize_entry

STORED_FIELD_NAMES = StoredFields.__struct_fields__
TERM_FIELD_NAMES = ("title", "headings", "summary", "body", "secondary")
#: Lucene accepts no term over 32,766 bytes, and a character has up to four.
MAX_KEY_CHARS = 8000


def load_index_definition() -> Json:
    definition: Json = json.loads(Path(__file__).with_name("index.json").read_text("utf-8"))
    return definition


def get_document_id(kind: str, name: str, part: int = 0) -> str:
    """Return a deterministic id, so that writes are idempotent. A URL is too long for an id."""
    return sha256(f"{kind} {part} {name}".encode(errors="replace")).hexdigest()[:32]


def get_sort_key(url: str) -> str:
    return url if len(url) <= MAX_KEY_CHARS else url[:MAX_KEY_CHARS] + get_document_id("url", url)


def encode_bytes(data: bytes) -> str:
    return b64encode(data).decode()


def build_entry_action(document: IndexDocument, anchor_text: str) -> Action:
    stored, terms = document.stored_fields, document.terms
    source = {
        "kind": "entry",
        "key": get_sort_key(stored.url),
        "rank": stored.preference[:MAX_KEY_CHARS],
        **asdict(stored),
        "translation_key": terms.translation_key,
        "text": deserialize_entry(document.serialized_entry).text,
        "analyzed": {
            **{name: getattr(terms, name) for name in TERM_FIELD_NAMES},
            "anchors": get_analyzer(stored.lang).analyze_lines(anchor_text),
            # Only a text field keeps the order of terms, and only a keyword field can list them.
            "filters": build_filter_terms(stored, terms),
            "dictionary": [*terms.words.split(), *terms.filters.split()],
        },
        "entry": encode_bytes(document.serialized_entry),
    }
    return Action("index", get_document_id("entry", stored.url, stored.part), stored.url, source)


def build_url_action(url: str, fields: Json) -> Action:
    source = {"kind": "url", "key": get_sort_key(url), "part": 0, "address": url, **fields}
    return Action(
        "update", get_document_id("url", url), url, {"doc": source, "doc_as_upsert": True}
    )


def build_metadata_action(name: str, value: str) -> Action:
    source = {"kind": "metadata", "value": value}
    return Action("index", get_document_id("metadata", name), f"the metadata key {name}", source)


def describe_entries(documents: Sequence[IndexDocument]) -> Json:
    """Return the fields of a URL's document that describe its entries."""
    serialized = b"".join(document.serialized_entry for document in documents)
    return {
        "parts": [d.stored_fields.part for d in documents if d.stored_fields.part],
        "entries_digest": sha256(serialized).hexdigest()[:24] if documents else "",
        "visibility": get_visibility(documents),
    }


def parse_stored_fields(source: Json) -> StoredFields:
    return StoredFields(*(source[name] for name in STORED_FIELD_NAMES))


def parse_candidate(source: Json) -> Candidate:
    values = source | source["analyzed"]
    return Candidate(*(values[name] for name in Candidate.__struct_fields__))
