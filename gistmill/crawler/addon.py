"""The add-on for a Scrapy project's own spiders. It changes no request and fails no crawl."""

import asyncio
import logging
import threading
from collections.abc import AsyncIterator
from concurrent.futures import Future
from typing import Any, ClassVar, Self
from weakref import WeakKeyDictionary

from itemadapter import ItemAdapter, is_item
from scrapy import Request, http, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.settings import BaseSettings
from scrapy.utils.asyncio import is_asyncio_available
from twisted.internet.defer import Deferred

from gistmill.crawler.addon_settings import load_addon_config, load_item_mapping
from gistmill.crawler.fetch.scrapy_responses import convert_headers, convert_response
from gistmill.crawler.items import build_text_response, convert_item
from gistmill.entry import Entry
from gistmill.errors import GistmillError, describe_error
from gistmill.ingest.embedded_indexer import EmbeddedIndexer, IndexingResult
from gistmill.ingest.privacy import protect_response
from gistmill.page import OK_STATUSES, Response
from gistmill.urls import get_robots_url, normalize_url, strip_secrets

logger = logging.getLogger("gistmill")

#: Next to the engine, so it sees each response first and each item last.
PRIORITY = 10


class Addon:
    def update_settings(self, settings: BaseSettings) -> None:
        settings["SPIDER_MIDDLEWARES"][IndexingMiddleware] = PRIORITY


async def entry_for(response: http.Response) -> Entry | None:
    """A response's entry, or None if it has none. The page is processed once, whoever asks."""
    if not IndexingMiddleware.instances:
        if IndexingMiddleware.is_disabled:
            return None
        raise GistmillError('entry_for needs the add-on: ADDONS = {"gistmill.Addon": 500}')
    owners = (each for each in IndexingMiddleware.instances if response in each.results)
    return await next(owners, IndexingMiddleware.instances[-1]).get_entry(response)


class IndexingMiddleware:
    instances: ClassVar[list[IndexingMiddleware]] = []
    is_disabled: ClassVar[bool] = False

    def __init__(self, crawler: Crawler) -> None:
        settings = crawler.settings
        self._stats = crawler.stats
        self._field = settings.get("GISTMILL_ITEM_FIELD")
        self._text_field = settings.get("GISTMILL_ITEM_TEXT_FIELD")
        config = load_addon_config(settings, crawler.spider)
        self._mapping = load_item_mapping(settings)
        is_indexing = bool(settings.get("GISTMILL_INDEX"))
        self._is_indexing_responses = is_indexing and not self._mapping
        name = (crawler.spider or crawler.spidercls).name
        self._indexer = EmbeddedIndexer(config, name, is_indexing=is_indexing)
        self._stats_lock = threading.Lock()
        self._warned_types: set[str] = set()
        #: Each response that went to a spider, with its work once that has begun.
        self.results: WeakKeyDictionary[http.Response, Future[IndexingResult] | None] = (
            WeakKeyDictionary()
        )
        self.instances.append(self)
        crawler.signals.connect(self._close, signals.spider_closed)
        if self._mapping:
            crawler.signals.connect(self._index_item, signals.item_scraped)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        try:
            return cls(crawler)
        except (GistmillError, ValueError) as error:
            logger.error("gistmill is off for this crawl: %s", error)
            crawler.stats.inc_value("gistmill/errors")
            cls.is_disabled = True
            raise NotConfigured(str(error)) from None

    def process_spider_input(self, response: http.Response) -> None:
        self.results.setdefault(response, None)
        if self._is_indexing_responses:
            self._submit_response(response)

    async def process_spider_output(
        self, response: http.Response, result: AsyncIterator[Any]
    ) -> AsyncIterator[Any]:
        async for output in result:
            if self._field and not isinstance(output, Request) and is_item(output):
                await self._set_summary_field(ItemAdapter(output), response)
            yield output
        # Scrapy stops fetching while too many responses wait here.
        if future := self.results.get(response):
            await _await_future(future)

    async def get_entry(self, response: http.Response) -> Entry | None:
        future = self._submit_response(response)
        return (await _await_future(future)).load_entry() if future else None

    def _submit_response(self, response: http.Response) -> Future[IndexingResult] | None:
        if not self.results.get(response) and _is_indexable(response):
            page = _convert_page(response)
            if self._mapping:
                future = self._indexer.process(page)
            else:
                future = self._indexer.submit(page)
                future.add_done_callback(lambda done: self._record_result(page.url, done.result()))
            self.results[response] = future
        return self.results.get(response)

    async def _index_item(self, item: Any, response: Any) -> None:
        """Index an item that has passed the pipelines. Scrapy waits, which bounds the backlog."""
        assert self._mapping
        # An item from `start` has no response, and one from an errback has a failure.
        source, request_headers = Response(""), {}
        if isinstance(response, http.Response):
            if _is_opted_out(response):
                return
            source = convert_response(response, response.url)
            request_headers = _get_request_headers(response)
        try:
            page = convert_item(item, self._mapping, source, request_headers)
        except Exception as error:
            origin = f"An item from {strip_secrets(normalize_url(source.url)) or 'the spider'}"
            self._record_result(origin, IndexingResult("failed", describe_error(error)))
        else:
            self._record_result(page.url, await _await_future(self._indexer.submit(page)))

    async def _set_summary_field(self, item: ItemAdapter, response: http.Response) -> None:
        if item.get(self._field) or _is_opted_out(response):
            return
        if self._text_field:
            page = build_text_response(response.url, item.get(self._text_field))
            result = await _await_future(self._indexer.process(page))
            if result.outcome == "failed":
                self._record_result(strip_secrets(normalize_url(page.url)), result)
            entry = result.load_entry()
        else:
            entry = await self.get_entry(response)
        try:
            item[self._field] = entry.summary if entry else None
            self._stats.inc_value("gistmill/items")
        except (KeyError, AttributeError, TypeError, ValueError) as error:
            self._stats.inc_value("gistmill/errors")
            if (kind := type(item.item).__name__) not in self._warned_types:
                self._warned_types.add(kind)
                logger.warning("Cannot set %r on %s: %s", self._field, kind, describe_error(error))

    def _record_result(self, url: str, result: IndexingResult) -> None:
        with self._stats_lock:
            self._stats.inc_value(f"gistmill/{result.outcome}")
        if result.outcome == "failed":
            logger.warning("%s: %s", url, result.reason)

    async def _close(self) -> None:
        self.instances.remove(self)
        if error_message := await _await_future(self._indexer.close()):
            logger.error("%s", error_message)


def _is_opted_out(response: http.Response) -> bool:
    return bool(response.request) and response.meta.get("gistmill") is False


def _is_indexable(response: http.Response) -> bool:
    method = response.request.method if response.request else "GET"
    url = normalize_url(response.url)
    is_page = url not in ("", get_robots_url(url))
    return (
        is_page
        and response.status in OK_STATUSES
        and method == "GET"
        and not _is_opted_out(response)
    )


def _convert_page(response: http.Response) -> Response:
    source = convert_response(response, response.url)
    return protect_response(source, _get_request_headers(response))


def _get_request_headers(response: http.Response) -> dict[str, str]:
    return convert_headers(response.request.headers) if response.request else {}


async def _await_future[T](future: Future[T]) -> T:
    """Wait for a thread's result, under whichever reactor the project runs."""
    if is_asyncio_available():
        return await asyncio.shield(asyncio.wrap_future(future))
    from twisted.internet import reactor

    ready: Deferred[None] = Deferred()
    future.add_done_callback(lambda _: reactor.callFromThread(ready.callback, None))
    await ready
    return future.result()
