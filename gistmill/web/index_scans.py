"""The whole-index scans that the inspector needs, cached until the index changes."""

from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress
from threading import Lock
from typing import Any

from gistmill.errors import GistmillError
from gistmill.index import CrawlRecord
from gistmill.index.documents import StoredFields
from gistmill.ingest.crawl_run import CrawlRun
from gistmill.ingest.report import Report, build_report, iter_problem_records
from gistmill.search import Index


class IndexScans:
    def __init__(self, index: Index) -> None:
        self._index, self._store, self._lock = index, index.store, Lock()
        self._revision: Hashable = None
        self._results: dict[Hashable, Any] = {}

    def get_entry_lists(self, is_public: bool) -> dict[str, list[Any]]:
        """Return the lists of `build_entry_lists`, without private entries if `is_public`."""

        def scan_entries(*, public: bool) -> dict[str, list[Any]]:
            return build_entry_lists(list(self._index.iter_stored_fields(public=public)))

        lists = self._get_result("entries", lambda: scan_entries(public=False))
        if is_public and any(fields.is_private for fields in lists["all"]):
            return self._get_result("public entries", lambda: scan_entries(public=True))
        return lists

    def get_report(self, run: CrawlRun) -> Report:
        return self._get_result("report", lambda: build_report(self._store, run))

    def get_problem_records(self, run: CrawlRun) -> list[CrawlRecord]:
        return self._get_result(
            "problems",
            lambda: sorted(iter_problem_records(self._store, run), key=lambda r: r.outcome),
        )

    def preload_results(self) -> None:
        """Run the scans before their first request. That request reports any error."""
        with suppress(GistmillError):
            if self._store.get_revision() is not None:
                self.get_entry_lists(is_public=False)
                if run := CrawlRun.load_last(self._store):
                    self.get_report(run)
                    self.get_problem_records(run)

    def _get_result[T](self, key: Hashable, scan: Callable[[], T]) -> T:
        """Return the result of `scan`, which concurrent requests do not repeat."""
        with self._lock:
            revision = self._store.get_revision()
            if revision is None or revision != self._revision:
                self._revision, self._results = revision, {}
            if key not in self._results:
                self._results[key] = scan()
            result: T = self._results[key]
            return result


def build_entry_lists(listed_entries: list[StoredFields]) -> dict[str, list[Any]]:
    return {
        "all": listed_entries,
        "empty": [fields for fields in listed_entries if not fields.summary],
        "repeated": _group_repeated_summaries(listed_entries),
    }


def _group_repeated_summaries(listed_entries: Sequence[StoredFields]) -> list[list[StoredFields]]:
    """Return the groups of entries with the same summary, largest first."""
    groups: dict[str, list[StoredFields]] = {}
    for stored_fields in listed_entries:
        if stored_fields.summary:
            groups.setdefault(stored_fields.summary, []).append(stored_fields)
    return sorted((group for group in groups.values() if len(group) > 1), key=len, reverse=True)
