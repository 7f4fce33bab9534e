"""The net changes to an index since a time, from its change log."""

import time
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import groupby
from typing import Literal

from gistmill.entry import Entry
from gistmill.errors import ConfigError
from gistmill.index.store import CrawlStore

RETENTION_DAYS = 90


@dataclass(frozen=True, slots=True)
class Change:
    url: str
    time: float
    kind: Literal["added", "changed", "removed"]
    entries: list[Entry]

    def as_dict(self) -> dict[str, str]:
        return {"url": self.url, "time": format_time(self.time), "change": self.kind}


def iter_net_changes(store: CrawlStore, since: float, *, include_private: bool) -> Iterator[Change]:
    """Yield one change per URL. Raises ConfigError if the log does not reach back to `since`.

    Without `include_private`, an entry that has become private counts as removed.
    """
    if since < (start := float(store.get_metadata("change_log_start") or "-inf")):
        raise ConfigError(
            f"--since is {format_time(since)}, but changes are known only from"
            f" {format_time(start)}; use a full export instead"
        )
    visible = ("public", "private") if include_private else ("public",)
    for url, group in groupby(store.iter_changes(since), lambda change: change.url):
        logged = list(group)
        entries = [e for e in store.load_entries(url) if include_private or not e.private]
        if entries:
            was_visible = logged[0].previous_visibility in visible
            yield Change(url, logged[-1].time, "changed" if was_visible else "added", entries)
        elif any(change.previous_visibility in visible for change in logged):
            yield Change(url, logged[-1].time, "removed", [])


def prune_change_log(store: CrawlStore) -> None:
    cutoff = time.time() - RETENTION_DAYS * 24 * 3600
    if any(change.time < cutoff for change in store.iter_changes(0)):
        store.set_metadata("change_log_start", str(cutoff))
        store.prune_changes(cutoff)


def format_time(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat().replace("+00:00", "Z")
