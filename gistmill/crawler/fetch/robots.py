"""Fetch and cache each origin's robots.txt."""

import asyncio
import time
from collections import defaultdict

from protego import Protego

from gistmill.crawler.fetch.downloader import FetchError
from gistmill.crawler.fetch.fetcher import Fetcher, is_server_error
from gistmill.ingest.robots_txt import DISALLOWED_REASON, PRODUCT_TOKEN, parse_robots_txt
from gistmill.ingest.update_policy import CrawlResult
from gistmill.urls import get_origin, get_robots_url

#: The seconds for which a file is cached, as RFC 9309 allows, and for which an error is.
RULES_TTL, ERROR_TTL = 24 * 3600, 60


class RobotsTxtCache:
    def __init__(self, fetcher: Fetcher) -> None:
        self._fetcher = fetcher
        #: The expiry time and the rules or the error, by origin.
        self._cache: dict[str, tuple[float, Protego | CrawlResult]] = {}
        self._locks: dict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def check_allowed(self, url: str, seed: str) -> None:
        """Raise FetchError unless `url` may be fetched."""
        if not (await self.get_rules(url, seed)).can_fetch(url, PRODUCT_TOKEN):
            raise FetchError(CrawlResult("skipped", DISALLOWED_REASON, "excluded"))

    async def get_rules(self, url: str, seed: str) -> Protego:
        """Return the origin's rules.

        If they are unreachable, raise a FetchError with no removal.
        """
        origin = get_origin(url)
        async with self._locks[origin]:
            if origin not in self._cache or self._cache[origin][0] < time.monotonic():
                rules = await self._fetch_rules(origin, seed)
                ttl = RULES_TTL if isinstance(rules, Protego) else ERROR_TTL
                self._cache[origin] = time.monotonic() + ttl, rules
        if isinstance(rules := self._cache[origin][1], CrawlResult):
            raise FetchError(rules)
        return rules

    def clear(self) -> None:
        self._cache.clear()

    async def _fetch_rules(self, origin: str, seed: str) -> Protego | CrawlResult:
        try:
            response = await self._fetcher.follow_redirects(get_robots_url(origin), seed)
        except FetchError as error:
            if error.result.outcome == "pending":
                raise
            if error.result.outcome == "skipped" and not error.result.limit:
                return error.result  # The whole origin is forbidden.
            return CrawlResult("failed", f"{error} (while fetching robots.txt)")
        if is_server_error(response):
            reason = f"robots.txt responds with HTTP {response.status}, which forbids every URL"
            return CrawlResult("failed", reason)
        rules = parse_robots_txt(response.body if response.status < 300 else b"")
        self._fetcher.throttle.get_host(origin).crawl_delay = rules.crawl_delay(PRODUCT_TOKEN) or 0
        return rules
