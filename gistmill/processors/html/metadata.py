"""Extract a page's title, description, language, dates and robots directives."""

import re
from dataclasses import dataclass

from gistmill.processors.cleaning import clean_text, parse_iso_date
from gistmill.processors.html.tree import Element, get_text
from gistmill.processors.robots import AGENT_NAMES, parse_directives
from gistmill.urls import resolve_url, strip_secrets

#: The property names for each field, in order of precedence.
_TITLE = ("og:title", "twitter:title", "dc.title")
_DESCRIPTION = ("description", "og:description", "twitter:description", "dc.description")
_LANGUAGE = ("content-language", "dc.language", "language", "og:locale")
_PUBLISHED = ("article:published_time", "datepublished", "dcterms.issued", "dcterms.created",
              "dc.date.issued", "dc.date", "date", "pubdate", "citation_date")  # fmt: skip
_MODIFIED = ("article:modified_time", "datemodified", "og:updated_time", "dcterms.modified",
             "last-modified")  # fmt: skip

#: JSON-LD is often invalid JSON, and only these two keys are needed.
_LINKED_DATE = re.compile(r'"(datePublished|dateModified)"\s*:\s*"([^"]{1,64})"')


@dataclass(frozen=True, slots=True)
class Metadata:
    title: str
    description: str
    languages: tuple[str | None, ...]
    canonical: str
    published: str
    modified: str
    robots: frozenset[str]
    translations: tuple[str, ...]


def extract_metadata(root: Element, base: str) -> Metadata:
    properties: dict[str, str] = {}
    robots: set[str] = set()
    translations = []
    for element in root.iter("meta", "title", "link", "script", "time"):
        for name, value in _extract_properties(element):
            if name in AGENT_NAMES:
                robots.update(parse_directives(value))
            elif name == "<translation>":
                translations.append(value)
            elif value.strip():
                properties.setdefault(name, value)

    def get_values(*names: str) -> list[str]:
        return [properties[name] for name in names if name in properties]

    return Metadata(
        title=next(map(clean_text, get_values("<title>", *_TITLE)), ""),
        description=next(map(clean_text, get_values(*_DESCRIPTION)), ""),
        languages=(root.get("lang"), root.get("xml:lang"), *get_values(*_LANGUAGE)),
        canonical=next((resolve_url(href, base) for href in get_values("<canonical>")), ""),
        published=next(filter(None, map(parse_iso_date, get_values(*_PUBLISHED))), ""),
        modified=next(filter(None, map(parse_iso_date, get_values(*_MODIFIED))), ""),
        robots=frozenset(robots),
        translations=tuple(
            sorted({strip_secrets(resolve_url(href, base)) for href in translations} - {""})
        ),
    )


def _extract_properties(element: Element) -> list[tuple[str, str]]:
    """Return the (name, value) pairs that `element` declares."""
    get = element.get
    match element.tag:
        case "meta":
            names = (get("name"), get("property"), get("itemprop"), get("http-equiv"))
            return [(name.strip().lower(), get("content", "")) for name in names if name]
        case "link" if "canonical" in get("rel", "").lower().split():
            return [("<canonical>", get("href", ""))]
        case "link" if get("hreflang", "x-default") != "x-default" and get("rel") == "alternate":
            return [("<translation>", get("href", ""))]
        case "script" if get("type") == "application/ld+json":
            return [(key.lower(), date) for key, date in _LINKED_DATE.findall(get_text(element))]
        case "time":
            return [(name, get("datetime", "")) for name in get("itemprop", "").lower().split()]
        case "title" if next(element.iterancestors("svg"), None) is None:
            return [("<title>", get_text(element))]
    return []
