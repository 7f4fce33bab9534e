"""The interface of the store that holds entries, crawl records, staged updates and metadata."""

import logging
from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Self

from gistmill.entry import Entry
from gistmill.index.documents import StoredFields
from gistmill.index.records import CrawlRecord, IndexUpdate, LoggedChange
from gistmill.index.search_index import SearchIndex
from gistmill.index.serialization import DamagedEntryError, deserialize_entry

if TYPE_CHECKING:
    from gistmill.index.sqlite.vectors import VectorTable

#: Incremented whenever the stored format changes, together with a migration.
FORMAT_VERSION = 2

logger = logging.getLogger("gistmill")


class CrawlStore(ABC):
    """A thread-safe store. Every failure raises GistmillError. Writes may occur during a scan."""

    #: None if the store does not support `[search] model`.
    vectors: VectorTable | None = None

    def __init__(self, location: str) -> None:
        #: The index location, without credentials.
        self.location = location
        #: The URLs whose entries were skipped because they could not be decoded.
        self.damaged_urls: set[str] = set()

    @abstractmethod
    def write(self, updates: Sequence[IndexUpdate]) -> None:
        """Apply `updates` durably and in order, and log the entries that change.

        An unstaged update discards its URL's staged one. An update is ignored if its URL was
        deleted after its run began.
        """

    @abstractmethod
    def delete_urls(self, urls: Sequence[str]) -> None:
        """Delete the entries, records and staged updates of `urls`."""

    @abstractmethod
    def get_staged_update(self, url: str) -> IndexUpdate | None: ...

    @abstractmethod
    def iter_staged_updates(self) -> Iterator[IndexUpdate]: ...

    @abstractmethod
    def get_record(self, url: str) -> CrawlRecord | None: ...

    @abstractmethod
    def iter_records(self, prefix: str = "") -> Iterator[CrawlRecord]:
        """Yield the records whose URL starts with `prefix`, sorted by URL."""

    @abstractmethod
    def get_serialized_entries(self, url: str) -> list[bytes]:
        """Return the serialized entries of `url`, sorted by part."""

    @abstractmethod
    def iter_entries(self) -> Iterator[tuple[StoredFields, bytes]]:
        """Yield every serialized entry, sorted by URL and part."""

    @abstractmethod
    def iter_stored_fields(self) -> Iterator[StoredFields]:
        """Yield the stored fields of every entry, sorted by URL and part."""

    @abstractmethod
    def iter_anchor_texts(self) -> Iterator[tuple[str, str]]:
        """Yield each URL that has inbound anchor text, with that text."""

    @abstractmethod
    def set_anchor_texts(self, texts: Mapping[str, str]) -> None:
        """Replace the inbound anchor text of each URL, which does not change its entries."""

    @abstractmethod
    def iter_changes(self, since: float) -> Iterator[LoggedChange]:
        """Yield the changes at or after the time `since`, sorted by URL and then in order."""

    @abstractmethod
    def prune_changes(self, before: float) -> None:
        """Delete the changes before the time `before`."""

    @abstractmethod
    def get_metadata(self, name: str) -> str | None: ...

    @abstractmethod
    def set_metadata(self, name: str, value: str) -> None:
        """Store a value that describes the whole index."""

    @abstractmethod
    def open_search_index(self, *, rebuild: bool = False) -> SearchIndex:
        """Return the search index, up to date with the entries."""

    @abstractmethod
    def refresh(self) -> None:
        """Make all writes visible to scans and searches."""

    @abstractmethod
    def close(self) -> None: ...

    def get_latest_record(self, url: str) -> CrawlRecord | None:
        """Return the record of the URL's staged update, or else its stored one."""
        staged = self.get_staged_update(url)
        return staged.record if staged else self.get_record(url)

    def load_entries(self, url: str) -> list[Entry]:
        """Return the entries of `url`, except damaged ones."""
        entries = (
            self.decode_entry(url, serialized) for serialized in self.get_serialized_entries(url)
        )
        return list(filter(None, entries))

    def decode_entry(self, url: str, serialized: bytes) -> Entry | None:
        """Return the entry, or log that it is damaged and return None."""
        try:
            return deserialize_entry(serialized)
        except DamagedEntryError:
            if url not in self.damaged_urls:
                self.damaged_urls.add(url)
                logger.warning("The entry of %r is damaged. The next crawl repairs it.", url)
            return None

    def find_preferred_duplicates(self, *, is_public: bool) -> Mapping[str, str]:
        """Return the lowest `preference` of each digest that several entries have."""
        lowest, repeated = dict[str, str](), set[str]()
        for fields in self.iter_stored_fields():
            if not (is_public and fields.is_private):
                repeated.update([fields.digest] * (fields.digest in lowest))
                lowest[fields.digest] = min(
                    fields.preference, lowest.get(fields.digest, fields.preference)
                )
        return {digest: lowest[digest] for digest in repeated}

    def get_revision(self) -> Hashable:
        """Return a value that changes with every write, or None if the store cannot tell."""
        return None

    def get_run_count(self) -> int:
        return int(self.get_metadata("run_count") or 0)

    def allocate_run_number(self) -> int:
        self.set_metadata("run_count", str(number := self.get_run_count() + 1))
        return number

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
