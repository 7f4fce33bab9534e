"""Fetch a URL through a downloader, with credentials, address checks, throttling and retries."""

import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace

from gistmill.crawler.fetch.credentials import Credentials
from gistmill.crawler.fetch.downloader import Downloader, FetchError, Request
from gistmill.crawler.fetch.resolver import DnsResolver
from gistmill.crawler.fetch.throttle import Throttle, parse_retry_after
from gistmill.ingest.privacy import protect_response
from gistmill.ingest.update_policy import CrawlResult, get_redirect_url
from gistmill.page import Response
from gistmill.pipeline.parse import ParseStage
from gistmill.urls import get_origin, resolve_url, strip_secrets

MAX_ATTEMPTS = 3
MAX_REDIRECTS = 10
#: Status codes that trigger host-wide backoff. 500 is excluded: it is usually specific to one URL.
OVERLOADED = (408, 429, 502, 503, 504)


def is_server_error(response: Response) -> bool:
    return response.status >= 500 or response.status in OVERLOADED


@dataclass
class Fetcher:
    downloader: Downloader
    throttle: Throttle
    resolver: DnsResolver
    credentials: Credentials
    parse_stage: ParseStage

    async def fetch(
        self, url: str, seed: str, headers: Mapping[str, str] = {}, *, is_page: bool = False
    ) -> Response:
        """Return the last attempt's response.

        A page's body is skipped if its type is unsupported.
        """
        request = Request(url, {**self.credentials.get_headers(url), **headers})
        if is_page:
            request = replace(request, accepts_body=self.parse_stage.may_be_supported)
        response = await self.send(request, seed)
        if is_page and not is_server_error(response):
            self.throttle.get_host(get_origin(url)).last_good_url = url
        # Cookies that the site itself set during a redirect chain are no credential.
        return protect_response(response, self.credentials.get_headers(url))

    async def send(self, request: Request, seed: str) -> Response:
        """Return the last attempt's response to `request`, to which no credentials are added."""
        for attempts_left in reversed(range(MAX_ATTEMPTS if request.method == "GET" else 1)):
            try:
                if not is_server_error(response := await self._send_once(request, seed)):
                    break
            except FetchError as error:
                if not (error.is_transient and attempts_left):
                    raise
        return response

    async def follow_redirects(
        self,
        url: str,
        seed: str,
        may_follow: Callable[[str], bool] = lambda url: True,
        *,
        is_page: bool = False,
    ) -> Response:
        """Fetch `url` and its redirects, keeping the cookies that they set for this chain only.

        The result is a redirect if `may_follow` rejects its target, or after MAX_REDIRECTS.
        """
        cookies_by_origin: dict[str, dict[str, str]] = {}
        for _ in range(MAX_REDIRECTS + 1):
            cookies = cookies_by_origin.setdefault(get_origin(url), {})
            pairs = [self.credentials.get_headers(url).get("Cookie", ""), *cookies.values()]
            headers = {"Cookie": "; ".join(filter(None, pairs))} if cookies else {}
            response = await self.fetch(url, seed, headers, is_page=is_page)
            for line in response.headers.get("set-cookie", "").splitlines():
                cookies[line.partition("=")[0]] = line.partition(";")[0].strip()
            if not (target := get_redirect_url(response)) or not may_follow(target):
                break
            # Normalization removes session parameters, which the site may require.
            exact = resolve_url(response.headers["location"], url).partition("#")[0]
            url = exact if exact.startswith(get_origin(target) + "/") else target
        return response

    async def _send_once(self, request: Request, seed: str) -> Response:
        host = self.throttle.get_host(get_origin(request.url))
        addresses = await self.resolver.resolve(request.url)
        is_loopback = bool(addresses) and all(address.is_loopback for address in addresses)
        try:
            async with host.acquire_request_slot(is_loopback=is_loopback):
                sent_at = time.monotonic()
                response = await self._download(request, seed)
        except FetchError as error:
            if error.is_transient and await host.record_failure(sent_at):
                await self._probe_host(request.url, seed)
            raise
        if response.status not in OVERLOADED:
            host.record_success(time.monotonic() - sent_at)
            return response
        retry_after = parse_retry_after(response.headers.get("retry-after", ""))
        if (
            await host.record_failure(sent_at, retry_after)
            and not retry_after
            and response.status != 429
        ):
            await self._probe_host(request.url, seed)
        return response

    async def _probe_host(self, url: str, seed: str) -> None:
        """Reset the backoff if a page that worked before still does."""
        host = self.throttle.get_host(get_origin(url))
        if host.needs_probe:
            request = Request(host.last_good_url, self.credentials.get_headers(url))
            with suppress(FetchError):
                if (await self._download(request, seed)).status not in OVERLOADED:
                    host.reset_backoff()

    async def _download(self, request: Request, seed: str) -> Response:
        if not self.credentials.has_proxy and not await self.resolver.resolve(request.url):
            raise FetchError(
                CrawlResult("failed", "its host name is not in DNS"), is_transient=True
            )
        if not await self.resolver.authorize(request.url, seed):
            reason = (
                f"{get_origin(request.url)} is a private address, and {strip_secrets(seed)} is not"
            )
            raise FetchError(CrawlResult("skipped", reason))
        return await self.downloader.download(request)
