"""The OpenSearch store. Requests are ordered so that a kill between two loses nothing."""

import os
import time
from base64 import b64decode
from collections.abc import Iterator, Mapping, Sequence
from itertools import batched, takewhile

from msgspec import msgpack

from gistmill.errors import GistmillError
from gistmill.index.analyzer import TERMS_VERSION
from gistmill.index.bulk_write import BATCH_SIZE
from gistmill.index.documents import IndexDocument, StoredFields, build_document
from gistmill.index.opensearch import documents
from gistmill.index.opensearch.client import Action, Client, Json, RequestRejectedError
from gistmill.index.opensearch.documents import (
    STORED_FIELD_NAMES,
    build_url_action,
    encode_bytes,
    get_document_id,
)
from gistmill.index.opensearch.search_index import OpenSearchIndex
from gistmill.index.records import (
    CrawlRecord,
    IndexUpdate,
    LoggedChange,
    deserialize_record,
    serialize_record,
)
from gistmill.index.search_index import SearchIndex
from gistmill.index.store import FORMAT_VERSION, CrawlStore

_ENTRIES, _URLS, _CHANGES = ({"term": {"kind": kind}} for kind in ("entry", "url", "change"))
_UNSTAGED = {"staged_update": "", "is_staged": False}


class OpenSearchStore(CrawlStore):
    def __init__(self, location: str, *, create: bool) -> None:
        self._client = Client(location)
        super().__init__(self._client.location)
        try:
            self._initial_metadata = self._prepare_index(create)
            if self.get_metadata("terms_version") != TERMS_VERSION:
                self._reindex_urls(list(dict.fromkeys(f.url for f in self.iter_stored_fields())))
                self.set_metadata("terms_version", TERMS_VERSION)
                self.refresh()
        except GistmillError:
            self.close()
            raise

    def write(self, updates: Sequence[IndexUpdate]) -> None:
        states = self._get_states([update.record.url for update in updates])
        documents_by_url: dict[str, Sequence[IndexDocument]] = {}
        fields_by_url: dict[str, Json] = {}
        for update in updates:
            url = update.record.url
            if update.record.run_number <= states[url].get("deleted_in_run", -1):
                continue
            fields = fields_by_url.setdefault(url, {})
            if update.is_staged:
                fields |= {"staged_update": encode_bytes(msgpack.encode(update)), "is_staged": True}
                continue
            fields |= {"record": encode_bytes(serialize_record(update.record)), **_UNSTAGED}
            if update.documents is not None:
                documents_by_url[url] = update.documents
        self._write_entries(documents_by_url, states, fields_by_url)

    def delete_urls(self, urls: Sequence[str]) -> None:
        fields = {
            "record": "",
            "anchor_text": "",
            "deleted_in_run": self.get_run_count(),
            **_UNSTAGED,
        }
        for batch in batched(urls, BATCH_SIZE, strict=False):
            fields_by_url = {url: dict(fields) for url in batch}
            self._write_entries(dict.fromkeys(batch, ()), self._get_states(batch), fields_by_url)

    def get_staged_update(self, url: str) -> IndexUpdate | None:
        [source] = self._client.get([get_document_id("url", url)], "staged_update")
        return _parse_update(source) if source.get("staged_update") else None

    def iter_staged_updates(self) -> Iterator[IndexUpdate]:
        return map(
            _parse_update, self._client.scan({"term": {"is_staged": True}}, ["staged_update"])
        )

    def get_record(self, url: str) -> CrawlRecord | None:
        [source] = self._client.get([get_document_id("url", url)], "record")
        return (
            deserialize_record(url, b64decode(source["record"])) if source.get("record") else None
        )

    def iter_records(self, prefix: str = "") -> Iterator[CrawlRecord]:
        sources = self._client.scan(_URLS, ["address", "record"], prefix)
        sources = (source for source in sources if source.get("record"))
        for source in takewhile(lambda source: source["address"].startswith(prefix), sources):
            yield deserialize_record(source["address"], b64decode(source["record"]))

    def get_serialized_entries(self, url: str) -> list[bytes]:
        ids = [get_document_id("entry", url), get_document_id("url", url)]
        first, state = self._client.get(ids, "entry", "parts")
        ids = [get_document_id("entry", url, part) for part in sorted(state.get("parts", ()))]
        return [b64decode(s["entry"]) for s in (first, *self._client.get(ids, "entry")) if s]

    def iter_entries(self) -> Iterator[tuple[StoredFields, bytes]]:
        for source in self._client.scan(_ENTRIES, [*STORED_FIELD_NAMES, "entry"]):
            yield documents.parse_stored_fields(source), b64decode(source["entry"])

    def iter_stored_fields(self) -> Iterator[StoredFields]:
        return map(documents.parse_stored_fields, self._client.scan(_ENTRIES, STORED_FIELD_NAMES))

    def iter_anchor_texts(self) -> Iterator[tuple[str, str]]:
        sources = self._client.scan(_URLS, ["address", "anchor_text"])
        return ((s["address"], s["anchor_text"]) for s in sources if s.get("anchor_text"))

    def set_anchor_texts(self, texts: Mapping[str, str]) -> None:
        self._reindex_urls(list(texts), texts)
        self._client.bulk(build_url_action(url, {"anchor_text": texts[url]}) for url in texts)

    def iter_changes(self, since: float) -> Iterator[LoggedChange]:
        query = {"bool": {"filter": [_CHANGES, {"range": {"time": {"gte": since}}}]}}
        for source in self._client.scan(query, ["address", "time", "previous_visibility"]):
            yield LoggedChange(source["address"], source["time"], source["previous_visibility"])

    def prune_changes(self, before: float) -> None:
        query = {"bool": {"filter": [_CHANGES, {"range": {"time": {"lt": before}}}]}}
        self._client.request("POST", "/_delete_by_query?conflicts=proceed", {"query": query})

    def get_metadata(self, name: str) -> str | None:
        [source] = self._client.get([get_document_id("metadata", name)], "value")
        return str(source["value"]) if source else self._initial_metadata.get(name)

    def set_metadata(self, name: str, value: str) -> None:
        self.get_metadata(name)  # Raises if the index was deleted. A write would recreate it.
        self._client.bulk([documents.build_metadata_action(name, value)])

    def open_search_index(self, *, rebuild: bool = False) -> SearchIndex:
        return OpenSearchIndex(self._client)

    def refresh(self) -> None:
        self._client.request("POST", "/_refresh")

    def close(self) -> None:
        self._client.close()

    def _prepare_index(self, create: bool) -> Mapping[str, str]:
        """Create, validate or migrate the index, and return its initial metadata."""
        try:
            indices = list(self._client.request("GET", "/_mapping").values())
        except RequestRejectedError as rejection:
            if rejection.kind != "index_not_found_exception":
                raise
            if not create:
                message = f"there is no index at {self.location}; make one with `gistmill crawl`"
                raise GistmillError(message) from None
            self._create_index()
            return self._prepare_index(create=False)
        match indices:
            case [{"mappings": {"_meta": {"gistmill": {"format": 1, "notes": notes}}}}]:
                from gistmill.index.migrations.opensearch import migrate

                return migrate(self._client, notes)
            case [{"mappings": {"_meta": {"gistmill": {"format": version} as header}}}]:
                if version == FORMAT_VERSION:
                    return dict(header["metadata"])
                raise GistmillError(
                    f"{self.location} has format {version}; upgrade gistmill to open it"
                )
        raise GistmillError(f"{self.location} is not a gistmill index")

    def _create_index(self) -> None:
        definition = documents.load_index_definition()
        # This is created atomically with the index, so concurrent crawlers agree on it.
        metadata = {"id": os.urandom(8).hex(), "terms_version": TERMS_VERSION}
        definition["mappings"]["_meta"] = {
            "gistmill": {"format": FORMAT_VERSION, "metadata": metadata}
        }
        try:
            self._client.request("PUT", "", definition)
        except RequestRejectedError as rejection:
            if rejection.kind != "resource_already_exists_exception":
                raise

    def _get_states(self, urls: Sequence[str]) -> dict[str, Json]:
        """Return each URL's document without its record. Raises if the index has been deleted."""
        fields = ("parts", "entries_digest", "visibility", "anchor_text", "deleted_in_run")
        ids = [get_document_id("url", url) for url in urls]
        return dict(zip(urls, self._client.get(ids, *fields), strict=True))

    def _write_entries(
        self,
        documents_by_url: Mapping[str, Sequence[IndexDocument]],
        states: Mapping[str, Json],
        fields_by_url: Mapping[str, Json],
    ) -> None:
        """Write the log, then the entries, then the records, which imply the other two."""
        preparations, actions = [], []
        for url, new in documents_by_url.items():
            state, description = states[url], documents.describe_entries(new)
            fields_by_url[url].update(description)
            if description["entries_digest"] != state.get("entries_digest", ""):
                preparations.append(_build_change_action(url, state.get("visibility", "")))
            old_parts, new_parts = {0, *state.get("parts", ())}, {d.stored_fields.part for d in new}
            if new_parts - old_parts:  # An unlisted part could never be found and deleted.
                preparations.append(
                    build_url_action(url, {"parts": sorted((old_parts | new_parts) - {0})})
                )
            actions += [
                Action("delete", get_document_id("entry", url, n), url)
                for n in old_parts - new_parts
            ]
            actions += [documents.build_entry_action(d, state.get("anchor_text", "")) for d in new]
        self._client.bulk(preparations)
        self._client.bulk(actions)
        self._client.bulk(build_url_action(url, fields) for url, fields in fields_by_url.items())

    def _reindex_urls(self, urls: Sequence[str], anchor_texts: Mapping[str, str] = {}) -> None:
        for batch in batched(urls, BATCH_SIZE, strict=False):
            self._client.bulk(
                documents.build_entry_action(
                    build_document(entry), anchor_texts.get(url, state.get("anchor_text", ""))
                )
                for url, state in self._get_states(batch).items()
                for entry in self.load_entries(url)
            )


def _build_change_action(url: str, previous_visibility: str) -> Action:
    now = time.time()
    source = {
        "kind": "change",
        "key": documents.get_sort_key(url),
        "part": round(now * 1e6),  # It orders a URL's changes in a scan.
        "address": url,
        "time": now,
        "previous_visibility": previous_visibility,
    }
    return Action("index", get_document_id("change", url, round(now * 1e6)), url, source)


def _parse_update(source: Json) -> IndexUpdate:
    return msgpack.decode(b64decode(source["staged_update"]), type=IndexUpdate)
