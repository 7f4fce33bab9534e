"""Collect each page's inbound anchor text, which is complete only when a run ends."""

from collections import Counter, defaultdict
from itertools import batched

from gistmill.index import CrawlStore
from gistmill.index.bulk_write import BATCH_SIZE
from gistmill.urls import get_index_page_alias

#: The number of distinct texts that are kept for a page, most frequent first.
MAX_TEXTS_PER_PAGE = 20


def update_anchor_texts(store: CrawlStore) -> None:
    """Store the anchor texts that have changed. No entry is rewritten."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    private_counts: dict[str, Counter[str]] = defaultdict(Counter)
    for record in store.iter_records():
        if record.has_entry:
            for target, text in record.link_texts:
                (private_counts if record.is_private else counts)[target][text] += 1
    old_texts, changed = dict(store.iter_anchor_texts()), {}
    for url, is_private in (
        (f.url, f.is_private) for f in store.iter_stored_fields() if not f.part
    ):
        # A private page's words must not make a public page findable.
        sources = (counts, private_counts) if is_private else (counts,)
        spellings = sorted({url, get_index_page_alias(url)})
        inbound = sum(
            (source[u] for source in sources for u in spellings if u in source), Counter[str]()
        )
        text = "\n".join(sorted(text for text, _ in inbound.most_common(MAX_TEXTS_PER_PAGE)))
        if text != old_texts.pop(url, ""):
            changed[url] = text
    changed |= {url: "" for url, text in old_texts.items() if text}
    for batch in batched(changed.items(), 10 * BATCH_SIZE, strict=False):
        store.set_anchor_texts(dict(batch))
    store.refresh()
