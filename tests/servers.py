"""Real OpenSearch and Redis servers, from PATH, on loopback."""

import fcntl
import json
import os
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import closing, contextmanager, suppress
from http.client import HTTPConnection, HTTPException
from importlib.util import find_spec
from pathlib import Path
from urllib.parse import urlsplit
from uuid import uuid4

import pytest

#: Seconds. Only a test that is failing waits this long.
TIMEOUT = 240
NOBODY = 65534


def wait_until(condition):
    """Wait for a condition to give something true, and return that."""
    deadline = time.monotonic() + TIMEOUT
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.05)
    return result


def find_free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def send_request(url, method="GET", body=None):
    """Send a request directly to OpenSearch, and return its JSON response."""
    parts = urlsplit(url.removeprefix("opensearch+"))
    with closing(HTTPConnection(parts.netloc, timeout=TIMEOUT)) as connection:
        path, headers = f"{parts.path}?{parts.query}", {"Content-Type": "application/json"}
        connection.request(method, path, body and json.dumps(body), headers)
        return json.load(connection.getresponse())


class Server:
    """Keeps its port and its data when it is stopped and started again."""

    program = client = ""

    def __init__(self):
        self.path = self.find()
        self.port = find_free_port()
        # Not under pytest's directory, which only its owner may enter.
        self.directory = Path(tempfile.mkdtemp(prefix=f"gistmill-{self.program}-"))
        self.process = None

    @classmethod
    def find(cls):
        if not (path := shutil.which(cls.program)):
            pytest.skip(f"{cls.program} is not on PATH; see docs/cluster.md")
        if not find_spec(cls.client):
            pytest.skip("the cluster extra is not installed")
        return Path(path)

    def start(self):
        log = self.directory / "output.log"
        with log.open("ab") as output:
            self.process = self.launch(stdin=subprocess.DEVNULL, stdout=output, stderr=output)

        def is_up():
            assert self.process.poll() is None, log.read_text()[-3000:]
            with suppress(OSError, HTTPException):
                return self.is_responding()

        wait_until(is_up)

    def stop(self):
        self.process.terminate()
        self.process.wait()

    def kill(self):
        self.process.kill()
        self.process.wait()

    def __enter__(self):
        try:
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        if self.process:
            self.kill()
        shutil.rmtree(self.directory)


class Redis(Server):
    program, client = "redis-server", "redis"

    def __init__(self, *options):
        super().__init__()
        self.options = options
        self.url = f"redis://127.0.0.1:{self.port}/0"

    def launch(self, **streams):
        options = ["--bind", "127.0.0.1", "--port", self.port, "--appendonly", "yes", "--save", ""]
        command = [self.path, *options, *self.options]
        return subprocess.Popen(list(map(str, command)), cwd=self.directory, **streams)

    def is_responding(self):
        with socket.create_connection(("127.0.0.1", self.port)) as connection:
            connection.sendall(b"PING\r\n")
            return connection.recv(100).startswith((b"+PONG", b"-NOAUTH"))


class OpenSearch(Server):
    program, client = "opensearch", "opensearchpy"
    #: A server that lives for a minute never repays the optimizing compiler.
    FAST_START_OPTIONS = "-Xms512m -Xmx512m -XX:TieredStopAtLevel=1"
    #: It starts sooner without the rest.
    MODULES = ("analysis-common", "lang-painless", "transport-netty4")

    def __init__(self, java_options=FAST_START_OPTIONS):
        super().__init__()
        self.java_options = java_options
        self.url = f"opensearch+http://127.0.0.1:{self.port}"
        # OpenSearch writes to its home, so it gets one of its own.
        installed = self.path.resolve().parents[1]
        for name in ("agent", "bin", "lib"):
            (self.directory / name).symlink_to(installed / name)
        for name in ("config", *(f"modules/{module}" for module in self.MODULES)):
            shutil.copytree(installed / name, self.directory / name)
        for name in ("logs", "plugins", "tmp"):
            (self.directory / name).mkdir()
        settings = {
            "discovery.type": "single-node",
            "network.host": "127.0.0.1",
            "http.port": self.port,
            "transport.port": 0,
            "cluster.routing.allocation.disk.threshold_enabled": False,
        }
        (self.directory / "config/opensearch.yml").write_text(json.dumps(settings))
        # It refuses to run as root.
        self.user = {"user": NOBODY, "group": NOBODY, "extra_groups": []} if not os.getuid() else {}
        for path in [self.directory, *self.directory.rglob("*")] if self.user else []:
            if path.resolve().is_relative_to(self.directory.resolve()):
                os.chown(path, NOBODY, NOBODY)

    def launch(self, **streams):
        env = os.environ | {
            "OPENSEARCH_HOME": str(self.directory),
            "OPENSEARCH_PATH_CONF": str(self.directory / "config"),
            "OPENSEARCH_TMPDIR": str(self.directory / "tmp"),
            "OPENSEARCH_JAVA_OPTS": self.java_options,
        }
        if (java := self.path.with_name("java")).exists():  # As conda-forge installs it.
            env["OPENSEARCH_JAVA_HOME"] = str(java.resolve().parents[1])
        return subprocess.Popen([self.path], cwd=self.directory, env=env, **self.user, **streams)

    def is_responding(self):
        return send_request(f"{self.url}/_cluster/health").get("status") in ("green", "yellow")


@pytest.fixture(scope="session")
def opensearch(tmp_path_factory):
    """The URL of a server that all of xdist's workers share. The first to ask starts it."""
    OpenSearch.find()
    directory = tmp_path_factory.getbasetemp()
    directory = directory.parent if "PYTEST_XDIST_WORKER" in os.environ else directory
    address, server = directory / "opensearch.url", None
    with (directory / "opensearch.users").open("w") as users:
        fcntl.flock(users, fcntl.LOCK_SH)
        with (directory / "opensearch.starting").open("w") as starting:
            fcntl.flock(starting, fcntl.LOCK_EX)
            if not address.exists():
                server = OpenSearch().__enter__()
                address.write_text(server.url)
        yield address.read_text()
        if server:
            try:
                fcntl.flock(users, fcntl.LOCK_EX)  # Wait until the others have done with it.
            finally:
                address.unlink()
                server.__exit__()


@contextmanager
def create_temporary_index(server_url):
    """A place for an index, which is deleted afterwards."""
    location = f"{server_url}/test-{uuid4().hex}"
    yield location
    with suppress(ConnectionError):  # A test that failed may have left its server stopped.
        send_request(location, "DELETE")
