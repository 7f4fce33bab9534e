"""Commit a run: apply its staged updates, except those that look like an outage."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from copy import replace
from itertools import batched

from gistmill.index import CrawlRecord, CrawlStore, IndexUpdate
from gistmill.index.bulk_write import BATCH_SIZE
from gistmill.index.documents import EMPTY_TEXT_HASH
from gistmill.ingest.crawl_run import CrawlRun
from gistmill.ingest.staged_changes import StagedChange, classify_staged_changes

#: Losses are a mass change if they exceed this fraction of a seed's checked entries,
MAX_LOSS_RATIO = 0.5
#: or exceed both this count and this smaller fraction,
MAX_LOSS_COUNT, MAX_LARGE_LOSS_RATIO = 20, 0.2
#: or if requests for more than this fraction had server or network errors.
MAX_ERROR_RATIO = 1 / 3
MASS_CHANGE = "mass change"


def commit_run(store: CrawlStore, run: CrawlRun, *, allow_mass_change: bool) -> None:
    """Apply or reject each staged update of `run`. It can be repeated after a kill."""
    changes = classify_staged_changes(store, run)
    rejections = [
        _keep_entry(change, MASS_CHANGE)
        for change in _find_mass_losses(store, changes, run)
        if not allow_mass_change
    ]
    deferrals = [_keep_entry(change) for change in changes if _must_wait(change)]
    # Rejections are written first and together. After a partial write, the remaining losses could
    # be too few to be rejected.
    store.write([*rejections, *deferrals])
    # Another crawler that is applying a site profile can stage one of these again.
    kept_urls = {update.record.url for update in (*rejections, *deferrals)}
    store.refresh()
    unusual_urls = {change.new.url for change in changes if change.effect != "edit"}
    updates = (
        replace(
            _drop_validators(update) if update.record.url in unusual_urls else update,
            is_staged=False,
        )
        for update in store.iter_staged_updates()
        if update.record.run_id == run.id and update.record.url not in kept_urls
    )
    for batch in batched(updates, BATCH_SIZE, strict=False):
        store.write(batch)
    store.refresh()


def _find_mass_losses(
    store: CrawlStore, changes: Sequence[StagedChange], run: CrawlRun
) -> Iterator[StagedChange]:
    """Yield the losses of each seed that has too many, relative to its checked entries."""
    losses_by_seed = defaultdict(list)
    for change in changes:
        if change.effect == "loss" and not _must_wait(change):
            losses_by_seed[change.new.seed].append(change)
    staged = {change.new.url: change.new for change in changes}
    records_by_seed = defaultdict(list)
    for record in store.iter_records() if losses_by_seed else ():
        if record.has_entry or record.outcome == "pending":
            record = staged.get(record.url) or replace(record, outlinks=())
            records_by_seed[record.seed].append(record)
    for seed, losses in losses_by_seed.items():
        if _is_mass_loss(losses, records_by_seed[seed], run):
            yield from losses


def _is_mass_loss(
    losses: Sequence[StagedChange], records: Sequence[CrawlRecord], run: CrawlRun
) -> bool:
    # A loss that was rejected before is judged against everything checked since, so that runs with
    # a limit eventually accept a real deletion.
    first_run_number = min(
        (loss.old.checked_run_number for loss in losses if loss.old.was_loss_rejected),
        default=run.number,
    )
    # A run with a limit always checks the seed's own page, so that is not part of its sample.
    is_sample = any(record.outcome == "pending" for record in records)
    lost_urls = {loss.new.url for loss in losses}
    checked = [
        record
        for record in records
        if record.url in lost_urls
        or (
            record.has_entry
            and record.checked_run_number >= first_run_number
            and not (is_sample and record.depth == 0 and record.source == "http")
        )
    ]
    loss_count = sum(record.url in lost_urls or record.was_loss_rejected for record in checked)
    error_count = sum(r.outcome == "failed" and not 0 < r.status < 500 for r in checked)
    return (
        loss_count > MAX_LOSS_RATIO * len(checked)
        or loss_count > max(MAX_LOSS_COUNT, MAX_LARGE_LOSS_RATIO * len(checked))
        or error_count > MAX_ERROR_RATIO * len(checked)
    )


def _must_wait(change: StagedChange) -> bool:
    """Return whether a move's target is pending, or a private entry met another, public page."""
    is_login_page = change.old.is_private and change.new.has_entry and not change.new.is_private
    return change.effect == "deferred" or (is_login_page and change.effect != "edit")


def _keep_entry(change: StagedChange, limit: str = "") -> IndexUpdate:
    """Return an update that keeps the old hashes, so that the next run detects the change again."""
    old, new = change.old, change.new
    if old.is_private and not limit and change.effect != "deferred":
        return IndexUpdate(old)
    is_empty = new.text_hash == EMPTY_TEXT_HASH
    reason = new.reason or ("it has no text" if is_empty else "its text looks like an error page")
    record = replace(
        old,
        outcome="failed" if limit else "skipped",
        reason=f"{reason} (its entry was kept)",
        limit=limit,
        was_loss_rejected=bool(limit),
        is_removal_pending=new.is_removal_pending,
        status=new.status,
        run_id=new.run_id,
        run_number=new.run_number,
        checked_run_number=new.checked_run_number,
        seed=new.seed,
    )
    return IndexUpdate(record)


def _drop_validators(update: IndexUpdate) -> IndexUpdate:
    """Prevent a 304 for a response that may have been an error page or truncated."""
    return replace(update, record=replace(update.record, etag="", last_modified=""))
