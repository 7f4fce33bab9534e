"""Convert a Scrapy item to a response, so that it is indexed as a page is."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from html import escape
from typing import Any

from itemadapter import ItemAdapter
from msgspec import json

from gistmill.errors import Unreadable
from gistmill.ingest.privacy import protect_response
from gistmill.page import ItemValues, Response
from gistmill.urls import normalize_url, resolve_url

#: An end tag, a line break or a character reference. A comparison such as `a<b` is none of those.
_HTML = re.compile(r"</[a-z][a-z0-9]*\s*>|<(?:br|p)\s*/?>|&(?:[a-z]{2,8}|#\w{2,7});", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class ItemMapping:
    """The name of the item's field for each part of an entry."""

    url: str
    title: str = ""
    text: str = ""
    description: str = ""
    lang: str = ""
    fields: tuple[str, ...] = ()


def convert_item(
    item: Any, mapping: ItemMapping, source: Response, request_headers: Mapping[str, str]
) -> Response:
    """Return the response to index for an item scraped from `source`. Raises Unreadable."""
    values = _redact_values(ItemAdapter(item).asdict(), mapping, source, request_headers)
    reference = next(iter(_list_strings(values.get(mapping.url))), "")
    if not (reference and normalize_url(url := resolve_url(reference, source.url))):
        raise Unreadable(f"its field {mapping.url!r} is {reference!r}; expected an http(s) URL")
    page = protect_response(build_text_response(url, values.get(mapping.text)), {})
    has_text = bool(page.body)
    # One response can yield many items, so its body is redacted only if it is this item's text.
    source = protect_response(replace(source, body=b"") if has_text else source, request_headers)
    if not has_text:
        if page.url != source.url or "#" in url:
            raise Unreadable(
                f"it has no text, and was not scraped from the response for {page.url}"
            )
        page = replace(source, private=page.private)
    title, description, lang = (
        " ".join(" ".join(_list_strings(values.get(name))).split())
        for name in (mapping.title, mapping.description, mapping.lang)
    )
    fields = {name: values[name] for name in mapping.fields if values.get(name) is not None}
    # The items of one listing can differ in their fragments alone.
    fragment = url.partition("#")[2]
    return replace(
        page,
        url=f"{page.url}#{fragment}" if fragment else page.url,
        private=page.private or source.private,
        item=ItemValues(has_text, title, description, lang, fields),
    )


def build_text_response(url: str, value: Any) -> Response:
    """Return a response whose body is `value`: a string or a list, in plain text or HTML."""
    texts = _list_strings(value)
    if any(map(_HTML.search, texts)):
        fragments = (text if _HTML.search(text) else escape(text) for text in texts)
        body, media_type = "".join(f"<div>{fragment}</div>" for fragment in fragments), "text/html"
    else:
        body, media_type = "\n\n".join(texts), "text/plain"
    headers = {"content-type": f"{media_type}; charset=utf-8"}
    return Response(url, body.encode(errors="replace"), headers, item=ItemValues(is_body=True))


def _redact_values(
    values: Mapping[str, Any],
    mapping: ItemMapping,
    source: Response,
    request_headers: Mapping[str, str],
) -> dict[str, Any]:
    """Return the mapped values as JSON types, without the secrets of `source`'s request."""
    names = mapping.url, mapping.title, mapping.text, mapping.description, mapping.lang
    body = json.encode({name: values.get(name) for name in (*names, *mapping.fields)}, enc_hook=str)
    redacted = protect_response(Response(source.url, body), request_headers)
    return json.decode(redacted.body, type=dict)


def _list_strings(value: Any) -> list[str]:
    items = value if isinstance(value, list | tuple) else [value]
    return [text for item in items if item is not None and (text := str(item).strip())]
