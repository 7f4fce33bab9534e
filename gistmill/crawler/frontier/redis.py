"""The frontier of several machines: Redis streams, distributed by a consumer group."""

import asyncio
import math
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from itertools import batched
from pathlib import Path
from typing import Any
from uuid import uuid4

from msgspec import json

from gistmill.crawler.fetch.throttle import RateLimiter
from gistmill.crawler.frontier.base import FetchItem, Frontier, QueueKey
from gistmill.crawler.frontier.redis_script import RedisScript
from gistmill.errors import GistmillError
from gistmill.index.documents import compute_digest
from gistmill.ingest.crawl_run import SeedScope
from gistmill.retry import RetryPolicy

#: A crawler's claims are released if it does not renew them within this many seconds.
LEASE_SECONDS, RENEWALS_PER_LEASE = 25, 5
POLL_INTERVAL = 0.2
#: A script blocks Redis while it runs, so items are added in batches of this size.
ADD_BATCH_SIZE = 1000
#: The seconds for which a finished run's state is kept, for crawlers that notice its end late.
FINISHED_RUN_TTL = 24 * 3600
MICROSECOND = 1e-6


class RedisFrontier(Frontier):
    """After another crawler has ended the run, operations have no effect."""

    poll_interval = POLL_INTERVAL

    def __init__(self, url: str, run_digest: str, lease: float = LEASE_SECONDS) -> None:
        self._script = RedisScript(url, Path(__file__).with_suffix(".lua"))
        self._retry_policy = RetryPolicy(self._script.location)
        self._key, self._crawler_id = f"gistmill:{run_digest}", uuid4().hex
        self._lease_ms = round(1000 * lease)
        #: The number of `add` operations that Redis has acknowledged, to detect lost writes.
        self._batch_count = 0
        self._operation_lock = asyncio.Lock()
        #: The stream and the entry id of each claimed item, by its key.
        self._claims: dict[str, tuple[str, str]] = {}
        self._empty_until: dict[QueueKey, float] = {}
        self._fetch_counts: dict[str, int] = {}
        self.rate_limiter = RedisRateLimiter(self)
        self.run_id = uuid4().hex
        self.run_id = self._call_blocking("join")
        self._closed = threading.Event()
        # A thread renews the lease, so that a busy event loop or a long commit cannot lose it.
        self._renewer = threading.Thread(target=self._renew_lease, daemon=True)
        self._renewer.start()

    async def add(self, items: Sequence[FetchItem]) -> int:
        added_count = 0
        for batch in batched(items, ADD_BATCH_SIZE, strict=False):
            rows = [(compute_digest(i.key), _encode(i.queue_key), _encode(i)) for i in batch]
            added_count += await self.call("add", rows) or 0
        for item in items:
            self._empty_until.pop(item.queue_key, None)
        return added_count

    async def get_queue_sizes(self) -> Mapping[QueueKey, int]:
        sizes, fetch_counts = await self.call("get_counts") or ({}, {})
        self._fetch_counts = {seed: int(count) for seed, count in fetch_counts.items()}
        return {json.decode(name, type=QueueKey): int(size) for name, size in sizes.items()}

    async def claim(self, queue_key: QueueKey) -> FetchItem | None:
        # A queue whose items are all claimed would otherwise cost a round trip on every wake-up.
        if time.monotonic() < self._empty_until.get(queue_key, 0):
            return None
        while claim := await self.call("claim", _encode(queue_key), self._lease_ms):
            stream, entry_id, serialized = claim
            item = json.decode(serialized, type=FetchItem)
            if item.key not in self._claims:  # After an outage, its own leases have expired too.
                self._claims[item.key] = stream, entry_id
                return item
        self._empty_until[queue_key] = time.monotonic() + POLL_INTERVAL
        return None

    async def complete(self, item: FetchItem) -> None:
        await self.call("complete", _encode(item.queue_key), *self._claims[item.key])
        del self._claims[item.key]

    async def consume_page_quota(self, item: FetchItem, max_pages: int) -> bool:
        digest = compute_digest(item.key)
        return await self.call("consume_page_quota", digest, item.seed, max_pages) is not False

    def get_fetch_counts(self) -> Mapping[str, int]:
        return self._fetch_counts

    async def set_seed_scope(self, seed: str, scope: SeedScope) -> None:
        await self.call("set_seed_scope", seed, _encode(scope))

    async def get_seed_scopes(self) -> Mapping[str, SeedScope]:
        scopes = await self.call("get_seed_scopes")
        return {seed: json.decode(scopes[seed], type=SeedScope) for seed in scopes}

    async def seal(self) -> bool:
        return await self.call("seal") is not False

    @contextmanager
    def lock_for_commit(self) -> Iterator[bool]:
        while (is_locked := self._call_blocking("lock", self._lease_ms)) is False:
            time.sleep(POLL_INTERVAL)
        yield bool(is_locked)
        self._call_blocking("finish", FINISHED_RUN_TTL)

    def close(self) -> None:
        """Release the incomplete items, so that other crawlers need not wait for their lease."""
        self._closed.set()
        self._renewer.join()
        self._set_idle_time(self._lease_ms)
        self._script.close()

    async def call(self, operation: str, *arguments: object) -> Any:
        """Return an operation's result: False if it has none, and None if the run has ended."""
        async with self._operation_lock:
            result = await self._retry_policy.call_async(lambda: self._run(operation, *arguments))
            self._batch_count += operation == "add"
            return result

    def _call_blocking(self, operation: str, *arguments: object) -> Any:
        return self._retry_policy.call(lambda: self._run(operation, *arguments))

    def _renew_lease(self) -> None:
        while not self._closed.wait(self._lease_ms / 1000 / RENEWALS_PER_LEASE):
            self._set_idle_time(0)

    def _set_idle_time(self, idle_ms: int) -> None:
        with suppress(GistmillError):  # At worst, a page is fetched twice or later.
            self._run("set_idle_time", list(self._claims.copy().values()), idle_ms, self._lease_ms)

    def _run(self, operation: str, *arguments: object) -> Any:
        context = (operation, self.run_id, self._crawler_id, self._batch_count)
        return json.decode(self._script.run(self._key, *context, json.encode(arguments)))


class RedisRateLimiter(RateLimiter):
    """Spaces the requests of all crawlers, by Redis's clock."""

    def __init__(self, frontier: RedisFrontier) -> None:
        self._frontier = frontier

    async def reserve(self, origin: str, interval: float) -> float:
        delay = await self._frontier.call("reserve", origin, math.ceil(interval / MICROSECOND))
        return float(delay or 0) * MICROSECOND

    async def pause(self, origin: str, seconds: float) -> None:
        await self._frontier.call("pause", origin, math.ceil(seconds / MICROSECOND))


def _encode(value: object) -> str:
    return json.encode(value).decode()
