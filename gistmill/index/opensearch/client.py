"""Authenticated requests to one OpenSearch index, retried during an outage."""

import json
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from opensearchpy import OpenSearch, Urllib3HttpConnection, exceptions, helpers

from gistmill.errors import ConfigError, GistmillError, describe_error
from gistmill.retry import RetryPolicy, ServerUnavailableError

Json = dict[str, Any]

USER, PASSWORD, CA_BUNDLE = (f"GISTMILL_OPENSEARCH_{n}" for n in ("USER", "PASSWORD", "CA_BUNDLE"))
#: The response timeout in seconds. Bulk requests are slow on a loaded cluster.
TIMEOUT = 60
#: One connection for each thread of a crawl.
POOL_SIZE = 40
#: Well under the 10 MiB that the smallest hosted clusters accept in one request.
MAX_BULK_BYTES = 5 << 20
#: A write that raced with another, a full queue, and a node that is stopping or starting.
RETRYABLE_STATUSES = (409, 429, 500, 502, 503, 504)
#: A failed read has no status. Retrying does not fix these error types.
PERMANENT_ERROR_TYPES = (
    "index_not_found_exception",
    "index_closed_exception",
    "security_exception",
)

PAGE_SIZE = 500
NOT_OPENSEARCH = "the server's response is not from OpenSearch"


class Action(NamedTuple):
    verb: str
    id: str
    #: The URL or metadata key, for error messages.
    name: str
    document: Json | None = None

    def expand(self) -> tuple[Json, Json | None]:
        return {self.verb: {"_id": self.id}}, self.document


class RequestRejectedError(GistmillError):
    def __init__(self, location: str, error: object) -> None:
        super().__init__(f"cannot use the index {location}: {_describe_reason(error)}")
        self.kind = error.get("type") if isinstance(error, dict) else None


class Client:
    def __init__(self, location: str) -> None:
        server, self._name = _parse_location(location)
        self.location = f"opensearch+{server}/{self._name}"
        self._retry_policy = RetryPolicy(self.location)
        self._has_responded = False
        self._client = OpenSearch(
            server,
            connection_class=_Connection,
            http_auth=_get_credentials(),
            verify_certs=True,
            ca_certs=_get_ca_bundle(),
            timeout=TIMEOUT,
            max_retries=0,
            pool_maxsize=POOL_SIZE,
        )

    def request(self, method: str, path: str, body: Json | None = None) -> Json:
        text = json.dumps(body) if body else None
        return self._retry_policy.call(lambda: self._send(method, path, text))

    def search(self, body: Json) -> Json:
        path = "/_search?allow_partial_search_results=false"
        return self.request("POST", path, {"track_total_hits": False, **body})

    def iter_hits(self, search: Json, limit: int = 1 << 62) -> Iterator[Json]:
        """Yield the sources of a sorted search's hits, without holding a scroll context open."""
        while size := min(PAGE_SIZE, limit):
            hits = self.search({**search, "size": size})["hits"]["hits"]
            yield from (hit["_source"] for hit in hits)
            if len(hits) < size:
                return
            search, limit = {**search, "search_after": hits[-1]["sort"]}, limit - size

    def scan(self, query: Json, fields: Sequence[str], first_url: str = "") -> Iterator[Json]:
        """Yield the matching documents from `first_url` on, sorted by URL and part."""
        search: Json = {"query": query, "sort": ["key", "part"], "_source": fields}
        return self.iter_hits(search | ({"search_after": [first_url, -1]} if first_url else {}))

    def get(self, ids: Sequence[str], *fields: str) -> list[Json]:
        """Return `fields` of each document, or {} for a missing one. It needs no refresh."""
        path, body = f"/_mget?_source_includes={','.join(fields)}", json.dumps({"ids": ids})

        def send_request() -> list[Json]:
            documents = self._send("POST", path, body)["docs"]
            for error in (document["error"] for document in documents if "error" in document):
                if error.get("type") in PERMANENT_ERROR_TYPES:
                    raise RequestRejectedError(self.location, error)
                raise ServerUnavailableError(_describe_reason(error))
            return [document.get("_source", {}) for document in documents]

        return self._retry_policy.call(send_request) if ids else []

    def bulk(self, actions: Iterable[Action]) -> None:
        """Apply `actions` in any order, and return when all are acknowledged."""
        pending = list(actions)

        def send_request() -> None:
            results = helpers.streaming_bulk(
                self._client,
                pending,
                index=self._name,
                max_chunk_bytes=MAX_BULK_BYTES,
                expand_action_callback=Action.expand,
                raise_on_error=False,
            )
            failures, acknowledged_count = [], 0
            try:
                with self._convert_errors():
                    for _, item in results:
                        action, [result] = pending[acknowledged_count], item.values()
                        if (error := result.get("error")) and result[
                            "status"
                        ] not in RETRYABLE_STATUSES:
                            raise RequestRejectedError(self.location, error)
                        failures += [(action, error)] if error else []
                        acknowledged_count += 1
            except RequestRejectedError as error:
                name = pending[acknowledged_count].name
                raise GistmillError(f"{error} (while writing {name})") from None
            if failures:
                pending[:] = [action for action, _ in failures]
                raise ServerUnavailableError(_describe_reason(failures[0][1]))

        if pending:
            self._retry_policy.call(send_request)

    def close(self) -> None:
        self._client.close()

    @contextmanager
    def _convert_errors(self) -> Iterator[None]:
        try:
            yield
        except exceptions.ConnectionError as error:
            raise self._convert_connection_error(error) from None
        except exceptions.TransportError as error:
            self._has_responded = True
            raise self._convert_transport_error(error) from None
        except exceptions.SerializationError:
            raise RequestRejectedError(self.location, NOT_OPENSEARCH) from None
        self._has_responded = True

    def _send(self, method: str, path: str, body: str | None) -> Json:
        with self._convert_errors():
            url = f"/{self._name}{path}"
            response = self._client.transport.perform_request(method, url, body=body)
        if not isinstance(response, dict):
            raise RequestRejectedError(self.location, NOT_OPENSEARCH)
        if response.get("_shards", {}).get("failed"):
            raise ServerUnavailableError("some shards failed")
        return response

    def _convert_connection_error(self, error: exceptions.ConnectionError) -> GistmillError:
        cause = error.info if isinstance(error.info, Exception) else error
        reason = getattr(cause.__cause__, "strerror", None) or describe_error(cause)
        if "CERTIFICATE_VERIFY_FAILED" in str(error):
            reason = f"its TLS certificate cannot be verified; {CA_BUNDLE} can name its authority"
        elif self._has_responded:  # If it never responded, the address is probably wrong.
            return ServerUnavailableError(reason)
        return GistmillError(f"cannot reach {self.location}: {reason}")

    def _convert_transport_error(self, error: exceptions.TransportError) -> GistmillError:
        status = error.status_code
        detail = error.info.get("error") if isinstance(error.info, dict) else None
        if status == 401:
            return RequestRejectedError(self.location, f"it requires a valid {USER} and {PASSWORD}")
        if status in RETRYABLE_STATUSES:
            return ServerUnavailableError(_describe_reason(detail or f"HTTP {status}"))
        return RequestRejectedError(self.location, detail or f"HTTP {status}")


class _Connection(Urllib3HttpConnection):
    """Disables request logging, which would flood the log of a host Scrapy project."""

    def log_request_success(self, *args: Any, **kwargs: Any) -> None:
        pass

    def log_request_fail(self, *args: Any, **kwargs: Any) -> None:
        pass


def _parse_location(location: str) -> tuple[str, str]:
    """Return the server URL and the index name. Errors never repeat `location`."""
    if "@" in location:
        raise ConfigError(f"an index's URL must not contain credentials; set {USER} and {PASSWORD}")
    # A name with a comma or a star would reach other indices.
    parts = re.fullmatch(r"opensearch\+(https?://[^\s?#]+)/([a-z0-9][a-z0-9._-]*)/?", location)
    try:
        if parts and (server := urlsplit(parts[1])).hostname and server.port != 0:
            return parts[1], parts[2]
    except ValueError:
        pass
    raise ConfigError(
        "an OpenSearch index is opensearch+https://HOST:PORT/NAME,"
        " with a NAME of lower-case letters, digits, dots, dashes and underscores"
    )


def _get_credentials() -> tuple[str, str] | None:
    user, password = os.environ.get(USER, ""), os.environ.get(PASSWORD, "")
    if bool(user) != bool(password):
        raise ConfigError(f"set both {USER} and {PASSWORD}, or neither")
    return (user, password) if user else None


def _get_ca_bundle() -> str | None:
    if (bundle := os.environ.get(CA_BUNDLE)) and not Path(bundle).is_file():
        raise ConfigError(f"{CA_BUNDLE}: there is no file {bundle}")
    return bundle or None


def _describe_reason(error: object) -> str:
    if isinstance(error, Mapping):
        cause = (error.get("root_cause") or [error])[0]
        error = cause.get("reason") or cause.get("type")
    return " ".join(str(error).split())[:300]
