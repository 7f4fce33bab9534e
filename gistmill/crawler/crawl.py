"""A whole crawl: its directories and archives, then its sites, then the commit."""

import math
import os
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing, nullcontext
from copy import replace
from pathlib import Path
from uuid import uuid4

from gistmill.config import Config, prefix_config_errors
from gistmill.crawler.fetch.credentials import Credentials
from gistmill.crawler.frontier.base import Frontier
from gistmill.crawler.frontier.sqlite import SQLiteFrontier
from gistmill.crawler.render.browser import find_executable
from gistmill.errors import ConfigError, GistmillError
from gistmill.index import CrawlStore, open_store
from gistmill.index.documents import compute_digest
from gistmill.index.factory import is_remote_index
from gistmill.index.records import SourceType
from gistmill.index.search_settings import save_search_settings
from gistmill.ingest.commit import commit_run
from gistmill.ingest.crawl_run import CrawlRun
from gistmill.ingest.exclusions import remove_excluded_entries
from gistmill.ingest.finalization import finalize_index
from gistmill.ingest.indexer import Indexer
from gistmill.ingest.lock import get_sidecar_path, lock_index
from gistmill.ingest.maintenance import invalidate_damaged_entries
from gistmill.ingest.report import Report, build_report
from gistmill.ingest.section_vectors import validate_search_model
from gistmill.ingest.sources.paths import index_paths
from gistmill.ingest.sources.warc import is_warc
from gistmill.pipeline import Pipeline
from gistmill.urls import (
    Scope,
    get_origin,
    is_http_url,
    normalize_seed_url,
    normalize_url,
    strip_secrets,
)


def run_crawl(
    config: Config,
    *,
    allow_mass_change: bool = False,
    on_progress: Callable[[int, int], object] = lambda written, expected: None,
) -> Report:
    with prefix_config_errors(config.file):
        seed_urls, paths = _parse_seeds(config)
        validate_search_model(config)
        if seed_urls:
            find_executable(config)
        has_credentials = Credentials(config).is_configured
    sources: dict[str, SourceType] = dict.fromkeys(seed_urls, "http")
    sources |= {path: "warc" if is_warc(Path(path)) else "directory" for path in paths}
    origins = {seed: [get_origin(seed) + "/"] for seed in seed_urls}
    scope = Scope(origins, (), config.exclude, config.root_urls)
    pipeline = Pipeline(config)
    with ExitStack() as stack:
        store = stack.enter_context(open_store(config.index, create=True))
        stack.enter_context(nullcontext() if config.frontier else lock_index(store))
        frontier = _open_frontier(config, pipeline, list(seed_urls), store) if seed_urls else None
        stack.enter_context(closing(frontier) if frontier else nullcontext())
        run = CrawlRun.create(store, config, frontier.run_id if frontier else uuid4().hex, sources)
        # A crawler that joins as the run ends must not mark it as unfinished again.
        if not (last := CrawlRun.load_last(store)) or last.id != run.id:
            run.save(store)
        save_search_settings(store, config, {run.config_id, *sources} - {""})
        invalidate_damaged_entries(store)
        with Indexer(config, pipeline, store, run) as indexer:
            indexer.writer.on_progress = on_progress
            remove_excluded_entries(indexer, sources, scope, has_credentials=has_credentials)
            deadline = time.monotonic() + (config.fetch.max_time or math.inf)
            seed_scopes, max_pages = index_paths(
                sources, scope, config, pipeline, indexer, deadline
            )
            if frontier:
                # The HTTP client is slow to import, so it loads only now, while the workers start.
                from gistmill.crawler.site_crawl import SiteCrawl

                max_time = deadline - time.monotonic()
                limits = replace(config.fetch, max_pages=max_pages, max_time=max_time)
                site_crawl = SiteCrawl(replace(config, fetch=limits), pipeline, frontier, indexer)
                seed_scopes |= site_crawl.run(seed_urls)
            indexer.apply_profiles()
        with frontier.lock_for_commit() if frontier else nullcontext(True) as is_committer:
            if is_committer:
                commit_run(store, run, allow_mass_change=allow_mass_change)
                finalize_index(store)
            run = replace(run, seeds={**run.seeds, **seed_scopes}, finished_at=time.time())
            if is_committer:
                run.save(store)
        report = build_report(store, run)
    pipeline.notify_crawl_finished(report.total.by_outcome)
    return report


def _parse_seeds(config: Config) -> tuple[dict[str, str], list[str]]:
    """Return the start URLs by their secret-free form, and the absolute start paths."""
    if not config.start:
        raise ConfigError("start is missing: name a URL, a directory or a WARC file")
    if config.frontier and not is_remote_index(config.index):
        raise ConfigError("a shared frontier needs a shared index: set index to an OpenSearch URL")
    if config.base_url and not normalize_url(config.base_url):
        raise ConfigError(f"base_url is {config.base_url!r}; expected an http(s) URL")
    urls, paths = [], {}
    for start in config.start:
        if is_http_url(start):
            urls.append(normalize_seed_url(start))
        elif "://" in start:
            raise ConfigError(f"start has the scheme {start.partition(':')[0]!r}; expected http(s)")
        elif Path(start).exists():
            # A symlink stays unresolved, so the seed is the same after its target changes.
            paths[Path(start).resolve()] = os.path.normpath(Path(start).absolute())
        else:
            raise GistmillError(
                f"there is no file or directory {start}; a URL starts with https://"
            )
    return {strip_secrets(url): url for url in urls}, list(paths.values())


def _open_frontier(
    config: Config, pipeline: Pipeline, seeds: Sequence[str], store: CrawlStore
) -> Frontier:
    """Resume an unfinished run only if it would write the same entries to the same index."""
    inputs = (sorted(seeds), config.allow, config.exclude, pipeline.fingerprints)
    run_digest = compute_digest(repr((inputs, store.get_metadata("id"))))
    if config.frontier:
        from gistmill.crawler.frontier.redis import RedisFrontier

        return RedisFrontier(config.frontier, run_digest)

    def is_written(url: str, run_id: str) -> bool:
        record = store.get_latest_record(url)
        return record is not None and record.run_id == run_id

    return SQLiteFrontier(get_sidecar_path(store, "queue"), run_digest, is_written)
