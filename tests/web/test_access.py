import http.client
import json
import signal
import subprocess
import sys
from urllib.parse import urlsplit
from urllib.request import urlopen

import pytest

from gistmill.errors import ConfigError
from gistmill.web import Access
from gistmill.web.app import MAX_PASTE_BYTES
from tests.entries import add_entries, build_entry

PAGES = ["/", "/browse", "/status", "/paste", "/entry", "/compare", "/static/base.css"]


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "::1"])
def test_the_inspector_is_served_on_loopback(host):
    assert not Access.from_options(host).api_only


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "192.0.2.7", "search.example"])
def test_off_loopback_the_inspector_must_be_asked_for(host):
    assert Access.from_options(host).api_only
    assert not Access.from_options(host, api_only=False).api_only


def test_api_only_serves_nothing_else(web):
    client = web(api_only=True).client
    assert [client.get(path).status_code for path in PAGES] == [404] * len(PAGES)
    assert client.get("/api/search?q=mill").status_code == 200


def test_api_only_loads_no_pipeline_and_no_numpy(index):
    add_entries(index, build_entry("mill", "The mill grinds wheat."))
    script = f"""
import sys, gistmill, gistmill.config as config, gistmill.web as web
index = gistmill.open_index({index.store.location!r})
app = web.create_app(index, config.Config(), web.Access(api_only=True))
assert app.test_client().get("/api/search?q=mill").json["hits"]
assert not {{"numpy", "scrapy", "gistmill.pipeline.pipeline"}} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.parametrize(
    ("header", "names", "status"),
    [
        ("localhost:8000", [], 200),
        ("127.0.0.1", [], 200),
        ("[::1]:8000", [], 200),
        ("rebound.example", [], 400),
        ("localhost.rebound.example", [], 400),
        ("rebound.example@localhost", [], 400),
        ("192.0.2.7", [], 400),
        ("", [], 400),
        ("SEARCH.example:8443", ["search.example"], 200),
        ("xn--bcher-kva.example", ["bücher.example"], 200),
        ("192.0.2.7:8000", ["search.example"], 200),
        ("other.search.example", ["search.example"], 400),
    ],
)
def test_only_configured_host_names_are_served(web, header, names, status):
    client = web(names=names, api_only=False).client
    for path in "/browse", "/api/search":
        assert client.get(path, environ_overrides={"HTTP_HOST": header}).status_code == status


@pytest.mark.parametrize(
    "flags",
    [
        {"origins": ["example.org"]},
        {"origins": ["https://example.org/docs"]},
        {"origins": ["https://*.example.org"]},
        {"names": ["https://example.org"]},
    ],
)
def test_a_name_or_origin_that_could_never_match_is_rejected(flags):
    with pytest.raises(ConfigError, match="such as"):
        Access.from_options("127.0.0.1", **flags)


def test_every_response_forbids_scripts_and_framing(web):
    client = web().client
    for path in [*PAGES, "/nowhere", "/api/search"]:
        with client.get(path) as response:
            policy = response.headers["Content-Security-Policy"]
        assert "default-src 'none'" in policy and "frame-ancestors 'none'" in policy
        assert "script-src" not in policy and "unsafe" not in policy


def test_only_the_paste_form_takes_a_post(web):
    client = web().client
    assert [path for path in PAGES if client.post(path).status_code != 405] == ["/paste"]


def test_a_paste_that_is_too_large_is_rejected_with_the_limit(web):
    assert "2 MiB" in web().paste("a" * (MAX_PASTE_BYTES + 1), 413).text_content()


def test_serve_responds_on_loopback_sees_new_entries_and_stops_cleanly(index, server):
    process = server()
    assert process.metadata["url"].startswith("http://127.0.0.1:") and process.metadata["inspector"]
    add_entries(index, build_entry("mill", "The mill grinds wheat."))
    with urlopen(process.metadata["api"] + "?q=wheat") as response:
        assert len(json.load(response)["hits"]) == 1

    connection = http.client.HTTPConnection(urlsplit(process.metadata["url"]).netloc, timeout=30)
    connection.request("POST", "/paste", headers={"Content-Length": str(1 << 30)})
    assert connection.getresponse().status == 413
    connection.close()

    process.send_signal(signal.SIGINT)
    assert "Traceback" not in process.communicate(timeout=30)[1]
    assert process.returncode == 0


def test_serve_says_when_its_port_is_taken(index, cli, serve):
    port = serve().port
    command_result = cli("serve", "--api-only", "--port", port)
    assert command_result.status == 1
    assert f"cannot listen on port {port}" in command_result.stderr
