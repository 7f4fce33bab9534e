"""Parse sitemaps: XML, sitemap indexes, RSS and Atom feeds, and URL lists, gzipped or not."""

import re
import zlib

from lxml import etree
from w3lib.encoding import html_to_unicode

from gistmill.urls import normalize_url

#: The protocol limits a sitemap to 50 MB. It forbids nested indexes, but some sites have them.
MAX_BYTES = 64 << 20
MAX_NESTING = 3
#: An ampersand that starts no entity, outside CDATA. Recovery would drop all later entities.
_BARE_AMPERSAND = re.compile(
    r"(<!\[CDATA\[[^<]*?\]\]>)|&(?!(?:amp|lt|gt|quot|apos|#x?[\da-fA-F]+);)"
)


def parse_sitemap(body: bytes) -> tuple[list[str], list[str]]:
    """Return the page URLs and the sitemap URLs in `body`. Invalid input yields none."""
    try:
        if body.startswith(b"\x1f\x8b"):
            body = zlib.decompressobj(wbits=31).decompress(body, MAX_BYTES)
        source = html_to_unicode(None, body)[1].strip()
        if not source.startswith("<"):
            return _normalize_urls(source.splitlines()), []
        parser = etree.XMLParser(
            encoding="utf-8", recover=True, resolve_entities=False, no_network=True
        )
        escaped = _BARE_AMPERSAND.sub(lambda match: match[1] or "&amp;", source)
        root = etree.fromstring(escaped.encode(), parser)
    except zlib.error, etree.XMLSyntaxError:
        return [], []
    if root is None:
        return [], []
    pages = [entry.findtext("{*}loc", "") for entry in root.iter("{*}url")]
    pages += [
        link.get("href") or link.text or ""
        for entry in root.iter("{*}item", "{*}entry")
        for link in entry.iterchildren("{*}link")
        if link.get("rel", "alternate") == "alternate"
    ]
    sitemaps = [entry.findtext("{*}loc", "") for entry in root.iter("{*}sitemap")]
    return _normalize_urls(pages), _normalize_urls(sitemaps)


def _normalize_urls(texts: list[str]) -> list[str]:
    return list(filter(None, (normalize_url(text.strip()) for text in texts)))
