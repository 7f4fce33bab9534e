"""The indexer, which receives the responses of every source and writes their updates."""

from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from copy import replace
from dataclasses import dataclass
from functools import cache, partial
from itertools import batched
from typing import Any, Self

from gistmill.config import Config
from gistmill.errors import Unreadable
from gistmill.index import CrawlRecord, CrawlStore, IndexUpdate
from gistmill.ingest.batch_writer import BatchWriter
from gistmill.ingest.crawl_run import CrawlRun
from gistmill.ingest.processing import ProfilePlan, StoredPage, classify_exclusion, recover_outlinks
from gistmill.ingest.profiler import SiteProfiler
from gistmill.ingest.transitions import FetchContext, apply_result, may_apply
from gistmill.ingest.update_policy import (
    NOT_MODIFIED,
    CrawlResult,
    ResponseInfo,
    classify_error,
    classify_response,
    hash_body,
    is_unchanged,
    rebuild_result,
)
from gistmill.ingest.worker_pool import WorkerPool
from gistmill.page import OK_STATUSES, Response
from gistmill.pipeline import Pipeline

#: A source waits while this many of its pages are submitted and not yet written.
MAX_BACKLOG = 32
#: Reprocessing can sample pages that match no template, and so learn further ones.
MAX_PROFILE_ROUNDS = 2


@dataclass(frozen=True, slots=True)
class Submission:
    """A submitted page's result, and the update that was written for it."""

    result: CrawlResult
    update: IndexUpdate


class Indexer:
    """Owns the worker pool and the single writer.

    If `is_staging` is true, a change to an entry's text is staged until the run is committed.
    """

    def __init__(
        self,
        config: Config,
        pipeline: Pipeline,
        store: CrawlStore,
        run: CrawlRun,
        *,
        is_staging: bool = True,
    ) -> None:
        self.store, self.run = store, run
        self._config, self._pipeline, self._is_staging = config, pipeline, is_staging
        self.pool = WorkerPool(config, pipeline)
        self.writer = BatchWriter(store, self.pool.is_busy)
        self._profiler = SiteProfiler(store)

    def get_fingerprint(self, url: str) -> str:
        return self._pipeline.get_fingerprint(url)

    def submit(self, context: FetchContext, response: Response) -> Future[Submission]:
        """Classify `response`, process it if its body is new, and write the update."""
        info, submission = ResponseInfo.from_response(response), _create_future()

        def finish(result: CrawlResult) -> None:
            if result.outlinks is None and info.status in (*OK_STATUSES, NOT_MODIFIED):
                result = classify_exclusion(self._config, response) or result
            self._write_result(context, result, info, submission)

        previous, fingerprint = context.previous, self.get_fingerprint(context.url)
        if previous and is_unchanged(info, previous, fingerprint):
            if previous.fingerprint == fingerprint:
                finish(CrawlResult("unchanged"))
            else:
                self._resummarize(context, previous, info, submission)
        elif result := self._classify_without_processing(context, response, info):
            finish(result)
        else:
            self._process(
                context.site,
                response,
                lambda result: finish(recover_outlinks(result, response)),
                submission,
            )
        return submission

    def submit_result(self, context: FetchContext, result: CrawlResult) -> Future[Submission]:
        """Write a result that has no response."""
        submission = _create_future()
        self._write_result(context, result, ResponseInfo(), submission)
        return submission

    def apply_profiles(self) -> None:
        """Learn the remaining templates, and update the pages that were processed without them.

        Every submitted page must have been written.
        """
        for _ in range(MAX_PROFILE_ROUNDS):
            self._reprocess_outdated_pages()
            self._profiler.learn_remaining()
        self._reprocess_outdated_pages(may_sample=False)

    def close(self) -> None:
        """Write the processed pages, and cancel the others."""
        self.pool.close()
        self.writer.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _process(
        self,
        site: str,
        response: Response,
        on_result: Callable[[CrawlResult], None],
        future: Future[Any],
        *,
        may_sample: bool = True,
    ) -> None:
        """Process `response` in the pool and call `on_result`, or set an error on `future`."""

        @cache
        def get_plan() -> ProfilePlan:
            plan = self._profiler.get_plan(site, response)
            return plan if may_sample else ProfilePlan(plan.templates)

        def finish(processing: Future[CrawlResult]) -> None:
            with _forward_errors(future):
                if observation := (result := processing.result()).observation:
                    self._profiler.add_observation(site, response, observation, get_plan())
                on_result(result)

        self.pool.submit(response, get_plan).add_done_callback(finish)

    def _resummarize(
        self,
        context: FetchContext,
        record: CrawlRecord,
        info: ResponseInfo,
        submission: Future[Submission],
    ) -> None:
        """Rebuild the entries of an unchanged page whose summarizer or budget has changed."""
        if info.status == NOT_MODIFIED:
            info = ResponseInfo(
                info.status, record.is_private, record.body_hash, record.etag, record.last_modified
            )

        def finish(processing: Future[CrawlResult]) -> None:
            with _forward_errors(submission):
                self._write_result(context, processing.result(), info, submission)

        task = StoredPage(self.store.get_serialized_entries(record.url), record)
        plan = ProfilePlan(self._profiler.get_templates(context.site))
        self.pool.submit(task, lambda: plan).add_done_callback(finish)

    def _reprocess_outdated_pages(self, *, may_sample: bool = True) -> None:
        for batch in batched(self._profiler.iter_outdated_pages(), MAX_BACKLOG, strict=False):
            futures = {response.url: _create_future() for _, response in batch}
            revision = self._profiler.revision
            for site, response in batch:
                on_result = partial(self._replace_documents, response, futures[response.url])
                self._process(
                    site, response, on_result, futures[response.url], may_sample=may_sample
                )
            for future in futures.values():
                future.result()
            # If a template was learned meanwhile, the next round processes this batch again.
            for url in futures if revision == self._profiler.revision else ():
                self._profiler.discard_response(url)

    def _replace_documents(
        self, response: Response, future: Future[Any], result: CrawlResult
    ) -> None:
        """Write a reprocessed page's documents, unless its URL has had another response since."""
        staged = self.store.get_staged_update(response.url)
        record = staged.record if staged else self.store.get_record(response.url)
        if not (
            record
            and record.has_entry
            and result.documents
            and record.body_hash == hash_body(response)
        ):
            future.set_result(None)
            return
        record = replace(
            record, text_hash=result.text_hash, link_texts=result.link_texts, reason=result.reason
        )
        self.writer.write(IndexUpdate(record, result.documents, bool(staged)), future, None)

    def _classify_without_processing(
        self, context: FetchContext, response: Response, info: ResponseInfo
    ) -> CrawlResult | None:
        fingerprint = self.get_fingerprint(context.url)
        if result := classify_response(response):
            return result
        # An interrupted run may have processed the same body already.
        staged = context.previous and self.store.get_staged_update(context.url)
        if (
            staged
            and staged.documents
            and staged.record.fingerprint == fingerprint
            and is_unchanged(info, staged.record, fingerprint)
        ):
            return rebuild_result(staged.record, staged.documents, staged.record.reason)
        try:
            self._pipeline.parse_stage.resolve_media_type(response)
        except Unreadable as error:
            return classify_error(error)
        return None

    def _write_result(
        self,
        context: FetchContext,
        result: CrawlResult,
        info: ResponseInfo,
        submission: Future[Submission],
    ) -> None:
        update = apply_result(context, result, info, self.run, self.get_fingerprint(context.url))
        old_hash = context.previous.text_hash if context.previous else ""
        if old_hash not in ("", update.record.text_hash) and result.removal != "configured":
            update = replace(update, is_staged=self._is_staging)
        if may_apply(context, result, info, self.run):
            self.writer.write(update, submission, Submission(result, update))
        else:
            submission.set_result(Submission(result, update))


@contextmanager
def _forward_errors(future: Future[Any]) -> Iterator[None]:
    try:
        yield
    except BaseException as error:
        future.set_exception(error)


def _create_future() -> Future[Any]:
    """Return a future that cannot be cancelled, since the write happens regardless."""
    future: Future[Any] = Future()
    future.set_running_or_notify_cancel()
    return future
