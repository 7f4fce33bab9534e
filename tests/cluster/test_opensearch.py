"""What only an OpenSearch index does. tests/index runs against it too."""

import json
import subprocess
import sys
import threading
from base64 import b64encode
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec

import pytest

from gistmill.errors import ConfigError, GistmillError
from gistmill.index import CrawlRecord, IndexUpdate, open_store
from gistmill.index.documents import build_document
from gistmill.search import Index, open_index
from tests.entries import SITE, add_entries, build_entry, get_hit_paths
from tests.servers import find_free_port, send_request

needs_client = pytest.mark.skipif(not find_spec("opensearchpy"), reason="needs the cluster extra")


def build_update(path, *texts):
    rows = tuple(
        build_document(build_entry(path, text, part=part)) for part, text in enumerate(texts)
    )
    return IndexUpdate(CrawlRecord(f"{SITE}{path}", "indexed", text_hash="x"), rows)


def get_texts(store):
    store.refresh()
    return [found.text for found in Index(store).entries(duplicates=True)]


def reject_bulk_items(proxy, error_for):
    """Make the proxy fail each bulk item for whose lines `error_for` gives a status."""

    def respond(request, body):
        if "_bulk" not in request.path:
            return proxy.forward(request, body)
        items, lines = [], iter(body.splitlines(keepends=True))
        for line in lines:
            [verb] = json.loads(line)
            line += b"" if verb == "delete" else next(lines)
            if status := error_for(line):
                items.append({verb: {"status": status, "error": {"reason": "not this one"}}})
            else:
                items += proxy.forward(request, line)[1]["items"]
        return 200, {"items": items}

    proxy.respond = respond


def test_a_users_own_queries_find_the_plain_fields(location):
    plain = {"title": "The Ferry", "summary": "It leaves early.", "lang": "en"}
    with Index(open_store(location, create=True)) as index:
        add_entries(
            index,
            build_entry("a", "Boats are running.", **plain),
            build_entry("b", "Nein.", lang="de"),
        )
    plain |= {"url": f"{SITE}a", "text": "Boats are running."}
    words = {"title": "ferry", "summary": "early", "text": "RUNNING"}
    for field, value in (plain | words).items():
        search = {"query": {"match": {field: value}}, "_source": list(plain)}
        hits = send_request(f"{location}/_search", "POST", search)["hits"]["hits"]
        assert [hit["_source"] for hit in hits] == [plain]


def test_crawlers_that_make_the_index_at_once_agree_on_it(location):
    together = threading.Barrier(6)

    def create_index(_):
        together.wait()
        with open_store(location, create=True) as store:
            return store.get_metadata("id")

    with ThreadPoolExecutor(6) as threads:
        [shared] = set(threads.map(create_index, range(6)))
    send_request(location, "DELETE")
    with open_store(location, create=True) as store:
        assert store.get_metadata("id") not in (shared, None)


@pytest.mark.parametrize("documents", [0, 1])
def test_a_foreign_index_is_rejected_and_left_as_it_was(location, documents):
    def get_index_state():
        return send_request(location), send_request(f"{location}/_stats/indexing")["_all"][
            "primaries"
        ]["indexing"]

    send_request(location, "PUT")
    for _ in range(documents):
        send_request(f"{location}/_doc", "POST", {"url": SITE})
    before = get_index_state()
    for create in (False, True):
        with pytest.raises(GistmillError, match="is not a gistmill index"):
            open_store(location, create=create)
    assert get_index_state() == before


def test_a_newer_format_is_rejected(location):
    send_request(
        location, "PUT", {"mappings": {"_meta": {"gistmill": {"format": 999, "notes": {}}}}}
    )
    with pytest.raises(GistmillError, match="upgrade gistmill"):
        open_store(location)


def test_only_a_command_that_may_make_an_index_does(location):
    with pytest.raises(GistmillError, match="there is no index"):
        open_store(location)
    with open_store(location, create=True) as store:
        send_request(location, "DELETE")
        with pytest.raises(GistmillError, match="no such index"):
            store.write([IndexUpdate(CrawlRecord(SITE))])
        with pytest.raises(GistmillError, match="no such index"):
            store.set_metadata("run", "{}")
    assert send_request(location)["status"] == 404


def test_urls_and_queries_of_any_length_work(location):
    directory, long = "f" * 600, "x" * 40_000
    with Index(open_store(location, create=True)) as index:
        add_entries(
            index,
            *(build_entry(f"{directory}/{long}{n}", f"Amber {n}.") for n in (1, 2)),
            build_entry("b", "A."),
        )
        assert len(list(index.entries())) == len(list(index.store.iter_records())) == 3
        assert len(index.search(f"amber site:example.org/{directory}")) == 2
        for query in [" ".join(f"w{n}.x{n}" for n in range(99)), f"{'n' * 1900}:value"]:
            assert len(index.search(f"amber {query}")) == 2


def test_items_that_meet_a_429_are_sent_again_and_no_others(gateway):
    proxy, sent = gateway(), []

    def error_for(lines):
        sent.append(lines)
        return 429 if b"beryl" in lines and sent.count(lines) < 3 else None

    with open_store(proxy.location, create=True) as store:
        reject_bulk_items(proxy, error_for)
        store.write([build_update("a", "amber"), build_update("b", "beryl")])
        assert get_texts(store) == ["amber", "beryl"]
    assert [sum(word in lines for lines in sent) for word in (b"amber", b"beryl")] == [1, 3]


def test_a_refused_request_or_a_lost_response_is_repeated_to_the_same_effect(gateway):
    proxy, iter_problem_records = gateway(), [(429, {}), None, (503, {})]

    def respond(request, body):
        real = proxy.forward(request, body)
        return iter_problem_records.pop() if iter_problem_records and b"amber" in body else real

    with open_store(proxy.location, create=True) as store:
        proxy.respond = respond
        store.write([build_update("a", "amber", "beryl")])
        assert (get_texts(store), iter_problem_records) == (["amber", "beryl"], [])


def test_a_url_whose_entry_is_rejected_gets_no_record_and_leaves_no_stray_part(gateway):
    proxy = gateway()
    with open_store(proxy.location, create=True) as store:
        reject_bulk_items(proxy, lambda lines: 400 if b"beryl" in lines else None)
        with pytest.raises(GistmillError, match=f"not this one .while writing {SITE}a"):
            store.write([build_update("a", "amber", "beryl", "coral")])
        store.refresh()
        assert (store.get_record(f"{SITE}a"), list(store.iter_records())) == (None, [])
        store.write([build_update("a", "cobalt")])
        assert get_texts(store) == ["cobalt"]


def test_a_full_disk_is_waited_for_and_then_named(location, monkeypatch):
    monkeypatch.setenv("GISTMILL_SERVER_WAIT", "2")
    with open_store(location, create=True) as store:
        send_request(f"{location}/_settings", "PUT", {"index.blocks.read_only_allow_delete": True})
        with pytest.raises(GistmillError, match=r"unavailable for 2 s.*disk usage"):
            store.write([build_update("a", "amber")])


def test_tls_is_verified_and_credentials_come_from_the_environment(
    gateway, authority, location, cli, monkeypatch
):
    proxy, expected = gateway(authority[1]), f"Basic {b64encode(b'ada:s3cr3t').decode()}"
    proxy.respond = lambda request, body: (
        proxy.forward(request, body) if request.headers["Authorization"] == expected else (401, {})
    )
    monkeypatch.setenv("GISTMILL_OPENSEARCH_USER", "ada")
    monkeypatch.setenv("GISTMILL_OPENSEARCH_PASSWORD", "wrong-s3cr3t")
    with pytest.raises(GistmillError, match="certificate cannot be verified"):
        open_store(proxy.location, create=True)
    monkeypatch.setenv("GISTMILL_OPENSEARCH_CA_BUNDLE", str(authority[0]))
    with pytest.raises(GistmillError, match="requires a valid GISTMILL_OPENSEARCH_USER") as raised:
        open_store(proxy.location, create=True)
    monkeypatch.setenv("GISTMILL_OPENSEARCH_PASSWORD", "s3cr3t")
    (cli.directory / "a.txt").write_text("Amber is a resin.")
    cache = {"XDG_CACHE_HOME": str(cli.directory)}
    crawl = cli("crawl", "a.txt", "--index", proxy.location, env=cache)
    with open_index(location) as index:
        assert get_hit_paths(index.search("amber")) == [
            (cli.directory / "a.txt").resolve().as_uri()
        ]
    assert "s3cr3t" not in str(
        [raised.value, crawl, send_request(location), send_request(f"{location}/_search")]
    )


@needs_client
@pytest.mark.parametrize(
    ("location", "advice"),
    [
        ("opensearch+https://ada:s3cr3t@127.0.0.1:1/docs", "GISTMILL_OPENSEARCH_PASSWORD"),
        ("opensearch+https://ada:s3cr3t/x@127.0.0.1:1/docs", "GISTMILL_OPENSEARCH_PASSWORD"),
        ("opensearch+https://127.0.0.1:1/docs?password=s3cr3t", "HOST:PORT/NAME"),
        ("opensearch+https://127.0.0.1:s3cr3t/docs", "HOST:PORT/NAME"),
        ("opensearch+https://127.0.0.1:1", "HOST:PORT/NAME"),
        ("opensearch+https://127.0.0.1:1/docs*", "HOST:PORT/NAME"),
        ("opensearch+https://127.0.0.1:1/_all", "HOST:PORT/NAME"),
        ("opensearch+ftp://127.0.0.1:1/docs", "HOST:PORT/NAME"),
    ],
)
def test_an_invalid_location_is_rejected_without_being_repeated(location, advice):
    with pytest.raises(ConfigError, match=advice) as raised:
        open_store(location)
    assert "s3cr3t" not in str(raised.value)


@needs_client
def test_what_is_not_opensearch_is_named_at_once(serve):
    with pytest.raises(GistmillError, match=r"cannot reach .*refused"):
        open_store(f"opensearch+http://127.0.0.1:{find_free_port()}/docs")
    with pytest.raises(GistmillError, match="is not from OpenSearch"):
        open_store(f"opensearch+{serve({'*': 'Welcome!'}).url}docs", create=True)


@pytest.mark.parametrize(
    ("package", "module"),
    [("opensearchpy", "index.opensearch"), ("redis", "crawler.frontier.redis")],
)
def test_a_missing_extra_is_a_config_error_with_the_command(package, module):
    code = f"import sys; sys.modules[{package!r}] = None; import gistmill.{module}"
    last = subprocess.run([sys.executable, "-c", code], capture_output=True).stderr.splitlines()[-1]
    assert last.startswith(b"gistmill.errors.MissingExtraError")
    assert last.endswith(b'pip install ".[cluster]"')
