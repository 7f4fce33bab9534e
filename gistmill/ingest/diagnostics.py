"""Explain why a URL has no entry, without revealing a private one."""

from gistmill.index import CrawlStore
from gistmill.index.documents import PRIVATE_TERM
from gistmill.ingest.crawl_run import CrawlRun
from gistmill.urls import get_index_page_alias


def has_private_entries(store: CrawlStore) -> bool:
    return bool(store.open_search_index().list_terms(PRIVATE_TERM, 1))


def explain_missing_entry(store: CrawlStore, url: str, *, is_public: bool = False) -> str:
    if is_public and has_private_entries(store):
        return "it is unknown, or it requires the login link that `gistmill serve` prints"
    if record := store.get_record(url) or store.get_record(get_index_page_alias(url)):
        suffix = f"; linked from {record.referrer}" if record.referrer else ""
        return f"{record.outcome}: {record.reason}{suffix}"
    if not (run := CrawlRun.load_last(store)):
        return "no crawl has come across it"
    if run.scope.find_seed(url, "") is None:
        return f"it is outside the scope of the last crawl, which began at {', '.join(run.seeds)}"
    return run.scope.get_exclusion_reason(url) or "no crawled page or sitemap links to it"
