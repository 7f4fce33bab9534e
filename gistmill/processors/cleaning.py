"""Normalize text, language tags and dates from any format."""

import re
from contextlib import suppress
from datetime import date, datetime
from email.utils import parsedate_to_datetime

from gistmill.page import Response

#: The separator between the cells of a table row.
CELL_SEPARATOR = " | "

#: Terminal colour codes, controls, soft hyphens, zero-width spaces, direction marks, surrogates
#: and icon-font glyphs. Zero-width joiners stay, since Persian and Indic spelling needs them.
_INVISIBLE = re.compile(
    r"\x1b\[[\d;]*[mK]|"
    r"[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\u200b\u200e\u200f\u202a-\u202e\u2060"
    r"\u2066-\u2069\ud800-\uf8ff\ufeff\ufffe\uffff]"
)
_UNSPACED = r"[\u3000-\u30ff\u3400-\u9fff\uff00-\uff9f]"
_UNSPACED_WRAP = re.compile(rf"\n(?<={_UNSPACED}\n)[ \t]*(?={_UNSPACED})")
_LANGUAGE_TAG = re.compile(r"[A-Za-z]{2,3}(?:[-_][A-Za-z0-9]{1,8})*(?!\w)")
_NUMERIC_DATE = re.compile(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?!\d)")


def clean_text(text: str) -> str:
    """Return the visible text on one line. Wrapped CJK lines are joined without a space."""
    if text.isprintable() and "  " not in text:  # Its only white space is single spaces.
        return text.strip()
    if not text.isascii():
        text = _UNSPACED_WRAP.sub("", text)
    text = " ".join(text.split())
    return text if text.isprintable() else " ".join(_INVISIBLE.sub("", text).split())


def clean_code(text: str) -> str:
    """Return the visible text with its line breaks and indentation."""
    lines = _INVISIBLE.sub("", text).expandtabs(4).splitlines()
    return "\n".join([line.rstrip() for line in lines]).strip("\n")


def get_declared_language(response: Response, *declared: str | None) -> str:
    """Return the first valid tag in `declared`, or else the Content-Language header's."""
    for value in (*declared, response.headers.get("content-language")):
        if value and (tag := _LANGUAGE_TAG.match(value.strip())):
            return tag[0].replace("_", "-")
    return ""


def parse_iso_date(value: str) -> str:
    """Return `value` in ISO 8601, or "" if it is invalid or ambiguous, like 01/02/2024."""
    value = value.strip()
    with suppress(ValueError):
        if len(value) <= len("2000-01-01"):
            return date.fromisoformat(value).isoformat()
        return datetime.fromisoformat(value).isoformat()
    with suppress(ValueError, OverflowError):
        if numeric := _NUMERIC_DATE.match(value):
            return date(*map(int, numeric.groups())).isoformat()
        return parsedate_to_datetime(value).isoformat()
    return ""
