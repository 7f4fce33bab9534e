"""The frontier: one run's queue of URLs, which outlives the process that works on it."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Literal, NamedTuple

from gistmill.crawler.fetch.throttle import RateLimiter
from gistmill.ingest.crawl_run import SeedScope
from gistmill.urls import get_origin


class QueueKey(NamedTuple):
    """Identifies a FIFO queue. A lower `tier` is served first, and equal tiers in rotation."""

    seed: str
    origin: str
    tier: int = 0


@dataclass(frozen=True, slots=True)
class FetchItem:
    url: str
    seed: str
    #: A "seed" item is a start URL or its redirect target. A "deep" page is beyond `max_depth`.
    kind: Literal["seed", "page", "deep", "sitemap"] = "page"
    depth: int = 0
    referrer: str = ""
    #: The redirects that led to it.
    redirect_chain: tuple[str, ...] = ()
    #: The URL with its secret parameters, if it has any.
    secret_url: str = ""
    tier: int = 0
    #: Set to fetch the URL again in the same run, without consuming the page quota.
    repeat_id: str = ""

    @property
    def key(self) -> str:
        """A run handles each key once. A "deep" page can still be reached by a shorter path."""
        prefix = self.repeat_id or ("" if self.kind in ("seed", "page") else self.kind)
        return f"{prefix} {self.url}" if prefix else self.url

    @property
    def queue_key(self) -> QueueKey:
        return QueueKey(self.seed, get_origin(self.url), self.tier)


class Frontier(ABC):
    """Opening a frontier joins the unfinished run with the same digest, or starts a new one."""

    run_id: str
    rate_limiter: RateLimiter
    #: The seconds between checks for work that other crawlers have added or abandoned.
    poll_interval: float | None = None

    @abstractmethod
    async def add(self, items: Sequence[FetchItem]) -> int:
        """Enqueue the items whose key is new in this run, and return their count."""

    @abstractmethod
    async def get_queue_sizes(self) -> Mapping[QueueKey, int]:
        """Return the incomplete item count of each non-empty queue."""

    @abstractmethod
    async def claim(self, queue_key: QueueKey) -> FetchItem | None:
        """Return a queue's oldest unclaimed item. A dead crawler's claims are released."""

    @abstractmethod
    async def complete(self, item: FetchItem) -> None: ...

    @abstractmethod
    async def consume_page_quota(self, item: FetchItem, max_pages: int) -> bool:
        """Count the item's fetch once, however often it is claimed. Return False past the quota."""

    @abstractmethod
    def get_fetch_counts(self) -> Mapping[str, int]:
        """Return the counted fetches by seed, as of the last `get_queue_sizes` or later."""

    @abstractmethod
    async def set_seed_scope(self, seed: str, scope: SeedScope) -> None: ...

    @abstractmethod
    async def get_seed_scopes(self) -> Mapping[str, SeedScope]:
        """Return the scope of each seed that has been fetched."""

    async def seal(self) -> bool:
        """Refuse further items, so that no crawler stages an update during the commit.

        Return False, with no effect, if another crawler has added items that are incomplete.
        """
        return True

    @abstractmethod
    def lock_for_commit(self) -> AbstractContextManager[bool]:
        """Return a lock that one crawler holds at a time. Leaving it normally ends the run.

        Its value is False if another crawler has already ended the run.
        """

    @abstractmethod
    def close(self) -> None: ...
