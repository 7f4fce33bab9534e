"""Migrate an OpenSearch index from format 1 in place. After a kill, it continues where it was."""

from base64 import b64decode
from collections.abc import Mapping
from itertools import batched, groupby

from gistmill.index.analyzer import TERMS_VERSION
from gistmill.index.bulk_write import BATCH_SIZE
from gistmill.index.documents import build_document
from gistmill.index.migrations import format_1
from gistmill.index.opensearch import documents
from gistmill.index.opensearch.client import Action, Client, Json
from gistmill.index.records import serialize_record
from gistmill.index.serialization import deserialize_entry
from gistmill.index.store import FORMAT_VERSION

_NOTE_NAMES = ("id", "terms", "run")


def migrate(client: Client, initial_notes: Mapping[str, str]) -> dict[str, str]:
    """Return the index's initial metadata. The format changes only once all else is converted."""
    client.request("PUT", "/_mapping", documents.load_index_definition()["mappings"])
    client.request("POST", "/_refresh")
    fields = ["kind", "key", "url", "packed", "entry", "record", "address"]
    sources = client.scan({"term": {"kind": "entry"}}, fields)
    groups = (list(parts) for _, parts in groupby(sources, lambda source: source["url"]))
    for batch in batched(groups, BATCH_SIZE, strict=False):
        client.bulk(action for parts in batch for action in _convert_entries(parts))
    client.request("POST", "/_refresh")
    sources = client.scan(
        {"term": {"kind": "url"}}, [*fields, "parts", "entries_digest", "visibility"]
    )
    unconverted = (source for source in sources if "record" in source and "address" not in source)
    for url_batch in batched(unconverted, BATCH_SIZE, strict=False):
        client.bulk(map(_convert_url, url_batch))

    note_ids = [documents.get_document_id("note", name) for name in _NOTE_NAMES]
    stored = zip(_NOTE_NAMES, client.get(note_ids, "value"), strict=True)
    notes = {**initial_notes, **{name: source["value"] for name, source in stored if source}}
    metadata = format_1.convert_metadata(notes) | {"terms_version": TERMS_VERSION}
    client.request("POST", "/_refresh")
    client.request(
        "PUT",
        "/_mapping",
        {"_meta": {"gistmill": {"format": FORMAT_VERSION, "metadata": metadata}}},
    )
    client.bulk(Action("delete", note_id, "format 1 metadata") for note_id in note_ids)
    return metadata


def _convert_entries(parts: list[Json]) -> list[Action]:
    entries = [
        format_1.convert_entry(b64decode(source["packed"]))
        if "packed" in source
        else deserialize_entry(b64decode(source["entry"]))
        for source in parts
    ]
    converted = [build_document(entry) for entry in entries if entry]
    description = {"doc": documents.describe_entries(converted), "doc_as_upsert": True}
    url = parts[0]["url"]
    return [
        *(documents.build_entry_action(document, "") for document in converted),
        Action("update", documents.get_document_id("url", url), url, description),
    ]


def _convert_url(source: Json) -> Action:
    is_private = source.get("visibility") == "private"
    record = format_1.convert_record(source["key"], source["record"], is_private=is_private)
    converted = source | {
        "part": 0,
        "address": record.url,
        "record": documents.encode_bytes(serialize_record(record)),
    }
    return Action("index", documents.get_document_id("url", record.url), record.url, converted)
