"""Search agrees with the SQLite file, whatever happens to the file or to its search directory."""

import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

from gistmill import open_index
from gistmill.index import open_store
from gistmill.search import Index
from tests.entries import SITE, add_entries, build_entry, get_hit_paths


def write_pages(path, **texts):
    with Index(open_store(str(path), create=True)) as index:
        add_entries(index, *(build_entry(name, text) for name, text in texts.items()))
        index.search("anything")


def search(path, query):
    with open_index(path) as index:
        return sorted(get_hit_paths(index.search(query, limit=100)))


@pytest.fixture
def path(tmp_path):
    write_pages(tmp_path / "gistmill.db", a="Puffins nest here.", b="Terns dive here.")
    return tmp_path / "gistmill.db"


def test_a_copy_of_the_file_is_complete_while_a_reader_is_open(path):
    with open_index(path) as reader:
        reader.search("puffins")
        write_pages(path, c="Puffins fly.")
        assert search(shutil.copy(path, path.with_name("copy.db")), "puffins") == ["a", "c"]


@pytest.mark.parametrize("install", [shutil.copy, shutil.move])
def test_an_open_reader_follows_a_restored_or_replaced_file(path, install):
    other = shutil.copy(path, path.with_name("other.db"))
    write_pages(other, d="Puffins swim.")
    write_pages(path, c="Puffins fly.")
    with open_index(path) as reader:
        assert sorted(get_hit_paths(reader.search("puffins"))) == ["a", "c"]
        install(other, path)
        assert sorted(get_hit_paths(reader.search("puffins"))) == ["a", "d"]


def replace_with_garbage(file):
    # Truncating in place would crash a tantivy thread that still has the file mapped.
    file.unlink()
    file.write_bytes(b"damaged" * 9)


@pytest.mark.parametrize("pattern", ["meta.json", "*.idx", "*.store", "*.term", "*"])
@pytest.mark.parametrize("damage", [Path.unlink, replace_with_garbage])
def test_a_damaged_directory_is_rebuilt_without_writing_to_the_file(path, pattern, damage):
    content, files = path.read_bytes(), list(Path(f"{path}.search").glob(pattern))
    assert files
    for file in files:
        damage(file)
    assert (search(path, "puffins"), path.read_bytes()) == (["a"], content)


def test_concurrent_writers_leave_every_entry_searchable(path):
    names = [f"page{number}" for number in range(8)]
    with ThreadPoolExecutor(4) as executor:
        list(executor.map(lambda name: write_pages(path, **{name: f"Gannet {name}."}), names))
    assert search(path, "gannet") == names


def test_removed_text_is_in_no_hit_no_suggestion_and_not_in_the_file(path):
    write_pages(path, c="Salaries rise.")
    with open_index(path) as index:
        [serialized] = index.store.get_serialized_entries(f"{SITE}c")
        index.store.delete_urls([f"{SITE}c"])
        results = [index.search(query) for query in ("salaries", "salaires", "sala")]
    assert [(list(hits), hits.suggestion) for hits in results] == [([], None)] * 3
    assert serialized not in path.read_bytes()


def test_a_damaged_entry_is_named_and_the_others_are_exported(cli, path):
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("UPDATE entries SET entry = x'00' WHERE url = ?", [f"{SITE}a"])
    result = cli("export")
    assert [row["url"] for row in result.rows] == [f"{SITE}b"]
    assert f"{SITE}a" in result.stderr


def test_an_update_in_several_commits_is_complete(tmp_path, monkeypatch):
    monkeypatch.setattr("gistmill.index.sqlite.search_directory.MAX_PENDING_CHARS", 0)
    with Index(open_store(str(tmp_path / "index.db"), create=True)) as index:
        for color in ("amber", "cobalt"):
            add_entries(index, *(build_entry(name, f"The {name} is {color}.") for name in "xyz"))
            assert sorted(get_hit_paths(index.search(color))) == ["x", "y", "z"]
        assert not index.search("amber")
