"""One page in the browser, from its fetched HTML to its stable DOM."""

import asyncio
import time
from contextlib import suppress
from copy import replace
from pathlib import Path

from playwright.async_api import BrowserContext, Error, Page, Route

from gistmill.crawler.fetch.downloader import FetchError
from gistmill.crawler.fetch.fetcher import is_server_error
from gistmill.crawler.render.resources import DATA_TYPES, STATIC_TYPES, ResourceLoader
from gistmill.ingest.update_policy import CrawlResult, describe_status
from gistmill.page import Response
from gistmill.urls import get_origin

POLL_INTERVAL = 0.05
#: The content is stable after this many seconds without a change or a request.
QUIET_SECONDS = 0.3
#: A page that has almost no text, or an unanswered request, must be unchanged for this long.
LONG_QUIET_SECONDS, MIN_TEXT_CHARS = 3, 40
#: A page that changes for this many seconds without any request is an animation.
MAX_ANIMATION_SECONDS = 5
#: The browser would decode or measure the body again by these.
_OMITTED_HEADERS = ("content-encoding", "content-length", "transfer-encoding")
_MEASURE_TEXT = "document.body?.innerText.replace(/\\d/g, '').length ?? 0"
_SERIALIZE_DOM = Path(__file__).with_name("serialize_dom.js").read_text("utf-8")


class PageLoad:
    def __init__(self, source: Response, seed: str, loader: ResourceLoader) -> None:
        self._source, self._seed, self._loader = source, seed, loader
        self._is_source_served = False
        self._pending_count, self._last_request_at = 0, time.monotonic()
        #: Set if a script navigates to another page.
        self._redirect_url = ""
        self._failure: CrawlResult | None = None

    async def run(self, context: BrowserContext) -> Response:
        """Return the source with the rendered DOM as its body, or as a redirect."""
        page = await context.new_page()
        await context.route("**/*", lambda route: self._handle_route(route, page))
        await page.goto(self._source.url, wait_until="commit", timeout=0)
        await self._wait_until_stable(page)
        if self._redirect_url:
            return replace(
                self._source, status=302, headers={"location": self._redirect_url}, body=b""
            )
        if self._failure:
            raise FetchError(self._failure)
        html = await page.evaluate(_SERIALIZE_DOM)
        # Without validators, the next crawl cannot take an unchanged source for an unchanged page.
        headers = {
            k: v for k, v in self._source.headers.items() if k not in ("etag", "last-modified")
        }
        headers["content-type"] = "text/html; charset=utf-8"
        return replace(self._source, body=html.encode(errors="replace"), headers=headers)

    async def _wait_until_stable(self, page: Page) -> None:
        size, changed_at = -1, time.monotonic()
        while not self._redirect_url:
            await asyncio.sleep(POLL_INTERVAL)
            previous_size, size, now = size, await page.evaluate(_MEASURE_TEXT), time.monotonic()
            changed_at = changed_at if size == previous_size else now
            has_text, is_idle = size >= MIN_TEXT_CHARS, not self._pending_count
            idle_time = now - self._last_request_at
            if has_text and is_idle:
                is_stable = (
                    min(now - changed_at, idle_time) >= QUIET_SECONDS
                    or idle_time >= MAX_ANIMATION_SECONDS
                )
            else:
                is_stable = (has_text or is_idle) and now - changed_at >= LONG_QUIET_SECONDS
            if is_stable:
                return

    async def _handle_route(self, route: Route, page: Page) -> None:
        self._pending_count += 1
        try:
            with suppress(Error):  # The page may have closed meanwhile.
                if response := await self._respond(route, page):
                    headers = {
                        k: v for k, v in response.headers.items() if k not in _OMITTED_HEADERS
                    }
                    await route.fulfill(status=response.status, headers=headers, body=response.body)
                else:
                    await route.abort("aborted")
        finally:
            self._pending_count, self._last_request_at = self._pending_count - 1, time.monotonic()

    async def _respond(self, route: Route, page: Page) -> Response | None:
        """Return the response to a request, or None to refuse it."""
        request = route.request
        if request.is_navigation_request() and request.frame is page.main_frame:
            if not self._is_source_served:
                self._is_source_served = True
                return self._source
            if request.url != self._source.url:
                self._redirect_url = request.url
        if request.resource_type not in (*STATIC_TYPES, *DATA_TYPES):
            return None
        try:
            response = await self._loader.load(request, self._source.url, self._seed)
        except FetchError as error:
            if error.result.outcome != "skipped":
                self._record_failure(request.url, error.result)
            return None
        if is_server_error(response):
            self._record_failure(request.url, CrawlResult("failed", describe_status(response)))
        return response

    def _record_failure(self, url: str, result: CrawlResult) -> None:
        """Without its own scripts or data the page shows an error, which must not be indexed."""
        if get_origin(url) == get_origin(self._source.url):
            self._failure = replace(
                result, reason=f"it loads {url.partition('?')[0]}: {result.reason}"
            )
