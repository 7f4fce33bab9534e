"""Run a coroutine with the downloader that the config needs."""

import asyncio
import os
import signal
from collections.abc import Callable, Coroutine
from pathlib import Path
from typing import Any

import certifi

from gistmill.config import Config
from gistmill.crawler.fetch.credentials import has_proxy
from gistmill.crawler.fetch.downloader import Downloader
from gistmill.crawler.fetch.resolver import DnsResolver
from gistmill.errors import ConfigError

_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)


def run_with_downloader[T](
    work: Callable[[Downloader], Coroutine[Any, Any, T]], config: Config, resolver: DnsResolver
) -> T:
    """Return the result of `work`, or raise its exception, or KeyboardInterrupt after a signal."""

    async def run_until_signal(downloader: Downloader) -> T:
        task = asyncio.create_task(work(downloader))
        for number in _STOP_SIGNALS:
            signal.signal(number, lambda *_: task.get_loop().call_soon_threadsafe(task.cancel))
        return await task

    async def run_with_aiohttp() -> T:
        from gistmill.crawler.fetch.aiohttp_downloader import open_downloader

        async with open_downloader(config.fetch, resolver) as downloader:
            return await run_until_signal(downloader)

    _set_ca_bundle(config.fetch.ca_bundle)
    handlers = {number: signal.getsignal(number) for number in _STOP_SIGNALS}
    try:
        if config.scrapy or has_proxy(config.fetch):
            from gistmill.crawler.fetch.scrapy_runner import run_with_scrapy

            return run_with_scrapy(run_until_signal, config, resolver)
        return asyncio.run(run_with_aiohttp())
    except asyncio.CancelledError:
        raise KeyboardInterrupt from None
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)


def _set_ca_bundle(ca_bundle: str) -> None:
    """Set OpenSSL's trusted authorities, which some systems do not provide."""
    if ca_bundle and not Path(ca_bundle).is_file():
        raise ConfigError(f"fetch.ca_bundle: there is no file {ca_bundle}")
    os.environ["SSL_CERT_FILE"] = ca_bundle or os.environ.get("SSL_CERT_FILE") or certifi.where()
