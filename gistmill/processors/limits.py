"""Input limits. Each is well above what real documents need."""

import re

from gistmill.errors import EmptyBodyError, Unreadable
from gistmill.page import Response

MEGABYTE = 1 << 20
#: The largest body of any format. Illustrated PDF manuals reach tens of megabytes.
MAX_BYTES = 100 * MEGABYTE
TOO_LARGE = f"larger than the limit of {MAX_BYTES // MEGABYTE} MiB"
#: The largest HTML or plain text. Whole standards on one page reach about half of it.
MAX_TEXT_BYTES = 32 * MEGABYTE
#: Markdown is parsed in Python, and so far more slowly.
MAX_MARKDOWN_BYTES = 8 * MEGABYTE
#: The maximum uncompressed size of a DOCX file, and of its XML, which is costly to parse.
MAX_UNPACKED_BYTES = 256 * MEGABYTE
MAX_XML_BYTES = 64 * MEGABYTE
MAX_PDF_PAGES = 10_000

#: The length of the prefix that is tested for binary data.
_SAMPLE_CHARS = 4096
#: About 10% of compressed bytes are control characters. Text has almost none.
_MAX_CONTROL_RATIO = 0.03
_ALLOWED_CONTROL_COUNT = 2
#: Backspace, escape and form feed are excluded, since logs and printed manuals contain them.
_CONTROL = re.compile(r"[\x00-\x07\x0e-\x1a\x1c-\x1f]")
#: These binary formats can start with kilobytes of ASCII.
_SIGNATURES = (b"%PDF-", b"%!PS", b"{\\rtf", b"PK\x03\x04", b"\x89PNG", b"GIF87a", b"GIF89a")


def validate_body(response: Response, limit: int = MAX_BYTES) -> bytes:
    """Return the body. Raises Unreadable if it is empty or over `limit` bytes."""
    if not response.body:
        raise EmptyBodyError
    if len(response.body) > limit:
        raise Unreadable(f"the file is larger than {limit // MEGABYTE} MB, the limit for its type")
    return response.body


def decode_text_body(response: Response, limit: int = MAX_TEXT_BYTES) -> str:
    """Return the decoded body. Raises Unreadable if it is empty, too large or binary."""
    body = validate_body(response, limit)
    text = response.text()
    sample = text[:_SAMPLE_CHARS]
    allowed = max(_ALLOWED_CONTROL_COUNT, _MAX_CONTROL_RATIO * len(sample))
    if body.startswith(_SIGNATURES) or len(_CONTROL.findall(sample)) > allowed:
        raise Unreadable("the file contains binary data, not text")
    if not text or text.isspace():
        raise EmptyBodyError
    return text
