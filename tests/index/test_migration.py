"""Every format opens whole. A fixture is a crawl of part of the example site, with its export."""

import gzip
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from gistmill import open_index
from gistmill.index.store import FORMAT_VERSION
from tests.servers import create_temporary_index, send_request

FORMATS = Path(__file__).with_name("formats")
KILL_DURING_MIGRATION = """
import os, sys
import gistmill
from gistmill.index.migrations import format_1
format_1.convert_record = lambda *_, **__: os._exit(9)
gistmill.open_index(sys.argv[1])
"""


def install_file(cli, version):
    Path(cli.index).write_bytes(gzip.decompress((FORMATS / f"{version}.db.gz").read_bytes()))


def kill_migration(cli):
    assert subprocess.run([sys.executable, "-c", KILL_DURING_MIGRATION, cli.index]).returncode == 9


def assert_is_whole(cli, version):
    expected_rows = (FORMATS / f"{version}.jsonl").read_text(encoding="utf-8").splitlines()
    rows = cli("export", "--duplicates", "--index", cli.index).rows
    for expected, actual in zip(map(json.loads, expected_rows), rows, strict=True):
        assert expected.items() <= actual.items()
    assert cli.search_urls("ingredient:leek") == ["http://127.0.0.1:8000/recipes/index.html"]
    assert cli("status", "--json", "--index", cli.index).rows[0]["indexed"] == 4


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_a_file_of_every_format_opens_whole(cli, version):
    install_file(cli, version)
    assert_is_whole(cli, version)


def test_a_killed_migration_loses_nothing(cli):
    install_file(cli, 1)
    kill_migration(cli)
    assert_is_whole(cli, 1)


def test_a_read_only_format_1_file_is_searched_and_stays_unchanged(cli, monkeypatch):
    install_file(cli, 1)
    content, has_access = Path(cli.index).read_bytes(), os.access
    monkeypatch.setattr(
        os,
        "access",
        lambda path, mode: has_access(path, mode) and str(cli.directory) not in str(path),
    )
    with open_index(cli.index) as index:
        assert index.search("ferry")
    assert {file.read_bytes() for file in cli.directory.iterdir()} == {content}


def test_a_format_1_opensearch_index_opens_whole_after_a_killed_migration(cli, opensearch):
    dump = json.loads(gzip.decompress((FORMATS / "1.opensearch.json.gz").read_bytes()))
    with create_temporary_index(opensearch) as cli.index:
        send_request(cli.index, "PUT", dump["definition"])
        for document_id, source in dump["documents"].items():
            send_request(f"{cli.index}/_doc/{document_id}", "PUT", source)
        kill_migration(cli)
        assert_is_whole(cli, 1)
