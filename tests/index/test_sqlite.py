import os
import sqlite3
from contextlib import closing

import pytest

from gistmill import GistmillError, open_index
from gistmill.index import open_store
from gistmill.search import Index
from tests.entries import add_entries, build_entry, get_hit_paths


@pytest.fixture
def file(tmp_path):
    with Index(open_store(str(tmp_path / "a #?%.db"), create=True)) as index:
        add_entries(index, build_entry("a", "Tide tables."))
    return tmp_path / "a #?%.db"


def test_an_index_of_a_later_format_is_rejected(file):
    with closing(sqlite3.connect(file)) as db:
        db.execute("PRAGMA user_version = 99")
    with pytest.raises(GistmillError, match="format 99; upgrade"):
        open_index(file)


def test_an_index_is_searched_without_writing_where_that_is_not_allowed(file, monkeypatch):
    monkeypatch.setattr(os, "access", lambda *_: False)
    with open_index(file) as index:
        assert get_hit_paths(index.search("tide")) == ["a"]
        assert list(file.parent.iterdir()) == [file]
