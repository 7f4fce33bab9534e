"""Detect URL patterns that yield only duplicates, such as facets and per-request parameters."""

import re
from collections import Counter
from collections.abc import Iterable

#: The consecutive duplicate pages after which a URL pattern is a trap.
MAX_DUPLICATE_STREAK = 16
_VARIABLE_SEGMENT = re.compile(r"[^/;]*\d[^/;]*")


class TrapDetector:
    """A trap only blocks links from duplicate pages, so no original page's link is ever lost."""

    def __init__(self) -> None:
        self._first_urls: dict[tuple[str, str], str] = {}
        #: The patterns whose latest page was a duplicate.
        self._duplicate_patterns: set[str] = set()
        self._streaks: Counter[str] = Counter()

    def record_page(self, url: str, text_hash: str, new_links: Iterable[str]) -> bool:
        """Return whether the page duplicates an earlier one with the same URL pattern.

        `new_links` are its links that are not yet enqueued.
        """
        pattern = get_url_pattern(url)
        is_duplicate = self._first_urls.setdefault((pattern, text_hash), url) != url
        if is_duplicate:
            self._duplicate_patterns.add(pattern)
        else:
            self._duplicate_patterns.discard(pattern)
        # Pages of a listing can have equal text and still lead to new pages.
        if is_duplicate and self._duplicate_patterns.issuperset(map(get_url_pattern, new_links)):
            self._streaks[pattern] += 1
        else:
            self._streaks.pop(pattern, None)
        return is_duplicate

    def is_trap(self, url: str) -> bool:
        return self._streaks[get_url_pattern(url)] >= MAX_DUPLICATE_STREAK


def get_url_pattern(url: str) -> str:
    """Return `url` without its query's content, and without path segments that contain digits."""
    address, separator, _ = url.partition("?")
    *origin, path = address.split("/", 3)
    return "/".join([*origin, _VARIABLE_SEGMENT.sub("*", path)]) + separator
