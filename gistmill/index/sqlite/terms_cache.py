"""Keep the terms that workers have computed until the search directory is updated."""

import sqlite3
from collections.abc import Iterable
from contextlib import suppress

from msgspec import msgpack

from gistmill.index.documents import FieldTerms, IndexDocument

_decode_terms = msgpack.Decoder(FieldTerms).decode


class TermsCache:
    """A temporary SQLite file, so that memory does not grow with a crawl.

    A failure, such as a full disk, is only a cache miss.
    """

    def __init__(self) -> None:
        self._db = sqlite3.connect("", check_same_thread=False)
        self._db.execute("CREATE TABLE terms (entry_hash INTEGER UNIQUE, terms BLOB)")

    def add(self, documents: Iterable[IndexDocument]) -> None:
        rows = [(hash(d.serialized_entry), msgpack.encode(d.terms)) for d in documents]
        with suppress(sqlite3.Error), self._db:
            self._db.executemany("REPLACE INTO terms VALUES (?, ?)", rows)

    def get(self, serialized_entry: bytes) -> FieldTerms | None:
        select = "SELECT terms FROM terms WHERE entry_hash = ?"
        with suppress(sqlite3.Error):
            for (terms,) in self._db.execute(select, (hash(serialized_entry),)):
                return _decode_terms(terms)
        return None

    def close(self) -> None:
        self._db.close()
