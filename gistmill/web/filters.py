"""Custom Jinja filters."""

import re
import time
from collections.abc import Callable
from urllib.parse import unquote, urlencode

from flask import request, url_for
from markupsafe import Markup, escape

from gistmill.entry import Entry
from gistmill.index.documents import StoredFields
from gistmill.locales import LOCALES, locale_for
from gistmill.urls import is_http_url

#: The number of shades that are distinguishable in running text.
SHADES = 5
#: Control and bidirectional characters, which could disguise a displayed URL.
_INVISIBLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u200b-\u200f\u202a-\u202e\u2066-\u2069]")


def replace_parameters(**parameters: object) -> str:
    """Return the current URL with `parameters` replaced. None removes a parameter."""
    merged = request.args.to_dict() | parameters
    kept = {name: value for name, value in merged.items() if value not in (None, "")}
    return f"?{urlencode(kept)}"


def get_view_url(entry: Entry | StoredFields, view: str = "entry", **parameters: object) -> str:
    query = {
        "url": entry.url,
        "part": entry.part or None,
        "search": request.args.get("search"),
        **parameters,
    }
    kept = {name: value for name, value in query.items() if value is not None}
    return f"{url_for(view)}?{urlencode(kept, doseq=True, safe=':/')}"


def format_dir_attribute(lang: str) -> Markup:
    """Return the `dir` attribute for `lang`, which is "auto" for an unknown language."""
    locale = locale_for(lang)
    known = "rtl" if locale.rtl else "ltr"
    return Markup('dir="{}"').format(known if locale.code in LOCALES else "auto")


def format_lang_attributes(lang: str) -> Markup:
    """Return the `lang` and `dir` attributes for `lang`."""
    return Markup('lang="{}" {}').format(lang, format_dir_attribute(lang))


def isolate_quotations(text: str) -> Markup:
    """Escape `text`, and keep right-to-left words in “quotes” from reordering their neighbours."""
    return Markup(re.sub("“[^”]*”", r"<bdi>\g<0></bdi>", escape(text)))


def get_shade(fraction: float) -> int:
    """Return the CSS shade number for a `fraction` from 0 to 1."""
    return 1 + round(fraction * (SHADES - 1))


def get_language_name(lang: str) -> str:
    return locale_for(lang).name


def format_url(url: str) -> str:
    return _INVISIBLE.sub("\ufffd", unquote(url))


def get_display_name(entry: Entry | StoredFields) -> str:
    """Return the entry's title, or else the last segment of its URL."""
    return entry.title or format_url(entry.url.rstrip("/").rpartition("/")[2])


def format_number(value: float) -> str:
    """Format `value` compactly, with at most three decimals."""
    value = round(float(value), 3) or 0.0  # Never "-0".
    if abs(value) >= 10 or value.is_integer():
        return f"{value:.0f}"
    return f"{value:.2f}" if abs(value) >= 0.1 else f"{value:.3f}"


def pluralize(count: int, one: str, many: str = "") -> str:
    return f"{count:,} {one if count == 1 else many or one + 's'}"


def format_time(seconds: float) -> str:
    return time.strftime("%Y-%m-%d at %H:%M %Z", time.localtime(seconds))


FILTERS: dict[str, Callable[..., object]] = {
    "pluralize": pluralize,
    "format_dir_attribute": format_dir_attribute,
    "format_number": format_number,
    "format_lang_attributes": format_lang_attributes,
    "isolate_quotations": isolate_quotations,
    "is_http_url": is_http_url,
    "get_language_name": get_language_name,
    "format_time": format_time,
    "get_display_name": get_display_name,
    "format_url": format_url,
    "get_shade": get_shade,
    "get_view_url": get_view_url,
}
