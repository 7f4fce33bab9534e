"""The PDF processor, which joins PDFium's text lines into blocks."""

import re
import threading
from contextlib import closing, suppress

import pypdfium2 as pdfium  # type: ignore[import-untyped]

from gistmill.config import Content
from gistmill.errors import Unreadable
from gistmill.page import Page, Response
from gistmill.processors.cleaning import clean_text, get_declared_language, parse_iso_date
from gistmill.processors.limits import MAX_PDF_PAGES, MAX_TEXT_BYTES, MEGABYTE, validate_body
from gistmill.processors.pdf.lines import Line, extract_lines
from gistmill.processors.pdf.margins import remove_line_numbers, remove_running_heads
from gistmill.processors.pdf.paragraphs import build_blocks
from gistmill.processors.text import infer_title

#: PDFium is not thread-safe, even across documents.
_PDFIUM_LOCK = threading.Lock()
_ENCRYPTION_ERRORS = (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY)
_DATE = re.compile(r"(?:D:)?(\d{8})")
#: Titles that applications generate when the author sets none.
_PLACEHOLDER_TITLE = re.compile(
    r"^untitled\b|^microsoft \w+ - |\.(?:docx?|dvi|indd|odt|pdf|pptx?|tex|xlsx?)$"
    r"|^powerpoint\b.?\w*$"
    r"|^(?:(?:new|word) )?(?:document|presentation|slide|book|sheet|layout|title) ?\d*$"
    r"|^\w+ (?:de )?powerpoint$|^(?:no title|about:blank)$",
    re.I,
)
#: Fonts without a Unicode mapping yield far more control and private-use characters than this.
_MAX_UNMAPPED_RATIO = 0.15
_UNMAPPED = re.compile(r"[\x00-\x08\x0e-\x1f\ue000-\uf8ff\ufffd]")


def process(response: Response, content: Content) -> Page:
    pages, metadata = _read_document(validate_body(response))
    text = "".join([line.text for lines in pages for line in lines])
    if len(_UNMAPPED.findall(text)) > _MAX_UNMAPPED_RATIO * len(text):
        raise Unreadable("the PDF's fonts have no Unicode mapping: it needs OCR")
    blocks = build_blocks(remove_running_heads(list(map(remove_line_numbers, pages))))
    title = clean_text(metadata["Title"])
    return Page(
        url=response.url,
        blocks=blocks,
        title=title if title and not _PLACEHOLDER_TITLE.search(title) else infer_title(blocks),
        lang=get_declared_language(response),
        description=clean_text(metadata["Subject"]),
        published=_parse_date(metadata["CreationDate"]),
        modified=_parse_date(metadata["ModDate"]),
        media_type=response.media_type,
        empty_because="" if blocks else "the PDF has no text layer: it needs OCR",
    )


def _read_document(body: bytes) -> tuple[list[list[Line]], dict[str, str]]:
    """Return each page's lines, and the document's metadata."""
    # PDFium would silently repair a truncated file and return partial text.
    if b"%PDF-" in body[:1024] and body.rfind(b"%%EOF") <= body.rfind(b" obj"):
        raise Unreadable("the PDF is truncated")
    try:
        with _PDFIUM_LOCK, closing(pdfium.PdfDocument(body)) as document:
            return _extract_pages(document), _extract_metadata(document)
    except pdfium.PdfiumError as error:
        if error.err_code in _ENCRYPTION_ERRORS:
            raise Unreadable("the PDF is encrypted") from None
        raise Unreadable("the file is a damaged PDF, or is not a PDF") from None


def _extract_pages(document: pdfium.PdfDocument) -> list[list[Line]]:
    if len(document) > MAX_PDF_PAGES:
        raise Unreadable(f"the PDF has more than {MAX_PDF_PAGES:,} pages")
    pages, char_count = [], 0
    for number, page in enumerate(document, 1):
        with closing(page):
            text = page.get_textpage()
            char_count += text.count_chars()
            if char_count > MAX_TEXT_BYTES:
                raise Unreadable(
                    f"the PDF contains more than {MAX_TEXT_BYTES // MEGABYTE} MB of text"
                )
            pages.append(extract_lines(text, number))
    return pages


def _extract_metadata(document: pdfium.PdfDocument) -> dict[str, str]:
    metadata = dict.fromkeys(("Title", "Subject", "CreationDate", "ModDate"), "")
    for key in metadata:
        with suppress(UnicodeDecodeError):
            metadata[key] = document.get_metadata_value(key)
    return metadata


def _parse_date(value: str) -> str:
    return parse_iso_date(day[1]) if (day := _DATE.match(value)) else ""
