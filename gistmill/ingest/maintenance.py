"""Index changes that need no crawl: resummarizing and removing entries."""

from collections.abc import Callable, Iterator
from copy import replace
from functools import partial
from typing import TYPE_CHECKING

from gistmill.entry import Entry, SummarizerSpec
from gistmill.errors import ConfigError, Drop, GistmillError
from gistmill.index import CrawlRecord, CrawlStore, IndexUpdate
from gistmill.index.bulk_write import iter_entries_by_url, write_entries
from gistmill.index.factory import is_remote_index
from gistmill.index.profiles import load_template
from gistmill.index.serialization import is_intact
from gistmill.urls import get_index_page_alias, matches_glob, normalize_user_url

if TYPE_CHECKING:
    from gistmill.pipeline import Pipeline


def resummarize(
    store: CrawlStore, pipeline: Pipeline, get_spec: Callable[[Entry], SummarizerSpec]
) -> tuple[int, list[str]]:
    """Rebuild each summary from its stored page. Return the entry count and the errors."""
    from gistmill.pipeline.fingerprint import get_page_fingerprint

    pipeline.summarize_stage.load_template = partial(load_template, store)
    for entries in iter_entries_by_url(store):  # Validate every entry before the first write.
        for entry in entries:
            if missing := pipeline.find_missing_plugins(entry):
                raise ConfigError(
                    f"{entry.url} was made with the plugin {', '.join(missing)};"
                    " give --config with a crawl config that loads it"
                )
            pipeline.summarize_stage.get_summarizer(get_spec(entry))
    errors, changed_urls = [], set()

    def iter_new_entries() -> Iterator[list[Entry]]:
        for entries in iter_entries_by_url(store):
            if get_spec(entries[0]) != entries[0].choice:
                changed_urls.add(entries[0].url)
            try:
                yield [
                    pipeline.summarize_stage.rebuild_entry(old, get_spec(old)) for old in entries
                ]
            except (Drop, GistmillError) as error:
                errors.append(f"{entries[0].url} keeps its summary: {error}")

    def invalidate_fingerprint(record: CrawlRecord) -> CrawlRecord:
        """Make the next crawl summarize a page again if its summarizer spec has changed."""
        if record.url not in changed_urls:
            return record
        return replace(record, fingerprint=get_page_fingerprint(record.fingerprint))

    return write_entries(store, iter_new_entries(), invalidate_fingerprint), errors


def invalidate_damaged_entries(store: CrawlStore) -> None:
    """Make the crawl process each damaged entry's page again. OpenSearch has its own checksums."""
    for stored_fields, serialized in (
        () if is_remote_index(store.location) else store.iter_entries()
    ):
        if not is_intact(serialized) and (record := store.get_record(stored_fields.url)):
            store.write([IndexUpdate(replace(record, fingerprint=""))])


def remove_entries(store: CrawlStore, pattern: str) -> int:
    """Delete the URL `pattern`, or else all URLs that it matches. Return their count."""
    url = pattern if store.get_record(pattern) else normalize_user_url(pattern)
    exact = store.get_record(url) or store.get_record(get_index_page_alias(url))
    found = [exact] if exact else [r for r in store.iter_records() if matches_glob(r.url, pattern)]
    store.delete_urls([record.url for record in found])
    store.refresh()
    return sum(record.has_entry for record in found)
