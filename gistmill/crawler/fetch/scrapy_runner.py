"""Run a coroutine inside Scrapy's event loop, with a downloader and safe settings."""

import asyncio
import sys
from collections.abc import AsyncIterator, Callable, Coroutine
from typing import Any

from scrapy import Spider
from scrapy.crawler import AsyncCrawlerProcess
from twisted.internet._resolver import GAIResolver
from twisted.web._newclient import HTTPParser

from gistmill.config import Config
from gistmill.config.variables import expand_variables
from gistmill.crawler.fetch.downloader import ACCEPT, MAX_HEADER_BYTES, Downloader, get_user_agent
from gistmill.crawler.fetch.resolver import DnsResolver
from gistmill.crawler.fetch.scrapy_downloader import (
    DecompressionMiddleware,
    HttpsHandler,
    ScrapyDownloader,
)
from gistmill.errors import ConfigError, describe_error
from gistmill.processors.limits import MAX_BYTES

_MIDDLEWARES = "scrapy.downloadermiddlewares"


def build_settings(config: Config) -> dict[str, Any]:
    fetch = config.fetch
    return {
        "USER_AGENT": get_user_agent(fetch),
        "DEFAULT_REQUEST_HEADERS": {"Accept": ACCEPT},
        "CONCURRENT_REQUESTS": fetch.concurrency,
        "CONCURRENT_REQUESTS_PER_DOMAIN": fetch.per_host,
        "DOWNLOAD_TIMEOUT": fetch.timeout,
        "DOWNLOAD_MAXSIZE": MAX_BYTES,
        "DOWNLOAD_VERIFY_CERTIFICATES": True,
        "DOWNLOAD_HANDLERS": {
            "https": HttpsHandler,
            **dict.fromkeys(("data", "file", "ftp", "s3")),
        },
        # The dispatcher bounds memory by counting pages.
        "RESPONSE_MAX_ACTIVE_SIZE": 0,
        # None of Scrapy's own extensions is needed, and two of them listen on ports.
        "EXTENSIONS_BASE": {},
        "SPIDER_MIDDLEWARES_BASE": {},
        # Scope, robots.txt, credentials, retries and redirects are decided once, above Scrapy.
        "DOWNLOADER_MIDDLEWARES_BASE": {
            f"{_MIDDLEWARES}.downloadtimeout.DownloadTimeoutMiddleware": 350,
            f"{_MIDDLEWARES}.defaultheaders.DefaultHeadersMiddleware": 400,
            f"{_MIDDLEWARES}.useragent.UserAgentMiddleware": 500,
            DecompressionMiddleware: 590,
            f"{_MIDDLEWARES}.httpproxy.HttpProxyMiddleware": 750,
            f"{_MIDDLEWARES}.httpcache.HttpCacheMiddleware": 900,
        },
        "LOG_ENABLED": False,
        "LOG_LEVEL": "WARNING",
        "STATS_DUMP": False,
        **config.scrapy,
    }


def run_with_scrapy[T](
    work: Callable[[Downloader], Coroutine[Any, Any, T]], config: Config, resolver: DnsResolver
) -> T:
    """Return the result of `work`, or raise its exception. A process can call this only once."""
    sys.modules.setdefault("aiodns", None)  # type: ignore[arg-type]  # It bypasses the resolver.
    proxy = expand_variables(config.fetch.proxy)
    HTTPParser.MAX_LENGTH = MAX_HEADER_BYTES
    process = AsyncCrawlerProcess(build_settings(config))
    tasks: list[asyncio.Task[T]] = []

    class GistmillSpider(Spider):
        name = "gistmill"

        async def start(self) -> AsyncIterator[Any]:
            from twisted.internet import reactor

            _install_resolver(resolver, reactor)
            task = asyncio.create_task(work(ScrapyDownloader(self.crawler, proxy)))
            tasks.append(task)
            await asyncio.wait([task])
            if task.cancelled() or task.exception():
                reactor.getThreadPool().stop()
                reactor.crash()  # type: ignore[misc]  # Do not wait for slow responses.
            return
            yield  # Scrapy requires a generator, although its scheduler gets no request.

    crawling = process.crawl(GistmillSpider)
    process.start(install_signal_handlers=False)
    if not tasks:
        error = crawling.exception() or RuntimeError("it stopped at once")
        raise ConfigError(f"Scrapy cannot start with these settings: {describe_error(error)}")
    if not tasks[0].done():
        raise KeyboardInterrupt
    return tasks[0].result()


def _install_resolver(resolver: DnsResolver, reactor: Any) -> None:
    """Make every download handler connect to checked addresses, whatever Scrapy's settings are."""

    async def getaddrinfo(host: str, port: int, **hints: int) -> Any:
        return await asyncio.to_thread(resolver.getaddrinfo, host, port, **hints)

    blocking_getaddrinfo: Any = resolver.getaddrinfo
    reactor.installNameResolver(GAIResolver(reactor, getaddrinfo=blocking_getaddrinfo))
    vars(asyncio.get_running_loop())["getaddrinfo"] = getaddrinfo
