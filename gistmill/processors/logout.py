"""Recognize links that end a session, which a crawl with credentials must not follow."""

import re
from functools import cache
from pathlib import Path
from urllib.parse import unquote

#: Separates path segments, parameter names and values, and a page's extension or namespace.
_URL_SEPARATOR = re.compile(r"[/?&=.:;]")


def is_logout_label(text: str) -> bool:
    """Return whether `text`, apart from a user name in parentheses, is a logout label."""
    return _normalize_label(text.partition("(")[0]) in _load_labels()


def is_logout_url(url: str) -> bool:
    """Return whether a path segment or a parameter of `url` is a logout label."""
    return any(map(is_logout_label, _URL_SEPARATOR.split(unquote(url.split("/", 3)[-1]))))


def _normalize_label(text: str) -> str:
    return re.sub(r"[\W_]+", "", text.casefold())


@cache
def _load_labels() -> frozenset[str]:
    lines = Path(__file__).with_suffix(".txt").read_text("utf-8").splitlines()
    return frozenset(_normalize_label(line) for line in lines if not line.startswith("#"))
