"""Fetch what a rendered page requests, under the crawl's rules."""

from copy import replace
from typing import TYPE_CHECKING

from gistmill.crawler.fetch.downloader import FetchError, Request
from gistmill.crawler.fetch.fetcher import MAX_REDIRECTS, Fetcher
from gistmill.crawler.redirects import REDIRECT_LOOP
from gistmill.ingest.update_policy import REDIRECTS, CrawlResult
from gistmill.page import Response
from gistmill.processors.limits import MEGABYTE
from gistmill.processors.logout import is_logout_url
from gistmill.urls import get_origin, is_http_url, resolve_url

if TYPE_CHECKING:
    from playwright import async_api

#: The resource types that a run downloads once, and those that each page requests again.
STATIC_TYPES, DATA_TYPES = ("script", "stylesheet"), ("xhr", "fetch")
MAX_CACHED_BYTES = 64 * MEGABYTE


class ResourceLoader:
    def __init__(self, fetcher: Fetcher) -> None:
        self._fetcher = fetcher
        self._cache: dict[tuple[str, str], Response] = {}
        self._cached_bytes = 0

    async def load(self, request: async_api.Request, page_url: str, seed: str) -> Response:
        """Return the response after any redirects. Raises FetchError."""
        key = get_origin(page_url), request.url
        if response := self._cache.get(key):
            return response
        converted = Request(
            request.url,
            request.headers,
            method=request.method,
            body=request.post_data_buffer or b"",
        )
        response = await self._follow_redirects(converted, page_url, seed)
        if request.resource_type in STATIC_TYPES and response.status == 200:
            if self._cached_bytes > MAX_CACHED_BYTES:
                self._cache, self._cached_bytes = {}, 0
            self._cache[key] = response
            self._cached_bytes += len(response.body)
        return response

    async def _follow_redirects(self, request: Request, page_url: str, seed: str) -> Response:
        """The browser would follow a redirect without interception, so it never sees one."""
        for _ in range(MAX_REDIRECTS + 1):
            response = await self._send(request, page_url, seed)
            if response.status not in REDIRECTS or "location" not in response.headers:
                return response
            url = resolve_url(response.headers["location"], request.url)
            headers = request.headers if get_origin(url) == get_origin(request.url) else {}
            keeps_method = response.status in (307, 308)
            request = (
                replace(request, url=url, headers=headers)
                if keeps_method
                else Request(url, headers)
            )
        raise FetchError(REDIRECT_LOOP)

    async def _send(self, request: Request, page_url: str, seed: str) -> Response:
        credentials = self._fetcher.credentials
        # Another origin's page must not read, with the credentials, what its visitors cannot.
        configured = (
            credentials.get_headers(request.url) if credentials.get_headers(page_url) else {}
        )
        if not is_http_url(request.url) or (configured and is_logout_url(request.url)):
            raise FetchError(CrawlResult("skipped", "it is not an http(s) URL, or it logs out"))
        headers = {
            name.lower(): value for name, value in (*request.headers.items(), *configured.items())
        }
        return await self._fetcher.send(replace(request, headers=headers), seed)
