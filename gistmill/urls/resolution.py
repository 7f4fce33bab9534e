"""Resolve a document's references to absolute URLs."""

from collections.abc import Iterable
from functools import lru_cache
from urllib.parse import urljoin

#: Covers the links shared by the pages in each directory of a large site.
_CACHE_SIZE = 1 << 15
#: Longer references are inline data, and exceed servers' request-line limits.
_MAX_REFERENCE_CHARS = 8192


def resolve_links(references: Iterable[str], base_url: str) -> tuple[str, ...]:
    """Return the distinct absolute http(s) URLs, in document order and without fragments."""
    base_url = base_url.partition("#")[0]
    directory_url = resolve_url(".", base_url)
    distinct = dict.fromkeys([reference.partition("#")[0] for reference in references])
    urls = [
        resolve_reference(reference, base_url, directory_url)
        for reference in map(str.strip, distinct)
        if 0 < len(reference) <= _MAX_REFERENCE_CHARS
    ]
    return tuple(dict.fromkeys([url for url in urls if url.startswith(("http://", "https://"))]))


def resolve_reference(reference: str, base_url: str, directory_url: str) -> str:
    """As `resolve_url`, with a cache that the pages in the directory of `base_url` share."""
    return _resolve_cached(
        reference, base_url if reference.startswith(("?", ";")) else directory_url
    )


def resolve_url(reference: str, base_url: str) -> str:
    """Return `reference` resolved against `base_url`, or "" if it is malformed."""
    try:
        url = urljoin(base_url, reference.strip())
    except ValueError:
        return ""
    scheme, colon, remainder = url.partition(":")
    return scheme.lower() + colon + remainder if colon else url


_resolve_cached = lru_cache(_CACHE_SIZE)(resolve_url)
