"""The redirects that a crawl refuses to follow."""

from urllib.parse import urlsplit

from gistmill.crawler.fetch.fetcher import MAX_REDIRECTS
from gistmill.crawler.frontier.base import FetchItem
from gistmill.index import CrawlRecord
from gistmill.ingest.update_policy import CrawlResult
from gistmill.urls import get_directory_url, is_same_site_redirect, strip_secrets

REDIRECT_LOOP = CrawlResult("failed", "too many redirects, or a loop", limit="redirects")


def check_redirect(
    item: FetchItem, redirect: CrawlResult, previous: CrawlRecord | None
) -> CrawlResult | None:
    """Return a failure if `item` must not follow `redirect`, and otherwise None."""
    target, chain = strip_secrets(redirect.redirect_url), (*item.redirect_chain, item.url)
    if target in chain or len(chain) > MAX_REDIRECTS:
        return REDIRECT_LOOP
    if item.kind != "seed":
        return None
    is_permanent, had_entry = not redirect.needs_confirmation, bool(previous and previous.has_entry)
    # A site that was crawled at this URL, and now redirects permanently, has moved.
    has_moved = is_permanent and previous and (had_entry or previous.redirect_url == target)
    if not (has_moved or is_same_site_redirect([item.url, target])):
        return CrawlResult(
            "failed", f"redirects to another site, {target}; to crawl that, start there"
        )
    is_outside = not urlsplit(target).path.startswith(get_directory_url(urlsplit(item.url).path))
    if had_entry and is_outside and not is_permanent:
        reason = f"now redirects to {target}, as for a login; if it has moved, start there"
        return CrawlResult("failed", reason)
    return None
