"""A WARC file as a source, plain or gzipped."""

import gzip
import logging
import zlib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from itertools import chain, pairwise
from pathlib import Path
from typing import Any

from gistmill.errors import GistmillError, Unreadable, describe_error
from gistmill.ingest.crawl_run import SeedScope
from gistmill.ingest.privacy import has_credentials, protect_response
from gistmill.ingest.sources.local_source import LocalSourceReader
from gistmill.page import Response
from gistmill.processors.decompression import decode_content
from gistmill.processors.limits import MAX_BYTES
from gistmill.urls import get_origin, get_robots_url, normalize_url, strip_secrets

_GZIP_SIGNATURE = b"\x1f\x8b"


def is_warc(path: Path) -> bool:
    return path.name.lower().removesuffix(".gz").endswith(".warc") and path.is_file()


@dataclass(frozen=True, slots=True)
class _WarcRecord:
    url: str
    #: Its own id and those that it references. A request and its response have one in common.
    ids: frozenset[str]
    #: Set for a request.
    method: str = ""
    request_headers: Mapping[str, str] = field(default_factory=dict)
    #: Set for a response or a resource.
    response: Response | GistmillError | None = None
    has_userinfo: bool = False

    def is_request_for(self, other: _WarcRecord) -> bool:
        is_unrelated = len(self.ids | other.ids) > 2 and self.ids.isdisjoint(other.ids)
        return bool(self.method) and self.url == other.url and not is_unrelated

    def get_response(self, request_headers: Mapping[str, str]) -> Response:
        if not isinstance(self.response, Response):
            raise self.response or Unreadable("the record has no response")
        return protect_response(self.response, request_headers)


def index_warc(reader: LocalSourceReader) -> SeedScope:
    """Index each response to a GET. If a URL has several, the last one wins."""
    prefixes, errors = set(), list[str]()
    for record, request in _pair_with_requests(_iter_records(Path(reader.seed), errors)):
        if not request or request.method == "GET":
            prefixes.add(get_origin(record.url) + "/")
            url, headers = strip_secrets(record.url), request.request_headers if request else {}
            is_private = url != record.url or record.has_userinfo or has_credentials(headers)
            reader.submit(url, partial(record.get_response, headers), is_private=is_private)
    reader.flush()
    error = errors[0] if errors else "" if prefixes else "the archive contains no pages"
    return SeedScope(tuple(sorted(prefixes)), error)


def _pair_with_requests(
    records: Iterable[_WarcRecord],
) -> Iterator[tuple[_WarcRecord, _WarcRecord | None]]:
    """Yield each response with its request, which a writer may put before or after it."""
    previous = None
    for record, following in pairwise(chain(records, [None])):
        if record and record.response:
            requests = (r for r in (previous, following) if r and r.is_request_for(record))
            yield record, next(requests, None)
        previous = record


def _iter_records(path: Path, errors: list[str]) -> Iterator[_WarcRecord]:
    from warcio.archiveiterator import WARCIterator
    from warcio.exceptions import ArchiveLoadFailed

    # warcio logs the archive's URLs unescaped, and they may contain secrets or terminal controls.
    logging.getLogger("warcio").setLevel(logging.CRITICAL)
    try:
        with path.open("rb") as file, gzip.open(file) as decompressed:
            for raw in WARCIterator(decompressed if file.peek(2)[:2] == _GZIP_SIGNATURE else file):
                warc, http = raw.rec_headers, raw.http_headers
                url = normalize_url(target := warc["WARC-Target-URI"] or "")
                ids = frozenset(filter(None, [warc["WARC-Record-ID"], warc["WARC-Concurrent-To"]]))
                if not url or url == get_robots_url(url):
                    continue
                if raw.rec_type == "request" and http:
                    yield _WarcRecord(url, ids, http.protocol, dict(http.headers))
                elif raw.rec_type == "resource" or (raw.rec_type == "response" and http):
                    yield _WarcRecord(
                        url,
                        ids,
                        response=_read_response(raw, target),
                        has_userinfo="@" in get_origin(target),
                    )
    except (ArchiveLoadFailed, OSError, EOFError, zlib.error) as error:
        errors.append(f"the archive is damaged or truncated: {describe_error(error)[:200]}")


def _read_response(raw: Any, url: str) -> Response | GistmillError:
    status, headers = "200", {"content-type": raw.content_type or ""}
    if http := raw.http_headers:
        status, headers = http.get_statuscode(), Response.join_headers(http.headers)
        http.remove_header("Content-Encoding")  # warcio decodes only some, and accepts truncation.
    body = raw.content_stream().read(MAX_BYTES + 1)
    if len(body) <= MAX_BYTES:
        raw.raw_stream.read(MAX_BYTES)  # Consume the bytes after the last chunk.
        if getattr(raw.raw_stream, "limit", 0):
            raise EOFError(f"it ends inside {strip_secrets(normalize_url(url))}")
    if raw.rec_headers["WARC-Truncated"] or not status.isdigit():
        return Unreadable("the archive contains only part of the response")
    try:
        body = decode_content(body, headers.get("content-encoding", ""))
    except GistmillError as error:
        # Some tools store the decoded body under its original headers.
        if not body.lstrip().startswith((b"<", b"%PDF")):
            return error
    return Response(url, body, headers, int(status))
