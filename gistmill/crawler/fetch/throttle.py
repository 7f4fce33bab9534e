"""When a request may be sent: concurrency, rate limits and backoff for each host."""

import asyncio
import math
import time
from collections import defaultdict
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from email.utils import mktime_tz, parsedate_tz

from gistmill.config import Fetch
from gistmill.crawler.fetch.downloader import FetchError
from gistmill.ingest.update_policy import CrawlResult, build_pending_result

#: Requests per second to a host that is not on loopback.
DEFAULT_RATE = 4
#: The backoff delay starts at this many seconds and doubles with each failure.
INITIAL_BACKOFF = 0.25
#: Each success multiplies the delay by this factor, and clears it once it is below the minimum.
BACKOFF_DECAY, MIN_BACKOFF = 0.8, 0.02
#: A response is slow if its latency exceeds the host's mean by this factor and this many seconds.
SLOW_FACTOR, SLOW_MARGIN = 3, 0.4
#: The consecutive failures after which a known good page is probed, and the host is abandoned.
FAILURES_BEFORE_PROBE, MAX_FAILURES = 5, 8


class RateLimiter:
    """Spaces the requests of one process. A shared frontier has a subclass that spans processes."""

    def __init__(self) -> None:
        self._last_request_at: dict[str, float] = defaultdict(lambda: -math.inf)
        self._paused_until: dict[str, float] = defaultdict(lambda: -math.inf)

    async def reserve(self, origin: str, interval: float) -> float:
        """Reserve a request to `origin` and return 0, or return the seconds to wait first."""
        now = time.monotonic()
        due = max(self._last_request_at[origin] + interval, self._paused_until[origin])
        if due <= now:
            self._last_request_at[origin] = now
        return max(0, due - now)

    async def pause(self, origin: str, seconds: float) -> None:
        """Refuse every reservation for `origin` during the next `seconds`."""
        self._paused_until[origin] = max(self._paused_until[origin], time.monotonic() + seconds)


class HostThrottle:
    """One origin's limits, which adapt to its responses."""

    def __init__(self, origin: str, throttle: Throttle) -> None:
        self._origin, self._throttle, self._limits = origin, throttle, throttle.limits
        self.crawl_delay = 0.0
        #: The number of items that are claimed and not yet fetched.
        self.claimed_count = 0
        self.last_good_url = ""
        self._failure_count = 0
        self._backoff, self._last_backoff_at = 0.0, -math.inf
        self._mean_latency: float | None = None
        self._concurrency_factor = 1.0

    @property
    def has_capacity(self) -> bool:
        return self.claimed_count < max(1, round(self._limits.per_host * self._concurrency_factor))

    @property
    def needs_probe(self) -> bool:
        """Whether to test if the host is down, or only some of its pages are."""
        return bool(self.last_good_url) and self._failure_count >= FAILURES_BEFORE_PROBE

    @asynccontextmanager
    async def acquire_request_slot(self, *, is_loopback: bool) -> AsyncIterator[None]:
        """Wait until a request is allowed. Raises FetchError if the host is down or time is up."""
        while True:
            if self._failure_count >= MAX_FAILURES:
                reason = f"{self._origin} stopped responding"
                raise FetchError(CrawlResult("failed", reason, limit="host down"))
            if (remaining_time := self._throttle.deadline - time.monotonic()) <= 0:
                raise FetchError(build_pending_result("max_time"))
            async with self._throttle.slots:
                interval = self._get_interval(is_loopback)
                if not (delay := await self._throttle.rate_limiter.reserve(self._origin, interval)):
                    yield
                    return
            await asyncio.sleep(min(delay, remaining_time))

    def record_success(self, latency: float) -> None:
        mean = latency if self._mean_latency is None else self._mean_latency
        is_slow = latency > max(SLOW_FACTOR * mean, mean + SLOW_MARGIN)
        factor = self._concurrency_factor
        self._concurrency_factor = factor / 2 if is_slow else min(1, factor + 0.1)
        self._mean_latency = mean + (latency - mean) * 0.02
        self._backoff = self._backoff * BACKOFF_DECAY if self._backoff > MIN_BACKOFF else 0
        self._failure_count = 0

    async def record_failure(self, sent_at: float, retry_after: float = 0) -> bool:
        """Double the backoff delay and return True.

        Return False if `sent_at` precedes the last backoff, so concurrent failures count once.
        """
        if is_new := sent_at >= self._last_backoff_at:
            self._backoff = max(INITIAL_BACKOFF, 2 * self._backoff)
            self._last_backoff_at = time.monotonic()
            self._failure_count += 1
        delay = max(min(retry_after, self._limits.max_wait), self._get_interval(True) * is_new)
        await self._throttle.rate_limiter.pause(self._origin, delay)
        return is_new

    def reset_backoff(self) -> None:
        self._backoff = self._failure_count = 0

    def _get_interval(self, is_loopback: bool) -> float:
        rate = self._limits.rate or (math.inf if is_loopback else DEFAULT_RATE)
        return max(1 / rate, min(max(self.crawl_delay, self._backoff), self._limits.max_wait))


class Throttle:
    """The limits that all hosts share, and the throttle of each."""

    def __init__(self, limits: Fetch, concurrency: int, rate_limiter: RateLimiter) -> None:
        self.limits, self.rate_limiter = limits, rate_limiter
        self.slots = asyncio.Semaphore(concurrency)
        self.deadline = time.monotonic() + (limits.max_time or math.inf)
        self._hosts: dict[str, HostThrottle] = {}

    @property
    def is_past_deadline(self) -> bool:
        return time.monotonic() >= self.deadline

    def get_host(self, origin: str) -> HostThrottle:
        if origin not in self._hosts:
            self._hosts[origin] = HostThrottle(origin, self)
        return self._hosts[origin]


def parse_retry_after(header: str) -> float:
    """Return the seconds that a Retry-After header requests, as a number or as a date."""
    if header.strip().isdecimal():
        return float(header)
    try:
        return max(0, mktime_tz(date) - time.time()) if (date := parsedate_tz(header)) else 0
    except ValueError, OverflowError:
        return 0
