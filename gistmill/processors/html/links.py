"""Extract outlinks from the whole document, including its boilerplate."""

import html
import re
from collections.abc import Iterable
from itertools import islice

from gistmill.page import Response
from gistmill.processors.cleaning import clean_text
from gistmill.processors.html.tree import Element, get_text
from gistmill.processors.logout import is_logout_label
from gistmill.urls import get_origin, resolve_links, resolve_url, strip_secrets
from gistmill.urls.resolution import resolve_reference

_REFRESH = re.compile(r"\s*(\d+)[\d.]*\s*[;,]\s*(?:url\s*=\s*)?['\"]?([^'\"]+)", re.IGNORECASE)
#: A page that refreshes within this many seconds, and has at most this much text, is a redirect.
_MAX_REDIRECT_DELAY, _MAX_REDIRECT_CHARS = 10, 600
#: The limits on the link texts of one page that become other pages' anchor text.
_MAX_LINK_TEXTS, _MAX_LINK_TEXT_CHARS = 300, 100
_LINK_TAG = re.compile(r"<a\s([^<>]{1,4096})>([^<]{0,64})", re.IGNORECASE)
_HREF = re.compile(r"""\bhref\s*=\s*(?:"([^"]*)"|'([^']*)'|(\S+))""", re.IGNORECASE)
_NOFOLLOW_META = re.compile(r"<meta\s[^<>]{0,256}\b(?:nofollow|none)\b", re.IGNORECASE)


def get_base_url(root: Element, url: str) -> str:
    """Return the URL against which the page's references are resolved."""
    for base in root.iter("base"):
        if href := base.get("href"):
            return resolve_url(href, url) or url
    return url


def extract_links(root: Element, base: str, *, skip_logout: bool = False) -> tuple[str, ...]:
    """Return the URLs of the links, frames and refreshes that a crawler may follow."""
    references = [
        href
        for link in root.iter("a", "area")
        if (href := link.get("href"))
        and "nofollow" not in link.get("rel", "").lower()
        and not (skip_logout and is_logout_label(get_text(link) or link.get("title", "")))
    ]
    for element in root.iter("frame", "iframe", "meta"):
        if element.tag != "meta":
            references.append(element.get("src", ""))
        elif refresh := _parse_refresh(element):
            references.append(refresh[2])
    return resolve_links(references, base)


def find_redirect_url(root: Element, base: str, url: str) -> str:
    """Return the target if the page at `url` is only a meta refresh to another page, or else ""."""
    for meta in root.iter("meta"):
        if (refresh := _parse_refresh(meta)) and next(meta.iterancestors("noscript"), None) is None:
            texts = root.xpath("//body//text()[not(parent::script or parent::style)]")
            char_count = len(" ".join("".join(texts).split()))
            target = resolve_url(refresh[2], base).partition("#")[0]
            is_stub = float(refresh[1]) <= _MAX_REDIRECT_DELAY and char_count <= _MAX_REDIRECT_CHARS
            return target if is_stub and target != url else ""
    return ""


def resolve_link_texts(
    links: Iterable[tuple[str, str]], base: str, url: str
) -> tuple[tuple[str, str], ...]:
    """Return the target and text of each (href, text) that leads to another page of the site."""
    prefix, directory_url = get_origin(url) + "/", resolve_url(".", base)
    pairs = dict.fromkeys(
        (target, text)
        for href, text in islice(links, _MAX_LINK_TEXTS)
        if (reference := href.partition("#")[0])
        and 1 < len(text) <= _MAX_LINK_TEXT_CHARS
        and (target := resolve_reference(reference, base, directory_url)).startswith(prefix)
    )
    return tuple(
        (strip_secrets(target), clean_text(text)) for target, text in pairs if target != url
    )


def scan_links(response: Response) -> tuple[str, ...]:
    """Return the links of a page that could not be parsed, in linear time and without a tree."""
    source = response.text()
    if _NOFOLLOW_META.search(source):
        return ()
    references = [
        html.unescape("".join(href.groups("")))
        for attributes, label in _LINK_TAG.findall(source)
        if (href := _HREF.search(attributes))
        and "nofollow" not in attributes.lower()
        and not (response.private and is_logout_label(label))
    ]
    return resolve_links(references, response.url)


def _parse_refresh(meta: Element) -> re.Match[str] | None:
    is_refresh = meta.get("http-equiv", "").lower() == "refresh"
    return _REFRESH.match(meta.get("content", "")) if is_refresh else None
