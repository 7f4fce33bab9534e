"""Keep the search directory up to date with the SQLite file, from its change log."""

import os
import shutil
import sys
import threading
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import tantivy
from msgspec import msgpack

from gistmill.errors import GistmillError
from gistmill.index.analyzer import TERMS_VERSION, get_analyzer
from gistmill.index.documents import FieldTerms, StoredFields, build_terms
from gistmill.index.search_index import DamagedSearchIndexError
from gistmill.index.sqlite.terms_cache import TermsCache
from gistmill.index.tantivy.index import (
    SCHEMA,
    TantivyIndex,
    build_tantivy_document,
    convert_damage_errors,
)

if TYPE_CHECKING:
    from gistmill.index.sqlite.store import SQLiteStore

WRITER_HEAP_BYTES = 24_000_000
#: tantivy queues 10,000 documents of any size, so only a commit bounds the queue's memory.
MAX_PENDING_CHARS, DOCUMENT_OVERHEAD_CHARS = 16_000_000, 5000
#: A rebuild is faster than an update that replaces more than this fraction and count of documents.
MAX_UPDATED_RATIO, MIN_REBUILT_COUNT = 0.5, 100
#: The URL of the document that holds the state, so that a commit updates both atomically.
_STATE_URL = ""
_SELECT_ENTRIES = "SELECT entries.*, text FROM entries LEFT JOIN anchor_texts USING (url)"


class _State(NamedTuple):
    """Identifies the change log row that a directory reflects, and the analyzer that built it."""

    sequence: int
    token: int
    terms_version: str = TERMS_VERSION


class SearchDirectory:
    def __init__(self, store: SQLiteStore, terms_cache: TermsCache) -> None:
        self._store, self._database, self._terms_cache = store, store.database, terms_cache
        self._thread_lock = threading.Lock()
        self._current: tuple[_State, TantivyIndex] | None = None

    def synchronize(self, *, rebuild: bool = False) -> TantivyIndex:
        """Return the index of the file's current state. It is rebuilt if it cannot be updated."""
        with self._thread_lock:
            state = _State(*self._store.get_last_change())
            if rebuild or not self._current or self._current[0] != state:
                try:
                    self._current = self._open_state(self._get_path(), state, rebuild)
                except (OSError, ValueError) as error:
                    message = (
                        f"cannot update the search directory of {self._store.location}: {error}"
                    )
                    raise GistmillError(message) from None
            return self._current[1]

    def _open_state(self, path: Path, state: _State, rebuild: bool) -> tuple[_State, TantivyIndex]:
        if not rebuild and (opened := _open_directory(path)) and opened[0] == state:
            return opened
        from filelock import FileLock

        path.mkdir(exist_ok=True)
        with FileLock(path / "update.lock"):
            # Another process may have updated the file or the directory meanwhile.
            state = _State(*self._store.get_last_change())
            opened = None if rebuild else _open_directory(path)
            if opened and opened[0] != state and self._can_update(opened[0]):
                with suppress(DamagedSearchIndexError), convert_damage_errors():
                    self._apply_changes(path, opened[0], state)
                opened = _open_directory(path)
            if not opened or opened[0] != state:
                self._rebuild(path, state)
                opened = _open_directory(path)
        if not opened:
            raise OSError("the rebuilt directory cannot be opened")
        return opened

    def _get_path(self) -> Path:
        """Return the directory, or a private copy if it cannot be written, as even readers must."""
        path = Path(f"{self._database.path.resolve()}.search")
        if os.access(path if path.exists() else path.parent, os.W_OK) and not path.is_file():
            return path
        copy = self._database.get_temporary_directory() / "search"
        if path.is_dir() and not copy.exists():
            with suppress(OSError):
                shutil.copytree(path, copy, copy_function=shutil.copyfile)
                copy.chmod(0o700)
        return copy

    def _can_update(self, state: _State) -> bool:
        """Return whether the log continues from `state`, with few enough changes."""
        select = "SELECT sequence, token FROM change_log WHERE sequence = ?"
        if [_State(*row) for row in self._database.query(select, state.sequence)] != [state]:
            return False
        [(change_count, entry_count)] = self._database.query(
            "SELECT count(DISTINCT url), (SELECT count(*) FROM entries)"
            " FROM change_log WHERE sequence > ?",
            state.sequence,
        )
        return bool(change_count <= max(MIN_REBUILT_COUNT, MAX_UPDATED_RATIO * entry_count))

    def _apply_changes(self, path: Path, old: _State, new: _State) -> None:
        select = "SELECT DISTINCT url FROM change_log WHERE sequence > ?"
        urls = [url for (url,) in self._database.query(select, old.sequence)]
        rows = (
            row
            for url in urls
            for row in self._database.query(f"{_SELECT_ENTRIES} WHERE url = ?", url)
        )
        self._write(tantivy.Index.open(str(path)), urls, rows, len(urls), new)

    def _rebuild(self, path: Path, state: _State) -> None:
        for file in path.iterdir():
            if file.name != "update.lock":
                file.unlink()
        [(count,)] = self._database.query("SELECT count(*) FROM entries")
        rows = self._database.scan(_SELECT_ENTRIES, "url, part", "", -1)
        self._write(tantivy.Index(SCHEMA, str(path)), [], rows, count, state)

    def _write(
        self,
        index: tantivy.Index,
        deleted_urls: Sequence[str],
        rows: Iterable[tuple],  # type: ignore[type-arg]
        row_count: int,
        state: _State,
    ) -> None:
        if sys.stderr.isatty():
            from tqdm import tqdm

            rows = tqdm(rows, "Indexing", row_count, leave=False, unit=" pages", delay=1)
        index.config_reader("manual")
        writer = index.writer(WRITER_HEAP_BYTES, num_threads=1)
        try:
            for url in (_STATE_URL, *deleted_urls):
                writer.delete_documents_by_term("url", url)
            pending_chars = 0
            for *values, serialized, anchor_text in rows:
                stored = StoredFields(*values)
                if terms := self._get_terms(stored, serialized):
                    anchors = get_analyzer(stored.lang).analyze_lines(anchor_text or "")
                    writer.add_document(build_tantivy_document(stored, terms, anchors))
                    pending_chars += len(terms.body) + DOCUMENT_OVERHEAD_CHARS
                if pending_chars > MAX_PENDING_CHARS:
                    writer.commit()  # Until the state is added, readers wait for the lock.
                    pending_chars = 0
            document = tantivy.Document(url=_STATE_URL)
            document.add_bytes("payload", msgpack.encode((state, bool(deleted_urls))))
            writer.add_document(document)
            writer.commit()
        finally:
            writer.wait_merging_threads()

    def _get_terms(self, stored: StoredFields, serialized: bytes) -> FieldTerms | None:
        if terms := self._terms_cache.get(serialized):
            return terms
        entry = self._store.decode_entry(stored.url, serialized)
        return build_terms(entry) if entry else None


def _open_directory(path: Path) -> tuple[_State, TantivyIndex] | None:
    """Return the directory's state and its index, or None if it is missing or damaged."""
    with suppress(DamagedSearchIndexError), convert_damage_errors():
        index = tantivy.Index.open(str(path))
        index.config_reader("manual")
        searcher = index.searcher()
        [(_, address)] = searcher.search(
            tantivy.Query.term_query(SCHEMA, "url", _STATE_URL, "basic"), 2
        ).hits
        state, has_deletions = msgpack.decode(
            searcher.doc(address)["payload"][0], type=tuple[_State, bool]
        )
        return state, TantivyIndex(searcher, has_deletions=has_deletions)
    return None
