"""The frontier of one machine: a SQLite file that is deleted when its run ends."""

import sqlite3
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from uuid import uuid4

from msgspec import json

from gistmill.crawler.fetch.throttle import RateLimiter
from gistmill.crawler.frontier.base import FetchItem, Frontier, QueueKey
from gistmill.errors import GistmillError
from gistmill.ingest.crawl_run import SeedScope

_decode_item = json.Decoder(FetchItem).decode


class SQLiteFrontier(Frontier):
    """Only `complete` commits. After a kill, the uncommitted operations are repeated."""

    def __init__(
        self, path: Path, run_digest: str, is_written: Callable[[str, str], bool] = lambda *_: True
    ) -> None:
        """`is_written(url, run_id)` tells whether the index has a run's result for a URL."""
        self._path = path
        self._open()
        if self._query("SELECT 1 FROM run WHERE scope != ?", run_digest):
            self._delete_file()
            self._open()
        if not self._query("SELECT 1 FROM run"):
            self._query("INSERT INTO run VALUES (?, ?)", uuid4().hex, run_digest)
        [(self.run_id,)] = self._query("SELECT id FROM run")
        # The index lacks a completed item's result if a backup has been restored meanwhile.
        for (url,) in self._query("SELECT key FROM items WHERE state = 'complete' AND is_counted"):
            if not is_written(url, self.run_id):
                self._query("UPDATE items SET state = 'queued' WHERE key = ?", url)
        queued = self._query("SELECT seed, origin, tier FROM items WHERE state = 'queued'")
        self._queue_sizes = Counter(map(QueueKey._make, queued))
        counted = self._query("SELECT seed FROM items WHERE is_counted")
        self._fetch_counts = Counter(seed for (seed,) in counted)
        self.rate_limiter = RateLimiter()

    async def add(self, items: Sequence[FetchItem]) -> int:
        insert = "INSERT OR IGNORE INTO items VALUES (?, ?, ?, ?, ?, 'queued', 0)"
        added = [
            item.queue_key
            for item in items
            if self._execute(insert, item.key, *item.queue_key, json.encode(item)).rowcount
        ]
        self._queue_sizes.update(added)
        return len(added)

    async def get_queue_sizes(self) -> Mapping[QueueKey, int]:
        return dict(self._queue_sizes)

    async def claim(self, queue_key: QueueKey) -> FetchItem | None:
        for rowid, item in self._query(
            "SELECT rowid, item FROM items"
            " WHERE state = 'queued' AND seed = ? AND origin = ? AND tier = ?"
            " ORDER BY rowid LIMIT 1",
            *queue_key,
        ):
            self._execute("UPDATE items SET state = 'claimed' WHERE rowid = ?", rowid)
            return _decode_item(item)
        return None

    async def complete(self, item: FetchItem) -> None:
        self._execute("UPDATE items SET state = 'complete' WHERE key = ?", item.key)
        self._execute("COMMIT")
        self._queue_sizes[item.queue_key] -= 1
        if not self._queue_sizes[item.queue_key]:
            del self._queue_sizes[item.queue_key]

    async def consume_page_quota(self, item: FetchItem, max_pages: int) -> bool:
        if self._fetch_counts.total() >= max_pages:
            return bool(self._query("SELECT 1 FROM items WHERE key = ? AND is_counted", item.key))
        update = "UPDATE items SET is_counted = 1 WHERE key = ? AND NOT is_counted"
        self._fetch_counts[item.seed] += self._execute(update, item.key).rowcount
        return True

    def get_fetch_counts(self) -> Mapping[str, int]:
        return self._fetch_counts

    async def set_seed_scope(self, seed: str, scope: SeedScope) -> None:
        self._execute("REPLACE INTO seed_scopes VALUES (?, ?)", seed, json.encode(scope))

    async def get_seed_scopes(self) -> Mapping[str, SeedScope]:
        rows = self._query("SELECT seed, scope FROM seed_scopes")
        return {seed: json.decode(scope, type=SeedScope) for seed, scope in rows}

    @contextmanager
    def lock_for_commit(self) -> Iterator[bool]:
        yield True
        self._delete_file()

    def close(self) -> None:
        self._db.close()

    def _open(self) -> None:
        try:
            self._path.touch(0o600)  # Queued URLs may contain secrets.
            self._db = sqlite3.connect(self._path)
            self._db.executescript(Path(__file__).with_name("schema.sql").read_text("utf-8"))
        except (OSError, sqlite3.Error) as error:
            raise self._convert_error(error) from None

    def _delete_file(self) -> None:
        self.close()
        self._path.unlink()

    def _query(self, sql: str, *parameters: object) -> list[Any]:
        return self._execute(sql, *parameters).fetchall()

    def _execute(self, sql: str, *parameters: object) -> sqlite3.Cursor:
        try:
            return self._db.execute(sql, parameters)
        except sqlite3.Error as error:
            raise self._convert_error(error) from None

    def _convert_error(self, error: Exception) -> GistmillError:
        return GistmillError(f"cannot use the crawl's queue {self._path}: {error}")
