"""Real web servers on loopback, which a test can change and question."""

import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class StubResponse:
    body: bytes | str = ""
    status: int = 200
    headers: dict = field(default_factory=dict)
    delay: float = 0


@dataclass
class RecordedRequest:
    path: str
    headers: Message
    at: float


def build_html(text, *links, title="Page", head=""):
    anchors = " ".join(f'<a href="{link}">more</a>' for link in links)
    return (
        f'<!doctype html><html lang="en"><head><title>{title}</title>{head}</head>'
        f"<body><nav>{anchors}</nav><main><p>{text}</p></main></body></html>"
    )


def build_redirect(target, status=302):
    return StubResponse(status=status, headers={"Location": target})


def build_numbered_pages(count):
    """A home page that links to `count` pages, each with a word of its own."""
    pages = {
        f"/{n}": build_html(f"The barge carried cargo{n} down the canal.") for n in range(count)
    }
    return {"/": build_html("The canal is open all year.", *pages), **pages}


class Site(dict):
    """Maps a path to HTML, a StubResponse, or a function of the request. "*" is the default."""

    def __init__(self, pages=(), tls=None):
        super().__init__(pages)
        self.requests = []
        self.in_flight = self.max_in_flight = 0
        self.lock = threading.Lock()
        self.server = _Server(("127.0.0.1", 0), _Handler)
        self.server.site = self
        if tls:
            self.server.socket = tls.wrap_socket(self.server.socket, server_side=True)
        self.port = self.server.server_port
        self.origin = f"{'https' if tls else 'http'}://127.0.0.1:{self.port}"
        self.url = self.origin + "/"
        threading.Thread(target=self.server.serve_forever, args=(0.02,), daemon=True).start()

    @property
    def fetched_paths(self):
        """The paths asked for, but for robots.txt and sitemaps."""
        paths = [request.path for request in self.requests]
        return [path for path in paths if path != "/robots.txt" and "sitemap" not in path]

    def close(self):
        self.server.shutdown()
        self.server.server_close()


class _Server(ThreadingHTTPServer):
    request_queue_size = 128

    def handle_error(self, request, client_address):
        """Clients are killed in mid-request on purpose."""


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        site = self.server.site
        with site.lock:
            site.requests.append(RecordedRequest(self.path, self.headers, time.monotonic()))
            site.in_flight += 1
            site.max_in_flight = max(site.max_in_flight, site.in_flight)
        response = site.get(self.path, site.get("*", StubResponse("Not here", 404)))
        with suppress(OSError):
            response = response(self) if callable(response) else response
        response = StubResponse(response) if isinstance(response, str | bytes) else response
        time.sleep(getattr(response, "delay", 0))
        with site.lock:
            site.in_flight -= 1
        if isinstance(response, StubResponse):
            self.send(response)
        else:  # The function wrote the response itself.
            self.close_connection = True

    def do_POST(self):
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.do_GET()

    def send(self, response):
        body = response.body.encode() if isinstance(response.body, str) else response.body
        headers = {"Content-Type": "text/html; charset=utf-8", **response.headers}
        unchanged = "ETag" in headers and self.headers["If-None-Match"] == headers["ETag"]
        self.send_response(304 if unchanged else response.status)
        for name, value in headers.items():
            self.send_header(name, value)
        if not unchanged:
            self.send_header("Content-Length", len(body))
        self.end_headers()
        self.wfile.write(b"" if unchanged else body)

    def log_message(self, *_):
        pass
