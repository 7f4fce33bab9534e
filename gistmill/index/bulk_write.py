"""Write entries in batches, outside a crawl."""

from collections.abc import Callable, Iterable, Iterator
from copy import replace
from itertools import groupby, islice

from gistmill.entry import Entry
from gistmill.index.documents import build_document, hash_entry_text
from gistmill.index.records import CrawlRecord, IndexUpdate
from gistmill.index.store import CrawlStore

#: URLs written at a time by bulk jobs. A kill leaves each entry old or new.
BATCH_SIZE = 100


def iter_entries_by_url(store: CrawlStore) -> Iterator[list[Entry]]:
    """Yield the entries of each URL."""
    for url, parts in groupby(store.iter_entries(), key=lambda pair: pair[0].url):
        if entries := [entry for _, data in parts if (entry := store.decode_entry(url, data))]:
            yield entries


def write_entries(
    store: CrawlStore,
    entry_groups: Iterable[list[Entry]],
    edit: Callable[[CrawlRecord], CrawlRecord] | None = None,
) -> int:
    """Replace the entries of each URL, and return the number of entries written."""

    def build_update(entries: list[Entry]) -> IndexUpdate:
        record = store.get_record(entries[0].url) or CrawlRecord(entries[0].url, "indexed")
        record = replace(record, text_hash=hash_entry_text(entries), is_private=entries[0].private)
        return IndexUpdate(edit(record) if edit else record, tuple(map(build_document, entries)))

    updates, written = map(build_update, entry_groups), 0
    while batch := list(islice(updates, BATCH_SIZE)):
        store.write(batch)
        written += sum(len(update.documents or ()) for update in batch)
    store.refresh()
    return written
