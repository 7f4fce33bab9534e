"""A run's report, computed from its crawl records."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from gistmill.index import CrawlRecord, CrawlStore
from gistmill.index.documents import EMPTY_TEXT_HASH
from gistmill.ingest.commit import MASS_CHANGE
from gistmill.ingest.crawl_run import CrawlRun
from gistmill.page import OK_STATUSES
from gistmill.urls import Scope, get_directory_url

OUTCOMES = ("indexed", "unchanged", "removed", "skipped", "failed")
#: The number of out-of-scope link groups in a report.
MAX_EXTERNAL_GROUPS = 10
#: What to try, by a substring of the reason that nothing was indexed.
_ADVICE = {
    "disallowed by robots.txt": "if the site is yours, allow the user agent gistmill there",
    "noindex": "if the site is yours, crawl a build without that directive",
}


@dataclass(frozen=True, slots=True)
class OutcomeCounts:
    """One seed's URL counts, by outcome and by the limit that they reached."""

    outcomes: Counter[str] = field(default_factory=Counter)
    limits: Counter[str] = field(default_factory=Counter)
    #: The pages that were fetched and then failed, by reason.
    processing_errors: Counter[str] = field(default_factory=Counter)

    @property
    def by_outcome(self) -> dict[str, int]:
        return {outcome: self.outcomes[outcome] for outcome in OUTCOMES}


@dataclass(frozen=True, slots=True)
class Report:
    run: CrawlRun
    counts_by_seed: Mapping[str, OutcomeCounts]
    #: The most common targets of out-of-scope links, with their link counts.
    external_link_counts: Mapping[str, int]

    @property
    def total(self) -> OutcomeCounts:
        total = OutcomeCounts()
        for counts in self.counts_by_seed.values():
            total.outcomes.update(counts.outcomes)
            total.limits.update(counts.limits)
        return total

    def as_dict(self) -> dict[str, object]:
        starts = [
            {"start": seed, **counts.by_outcome, "limits": counts.limits}
            for seed, counts in self.counts_by_seed.items()
        ]
        return {
            "started": self.run.started_at,
            "finished": self.run.finished_at,
            **self.total.by_outcome,
            "starts": starts,
            "problems": self.errors,
            "outside": self.external_link_counts,
        }

    @property
    def errors(self) -> list[str]:
        """The reasons that the run failed."""
        errors = [
            f"{seed}: {_add_advice(scope.error)}"
            for seed, scope in self.run.seeds.items()
            if scope.error
        ]
        for seed, counts in self.counts_by_seed.items():
            if rejected_count := counts.limits[MASS_CHANGE]:
                errors.append(
                    f"{seed}: {rejected_count} entries would be removed, emptied or replaced by an"
                    " error page, so they were kept; if that is right, use --allow-mass-change"
                )
            failed_count = counts.processing_errors.total()
            if failed_count > counts.outcomes["indexed"] + counts.outcomes["unchanged"]:
                [(reason, _)] = counts.processing_errors.most_common(1)
                errors.append(f"{seed}: {failed_count} fetched pages were not processed: {reason}")
        return errors


def build_report(store: CrawlStore, run: CrawlRun) -> Report:
    counts_by_seed = {seed: OutcomeCounts() for seed in run.seeds}
    links: Counter[str] = Counter()
    for record in store.iter_records():
        if record.run_id == run.id:
            counts = counts_by_seed.setdefault(record.seed, OutcomeCounts())
            counts.outcomes[record.outcome] += 1
            counts.limits.update([record.limit] if record.limit else [])
            if (
                record.outcome == "failed"
                and record.status in OK_STATUSES
                and record.limit != MASS_CHANGE
            ):
                counts.processing_errors[record.reason] += 1
            links.update(record.outlinks)
    scope, external_link_counts = run.scope, Counter[str]()
    for link, count in links.items():
        if scope.find_seed(link, "") is None:
            external_link_counts[_get_link_group(link, scope)] += count
    return Report(run, counts_by_seed, dict(external_link_counts.most_common(MAX_EXTERNAL_GROUPS)))


def iter_problem_records(store: CrawlStore, run: CrawlRun) -> Iterator[CrawlRecord]:
    """Yield the run's records that are removed, skipped, failed or without text."""
    return (
        record
        for record in store.iter_records()
        if record.run_id == run.id and record.reason and record.outcome != "pending"
    )


def explain_empty_index(store: CrawlStore, report: Report) -> str:
    """Return why a run left the index without any text, and what to try, or else ""."""
    if any(record.text_hash not in ("", EMPTY_TEXT_HASH) for record in store.iter_records()):
        return ""
    records = iter_problem_records(store, report.run)
    reasons = Counter(record.reason for record in records if not record.redirect_url)
    reason = max(reasons, key=reasons.__getitem__, default="no page was found")
    if (advised := _add_advice(reason)) != reason:
        return advised
    if prefix := next(iter(report.external_link_counts), ""):
        return f"{reason}, and its links leave the scope; start at {prefix}, or add it to `allow`"
    return f"{reason}; `gistmill status` lists each URL"


def _add_advice(reason: str) -> str:
    return "; ".join([reason, *(advice for cause, advice in _ADVICE.items() if cause in reason)])


def _get_link_group(link: str, scope: Scope) -> str:
    """Return the link's origin, with its top directory if the origin was crawled."""
    segment_count = 4 if scope.has_origin(link) else 3
    return "/".join(get_directory_url(link).rstrip("/").split("/")[:segment_count]) + "/"
