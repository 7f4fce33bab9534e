"""A Chromium process that starts on first use, and again after a crash."""

import asyncio
import os
import shutil
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from importlib.util import find_spec
from typing import TYPE_CHECKING

from gistmill.config import Config
from gistmill.crawler.fetch.downloader import get_user_agent
from gistmill.errors import ConfigError, MissingExtraError

if TYPE_CHECKING:
    from playwright import async_api

EXECUTABLE_NAMES = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable")
#: The browser resolves no host, so it reaches the network only through intercepted requests.
ARGUMENTS = (
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--no-proxy-server",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--disable-quic",
    "--disable-gpu",
)
OPEN_TIMEOUT, CLOSE_TIMEOUT = 30, 5


def find_executable(config: Config) -> str:
    """Return Chromium's path, or "" if no page is rendered. Raises ConfigError if it is missing."""
    if all(rule.render == "never" for rule in config.rules):
        return ""
    if not find_spec("playwright"):
        raise MissingExtraError("fetch.render", "browser")
    names = (config.fetch.browser,) if config.fetch.browser else EXECUTABLE_NAMES
    if path := next(filter(None, map(shutil.which, names)), None):
        return path
    raise ConfigError(
        f"fetch.render needs Chromium, but found no executable {names[0]!r};"
        " install it, or give its path as fetch.browser"
    )


class Browser:
    def __init__(self, config: Config) -> None:
        self._executable = find_executable(config)
        self._user_agent = get_user_agent(config.fetch)
        self._playwright: async_api.Playwright | None = None
        self._process: async_api.Browser | None = None
        self._launch_lock = asyncio.Lock()

    @asynccontextmanager
    async def open_context(self) -> AsyncIterator[async_api.BrowserContext]:
        """Yield a context that shares no cookies or storage with any other."""
        from playwright.async_api import Error

        try:
            context = await self._create_context()
        except Error, TimeoutError:
            # A crashed process may count as connected until a call to it has failed.
            context = await self._create_context()
        try:
            yield context
        finally:
            with suppress(Error, TimeoutError):
                await asyncio.wait_for(context.close(), CLOSE_TIMEOUT)

    async def close(self) -> None:
        """Stop Playwright's driver, which ends the browser, as it does when this process dies."""
        if self._playwright:
            await self._playwright.stop()

    async def _create_context(self) -> async_api.BrowserContext:
        process = await self._get_process()
        async with asyncio.timeout(OPEN_TIMEOUT):
            return await process.new_context(
                user_agent=self._user_agent, accept_downloads=False, service_workers="block"
            )

    async def _get_process(self) -> async_api.Browser:
        from playwright.async_api import Error, async_playwright

        async with self._launch_lock:
            self._playwright = self._playwright or await async_playwright().start()
            if not (self._process and self._process.is_connected()):
                try:
                    self._process = await self._playwright.chromium.launch(
                        executable_path=self._executable,
                        args=ARGUMENTS,
                        # Chromium refuses to run as root with its sandbox.
                        chromium_sandbox=not (hasattr(os, "geteuid") and os.geteuid() == 0),
                    )
                except Error as error:
                    if self._process:
                        raise  # It has started before, so only the current page fails.
                    cause = error.message.partition("\n")[0]
                    raise ConfigError(f"cannot start {self._executable}: {cause}") from None
            return self._process
