"""Remove the earlier entries that a config's `exclude` matches."""

from collections.abc import Mapping

from gistmill.index.records import SourceType
from gistmill.ingest.indexer import Indexer
from gistmill.ingest.transitions import FetchContext
from gistmill.ingest.update_policy import CrawlResult
from gistmill.urls import Scope


def remove_excluded_entries(
    indexer: Indexer, sources: Mapping[str, SourceType], scope: Scope, *, has_credentials: bool
) -> None:
    """Remove this config's excluded entries, including those outside the current scope.

    `sources` gives each seed's type. An entry is this config's if it has one of those seeds or the
    same config file, or if it has no config file and is on one of the origins in `scope`.
    """
    run, seeds_by_source = indexer.run, {source: seed for seed, source in sources.items()}
    removals = []
    for record in indexer.store.iter_records() if run.exclude else ():
        is_own = record.seed in sources or (
            record.config_id == run.config_id if record.config_id else scope.has_origin(record.url)
        )
        if not (is_own and record.has_entry and record.source in seeds_by_source):
            continue
        if reason := scope.get_exclusion_reason(record.url):
            seed = record.seed if record.seed in sources else seeds_by_source[record.source]
            may_access = has_credentials or record.seed in sources or bool(record.config_id)
            context = FetchContext(
                record.url, record.source, seed, record, record.depth, has_credentials=may_access
            )
            removals.append(
                indexer.submit_result(context, CrawlResult("skipped", reason, "configured"))
            )
    for removal in removals:
        removal.result()
