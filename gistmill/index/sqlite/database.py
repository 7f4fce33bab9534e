"""Connections to an index file, which may be replaced while they are open.

The file uses a rollback journal, not a write-ahead log. Between transactions it is therefore the
whole index, which can be copied or replaced at any time, and a reader never creates a file.
"""

import os
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from gistmill.errors import GistmillError
from gistmill.index.sqlite import tables
from gistmill.index.store import FORMAT_VERSION

#: The seconds to wait for another process's transaction.
BUSY_TIMEOUT = 60
#: Scans read this many rows at a time, and hold no lock in between.
SCAN_BATCH_SIZE = 200


class Database:
    def __init__(self, path: Path, *, create: bool) -> None:
        self._location, self.path = path, path.absolute()
        self._idle: list[sqlite3.Connection] = []
        #: The inode and the modification time for which the idle connections are valid.
        self._file_state = (0, 0)
        self._temporary_directory: tempfile.TemporaryDirectory[str] | None = None
        if not create and not path.exists():
            raise GistmillError(f"there is no index at {path}; make one with `gistmill crawl`")
        if not path.parent.is_dir():
            raise GistmillError(f"cannot make {path}: the directory {path.parent} does not exist")
        with self._convert_errors():
            self._prepare_file(create)

    @property
    def is_writable(self) -> bool:
        return os.access(self.path.resolve().parent, os.W_OK) and os.access(self.path, os.W_OK)

    def get_temporary_directory(self) -> Path:
        """Return a private directory that is deleted when the database is closed."""
        self._temporary_directory = self._temporary_directory or tempfile.TemporaryDirectory()
        return Path(self._temporary_directory.name)

    def query(self, sql: str, *parameters: object) -> list[Any]:
        with self._borrow_connection() as db:
            return db.execute(sql, parameters).fetchall()

    def scan(self, select: str, key: str, *after: object) -> Iterator[Any]:
        """Yield the rows whose `key`, which is their leading columns, is greater than `after`."""
        condition = f"({key}) > ({', '.join('?' * len(after))})"
        sql = f"SELECT * FROM ({select}) WHERE {condition} ORDER BY {key} LIMIT {SCAN_BATCH_SIZE}"
        while rows := self.query(sql, *after):
            yield from rows
            after = rows[-1][: len(after)]

    @contextmanager
    def begin_transaction(self) -> Iterator[sqlite3.Connection]:
        with self._borrow_connection() as db, db:
            db.execute("BEGIN IMMEDIATE")
            yield db

    def close(self) -> None:
        self._close_idle_connections()
        if self._temporary_directory:
            self._temporary_directory.cleanup()

    def _prepare_file(self, create: bool = False) -> None:
        """Create, validate or migrate the file."""
        with closing(self._connect("mode=rwc" if create else self._get_mode())) as db:
            with db:
                db.execute("BEGIN IMMEDIATE" if create else "BEGIN")
                if create and not db.execute("SELECT 1 FROM sqlite_master").fetchone():
                    tables.create_schema(db)
                application_id, version = db.execute(
                    "SELECT * FROM pragma_application_id, pragma_user_version"
                ).fetchone()
            if application_id != tables.APPLICATION_ID:
                raise GistmillError(f"{self._location} is not a gistmill index")
            if version > FORMAT_VERSION:
                message = f"{self._location} has format {version}; upgrade gistmill to open it"
                raise GistmillError(message)
            if version < FORMAT_VERSION and not self.is_writable:
                self.path = self.get_temporary_directory() / "migrated.db"
                with closing(sqlite3.connect(self.path)) as copy:
                    db.backup(copy)
                return self._prepare_file()
            if version < FORMAT_VERSION:
                from gistmill.index.migrations.sqlite import migrate

                migrate(db)
            if version < FORMAT_VERSION or create:
                with suppress(sqlite3.OperationalError):  # An older reader has the file open.
                    db.execute("PRAGMA journal_mode = DELETE")
        return None

    def _get_mode(self) -> str:
        """A format 1 file has a write-ahead log, which even a reader must be able to create."""
        if not self.is_writable and not Path(f"{self.path}-wal").exists():
            with self.path.open("rb") as file:
                if file.read(20)[18:] == b"\2\2":
                    return "immutable=1"
        return "mode=rw"

    @contextmanager
    def _borrow_connection(self) -> Iterator[sqlite3.Connection]:
        """Yield a pooled connection for one thread's exclusive use."""
        with self._convert_errors():
            stat = self.path.stat()
            if (state := (stat.st_ino, stat.st_mtime_ns)) != self._file_state:
                self._close_idle_connections()
                if self._file_state[0] not in (0, stat.st_ino):
                    self._prepare_file()
                self._file_state = state
            try:
                db = self._idle.pop()
            except IndexError:
                db = self._connect("mode=rw")
            try:
                yield db
            finally:
                if state == self._file_state:
                    self._idle.append(db)
                else:
                    db.close()

    def _connect(self, mode: str) -> sqlite3.Connection:
        uri = f"{self.path.as_uri()}?{mode}"
        db = sqlite3.connect(
            uri, timeout=BUSY_TIMEOUT, isolation_level=None, check_same_thread=False, uri=True
        )
        db.text_factory = lambda data: data.decode(errors="replace")
        db.executescript("PRAGMA secure_delete = ON; PRAGMA synchronous = NORMAL")
        return db

    def _close_idle_connections(self) -> None:
        with suppress(IndexError):
            while True:
                self._idle.pop().close()

    @contextmanager
    def _convert_errors(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_NOTADB:
                raise GistmillError(f"{self._location} is not a gistmill index") from None
            raise GistmillError(f"cannot use the index {self._location}: {error}") from None
