"""Crawl a run's HTTP seeds, and verify its losses before they are committed."""

from collections.abc import Mapping

from gistmill.config import Config
from gistmill.crawler.dispatcher import Dispatcher
from gistmill.crawler.fetch.credentials import Credentials
from gistmill.crawler.fetch.downloader import Downloader
from gistmill.crawler.fetch.fetcher import Fetcher
from gistmill.crawler.fetch.resolver import DnsResolver
from gistmill.crawler.fetch.runner import run_with_downloader
from gistmill.crawler.fetch.throttle import Throttle
from gistmill.crawler.fetch_handler import FetchHandler
from gistmill.crawler.frontier.base import FetchItem, Frontier
from gistmill.crawler.link_scheduler import LinkScheduler
from gistmill.crawler.loss_verifier import LossVerifier
from gistmill.crawler.render.renderer import Renderer
from gistmill.ingest.crawl_run import SeedScope
from gistmill.ingest.indexer import Indexer
from gistmill.pipeline import Pipeline


class SiteCrawl:
    def __init__(
        self, config: Config, pipeline: Pipeline, frontier: Frontier, indexer: Indexer
    ) -> None:
        self._config, self._pipeline = config, pipeline
        self._frontier, self._indexer = frontier, indexer
        self._resolver = DnsResolver()

    def run(self, seed_urls: Mapping[str, str]) -> Mapping[str, SeedScope]:
        """Return each seed's scope. `seed_urls` maps each seed to its URL with any secrets."""
        return run_with_downloader(
            lambda downloader: self._crawl(seed_urls, downloader),
            self._config,
            self._resolver,
        )

    async def _crawl(
        self, seed_urls: Mapping[str, str], downloader: Downloader
    ) -> Mapping[str, SeedScope]:
        config, frontier = self._config, self._frontier
        throttle = Throttle(config.fetch, downloader.concurrency, frontier.rate_limiter)
        fetcher = Fetcher(
            downloader, throttle, self._resolver, Credentials(config), self._pipeline.parse_stage
        )
        scheduler = LinkScheduler(list(seed_urls), frontier, config)
        async with Renderer(config, fetcher) as renderer:
            handler = FetchHandler(frontier, scheduler, fetcher, renderer, self._indexer)
            dispatcher = Dispatcher(frontier, throttle, handler, self._indexer.writer)
            await frontier.get_queue_sizes()  # A shared frontier loads its counts here.
            is_resumed = any(frontier.get_fetch_counts().values())
            await frontier.add(
                [
                    FetchItem(seed, seed, "seed", secret_url=url * (url != seed))
                    for seed, url in seed_urls.items()
                ]
            )
            await dispatcher.drain_frontier()
            if not throttle.is_past_deadline:
                verifier = LossVerifier(
                    frontier, dispatcher, handler.robots, self._indexer, is_resumed
                )
                await verifier.verify_losses()
            while not await frontier.seal():
                await dispatcher.drain_frontier()
        return await frontier.get_seed_scopes()
