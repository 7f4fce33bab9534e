"""Once a seed is fetched, set its scope and enqueue its sitemaps and its known URLs."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from gistmill.crawler.fetch.downloader import FetchError
from gistmill.crawler.fetch.fetcher import Fetcher
from gistmill.crawler.fetch.robots import RobotsTxtCache
from gistmill.crawler.frontier.base import FetchItem, Frontier
from gistmill.crawler.known_urls import KnownUrls
from gistmill.crawler.link_scheduler import LinkScheduler
from gistmill.crawler.sitemaps import parse_sitemap
from gistmill.ingest.crawl_run import SeedScope
from gistmill.ingest.indexer import Indexer
from gistmill.ingest.update_policy import PERMANENT_REDIRECTS, get_redirect_url
from gistmill.page import OK_STATUSES
from gistmill.urls import (
    get_default_url_prefix,
    get_origin,
    get_url_prefixes,
    normalize_url,
    resolve_url,
)


@dataclass
class SeedResolver:
    frontier: Frontier
    scheduler: LinkScheduler
    fetcher: Fetcher
    robots: RobotsTxtCache
    indexer: Indexer
    #: The number of new URLs that sitemaps have yielded.
    _sitemap_url_count: int = 0

    async def register_scope(
        self, item: FetchItem, error: str = "", outlinks: Sequence[str] = (), text_hash: str = ""
    ) -> None:
        """Set the scope of the seed whose redirects end at `item`."""
        prefixes = get_url_prefixes((*item.redirect_chain, item.url), outlinks)
        if error and not item.redirect_chain:
            prefixes = (get_default_url_prefix(item.seed),)
        await self.frontier.set_seed_scope(item.seed, SeedScope(prefixes, error))
        await self.scheduler.refresh_scope()
        store, run = self.indexer.store, self.indexer.run
        known = KnownUrls(store, run, self.scheduler.scope, self.fetcher.credentials)
        former_seeds = (
            await self._find_former_seeds(known, item.seed, text_hash) if text_hash else []
        )
        items = await asyncio.to_thread(known.list_items, item.seed, former_seeds)
        if self.fetcher.throttle.limits.sitemaps:
            with suppress(FetchError):
                await self._add_sitemaps(item, prefixes)
        await self.scheduler.add_pages(items)

    async def read_sitemap(self, item: FetchItem) -> None:
        """Enqueue a sitemap's URLs, unless sitemaps have already yielded `max_pages` new ones."""
        max_pages, scheduler = self.fetcher.throttle.limits.max_pages, self.scheduler
        if self._sitemap_url_count >= max_pages:
            return
        await self.robots.check_allowed(item.url, item.seed)
        response = await self.fetcher.follow_redirects(
            item.url, item.seed, scheduler.scope.has_origin
        )
        if response.status in OK_STATUSES:
            pages, sitemaps = await asyncio.to_thread(parse_sitemap, response.body)
            urls = (
                url for url in map(scheduler.upgrade_scheme, pages) if url not in scheduler.depths
            )
            template = FetchItem("", item.seed, depth=1, referrer=item.url)
            added_count = await scheduler.add_links(urls, template, max_pages)
            self._sitemap_url_count += added_count
            await scheduler.add_sitemaps(sitemaps, item.seed, item.depth + 1)

    async def _add_sitemaps(self, item: FetchItem, prefixes: Sequence[str]) -> None:
        listed = list((await self.robots.get_rules(item.url, item.seed)).sitemaps)
        root_url = get_origin(item.url) + "/"
        references = [
            *(listed or ["/sitemap.xml"]),
            *(f"{p}sitemap.xml" for p in prefixes if p != root_url and p.startswith(root_url)),
        ]
        urls = [normalize_url(resolve_url(reference, item.url)) for reference in references]
        await self.scheduler.add_sitemaps(urls, item.seed, 1)

    async def _find_former_seeds(self, known: KnownUrls, seed: str, text_hash: str) -> list[str]:
        """Return the earlier seeds that now redirect permanently into the scope of `seed`."""
        former_seeds = []
        for record in await asyncio.to_thread(known.list_former_seed_candidates, seed, text_hash):
            with suppress(FetchError):
                await self.robots.check_allowed(record.url, seed)
                response = await self.fetcher.fetch(record.url, seed, is_page=True)
                target = get_redirect_url(response)
                if response.status in PERMANENT_REDIRECTS and known.scope.find_seed(target) == seed:
                    former_seeds.append(record.seed)
        return former_seeds
