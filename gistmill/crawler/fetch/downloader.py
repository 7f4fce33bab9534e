"""The interface between the fetcher and an HTTP client."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from string import printable
from typing import Protocol
from urllib.parse import quote

from gistmill import __version__
from gistmill.config import Fetch
from gistmill.errors import describe_error
from gistmill.ingest.update_policy import CrawlResult
from gistmill.page import Response
from gistmill.processors.limits import TOO_LARGE

ACCEPT = "text/html,application/xhtml+xml,*/*;q=0.8"
#: Browsers accept far longer header lines than HTTP libraries do by default.
MAX_HEADER_BYTES = 256 << 10

OVERSIZED_RESULT = CrawlResult("skipped", TOO_LARGE, limit="size")
REFUSED_RESULT = CrawlResult("failed", "connection refused")
INTERRUPTED_RESULT = CrawlResult("failed", "the connection broke during the response")
UNVERIFIED_RESULT = CrawlResult(
    "failed", "its TLS certificate cannot be verified; fetch.ca_bundle can name its authority"
)


@dataclass(frozen=True, slots=True)
class Request:
    url: str
    headers: Mapping[str, str]
    #: Receives the response without its body. If it returns False, the body is not downloaded.
    accepts_body: Callable[[Response], bool] = lambda response: True
    #: Only a rendered page's scripts make requests other than GET.
    method: str = "GET"
    body: bytes = b""


class FetchError(Exception):
    """A request has no response. `result` gives the reason."""

    def __init__(self, result: CrawlResult, *, is_transient: bool = False) -> None:
        super().__init__(result.reason)
        self.result, self.is_transient = result, is_transient


def get_user_agent(fetch: Fetch) -> str:
    return fetch.user_agent or f"gistmill/{__version__} (search indexer)"


def build_timeout_result(timeout: float) -> CrawlResult:
    reason = f"timed out: no complete response within the timeout of {timeout:g} s"
    return CrawlResult("failed", reason, limit="timeout")


def build_network_error_result(error: Exception) -> CrawlResult:
    """The error may repeat the request's URL, so its query, which can have secrets, is removed."""
    return CrawlResult("failed", re.sub(r"\?\S+", "", describe_error(error))[:300])


def decode_headers(pairs: Iterable[tuple[bytes, bytes]]) -> dict[str, str]:
    """A redirect target is percent-encoded, which preserves its bytes in any encoding."""
    return Response.join_headers(
        (
            name.decode("latin-1"),
            quote(value, printable)
            if name.lower() == b"location"
            else value.decode(errors="replace"),
        )
        for name, value in pairs
    )


class Downloader(Protocol):
    #: The maximum number of concurrent requests.
    concurrency: int

    async def download(self, request: Request) -> Response:
        """Make one request, without retries or redirects. Raises FetchError."""
