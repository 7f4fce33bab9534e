"""Storage for entries and crawl records, in SQLite or OpenSearch."""

from gistmill.index.factory import open_store
from gistmill.index.records import CrawlRecord, IndexUpdate, Outcome
from gistmill.index.store import CrawlStore

__all__ = ["CrawlRecord", "CrawlStore", "IndexUpdate", "Outcome", "open_store"]
