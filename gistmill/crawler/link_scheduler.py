"""Enqueue the links, sitemaps and known URLs that are new and in scope."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice

from gistmill.config import Config
from gistmill.crawler.frontier.base import FetchItem, Frontier
from gistmill.crawler.sitemaps import MAX_NESTING
from gistmill.crawler.traps import TrapDetector
from gistmill.ingest.crawl_run import SeedScope
from gistmill.urls import Scope, get_default_url_prefix, strip_secrets

#: The first half of `max_pages` is fetched in order of discovery. After that, each path gets this
#: many tiers, each an equal part of `max_pages`, so that no path can use up a run.
TIER_COUNT = 8


class LinkScheduler:
    def __init__(self, seeds: Sequence[str], frontier: Frontier, config: Config) -> None:
        self.seeds, self._frontier, self._config = seeds, frontier, config
        #: The minimum depth of each enqueued URL. It rejects most links without a frontier call.
        self.depths: dict[str, int] = {}
        self.traps = TrapDetector()
        self._urls_from_duplicates: set[str] = set()
        self._counts_by_path: Counter[str] = Counter()
        self._set_scopes({})

    async def refresh_scope(self) -> None:
        """Load the scope of each seed that any crawler has fetched."""
        self._set_scopes(dict(await self._frontier.get_seed_scopes()))

    async def add_page_links(self, item: FetchItem, links: Sequence[str], text_hash: str) -> None:
        """Enqueue the links of the page that `item` fetched."""
        new_links = (url for url in links if url not in self.depths and self.scope.find_seed(url))
        is_duplicate = bool(text_hash) and self.traps.record_page(item.url, text_hash, new_links)
        if not is_duplicate:
            self._urls_from_duplicates.difference_update(links)
        template = FetchItem("", item.seed, depth=item.depth + 1, referrer=item.url)
        items = list(self._create_items(links, template))
        if is_duplicate:
            items = [i for i in items if i.url in self.depths or not self.traps.is_trap(i.url)]
            self._urls_from_duplicates.update(i.url for i in items if i.url not in self.depths)
        await self.add_pages(items)

    def is_trap(self, url: str) -> bool:
        """Return whether only duplicates link to `url`, and its pattern yields only duplicates."""
        return url in self._urls_from_duplicates and self.traps.is_trap(url)

    async def add_links(
        self, urls: Iterable[str], template: FetchItem, max_count: int | None = None
    ) -> int:
        """Enqueue a copy of `template` for each URL in scope, and return how many were new."""
        return await self.add_pages(islice(self._create_items(urls, template), max_count))

    async def add_pages(self, items: Iterable[FetchItem]) -> int:
        pages = []
        for item in items:
            if item.depth > self._config.fetch.max_depth:
                pages.append(replace(item, kind="deep"))
            elif item.url in self.depths:
                self.depths[item.url] = min(item.depth, self.depths[item.url])
            else:
                self.depths[item.url] = item.depth
                pages.append(replace(item, kind="page", tier=self._assign_tier(item.url)))
        return await self._frontier.add(pages) if pages else 0

    async def add_sitemaps(self, urls: Iterable[str], seed: str, depth: int) -> None:
        urls = filter(self.scope.has_origin, map(self.upgrade_scheme, urls))
        items = [FetchItem(url, seed, "sitemap", depth) for url in urls]
        await self._frontier.add(items if depth <= MAX_NESTING else [])

    def upgrade_scheme(self, url: str) -> str:
        """Return the https form of an http `url` if only that is in scope."""
        secure_url = url.replace("http://", "https://", 1)
        return (
            secure_url
            if self.scope.has_origin(secure_url) and not self.scope.has_origin(url)
            else url
        )

    def _set_scopes(self, seed_scopes: dict[str, SeedScope]) -> None:
        self.seed_scopes = seed_scopes
        prefixes: dict[str, Sequence[str]] = {s: [get_default_url_prefix(s)] for s in self.seeds}
        prefixes |= {seed: scope.prefixes for seed, scope in seed_scopes.items()}
        self.scope = Scope(prefixes, self._config.allow, self._config.exclude)

    def _create_items(self, links: Iterable[str], template: FetchItem) -> Iterator[FetchItem]:
        depths, depth = self.depths, template.depth
        for link in links:
            if depths.get(link, depth + 1) > depth and (
                seed := self.scope.find_seed(link, template.seed)
            ):
                url = strip_secrets(link)
                if not self.scope.get_exclusion_reason(url):
                    yield replace(template, url=url, seed=seed, secret_url=link * (link != url))

    def _assign_tier(self, url: str) -> int:
        max_pages = self._config.fetch.max_pages
        if 2 * len(self.depths) <= max_pages:
            return 0
        # A path is a top-level directory, or a top-level page with any query.
        path = url.split("/", 3)[3]
        ends = [index for index in map(path.find, "/?") if index >= 0]
        group = path[: min(ends, default=-1) + 1]
        self._counts_by_path[group] += 1
        return min(
            self._counts_by_path[group] * TIER_COUNT // max(max_pages, 2 * TIER_COUNT), TIER_COUNT
        )
