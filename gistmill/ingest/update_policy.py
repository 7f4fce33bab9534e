"""Classify a response. An entry is removed only on evidence that its page is gone or excluded."""

from collections.abc import Mapping
from dataclasses import dataclass
from hashlib import sha256
from http import HTTPStatus

from gistmill.errors import EmptyBodyError, Unreadable, describe_error
from gistmill.index import CrawlRecord, Outcome
from gistmill.index.documents import IndexDocument
from gistmill.index.records import Removal
from gistmill.page import OK_STATUSES, Response
from gistmill.pipeline.fingerprint import get_page_fingerprint
from gistmill.site_profile import Observation
from gistmill.urls import normalize_url, resolve_url, strip_secrets

NOT_MODIFIED = 304
GONE = (404, 410)
DENIED = (401, 403)
PERMANENT_REDIRECTS = (301, 308)
REDIRECTS = (*PERMANENT_REDIRECTS, 302, 303, 307)


@dataclass(frozen=True, slots=True)
class CrawlResult:
    """What a fetch attempt, and any processing, established about a URL."""

    outcome: Outcome
    reason: str = ""
    removal: Removal = ""
    #: Whether the removal takes effect only if the previous run's result called for one too.
    needs_confirmation: bool = False
    limit: str = ""
    redirect_url: str = ""
    #: None unless the page was parsed. Unlike stored outlinks, these may have secret parameters.
    outlinks: tuple[str, ...] | None = None
    documents: tuple[IndexDocument, ...] = ()
    text_hash: str = ""
    link_texts: tuple[tuple[str, str], ...] = ()
    #: Set if the page was sampled for its site's profile.
    observation: Observation | None = None


@dataclass(frozen=True, slots=True)
class ResponseInfo:
    """The facts about a response that its crawl record stores."""

    status: int = 0
    is_private: bool = False
    body_hash: str = ""
    etag: str = ""
    last_modified: str = ""

    @staticmethod
    def from_response(response: Response) -> ResponseInfo:
        # A record without outlinks must not get a 304, since a crawl could not continue from it.
        headers = response.headers if response.followed else {}
        last_modified = headers.get("last-modified", "")
        return ResponseInfo(
            response.status,
            response.private,
            hash_body(response) if response.status in OK_STATUSES else "",
            headers.get("etag", ""),
            # A page served in the second of its modification can change again in that second.
            "" if last_modified == headers.get("date") else last_modified,
        )


def classify_response(response: Response) -> CrawlResult | None:
    """Return the result that the status determines, or None if the body must be examined."""
    status, reason = response.status, describe_status(response)
    if status in OK_STATUSES:
        return None
    if get_redirect_url(response):
        return classify_redirect_response(response)
    if status in REDIRECTS:
        return CrawlResult("failed", f"{reason}, to no http(s) URL")
    if status in (*GONE, *DENIED):
        return CrawlResult("failed", reason, "missing", needs_confirmation=status in DENIED)
    return CrawlResult("failed", reason)


def classify_redirect_response(response: Response) -> CrawlResult:
    is_permanent = response.status in PERMANENT_REDIRECTS
    return classify_redirect(get_redirect_url(response), is_permanent=is_permanent)


def classify_redirect(target: str, *, is_permanent: bool) -> CrawlResult:
    reason = f"redirects to {strip_secrets(target)}"
    return CrawlResult("skipped", reason, "missing", not is_permanent, redirect_url=target)


def classify_error(error: Exception) -> CrawlResult:
    if isinstance(error, EmptyBodyError):
        return CrawlResult("skipped", str(error), "missing", needs_confirmation=True)
    outcome: Outcome = "skipped" if isinstance(error, Unreadable) else "failed"
    return CrawlResult(outcome, describe_error(error))


def build_pending_result(limit: str) -> CrawlResult:
    return CrawlResult("pending", f"the crawl reached {limit} first", limit=limit)


def rebuild_result(
    record: CrawlRecord, documents: tuple[IndexDocument, ...], reason: str
) -> CrawlResult:
    """Return the result of a page that has the text and the links that `record` describes."""
    return CrawlResult(
        "indexed",
        reason,
        outlinks=record.outlinks,
        documents=documents,
        text_hash=record.text_hash,
        link_texts=record.link_texts,
    )


def is_unchanged(info: ResponseInfo, record: CrawlRecord | None, fingerprint: str) -> bool:
    """Return whether the response would reproduce the page that `record` describes."""
    if not (record and record.has_entry):
        return False
    if get_page_fingerprint(record.fingerprint) != get_page_fingerprint(fingerprint):
        return False
    return info.status == NOT_MODIFIED or (
        info.status in OK_STATUSES and info.body_hash == record.body_hash
    )


def get_conditional_headers(record: CrawlRecord | None, fingerprint: str) -> Mapping[str, str]:
    """Return the request headers that allow a 304, if one would leave the page unchanged."""
    if not (record and is_unchanged(ResponseInfo(NOT_MODIFIED), record, fingerprint)):
        return {}
    headers = {"If-None-Match": record.etag, "If-Modified-Since": record.last_modified}
    return {name: value for name, value in headers.items() if value}


def describe_status(response: Response) -> str:
    phrase = HTTPStatus(response.status).phrase if response.status in HTTPStatus else ""
    return f"HTTP {response.status} {phrase}".strip()


def get_redirect_url(response: Response) -> str:
    location = response.headers.get("location", "").strip()
    is_redirect = location and response.status in REDIRECTS
    return normalize_url(resolve_url(location, response.url)) if is_redirect else ""


def hash_body(response: Response) -> str:
    """Return a digest of everything in `response` that can change its entry."""
    headers = [response.headers.get(name) for name in ("content-type", "x-robots-tag")]
    hasher = sha256(repr((headers, response.private, response.followed, response.item)).encode())
    hasher.update(response.body)
    return hasher.hexdigest()[:24]
