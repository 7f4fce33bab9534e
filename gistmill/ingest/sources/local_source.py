"""Submit a local source's pages to the indexer, with backpressure."""

import time
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass

from gistmill.errors import GistmillError
from gistmill.index.records import SourceType
from gistmill.ingest.indexer import MAX_BACKLOG, Indexer, Submission
from gistmill.ingest.transitions import FetchContext
from gistmill.ingest.update_policy import CrawlResult, build_pending_result, classify_error
from gistmill.page import Response
from gistmill.urls import Scope


@dataclass
class LocalSourceReader:
    """Submits the pages of one directory or archive, applying `exclude` and the run's limits."""

    indexer: Indexer
    source: SourceType
    seed: str
    scope: Scope
    max_pages: int
    deadline: float
    submitted_count: int = 0

    def __post_init__(self) -> None:
        self._unwritten: dict[str, Future[Submission]] = {}

    def submit(self, url: str, load: Callable[[], Response], *, is_private: bool = False) -> None:
        """Index the response that `load` returns, unless `url` is excluded or over a limit."""
        if self.scope.get_exclusion_reason(url):
            return
        context = self._create_context(url, is_private)
        if self.submitted_count >= self.max_pages:
            self._unwritten[url] = self.indexer.submit_result(
                context, build_pending_result("max_pages")
            )
        elif time.monotonic() > self.deadline:
            self._unwritten[url] = self.indexer.submit_result(
                context, build_pending_result("max_time")
            )
        else:
            try:
                self._unwritten[url] = self.indexer.submit(context, load())
                self.submitted_count += 1
            except GistmillError as error:
                self._unwritten[url] = self.indexer.submit_result(context, classify_error(error))

    def submit_result(self, url: str, result: CrawlResult) -> None:
        self._unwritten[url] = self.indexer.submit_result(self._create_context(url), result)

    def flush(self) -> None:
        """Wait until every submitted page is written."""
        while self._unwritten:
            self._unwritten.popitem()[1].result()

    def _create_context(self, url: str, is_private: bool = False) -> FetchContext:
        # An archive may contain a URL twice, and its later response must be written last.
        if url in self._unwritten:
            self._unwritten.pop(url).result()
        if len(self._unwritten) >= MAX_BACKLOG:
            for future in wait(self._unwritten.values(), return_when=FIRST_COMPLETED).done:
                del self._unwritten[future.result().update.record.url]
        previous = self.indexer.store.get_record(url)
        return FetchContext(url, self.source, self.seed, previous, has_credentials=is_private)
