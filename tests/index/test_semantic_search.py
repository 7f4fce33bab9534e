"""Search with a real embedding model."""

import os

import pytest

import gistmill
from gistmill.config import Config
from gistmill.config.model import Search
from gistmill.embeddings.onnx_model import EmbeddingModel
from gistmill.errors import ConfigError
from gistmill.index import open_store
from gistmill.index.search_settings import save_search_settings
from gistmill.ingest.section_vectors import update_section_vectors, validate_search_model
from gistmill.page import Block
from gistmill.search import Index
from tests.entries import SITE, add_entries, build_entry, get_hit_paths

DOG = "Puppies and other pets may travel on the ferry if they stay on a leash."
FILLER = "The harbour office sells tickets for the crossing, in person and by telephone. " * 4


@pytest.fixture
def model():
    if not (name := os.environ.get("GISTMILL_TEST_EMBEDDING_MODEL")):
        pytest.skip("set GISTMILL_TEST_EMBEDDING_MODEL to an ONNX sentence-embedding model")
    return name


@pytest.fixture
def index(tmp_path, model):
    with Index(open_store(str(tmp_path / "index.db"), create=True)) as index:
        save_search_settings(index.store, Config(search=Search(model=model)), {"config"})
        yield index


def add_and_embed(index, *entries):
    add_entries(index, *entries)
    update_section_vectors(index.store)


def test_a_page_is_found_by_meaning_unless_a_filter_a_phrase_or_privacy_excludes_it(index):
    add_and_embed(index, build_entry("pets", DOG, private=True), build_entry("tickets", FILLER))
    hits = index.search("dog boat")
    assert (get_hit_paths(hits)[:1], hits[0].snippet, hits.closest) == (["pets"], DOG, True)
    for query in ("dog boat -leash", "dog boat lang:de", '"dog boat"', "quarterly dividend"):
        assert "pets" not in get_hit_paths(index.search(query)), query
    assert "pets" not in get_hit_paths(index.search("dog boat", public=True))


def test_only_changed_sections_are_embedded_and_removed_text_loses_its_vectors(index, monkeypatch):
    heading = Block("Rules", "heading", level=2)
    add_and_embed(index, build_entry("page", FILLER, heading, DOG))
    embedded, embed_texts = [], EmbeddingModel.embed_texts
    monkeypatch.setattr(
        EmbeddingModel,
        "embed_texts",
        lambda self, texts: embedded.extend(texts) or embed_texts(self, texts),
    )
    add_and_embed(index, build_entry("page", FILLER, heading, "Cars must be booked."))
    assert embedded == [". Rules Cars must be booked."]
    assert index.search("dog puppy") == []
    index.store.delete_urls([f"{SITE}page"])
    assert list(index.store.vectors.iter_pages()) == []


def test_a_page_in_a_language_that_the_model_lacks_keeps_its_rank(index):
    english = [build_entry(f"{n}", f"The ferry to Skerry number {n} is a boat.") for n in range(5)]
    add_entries(index, *english, build_entry("de", "Die Fähre nach Skerry, Skerry.", lang="de"))
    rank = (
        get_hit_paths(index.search("Skerry boat")).index("de"),
        get_hit_paths(index.search("Skerry")).index("de"),
    )
    update_section_vectors(index.store)
    assert len(list(index.store.vectors.iter_pages())) == len(english)
    assert rank == tuple(
        get_hit_paths(index.search(q)).index("de") for q in ("Skerry boat", "Skerry")
    )


def test_a_crawl_embeds_and_then_drops_the_vectors_without_processing_a_page(cli, tmp_path, model):
    (tmp_path / "site").mkdir()
    (tmp_path / "site" / "pets.txt").write_text(DOG)
    for toml, outcome, hit_count in (
        (f'search.model = "{model}"', "indexed", 1),
        ("", "unchanged", 0),
    ):
        assert cli.crawl("site", toml=toml).counts == {outcome: 1}
        with gistmill.open_index(cli.index) as index:
            assert len(index.search("dog boat")) == hit_count


def test_opensearch_refuses_the_setting():
    with pytest.raises(ConfigError, match="OpenSearch stores no vectors"):
        validate_search_model(
            Config(index="opensearch+http://127.0.0.1/x", search=Search(model="m"))
        )
