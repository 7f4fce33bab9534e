"""Classify a run's staged updates by their effect on the existing entries."""

import re
from collections import defaultdict
from collections.abc import Sequence, Set
from copy import replace
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal
from urllib.parse import unquote

from gistmill.index import CrawlRecord, CrawlStore, IndexUpdate
from gistmill.index.documents import EMPTY_TEXT_HASH
from gistmill.index.serialization import deserialize_entry
from gistmill.ingest.crawl_run import CrawlRun
from gistmill.locales import locale_for

#: A new text is an edit if its word set has this Jaccard similarity to the old text's, or if it
#: retains this fraction of the old words.
MIN_EDIT_SIMILARITY, MIN_RETAINED_FRACTION = 0.4, 0.8
#: Two replacements are the same outage page from this Jaccard similarity of their word pairs.
MIN_OUTAGE_SIMILARITY = 0.5
#: Each replacement is compared with this many recent clusters, on this many leading words.
MAX_CLUSTERS, MAX_SIGNATURE_WORDS = 32, 500
MAX_REDIRECT_HOPS = 10

Effect = Literal["edit", "replacement", "loss", "deferred"]


@dataclass(slots=True)
class StagedChange:
    old: CrawlRecord
    new: CrawlRecord
    #: An "edit" keeps the text or moves it. A "replacement" is an unrelated text. A "loss" removes,
    #: empties or truncates the text, or replaces it with one that other pages now have too.
    #: A move is "deferred" while its target is pending.
    effect: Effect


def classify_staged_changes(store: CrawlStore, run: CrawlRun) -> list[StagedChange]:
    store.refresh()
    changes = []
    clusters: dict[frozenset[int], list[StagedChange]] = {}
    changes_by_text: dict[str, list[StagedChange]] = defaultdict(list)
    groups = []
    for update in store.iter_staged_updates():
        if update.record.run_id != run.id or not (old := store.get_record(update.record.url)):
            continue
        change = StagedChange(old, replace(update.record, outlinks=()), "loss")
        changes.append(change)
        target = _load_redirect_target(store, update)
        if target.record.outcome == "pending":
            change.effect = "deferred"
        elif target.record.text_hash not in ("", EMPTY_TEXT_HASH):
            text = _load_text(store, target)
            change.effect = _compare_texts(_load_text(store, IndexUpdate(old)), text)
            changes_by_text[target.record.text_hash].append(change)
            if change.effect == "replacement":
                groups += _add_to_cluster(clusters, _compute_signature(text, old.url), change)
        elif old.text_hash == EMPTY_TEXT_HASH and target is not update:
            change.effect = "edit"
    for group in (*groups, *changes_by_text.values()):
        if len({change.old.text_hash for change in group}) > 1:
            for change in group:
                change.effect = "loss"
    _accept_renames(store, run, changes)
    return changes


def _load_redirect_target(store: CrawlStore, update: IndexUpdate) -> IndexUpdate:
    """Return the latest state of the URL that `update` redirects to, or `update` itself."""
    for _ in range(MAX_REDIRECT_HOPS):
        if not (url := update.record.redirect_url) or not (record := store.get_record(url)):
            break
        update = store.get_staged_update(url) or IndexUpdate(record)
    return update


def _load_text(store: CrawlStore, update: IndexUpdate) -> str:
    if update.documents:
        entries = [deserialize_entry(document.serialized_entry) for document in update.documents]
    else:
        entries = store.load_entries(update.record.url)
    return "\n".join(entry.text for entry in entries)


def _compare_texts(old: str, new: str) -> Effect:
    if len(new) < len(old) / 2 and old.startswith(new[:-1]):
        return "loss"
    old_words, new_words = (set(locale_for("").words(text)) for text in (old, new))
    is_extended = len(old_words & new_words) >= MIN_RETAINED_FRACTION * len(old_words)
    is_similar = _compute_jaccard(old_words, new_words) >= MIN_EDIT_SIMILARITY
    return "edit" if is_similar or is_extended else "replacement"


def _compute_signature(text: str, url: str) -> frozenset[int]:
    """Return the hashes of the word pairs in `text`, without request ids and the URL's words."""
    split_words = locale_for("").words
    url_words = set(split_words(unquote(url)))
    words = [
        word
        for word in split_words(text)[:MAX_SIGNATURE_WORDS]
        if word not in url_words and not re.search(r"\d", word)
    ]
    return frozenset(map(hash, pairwise(["", *words, ""])))


def _add_to_cluster(
    clusters: dict[frozenset[int], list[StagedChange]],
    signature: frozenset[int],
    change: StagedChange,
) -> list[list[StagedChange]]:
    """Add `change` to the first similar cluster. Return a list with its cluster if that is new."""
    for leader in clusters:
        if _compute_jaccard(leader, signature) >= MIN_OUTAGE_SIMILARITY:
            clusters[leader] = clusters.pop(leader)  # Mark it as the most recently used.
            clusters[leader].append(change)
            return []
    if len(clusters) >= MAX_CLUSTERS:
        del clusters[next(iter(clusters))]
    return [clusters.setdefault(signature, [change])]


def _accept_renames(store: CrawlStore, run: CrawlRun, changes: Sequence[StagedChange]) -> None:
    """A removal loses nothing if this run has found the same text at another URL."""
    if removals := [change for change in changes if not change.new.has_entry]:
        found_hashes = {
            record.text_hash
            for record in store.iter_records()
            if record.run_id == run.id and record.outcome == "indexed"
        } - {EMPTY_TEXT_HASH}
        for change in removals:
            if change.old.text_hash in found_hashes and change.old.run_id != run.id:
                change.effect = "edit"


def _compute_jaccard[T](first: Set[T], second: Set[T]) -> float:
    return len(first & second) / (len(first | second) or 1)
