"""The updates that need every page of a run."""

from gistmill.index import CrawlStore
from gistmill.index.change_log import prune_change_log
from gistmill.ingest.anchor_texts import update_anchor_texts
from gistmill.ingest.section_vectors import update_section_vectors


def finalize_index(store: CrawlStore) -> None:
    update_anchor_texts(store)
    update_section_vectors(store)
    prune_change_log(store)
