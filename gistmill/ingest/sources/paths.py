"""Index a run's directories and archives, within its limits."""

import math
from collections.abc import Mapping
from pathlib import Path

from gistmill.config import Config
from gistmill.index.records import SourceType
from gistmill.ingest.crawl_run import SeedScope
from gistmill.ingest.indexer import Indexer
from gistmill.ingest.sources.directory import DirectorySource
from gistmill.ingest.sources.files import iter_files
from gistmill.ingest.sources.local_source import LocalSourceReader
from gistmill.ingest.sources.warc import index_warc, is_warc
from gistmill.pipeline import Pipeline
from gistmill.urls import Scope


def index_paths(
    sources: Mapping[str, SourceType],
    scope: Scope,
    config: Config,
    pipeline: Pipeline,
    indexer: Indexer,
    deadline: float,
) -> tuple[dict[str, SeedScope], int]:
    """Return the scope of each directory and archive, and the unused part of `max_pages`."""
    seed_scopes, remaining_pages = dict[str, SeedScope](), config.fetch.max_pages
    paths = [seed for seed, source in sources.items() if source != "http"]
    # The smallest go first, so that the unused part of their quota goes to the others.
    for path in sorted(paths, key=_count_files) if len(paths) > 1 else paths:
        quota = math.ceil(remaining_pages / (len(sources) - len(seed_scopes)))
        reader = LocalSourceReader(indexer, sources[path], path, scope, quota, deadline)
        if reader.source == "warc":
            seed_scopes[path] = index_warc(reader)
        else:
            directory = DirectorySource(reader, config.base_url, pipeline.parse_stage)
            seed_scopes[path] = directory.index_files()
        remaining_pages -= reader.submitted_count
    return seed_scopes, remaining_pages


def _count_files(path: str) -> float:
    return math.inf if is_warc(Path(path)) else sum(1 for _ in iter_files(Path(path), []))
