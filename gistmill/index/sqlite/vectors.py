"""The stored section vectors. They belong to a text, not a URL, so they are never out of date."""

import os
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, NamedTuple

from msgspec import Struct, json

if TYPE_CHECKING:
    from gistmill.index.sqlite.store import SQLiteStore

_IS_UNUSED = "digest NOT IN (SELECT digest FROM entries)"


class VectorInfo(Struct, frozen=True):
    model: str = ""
    #: The locale that the model understands, or "" if it is multilingual.
    language: str = ""
    #: Changes with every write.
    revision: str = ""


class PageVectors(NamedTuple):
    digest: str
    #: The hashes of its sections, and their vectors with one byte per dimension, concatenated.
    section_hashes: bytes
    vectors: bytes


class VectorTable:
    def __init__(self, store: SQLiteStore) -> None:
        self._store, self._database = store, store.database

    def get_info(self) -> VectorInfo:
        return json.decode(self._store.get_metadata("vectors") or "{}", type=VectorInfo)

    def iter_pages(self) -> Iterator[PageVectors]:
        return map(PageVectors._make, self._database.scan("SELECT * FROM vectors", "digest", ""))

    def list_unused_pages(self) -> list[PageVectors]:
        """Return the vectors of the texts that no entry has any longer."""
        rows = self._database.query(f"SELECT * FROM vectors WHERE {_IS_UNUSED}")
        return list(map(PageVectors._make, rows))

    def list_missing_entries(self) -> list[tuple[str, int, str]]:
        """Return the URL, part and language of an entry for each text without vectors."""
        return self._database.query(
            "SELECT url, part, lang FROM entries"
            " WHERE digest NOT IN (SELECT digest FROM vectors) GROUP BY digest"
        )

    def write(self, pages: Iterable[PageVectors], info: VectorInfo) -> None:
        """Add `pages`. The vectors of another model are deleted in the same transaction."""
        is_same_model = self.get_info().model == info.model
        serialized = json.encode(
            VectorInfo(info.model, info.language, os.urandom(8).hex())
        ).decode()
        with self._database.begin_transaction() as db:
            if not is_same_model:
                db.execute("DELETE FROM vectors")
            db.executemany("REPLACE INTO vectors VALUES (?, ?, ?)", pages)
            db.execute("REPLACE INTO metadata VALUES ('vectors', ?)", (serialized,))

    def delete_unused_pages(self) -> None:
        self._database.query(f"DELETE FROM vectors WHERE {_IS_UNUSED}")
