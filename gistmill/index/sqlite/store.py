"""The embedded store: one SQLite file, and a search directory that is derived from it."""

import sqlite3
import time
from collections.abc import Hashable, Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import msgpack

from gistmill.index.documents import IndexDocument, StoredFields
from gistmill.index.records import (
    CrawlRecord,
    IndexUpdate,
    LoggedChange,
    deserialize_record,
    serialize_record,
)
from gistmill.index.search_index import SearchIndex
from gistmill.index.sqlite import tables
from gistmill.index.sqlite.database import Database
from gistmill.index.sqlite.terms_cache import TermsCache
from gistmill.index.sqlite.vectors import VectorTable
from gistmill.index.store import CrawlStore

if TYPE_CHECKING:
    from gistmill.index.sqlite.search_directory import SearchDirectory

STORED_FIELD_COLUMNS = ", ".join(StoredFields.__struct_fields__)
_LOG_CHANGE = "INSERT INTO change_log (url, time, previous_visibility) VALUES (?, ?, ?)"
_decode_update = msgpack.Decoder(IndexUpdate).decode


class SQLiteStore(CrawlStore):
    vectors: VectorTable

    def __init__(self, path: Path, *, create: bool) -> None:
        super().__init__(str(path))
        self.database = Database(path, create=create)
        self.vectors = VectorTable(self)
        self._terms_cache = TermsCache()
        self._has_written = False

    def write(self, updates: Sequence[IndexUpdate]) -> None:
        written: list[IndexDocument] = []
        with self.database.begin_transaction() as db:
            for update in updates:
                url = update.record.url
                deletion = db.execute("SELECT run_number FROM deletions WHERE url = ?", (url,))
                if any(update.record.run_number <= number for (number,) in deletion):
                    continue
                if update.is_staged:
                    row = (url, msgpack.encode(update))
                    db.execute("REPLACE INTO staged_updates VALUES (?, ?)", row)
                    continue
                db.execute("DELETE FROM staged_updates WHERE url = ?", (url,))
                db.execute(
                    "REPLACE INTO records VALUES (?, ?)", (url, serialize_record(update.record))
                )
                if update.documents is not None and _replace_entries(db, url, update.documents):
                    written += update.documents
                    self._has_written = True
        self._terms_cache.add(written)

    def delete_urls(self, urls: Sequence[str]) -> None:
        run_number = self.get_run_count()
        with self.database.begin_transaction() as db:
            for url in urls:
                self._has_written |= _replace_entries(db, url, ())
                for table in ("records", "staged_updates", "anchor_texts"):
                    db.execute(f"DELETE FROM {table} WHERE url = ?", (url,))
                db.execute("REPLACE INTO deletions VALUES (?, ?)", (url, run_number))
        self.vectors.delete_unused_pages()

    def get_staged_update(self, url: str) -> IndexUpdate | None:
        rows = self.database.query("SELECT staged_update FROM staged_updates WHERE url = ?", url)
        return _decode_update(rows[0][0]) if rows else None

    def iter_staged_updates(self) -> Iterator[IndexUpdate]:
        for _, update in self.database.scan("SELECT * FROM staged_updates", "url", ""):
            yield _decode_update(update)

    def get_record(self, url: str) -> CrawlRecord | None:
        rows = self.database.query("SELECT url, record FROM records WHERE url = ?", url)
        return deserialize_record(*rows[0]) if rows else None

    def iter_records(self, prefix: str = "") -> Iterator[CrawlRecord]:
        if prefix and (exact := self.get_record(prefix)):
            yield exact
        for url, record in self.database.scan("SELECT * FROM records", "url", prefix):
            if not url.startswith(prefix):
                return
            yield deserialize_record(url, record)

    def get_serialized_entries(self, url: str) -> list[bytes]:
        rows = self.database.query("SELECT entry FROM entries WHERE url = ? ORDER BY part", url)
        return [entry for (entry,) in rows]

    def iter_entries(self) -> Iterator[tuple[StoredFields, bytes]]:
        for *values, entry in self.database.scan("SELECT * FROM entries", "url, part", "", -1):
            yield StoredFields(*values), entry

    def iter_stored_fields(self) -> Iterator[StoredFields]:
        select = f"SELECT {STORED_FIELD_COLUMNS} FROM entries"
        return (StoredFields(*row) for row in self.database.scan(select, "url, part", "", -1))

    def find_preferred_duplicates(self, *, is_public: bool) -> Mapping[str, str]:
        select = (
            "SELECT digest, min(preference) FROM entries WHERE NOT (? AND is_private)"
            " GROUP BY digest HAVING count(*) > 1"
        )
        return dict(self.database.query(select, is_public))

    def iter_anchor_texts(self) -> Iterator[tuple[str, str]]:
        return self.database.scan("SELECT * FROM anchor_texts", "url", "")

    def set_anchor_texts(self, texts: Mapping[str, str]) -> None:
        with self.database.begin_transaction() as db:
            db.executemany("REPLACE INTO anchor_texts VALUES (?, ?)", texts.items())
            db.executemany(_LOG_CHANGE, [(url, time.time(), None) for url in texts])
        self._has_written = True

    def iter_changes(self, since: float) -> Iterator[LoggedChange]:
        select = (
            "SELECT url, sequence, time, previous_visibility FROM change_log"
            f" WHERE time >= {float(since)} AND previous_visibility IS NOT NULL"
        )
        for url, _, *values in self.database.scan(select, "url, sequence", "", 0):
            yield LoggedChange(url, *values)

    def prune_changes(self, before: float) -> None:
        # The search directory needs an unbroken tail of the log, and at least its last row.
        self.database.query(
            "DELETE FROM change_log WHERE sequence < coalesce("
            "(SELECT min(sequence) FROM change_log WHERE time >= ?) - 1,"
            " (SELECT max(sequence) FROM change_log))",
            before,
        )

    def get_metadata(self, name: str) -> str | None:
        rows = self.database.query("SELECT value FROM metadata WHERE name = ?", name)
        return rows[0][0] if rows else None

    def set_metadata(self, name: str, value: str) -> None:
        self.database.query("REPLACE INTO metadata VALUES (?, ?)", name, value)

    def get_revision(self) -> Hashable:
        # Two writes can have the same modification time, so the entries' last change counts too.
        modified_at = self.database.path.stat().st_mtime_ns
        return self.get_last_change(), self.get_metadata("run"), modified_at

    def get_last_change(self) -> tuple[int, int]:
        """Return the sequence number and the token of the change log's last row."""
        [(sequence, token)] = self.database.query("SELECT max(sequence), token FROM change_log")
        return sequence, token

    def open_search_index(self, *, rebuild: bool = False) -> SearchIndex:
        return self._search_directory.synchronize(rebuild=rebuild)

    def refresh(self) -> None:
        """Each write is visible immediately."""

    def close(self) -> None:
        self._terms_cache.close()
        self.database.close()

    def __exit__(self, error_type: object = None, *_: object) -> None:
        try:
            if self._has_written and not error_type:  # Spare the next search the update.
                self.open_search_index()
        finally:
            self.close()

    @cached_property
    def _search_directory(self) -> SearchDirectory:
        from gistmill.index.sqlite.search_directory import SearchDirectory

        return SearchDirectory(self, self._terms_cache)


def _replace_entries(db: sqlite3.Connection, url: str, documents: Sequence[IndexDocument]) -> bool:
    """Return whether `documents` differ from the stored entries, in which case they are logged."""
    select = "SELECT entry, is_private FROM entries WHERE url = ? ORDER BY part"
    old = db.execute(select, (url,)).fetchall()
    if [entry for entry, _ in old] == [document.serialized_entry for document in documents]:
        return False
    db.execute("DELETE FROM entries WHERE url = ?", (url,))
    for document in documents:
        tables.insert_entry(db, document.stored_fields, document.serialized_entry)
    db.execute(
        _LOG_CHANGE, (url, time.time(), "" if not old else "private" if old[0][1] else "public")
    )
    return True
