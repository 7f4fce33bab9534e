"""Fetch a run's lost pages again before its commit, since an outage may have caused the losses."""

import asyncio
from collections import Counter
from collections.abc import Iterable, Mapping, Set
from dataclasses import dataclass
from uuid import uuid4

from gistmill.crawler.dispatcher import Dispatcher
from gistmill.crawler.fetch.robots import RobotsTxtCache
from gistmill.crawler.frontier.base import FetchItem, Frontier
from gistmill.index import CrawlRecord
from gistmill.ingest.indexer import Indexer
from gistmill.ingest.staged_changes import classify_staged_changes

#: The number of a seed's indexed pages to refetch, to detect an outage that began during the run.
CANARY_COUNT = 3


@dataclass(frozen=True)
class LossVerifier:
    frontier: Frontier
    dispatcher: Dispatcher
    robots: RobotsTxtCache
    indexer: Indexer
    #: An interruption may have hidden the other pages that an error page replaced.
    is_resumed: bool

    async def verify_losses(self) -> None:
        """An outage may have ended since a loss was seen, or begun since the other pages were."""
        if not (losses := await asyncio.to_thread(self._find_losses)):
            return
        self.robots.clear()
        seeds = {record.seed for record in losses.values()}
        canaries = await asyncio.to_thread(self._list_successes, seeds, losses, CANARY_COUNT)
        await self._refetch_records([*losses.values(), *canaries])
        current = await asyncio.to_thread(self._find_losses)
        if seeds := {current[url].seed for url in current.keys() - losses.keys()}:
            successes = await asyncio.to_thread(self._list_successes, seeds, current)
            await self._refetch_records(successes)

    async def _refetch_records(self, records: Iterable[CrawlRecord]) -> None:
        repeat_id = uuid4().hex
        await self.frontier.add(
            [
                FetchItem(r.url, r.seed, depth=r.depth, referrer=r.referrer, repeat_id=repeat_id)
                for r in records
                if r.source == "http" and not r.has_url_secret
            ]
        )
        await self.dispatcher.drain_frontier()

    def _find_losses(self) -> dict[str, CrawlRecord]:
        """Return the staged records that would lose or replace an entry's text, by URL."""
        effects = ("loss", "replacement") if self.is_resumed else ("loss",)
        changes = classify_staged_changes(self.indexer.store, self.indexer.run)
        return {change.new.url: change.new for change in changes if change.effect in effects}

    def _list_successes(
        self, seeds: Set[str], losses: Mapping[str, CrawlRecord], max_per_seed: int | None = None
    ) -> list[CrawlRecord]:
        """Return records with entries that this run has fetched, other than the start pages."""
        store, run_id = self.indexer.store, self.indexer.run.id
        records, counts = [], Counter[str]()
        for record in store.iter_records("http"):
            if record.has_entry and record.seed in seeds and counts[record.seed] != max_per_seed:
                latest = store.get_latest_record(record.url) or record
                is_success = latest.run_id == run_id and latest.outcome in ("indexed", "unchanged")
                if is_success and latest.depth and record.url not in losses:
                    records.append(latest)
                    counts[record.seed] += 1
        return records
