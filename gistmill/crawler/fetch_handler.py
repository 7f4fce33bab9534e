"""Handle one item: check that it may be fetched, fetch it, submit it and follow its links."""

import asyncio
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace

from gistmill.crawler.fetch.downloader import FetchError
from gistmill.crawler.fetch.fetcher import Fetcher
from gistmill.crawler.fetch.robots import RobotsTxtCache
from gistmill.crawler.frontier.base import FetchItem, Frontier
from gistmill.crawler.known_urls import TRAP_LIMIT
from gistmill.crawler.link_scheduler import LinkScheduler
from gistmill.crawler.redirects import REDIRECT_LOOP, check_redirect
from gistmill.crawler.render.renderer import Renderer
from gistmill.crawler.seed_resolver import SeedResolver
from gistmill.index import CrawlRecord
from gistmill.index.factory import is_remote_index
from gistmill.ingest.indexer import Indexer, Submission
from gistmill.ingest.transitions import FetchContext
from gistmill.ingest.update_policy import (
    NOT_MODIFIED,
    CrawlResult,
    build_pending_result,
    classify_redirect_response,
    get_conditional_headers,
    get_redirect_url,
)
from gistmill.page import Response
from gistmill.processors.logout import is_logout_url
from gistmill.urls import detect_endless_path, get_origin, strip_secrets

#: The `repeat_id` of a second attempt at a redirect loop, this time with the cookies that it sets.
WITH_COOKIES = "cookies"


class FetchHandler:
    def __init__(
        self,
        frontier: Frontier,
        scheduler: LinkScheduler,
        fetcher: Fetcher,
        renderer: Renderer,
        indexer: Indexer,
    ) -> None:
        self._frontier, self._scheduler = frontier, scheduler
        self._fetcher, self._indexer, self._limits = fetcher, indexer, fetcher.throttle.limits
        self._renderer = renderer
        self.robots = RobotsTxtCache(fetcher)
        self._seeds = SeedResolver(frontier, scheduler, fetcher, self.robots, indexer)

    async def handle(self, item: FetchItem, on_fetched: Callable[[], None]) -> None:
        if item.seed not in self._scheduler.seed_scopes:
            await self._scheduler.refresh_scope()
        if item.kind == "sitemap":
            with suppress(FetchError):
                await self._seeds.read_sitemap(item)
            return
        previous, depths = await self._get_record(item.url), self._scheduler.depths
        is_seen = item.url in depths or (previous and previous.run_id == self._frontier.run_id)
        if item.kind == "deep" and is_seen:
            return  # A shorter path has reached it.
        item = replace(item, depth=min(item.depth, depths.get(item.url, item.depth)))
        context = FetchContext(
            item.url,
            "http",
            item.seed,
            previous,
            item.depth,
            item.referrer,
            has_credentials=bool(item.secret_url)
            or self._fetcher.credentials.are_sent_to(item.url),
            has_url_secret=bool(item.secret_url),
        )
        try:
            await self._check_allowed(item, context)
            future = self._indexer.submit(context, await self._fetch_page(item, previous))
        except FetchError as error:
            future = self._indexer.submit_result(context, error.result)
        on_fetched()
        await self._follow_links(item, context, await asyncio.wrap_future(future))

    async def _get_record(self, url: str) -> CrawlRecord | None:
        store = self._indexer.store
        if is_remote_index(store.location):
            return await asyncio.to_thread(store.get_record, url)
        return store.get_record(url)  # This is faster than a handoff to another thread.

    async def _check_allowed(self, item: FetchItem, context: FetchContext) -> None:
        """Raise FetchError if the config, a limit or robots.txt forbids the fetch."""
        if reason := self._scheduler.scope.get_exclusion_reason(item.url):
            raise FetchError(CrawlResult("skipped", reason, "configured"))
        if item.kind == "deep":
            reason = f"over {self._limits.max_depth} links from the start"
            raise FetchError(CrawlResult("skipped", reason, limit="max_depth"))
        if reason := detect_endless_path(item.url):
            raise FetchError(CrawlResult("skipped", reason, limit="endless path"))
        if self._scheduler.is_trap(item.url):
            reason = "URLs of this pattern yield only duplicates"
            raise FetchError(CrawlResult("skipped", reason, limit=TRAP_LIMIT))
        if context.has_credentials and item.kind != "seed" and is_logout_url(item.url):
            raise FetchError(CrawlResult("skipped", "it is a logout link"))
        await self.robots.check_allowed(item.url, item.seed)
        if not (
            item.repeat_id or await self._frontier.consume_page_quota(item, self._limits.max_pages)
        ):
            raise FetchError(build_pending_result("max_pages"))

    async def _fetch_page(self, item: FetchItem, previous: CrawlRecord | None) -> Response:
        url = item.secret_url or item.url
        headers = get_conditional_headers(previous, self._indexer.get_fingerprint(item.url))
        response = await self._fetcher.fetch(url, item.seed, headers, is_page=True)
        if response.status == NOT_MODIFIED and _has_other_validator(response, headers):
            response = await self._fetcher.fetch(url, item.seed, is_page=True)
        response = await self._renderer.render_if_needed(response, item.seed)
        target = strip_secrets(get_redirect_url(response))
        if target == item.url or (target and item.repeat_id == WITH_COOKIES):
            # The site requires a cookie or a session parameter that its redirects provide.
            response = await self._fetcher.follow_redirects(
                url, item.seed, lambda hop: get_origin(hop) == get_origin(url), is_page=True
            )
            if response.url != item.url or get_redirect_url(response):
                raise FetchError(REDIRECT_LOOP)
            response = await self._renderer.render_if_needed(response, item.seed)
        elif failure := target and check_redirect(
            item, classify_redirect_response(response), previous
        ):
            if target in item.redirect_chain:
                await self._retry_with_cookies(item, target)
            raise FetchError(failure)
        return replace(response, followed=True)

    async def _retry_with_cookies(self, item: FetchItem, url: str) -> None:
        chain = item.redirect_chain[: item.redirect_chain.index(url)]
        retry = replace(item, url=url, redirect_chain=chain, secret_url="", repeat_id=WITH_COOKIES)
        await self._frontier.add([retry])

    async def _follow_links(
        self, item: FetchItem, context: FetchContext, submission: Submission
    ) -> None:
        result, record = submission.result, submission.update.record
        # A meta refresh is known only after processing, so redirects are checked here too.
        failure = check_redirect(item, result, context.previous) if result.redirect_url else None
        if failure:
            await asyncio.wrap_future(self._indexer.submit_result(context, failure))
        elif result.redirect_url:
            await self._follow_redirect(item, result.redirect_url)
            return
        outlinks = record.outlinks if result.outlinks is None else result.outlinks
        text_hash = record.text_hash if result.outcome in ("indexed", "unchanged") else ""
        if item.kind == "seed":
            error = failure.reason if failure else record.error
            await self._seeds.register_scope(item, error, outlinks, text_hash)
        if result.outlinks or not result.limit:
            await self._scheduler.add_page_links(item, outlinks, text_hash)

    async def _follow_redirect(self, item: FetchItem, target: str) -> None:
        url = strip_secrets(target)
        redirect_item = replace(
            item,
            url=url,
            secret_url=target if target != url else "",
            referrer=item.url,
            redirect_chain=(*item.redirect_chain, item.url),
            repeat_id="",
        )
        if item.kind != "seed":
            await self._scheduler.add_links([target], redirect_item)
        elif not await self._frontier.add([redirect_item]):  # Another item fetches the target.
            await self._seeds.register_scope(redirect_item)


def _has_other_validator(response: Response, conditions: Mapping[str, str]) -> bool:
    """Return whether a 304 describes another version than the stored one, as after an outage."""
    if etag := conditions.get("If-None-Match"):
        # Servers add weakness and encoding markers to an ETag inconsistently.
        stored, current = (
            value.removeprefix("W/").strip('"').removesuffix("-gzip")
            for value in (etag, response.headers.get("etag", etag))
        )
        return stored != current
    last_modified = conditions.get("If-Modified-Since")
    return response.headers.get("last-modified", last_modified) != last_modified
