"""An indexer for another crawler's process. No call blocks, and no future raises."""

import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from copy import replace
from dataclasses import dataclass
from uuid import uuid4

from gistmill.config import Config
from gistmill.entry import Entry
from gistmill.errors import GistmillError, describe_error, print_debug_traceback
from gistmill.index import Outcome, open_store
from gistmill.index.search_settings import save_search_settings
from gistmill.index.serialization import deserialize_entry
from gistmill.ingest.crawl_run import CrawlRun
from gistmill.ingest.finalization import finalize_index
from gistmill.ingest.indexer import MAX_BACKLOG, Indexer
from gistmill.ingest.report import build_report
from gistmill.ingest.section_vectors import validate_search_model
from gistmill.ingest.transitions import FetchContext
from gistmill.ingest.worker_pool import WorkerPool
from gistmill.page import Response
from gistmill.pipeline import Pipeline
from gistmill.urls import Scope


@dataclass(frozen=True, slots=True)
class IndexingResult:
    outcome: Outcome
    reason: str = ""
    serialized_entry: bytes = b""

    def load_entry(self) -> Entry | None:
        return deserialize_entry(self.serialized_entry) if self.serialized_entry else None


class EmbeddedIndexer:
    """It takes no lock and stages no update, so any number of them can share an index."""

    def __init__(self, config: Config, seed: str, *, is_indexing: bool) -> None:
        self._pipeline, self._seed = Pipeline(config), seed
        self._scope = Scope({}, (), config.exclude)
        self._indexer = None
        if is_indexing:
            validate_search_model(config)
            store = open_store(config.index, create=True)
            run = replace(CrawlRun.create(store, config, uuid4().hex, [seed]), allow=("*",))
            save_search_settings(store, config, {run.config_id, seed} - {""})
            self._indexer = Indexer(config, self._pipeline, store, run, is_staging=False)
        self._pool = self._indexer.pool if self._indexer else WorkerPool(config, self._pipeline)
        self._threads = ThreadPoolExecutor(MAX_BACKLOG, "gistmill-embedded")

    def submit(self, response: Response) -> Future[IndexingResult]:
        """Process `response`, and index it if there is an index."""
        return self._submit(self._index if self._indexer else self._process, response)

    def process(self, response: Response) -> Future[IndexingResult]:
        """Process `response` without indexing it."""
        return self._submit(self._process, response)

    def close(self) -> Future[str]:
        """Finish the submitted pages. The future's value is an error message, or ""."""
        executor = ThreadPoolExecutor(1)
        future = executor.submit(self._close)
        executor.shutdown(wait=False)
        return future

    def _submit(
        self, handle: Callable[[Response], IndexingResult], response: Response
    ) -> Future[IndexingResult]:
        def handle_safely() -> IndexingResult:
            try:
                reason = self._scope.get_exclusion_reason(response.url)
                return IndexingResult("skipped", reason) if reason else handle(response)
            except Exception as error:
                print_debug_traceback(error)
                return IndexingResult("failed", describe_error(error))

        return self._threads.submit(handle_safely)

    def _process(self, response: Response) -> IndexingResult:
        result = self._pool.submit(response).result()
        serialized = result.documents[0].serialized_entry if result.documents else b""
        return IndexingResult(result.outcome, result.reason, serialized)

    def _index(self, response: Response) -> IndexingResult:
        assert self._indexer
        store, url = self._indexer.store, response.url
        context = FetchContext(
            url, "addon", self._seed, store.get_record(url), has_credentials=response.private
        )
        update = self._indexer.submit(context, response).result().update
        parts = [document.serialized_entry for document in update.documents or ()]
        if update.documents is None and update.record.outcome in ("indexed", "unchanged"):
            parts = store.get_serialized_entries(url)
        return IndexingResult(update.record.outcome, update.record.reason, b"".join(parts[:1]))

    def _close(self) -> str:
        self._threads.shutdown()
        if not self._indexer:
            self._pool.close()
            return ""
        run = replace(self._indexer.run, finished_at=time.time())
        try:
            with self._indexer.store as store:
                with self._indexer:
                    self._indexer.apply_profiles()
                run.save(store)
                store.refresh()
                finalize_index(store)
                counts = build_report(store, run).total.by_outcome
            self._pipeline.notify_crawl_finished(counts)
        except GistmillError as error:
            return str(error)
        return ""
