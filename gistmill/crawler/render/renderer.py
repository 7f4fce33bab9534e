"""Decide which responses are rendered, and keep each rendering within its limits."""

import asyncio
import os
from typing import Self

from gistmill.config import Config
from gistmill.crawler.fetch.downloader import FetchError
from gistmill.crawler.fetch.fetcher import Fetcher
from gistmill.crawler.render.browser import Browser
from gistmill.crawler.render.resources import ResourceLoader
from gistmill.ingest.privacy import protect_response
from gistmill.ingest.update_policy import CrawlResult
from gistmill.page import OK_STATUSES, Response

#: A page mostly waits for its content to be stable, so each core can serve several.
PAGES_PER_CORE = 2


class Renderer:
    def __init__(self, config: Config, fetcher: Fetcher) -> None:
        self._config, self._credentials = config, fetcher.credentials
        self._browser, self._loader = Browser(config), ResourceLoader(fetcher)
        self._slots = asyncio.Semaphore(PAGES_PER_CORE * (os.process_cpu_count() or 1))

    async def render_if_needed(self, response: Response, seed: str) -> Response:
        """Return `response`, rendered if its rule says so. Raises FetchError."""
        mode = self._config.get_rule(response.url).render
        if (
            mode == "never"
            or response.status not in OK_STATUSES
            or "html" not in response.media_type
        ):
            return response
        from gistmill.processors.html import is_client_rendered

        if mode == "auto" and not await asyncio.to_thread(is_client_rendered, response):
            return response
        async with self._slots:
            rendered = await self._render(response, seed)
        return protect_response(rendered, self._credentials.get_headers(response.url))

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._browser.close()

    async def _render(self, response: Response, seed: str) -> Response:
        from playwright.async_api import Error

        from gistmill.crawler.render.page_load import PageLoad

        timeout = self._config.fetch.timeout
        try:
            async with self._browser.open_context() as context, asyncio.timeout(timeout):
                return await PageLoad(response, seed, self._loader).run(context)
        except TimeoutError:
            reason = f"timed out: its content was not stable within the timeout of {timeout:g} s"
            raise FetchError(CrawlResult("failed", reason, limit="timeout")) from None
        except Error as error:
            cause = error.message.partition("\n")[0][:200]
            raise FetchError(CrawlResult("failed", f"the browser failed: {cause}")) from None
