"""Open the store at an index location."""

import os
from pathlib import Path

from gistmill.errors import ConfigError
from gistmill.index.sqlite.store import SQLiteStore
from gistmill.index.store import CrawlStore


def is_remote_index(location: str) -> bool:
    return location.startswith("opensearch+")


def open_store(location: str, *, create: bool = False) -> CrawlStore:
    store: CrawlStore
    if is_remote_index(location):
        from gistmill.index.opensearch import OpenSearchStore

        store = OpenSearchStore(location, create=create)
    elif "://" in location:
        raise ConfigError(
            f"index has the unsupported scheme {location.partition('://')[0]!r};"
            " expected a file path or opensearch+https://HOST:PORT/NAME"
        )
    else:
        store = SQLiteStore(Path(location), create=create)
    if create and not store.get_metadata("id"):
        # The id prevents the queue of a deleted index from being resumed into a new one.
        store.set_metadata("id", os.urandom(8).hex())
    return store
