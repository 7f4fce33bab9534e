"""The state transitions of a crawl record, and which source may make them."""

from copy import replace
from dataclasses import dataclass

from gistmill.index import CrawlRecord, IndexUpdate
from gistmill.index.records import SourceType
from gistmill.ingest.crawl_run import CrawlRun
from gistmill.ingest.update_policy import CrawlResult, ResponseInfo
from gistmill.page import OK_STATUSES
from gistmill.urls import get_origin, strip_secrets


@dataclass(frozen=True, slots=True)
class FetchContext:
    """How a run reached a URL, and the URL's record before that."""

    url: str
    source: SourceType
    seed: str
    previous: CrawlRecord | None
    depth: int = 0
    referrer: str = ""
    #: Whether requests for this URL carry credentials, and whether one of them is in the URL.
    has_credentials: bool = False
    has_url_secret: bool = False

    @property
    def site(self) -> str:
        """The key of the site profile that applies to the URL."""
        return self.seed if self.url.startswith("file:") else get_origin(self.url)

    def owns_entry(self, run: CrawlRun) -> bool:
        """Return whether this source could have produced the URL's entry, or there is none."""
        record = self.previous
        if not (record and record.has_entry):
            return True
        is_same_config = record.seed == self.seed or record.config_id == run.config_id
        may_access = not record.is_private or (self.has_credentials and is_same_config)
        return record.source == self.source and may_access


def may_apply(
    context: FetchContext, result: CrawlResult, info: ResponseInfo, run: CrawlRun
) -> bool:
    """Return whether to write `result`. Another source's entry changes only by a fetched page."""
    if context.owns_entry(run) or result.outcome in ("indexed", "unchanged"):
        return True
    may_access = info.is_private or not (context.previous and context.previous.is_private)
    return result.removal == "excluded" and info.status in OK_STATUSES and may_access


def apply_result(
    context: FetchContext, result: CrawlResult, info: ResponseInfo, run: CrawlRun, fingerprint: str
) -> IndexUpdate:
    """Return the update that takes the URL's record to its next state."""
    # A URL that stays pending is due before the URLs that this run checks.
    previous = context.previous or CrawlRecord(context.url, checked_run_number=run.number - 1)
    record = _mark_discovered(previous, context, result, run)
    if result.outcome == "pending":
        return IndexUpdate(record)
    record = _mark_checked(record, result, info, run)
    if result.outcome == "indexed":
        return IndexUpdate(_mark_indexed(record, result, info, fingerprint), result.documents)
    if result.outcome == "unchanged":
        return IndexUpdate(_mark_unchanged(record, previous, info))
    if not result.removal:
        return IndexUpdate(record)
    is_confirmed = previous.is_removal_pending and previous.checked_run_number < run.number
    # A file cannot be empty because of an outage, so it needs no confirmation.
    if result.needs_confirmation and not is_confirmed and context.source != "directory":
        return IndexUpdate(record)
    return IndexUpdate(_mark_removed(record, result), ())


def _mark_discovered(
    record: CrawlRecord, context: FetchContext, result: CrawlResult, run: CrawlRun
) -> CrawlRecord:
    return replace(
        record,
        outcome=result.outcome,
        reason=result.reason,
        limit=result.limit,
        run_id=run.id,
        run_number=run.number,
        source=context.source,
        config_id=run.config_id,
        seed=context.seed,
        depth=context.depth,
        referrer=context.referrer,
        has_url_secret=context.has_url_secret,
    )


def _mark_checked(
    record: CrawlRecord, result: CrawlResult, info: ResponseInfo, run: CrawlRun
) -> CrawlRecord:
    outlinks = record.outlinks if result.outlinks is None else result.outlinks
    return replace(
        record,
        checked_run_number=run.number,
        status=info.status,
        removal="",
        was_loss_rejected=False,
        is_removal_pending=result.needs_confirmation,
        redirect_url=strip_secrets(result.redirect_url),
        outlinks=tuple(map(strip_secrets, outlinks)),
    )


def _mark_indexed(
    record: CrawlRecord,
    result: CrawlResult,
    info: ResponseInfo,
    fingerprint: str,
) -> CrawlRecord:
    # The stored outlinks lack their secrets, so such a page must be parsed on every crawl.
    has_secret_outlinks = record.outlinks != (result.outlinks or ())
    return replace(
        record,
        is_private=info.is_private,
        etag=info.etag,
        last_modified=info.last_modified,
        body_hash=info.body_hash,
        fingerprint="" if has_secret_outlinks else fingerprint,
        text_hash=result.text_hash,
        link_texts=result.link_texts,
    )


def _mark_unchanged(record: CrawlRecord, previous: CrawlRecord, info: ResponseInfo) -> CrawlRecord:
    if info.status in OK_STATUSES:
        record = replace(record, etag=info.etag, last_modified=info.last_modified)
    if previous.outcome not in ("indexed", "unchanged"):
        return record
    # A page that this run has indexed and then fetched again still counts as indexed.
    outcome = previous.outcome if previous.run_id == record.run_id else "unchanged"
    return replace(record, outcome=outcome, reason=previous.reason)


def _mark_removed(record: CrawlRecord, result: CrawlResult) -> CrawlRecord:
    is_repeated = result.needs_confirmation and record.has_entry and record.source != "directory"
    return replace(
        record,
        outcome="removed" if record.has_entry else result.outcome,
        reason=result.reason + (", on two runs in a row" if is_repeated else ""),
        removal=result.removal,
        is_private=False,
        text_hash="",
        link_texts=(),
        outlinks=record.outlinks if result.outlinks else (),
    )
