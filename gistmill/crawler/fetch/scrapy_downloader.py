"""The downloader that uses Scrapy's engine, with its middlewares and download handlers."""

import re

import scrapy
from scrapy import exceptions, http, signals
from scrapy.core.downloader.handlers.http11 import HTTP11DownloadHandler
from scrapy.crawler import Crawler
from twisted.web.client import HostnameCachingHTTPSPolicy

from gistmill.crawler.fetch.downloader import (
    INTERRUPTED_RESULT,
    OVERSIZED_RESULT,
    REFUSED_RESULT,
    UNVERIFIED_RESULT,
    FetchError,
    Request,
    build_network_error_result,
    build_timeout_result,
)
from gistmill.crawler.fetch.scrapy_responses import convert_headers, convert_response
from gistmill.errors import Unreadable
from gistmill.ingest.update_policy import CrawlResult
from gistmill.page import Response
from gistmill.processors.decompression import ACCEPT_ENCODING, decode_content
from gistmill.urls import get_origin

_RESULTS: dict[type[Exception], CrawlResult] = {
    exceptions.DownloadConnectionRefusedError: REFUSED_RESULT,
    exceptions.ResponseDataLossError: INTERRUPTED_RESULT,
}


class ScrapyDownloader:
    def __init__(self, crawler: Crawler, proxy: str) -> None:
        self._crawler = crawler
        self._meta = {"proxy": proxy} if proxy else {}
        self.concurrency = crawler.settings.getint("CONCURRENT_REQUESTS")
        crawler.signals.connect(self._stop_unaccepted_body, signals.headers_received)

    async def download(self, request: Request) -> Response:
        meta = {"accepts_body": request.accepts_body, "download_slot": get_origin(request.url)}
        scrapy_request = scrapy.Request(
            request.url,
            method=request.method,
            headers=request.headers,
            body=request.body,
            meta=meta | self._meta,
        )
        try:
            response = await self._crawler.engine.download_async(scrapy_request)
        except Exception as error:
            raise _convert_error(
                error, self._crawler.settings.getfloat("DOWNLOAD_TIMEOUT")
            ) from None
        return convert_response(response, request.url)

    def _stop_unaccepted_body(
        self, headers: http.Headers, body_length: object, request: scrapy.Request
    ) -> None:
        accepts_body = request.meta.get("accepts_body") if body_length != 0 else None
        if accepts_body and not accepts_body(Response(request.url, b"", convert_headers(headers))):
            raise exceptions.StopDownload(fail=False)


class HttpsHandler(HTTP11DownloadHandler):
    """Reuses each host's TLS context, which Scrapy would build again for every connection."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._contextFactory = HostnameCachingHTTPSPolicy(self._contextFactory)  # type: ignore[arg-type]


class DecompressionMiddleware:
    """Replaces Scrapy's HttpCompressionMiddleware, which accepts a truncated stream."""

    def process_request(self, request: scrapy.Request) -> None:
        request.headers.setdefault("Accept-Encoding", ACCEPT_ENCODING)

    def process_response(self, request: scrapy.Request, response: http.Response) -> http.Response:
        if encodings := response.headers.getlist("Content-Encoding"):
            body = b"" if "download_stopped" in response.flags else response.body
            response = response.replace(
                body=decode_content(body, b",".join(encodings).decode("latin-1"))
            )
            del response.headers["Content-Encoding"]
        return response


def _convert_error(error: Exception, timeout: float) -> FetchError:
    if isinstance(error, Unreadable | exceptions.DownloadCancelledError | exceptions.IgnoreRequest):
        if isinstance(error, Unreadable) or re.search("MAXSIZE|max size", str(error)):
            return FetchError(OVERSIZED_RESULT)
        return FetchError(CrawlResult("skipped", f"a Scrapy middleware ignored it: {error}"))
    if isinstance(error, exceptions.DownloadTimeoutError):
        return FetchError(build_timeout_result(timeout), is_transient=True)
    if re.search("certificate|VerificationError", str(error)):
        return FetchError(UNVERIFIED_RESULT)
    return FetchError(
        _RESULTS.get(type(error)) or build_network_error_result(error), is_transient=True
    )
