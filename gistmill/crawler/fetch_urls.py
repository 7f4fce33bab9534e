"""Fetch individual URLs, outside a crawl."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace

from gistmill.config import Config
from gistmill.crawler.fetch.credentials import Credentials
from gistmill.crawler.fetch.downloader import Downloader, FetchError
from gistmill.crawler.fetch.fetcher import Fetcher
from gistmill.crawler.fetch.resolver import DnsResolver
from gistmill.crawler.fetch.runner import run_with_downloader
from gistmill.crawler.fetch.throttle import RateLimiter, Throttle
from gistmill.crawler.render.renderer import Renderer
from gistmill.errors import GistmillError
from gistmill.ingest.update_policy import describe_status
from gistmill.page import OK_STATUSES, Response
from gistmill.pipeline import Pipeline
from gistmill.urls import normalize_url


def fetch_urls(
    urls: Sequence[str], config: Config, pipeline: Pipeline
) -> dict[str, Response | GistmillError]:
    """Return each URL's response after redirects, or its error."""
    credentials = Credentials(
        replace(config, credential_urls=config.credential_urls or tuple(urls))
    )
    resolver = DnsResolver()

    async def fetch_all(downloader: Downloader) -> list[Response | GistmillError]:
        throttle = Throttle(config.fetch, downloader.concurrency, RateLimiter())
        fetcher = Fetcher(downloader, throttle, resolver, credentials, pipeline.parse_stage)
        async with Renderer(config, fetcher) as renderer:
            return await asyncio.gather(*(_fetch_url(url, fetcher, renderer) for url in urls))

    return dict(zip(urls, run_with_downloader(fetch_all, config, resolver), strict=True))


async def _fetch_url(
    user_input: str, fetcher: Fetcher, renderer: Renderer
) -> Response | GistmillError:
    if not (url := normalize_url(user_input)):
        return GistmillError("not a valid URL")
    try:
        response = await fetcher.follow_redirects(url, url, is_page=True)
        response = await renderer.render_if_needed(response, url)
    except FetchError as error:
        return GistmillError(str(error))
    return response if response.status in OK_STATUSES else GistmillError(describe_status(response))
