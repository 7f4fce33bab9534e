import json
import ssl
import subprocess
import threading
from contextlib import ExitStack, closing
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
import trustme

from tests.commands import CommandResult, GistmillRunner
from tests.servers import TIMEOUT, Redis, create_temporary_index, opensearch  # noqa: F401


@pytest.fixture
def location(opensearch):  # noqa: F811
    with create_temporary_index(opensearch) as location:
        yield location


@pytest.fixture
def remote(tmp_path, location, monkeypatch):
    """The gistmill command, on an OpenSearch index."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    (tmp_path / "remote").mkdir()
    return GistmillRunner(tmp_path / "remote", location)


@pytest.fixture
def redis():
    # While a busy disk syncs, Redis puts off writing, and a kill would lose that much.
    with Redis("--appendfsync", "no") as server:
        yield server


@pytest.fixture
def authority(tmp_path):
    """A certificate authority, in ca.pem, that vouches for the loopback server in server.pem."""
    ca = trustme.CA()
    ca.cert_pem.write_to_path(tmp_path / "ca.pem")
    ca.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(tmp_path / "server.pem")
    return tmp_path / "ca.pem", tmp_path / "server.pem"


class Crawlers:
    """Crawls that run side by side, on the config in their command's directory."""

    def __init__(self, stack):
        self.stack = stack

    def start(self, cli, count, **options):
        crawls = [cli.start("crawl", "crawl.toml", "--json", **options) for _ in range(count)]
        for crawl in crawls:
            self.stack.enter_context(crawl)
            self.stack.callback(crawl.kill)
        return crawls

    def finish(self, crawls: list[subprocess.Popen]):
        outputs = [crawl.communicate(timeout=TIMEOUT) for crawl in crawls]
        assert not [err for _, err in outputs if "Traceback" in err]
        return [
            CommandResult(c.returncode, *output) for c, output in zip(crawls, outputs, strict=True)
        ]


@pytest.fixture
def crawlers():
    with ExitStack() as stack:
        yield Crawlers(stack)


class Gateway(ThreadingHTTPServer):
    """A proxy in front of an index. A test replaces `respond` to inject faults."""

    def __init__(self, location, certificate):
        super().__init__(("127.0.0.1", 0), _ProxyHandler)
        _, _, self.behind, name = location.split("/")
        if certificate:
            tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            tls.load_cert_chain(certificate)
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.location = (
            f"opensearch+http{'s' * bool(certificate)}://127.0.0.1:{self.server_port}/{name}"
        )
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def respond(self, request, body):
        """A status and a JSON value, or None to close the connection."""
        return self.forward(request, body)

    def forward(self, request, body):
        with closing(HTTPConnection(self.behind)) as connection:
            headers = {"Content-Type": "application/json"}
            connection.request(request.command, request.path, body, headers)
            response = connection.getresponse()
            return response.status, json.load(response)


class _ProxyHandler(BaseHTTPRequestHandler):
    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if reply := self.server.respond(self, body):
            self.send_response(reply[0])
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", len(text := json.dumps(reply[1]).encode()))
            self.end_headers()
            self.wfile.write(text)

    do_POST = do_PUT = do_GET

    def log_message(self, *_):
        pass


@pytest.fixture
def gateway(location):
    with ExitStack() as stack:

        def start(certificate=None):
            server = stack.enter_context(Gateway(location, certificate))
            stack.callback(server.shutdown)
            return server

        yield start
