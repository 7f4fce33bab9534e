"""Select the URLs of earlier runs that a run must check again."""

from collections.abc import Iterator
from dataclasses import dataclass
from urllib.parse import urlsplit

from gistmill.crawler.fetch.credentials import Credentials
from gistmill.crawler.frontier.base import FetchItem
from gistmill.index import CrawlRecord, CrawlStore
from gistmill.ingest.crawl_run import CrawlRun
from gistmill.ingest.transitions import FetchContext
from gistmill.ingest.update_policy import GONE
from gistmill.urls import Scope

#: The limit that a URL in a crawler trap reports.
TRAP_LIMIT = "duplicates"


@dataclass(frozen=True, slots=True)
class KnownUrls:
    store: CrawlStore
    run: CrawlRun
    scope: Scope
    credentials: Credentials

    def list_items(self, seed: str, former_seeds: list[str]) -> list[FetchItem]:
        """Return an item for each known URL of `seed`, least recently checked first."""
        items = [
            (
                record.checked_run_number,
                FetchItem(record.url, seed, depth=record.depth, referrer=record.referrer),
            )
            for record in self._iter_rechecks(seed)
            if self._find_seed(record, seed) == seed or record.seed in former_seeds
        ]
        return [item for _, item in sorted(items, key=lambda pair: pair[0])]

    def list_former_seed_candidates(self, seed: str, text_hash: str) -> list[CrawlRecord]:
        """Return the start pages of other seeds that may have moved to `seed`."""
        return [
            record
            for record in self._iter_rechecks(seed)
            if record.url == record.seed
            and record.seed not in self.run.seeds
            and self.scope.find_seed(record.url) is None
            and (record.text_hash == text_hash or _get_site(record.url) == _get_site(seed))
        ]

    def _iter_rechecks(self, seed: str) -> Iterator[CrawlRecord]:
        for record in self.store.iter_records("http"):
            has_credentials = self.credentials.are_sent_to(record.url)
            context = FetchContext(
                record.url, "http", seed, record, has_credentials=has_credentials
            )
            # These are fetched only while a page links to them.
            needs_link = record.has_url_secret or (
                not record.has_entry and (record.status in GONE or record.limit == TRAP_LIMIT)
            )
            is_own = record.source == "http" and context.owns_entry(self.run)
            if is_own and not needs_link and not self.scope.get_exclusion_reason(record.url):
                yield record

    def _find_seed(self, record: CrawlRecord, seed: str) -> str | None:
        return self.scope.find_seed(
            record.url, record.seed if record.seed in self.run.seeds else seed
        )


def _get_site(url: str) -> str:
    return (urlsplit(url).netloc or "").removeprefix("www.")
