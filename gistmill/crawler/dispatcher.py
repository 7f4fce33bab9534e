"""Claim items from the frontier as the hosts, the indexer and each seed's quota allow."""

import asyncio
import math
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from itertools import groupby

from gistmill.crawler.fetch.throttle import Throttle
from gistmill.crawler.fetch_handler import FetchHandler
from gistmill.crawler.frontier.base import FetchItem, Frontier, QueueKey
from gistmill.ingest.batch_writer import BatchWriter
from gistmill.ingest.indexer import MAX_BACKLOG

#: Claimed items mostly wait for their host's rate limit, so each request slot allows several.
CLAIMS_PER_SLOT = 4


class Dispatcher:
    def __init__(
        self, frontier: Frontier, throttle: Throttle, handler: FetchHandler, writer: BatchWriter
    ) -> None:
        self._frontier, self._throttle = frontier, throttle
        self._handler, self._writer = handler, writer
        self._unfetched: set[FetchItem] = set()
        self._active_count = 0
        self._claim_counts: Counter[QueueKey] = Counter()
        self._state_changed = asyncio.Event()

    async def drain_frontier(self) -> None:
        """Handle items until no crawler has any left. An error in one item cancels the others."""
        try:
            async with asyncio.TaskGroup() as tasks:
                while sizes := await self._poll_queue_sizes():
                    self._writer.expected_count = self._writer.written_count + sum(sizes.values())
                    for item in await self._claim_items(sizes):
                        tasks.create_task(self._handle_item(item))
                    with suppress(TimeoutError):
                        async with asyncio.timeout(self._frontier.poll_interval):
                            await self._state_changed.wait()
        except ExceptionGroup as group:
            raise group.exceptions[0] from None

    async def _poll_queue_sizes(self) -> Mapping[QueueKey, int]:
        self._state_changed.clear()
        return await self._frontier.get_queue_sizes()

    async def _claim_items(self, sizes: Mapping[QueueKey, int]) -> list[FetchItem]:
        """Claim by tier, and within a tier in rotation, starting with the least served queue."""
        items: list[FetchItem] = []
        quotas = self._compute_quotas({key.seed for key in sizes})
        keys = sorted(sizes, key=lambda key: (key.tier, self._claim_counts[key]))
        for _, tier_keys in groupby(keys, lambda key: key.tier):
            rotation = list(tier_keys)
            for key in rotation:
                if not self._has_capacity():
                    return items
                host = self._throttle.get_host(key.origin)
                may_claim = host.has_capacity and quotas[key.seed] > 0
                if may_claim and (item := await self._frontier.claim(key)):
                    host.claimed_count += 1
                    quotas[key.seed] -= 1
                    self._claim_counts[key] += 1
                    self._active_count += 1
                    self._unfetched.add(item)
                    items.append(item)
                    rotation.append(key)
        return items

    def _has_capacity(self) -> bool:
        processing_count = self._active_count - len(self._unfetched)
        max_claims = CLAIMS_PER_SLOT * self._throttle.limits.concurrency
        return processing_count < MAX_BACKLOG and len(self._unfetched) < max_claims

    def _compute_quotas(self, active_seeds: set[str]) -> dict[str, float]:
        """Return how many more items each seed may claim. They divide what finished seeds left."""
        counts, max_pages = self._frontier.get_fetch_counts(), self._throttle.limits.max_pages
        if len(active_seeds) == 1 or sum(counts.values()) >= max_pages:
            return dict.fromkeys(active_seeds, math.inf)
        available = max_pages - sum(n for seed, n in counts.items() if seed not in active_seeds)
        claimed = Counter(item.seed for item in self._unfetched)
        quota = math.ceil(available / len(active_seeds))
        return {seed: quota - counts.get(seed, 0) - claimed[seed] for seed in active_seeds}

    async def _handle_item(self, item: FetchItem) -> None:
        def release_host() -> None:
            if item in self._unfetched:
                self._unfetched.remove(item)
                self._throttle.get_host(item.queue_key.origin).claimed_count -= 1
                self._state_changed.set()

        await self._handler.handle(item, on_fetched=release_host)
        release_host()
        await self._frontier.complete(item)
        self._active_count -= 1
        self._state_changed.set()
