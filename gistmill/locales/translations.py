"""Recognize the translations of a page by their `hreflang` links or their URLs."""

import re

from gistmill.locales.languages import LOCALES
from gistmill.page import Page

#: A language tag as a subdomain, a directory, or a file suffix as in "ch01.de.html".
_LANGUAGE_IN_URL = re.compile(
    r"(?:(?<=://)(?=[\w-]+\.[\w-]+\.)|(?<=[^/]/)(?=[\w-]+/)|(?<=\.)(?=[\w-]+\.html?$))"
    r"([a-z]{2})(?:[-_][A-Za-z]{2}|[-_]Han[st])?(?=[./])"
)


def get_language_hint(url: str) -> str:
    """Return the language code that `url` contains, or ""."""
    return match[1] if (match := _find_language(url)) else ""


def get_translation_key(page: Page) -> str:
    """Return a key that the page shares with its translations, or "" if it can have none."""
    urls = (page.url, *page.translations)
    patterns = [
        url[: m.start()] + "*" + url[m.end() :] for url in urls if (m := _find_language(url))
    ]
    key = min(patterns or urls) if patterns or page.translations else ""
    return key and f"{key} {page.part}"


def _find_language(url: str) -> re.Match[str] | None:
    matches = [match for match in _LANGUAGE_IN_URL.finditer(url) if match[1] in LOCALES]
    # The directories above a file's site are arbitrary, so the innermost match is the most likely.
    return matches[-1 if url.startswith("file:") else 0] if matches else None
