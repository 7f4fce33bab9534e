"""A crawl run: one pass over its seeds, which may span several processes after interruptions."""

import time
from collections.abc import Iterable, Mapping
from pathlib import Path

from msgspec import Struct, json

from gistmill.config import Config
from gistmill.index import CrawlStore
from gistmill.index.documents import compute_digest
from gistmill.urls import Scope


class SeedScope(Struct, frozen=True):
    """The URL prefixes that a seed covers, and its error if it failed."""

    prefixes: tuple[str, ...] = ()
    error: str = ""


class CrawlRun(Struct, frozen=True):
    id: str
    started_at: float
    seeds: Mapping[str, SeedScope]
    allow: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    finished_at: float | None = None
    #: Increases with each run on an index, and orders runs regardless of the clock.
    number: int = 0
    config_id: str = ""
    root_urls: tuple[str, ...] = ()

    @staticmethod
    def create(store: CrawlStore, config: Config, run_id: str, seeds: Iterable[str]) -> CrawlRun:
        """Return a new run, or the store's last one if it has `run_id` and is being resumed."""
        last = CrawlRun.load_last(store)
        is_resumed = last and last.id == run_id
        return CrawlRun(
            id=run_id,
            started_at=last.started_at if last and is_resumed else time.time(),
            seeds=dict.fromkeys(seeds, SeedScope()),
            allow=config.allow,
            exclude=config.exclude,
            number=last.number if last and is_resumed else store.allocate_run_number(),
            config_id=compute_digest(str(Path(config.file).absolute())) if config.file else "",
            root_urls=config.root_urls,
        )

    @staticmethod
    def load_last(store: CrawlStore) -> CrawlRun | None:
        serialized = store.get_metadata("run")
        return json.decode(serialized, type=CrawlRun) if serialized else None

    @property
    def scope(self) -> Scope:
        prefixes = {seed: scope.prefixes for seed, scope in self.seeds.items()}
        return Scope(prefixes, self.allow, self.exclude, self.root_urls)

    def save(self, store: CrawlStore) -> None:
        store.set_metadata("run", json.encode(self).decode())


def get_last_run_start(store: CrawlStore) -> float:
    """Return when the last crawl began, or the start of the change log if that is later."""
    run = CrawlRun.load_last(store)
    return max(run.started_at if run else 0, float(store.get_metadata("change_log_start") or 0))
