from copy import replace

from gistmill.index import CrawlRecord, IndexUpdate
from gistmill.index.documents import build_document, build_terms
from gistmill.index.sqlite import search_directory
from gistmill.search import open_index
from tests.entries import SITE, add_entries, build_entry, get_hit_paths


def build_update(url, *texts, **options):
    rows = tuple(
        build_document(build_entry(url, text, part=part)) for part, text in enumerate(texts)
    )
    return IndexUpdate(CrawlRecord(url, "indexed", text_hash="x"), rows, **options)


def test_an_entry_round_trips(index):
    original = build_entry(
        "a", "Ünïcode text.", title="T", summary="S.", fields={"tags": ["x", "y"]}
    )
    add_entries(index, original)
    assert index.get(f"{SITE}a") == original
    assert index.get(f"{SITE}b") is None


def test_writing_a_url_replaces_all_its_parts(index):
    index.store.write([build_update(SITE, "amber", "beryl", "coral")])
    index.store.write([build_update(SITE, "cobalt")])
    index.store.refresh()
    assert [part.text for part in index.parts(SITE)] == ["cobalt"]
    assert not index.search("amber OR beryl OR coral")


def test_a_staged_update_has_no_effect_until_it_is_written(index):
    store, staged = index.store, build_update(SITE, "cobalt", is_staged=True)
    store.write([build_update(SITE, "amber"), staged])
    store.refresh()
    assert (index.get(SITE).text, list(store.iter_staged_updates())) == ("amber", [staged])
    store.write([replace(staged, is_staged=False)])
    store.refresh()
    assert (index.get(SITE).text, list(store.iter_staged_updates())) == ("cobalt", [])


def test_an_update_without_documents_leaves_the_entry(index):
    index.store.write([build_update(SITE, "amber"), IndexUpdate(CrawlRecord(SITE, "failed"))])
    assert (index.get(SITE).text, index.store.get_record(SITE).outcome) == ("amber", "failed")


def test_records_are_scanned_by_prefix_past_one_batch(index):
    urls = [f"{SITE}a/", *(f"{SITE}a/{n:04}" for n in range(450))]
    index.store.write([IndexUpdate(CrawlRecord(url)) for url in [f"{SITE}b", *urls, f"{SITE}a"]])
    index.store.refresh()
    assert [record.url for record in index.store.iter_records(f"{SITE}a/")] == urls


def test_terms_of_another_stemmer_are_rebuilt(index, location, monkeypatch):
    stale = replace(
        build_document(build_entry("a", "Running water.")),
        terms=build_terms(build_entry("a", "Runn wat.")),
    )
    with monkeypatch.context() as patch:
        patch.setattr(search_directory._State.__new__, "__defaults__", ("older",))
        index.store.write([IndexUpdate(CrawlRecord(f"{SITE}a"), (stale,))])
        index.store.set_metadata("terms_version", "older")
        index.store.refresh()
        assert get_hit_paths(index.search("runn")) == ["a"]
    with open_index(location) as reopened:
        assert get_hit_paths(reopened.search("runs")) == ["a"]
