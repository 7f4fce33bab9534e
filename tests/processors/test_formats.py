"""What holds for every format."""

import gzip
import random
import subprocess
import sys
import unicodedata

import docx
import pytest

from gistmill.config import Content
from gistmill.errors import Unreadable
from gistmill.page import Response
from gistmill.processors.formats import DOCX, PROCESSORS, get_media_type
from gistmill.processors.limits import MAX_BYTES
from tests.processors.documents import build_pdf, draw_column, draw_line, serialize_docx
from tests.processors.extraction import extract_page

TEXT_TYPES = ["text/html", "text/plain", "text/markdown"]
TAGS = """a href=#x|a href=//[|base href=http://[|body|br|code|dd|div hidden|dl|dt id=t|footer|h1
|head|html lang=|li|main|meta name=robots|meta name=date content=9999-99-99|nav|noscript|p|pre
|script|span|sup|svg|table|td|template|th|title|tr|x-y|{a}b {c}=d|link rel=canonical href=//["""
FRAGMENTS = [
    *(f"<{tag}>" for tag in TAGS.split("|")),
    *(f"</{tag.split()[0]}>" for tag in TAGS.split("|")),
    *("Wool is warm.", "茶馆。", "¶", "[1]", "[^1]: ", "&#0;", "&#1;", "&#xD800;", "<!--", "<?"),
    *("\0", "\x0b", "\x1b", "\ufffe", "😀", "\xa0"),
    *("\n", "\n\n", "\r", "    ", "\t", "# ", "- ", "> ", "```", "===", "---\n", "| a ", "[a](b)"),
]


def parse_page(media_type, body):
    response = Response("https://example.org/a", body, {"content-type": media_type})
    return extract_page(response, Content(), media_type)


def is_parsed(media_type, body):
    """Return whether `body` yields text, and check that any page has only valid blocks."""
    try:
        page = parse_page(media_type, body)
    except Unreadable:
        return False
    page.title.encode()
    for block in page.blocks:
        assert block.text.strip()
        text = block.text.replace("\n", "") if block.kind == "code" else block.text
        assert not {"Cc", "Cs"} & set(map(unicodedata.category, text))
    return bool(page.blocks)


def corrupt_bytes(body, rng):
    body = bytearray(body)
    for _ in range(rng.randint(1, 6)):
        location = rng.randrange(len(body))
        body[location : location + rng.choice([0, 1, 1, 1, 30])] = rng.randbytes(1)
    return bytes(body[: rng.choice([None, None, None, rng.randrange(len(body))])])


@pytest.mark.parametrize("media_type", PROCESSORS)
def test_any_bytes_give_a_page_or_a_reason(media_type):
    rng = random.Random(media_type)
    prefixes = [b"", b"\xff\xfe", b"\xef\xbb\xbf", b"%PDF-1.4", b"PK\x03\x04", b"<"]
    bodies = [rng.choice(prefixes) + rng.randbytes(rng.choice([0, 1, 9, 500])) for _ in range(100)]
    parsed_count = sum(is_parsed(media_type, body) for body in bodies)
    assert parsed_count > 10 if "text" in media_type or "html" in media_type else parsed_count == 0


@pytest.mark.parametrize("media_type", TEXT_TYPES)
def test_random_markup_gives_a_page_or_a_reason(media_type):
    rng = random.Random(media_type)
    sources = ["".join(rng.choices(FRAGMENTS, k=rng.choice([1, 3, 10, 80]))) for _ in range(500)]
    assert sum(is_parsed(media_type, source.encode()) for source in sources) > 100


def test_a_damaged_document_gives_a_page_or_a_reason():
    rng = random.Random(0)
    page = draw_line("Mill", 730, size=18) + draw_column(["It was re-", "built in oak.", "- Rye"])
    output = build_pdf(page, page, info="/Title(Mill)/ModDate(D:20240501)")
    assert sum(is_parsed("application/pdf", corrupt_bytes(output, rng)) for _ in range(400)) > 100
    document = docx.Document()
    document.add_paragraph("The mill grinds rye.")
    body = serialize_docx(document)
    assert is_parsed(DOCX, body)
    assert sum(is_parsed(DOCX, corrupt_bytes(body, rng)) for _ in range(40)) < 40


@pytest.mark.parametrize("media_type", PROCESSORS)
def test_empty_and_oversized_bodies_are_rejected(media_type):
    with pytest.raises(Unreadable, match="empty"):
        parse_page(media_type, b"")
    with pytest.raises(Unreadable, match="larger than"):
        parse_page(media_type, bytes(MAX_BYTES + 1))


@pytest.mark.parametrize("media_type", TEXT_TYPES)
def test_binary_data_is_not_read_as_text(media_type):
    noise = random.Random(0).randbytes(3000)
    for body in (
        noise,
        gzip.compress(noise),
        serialize_docx(docx.Document()),
        build_pdf(draw_line("Mill", 700)),
    ):
        with pytest.raises(Unreadable, match="binary"):
            parse_page(media_type, body)


@pytest.mark.parametrize("media_type", TEXT_TYPES)
def test_utf_16_is_text(media_type):
    assert parse_page(media_type, "Crème brûlée.".encode("utf-16")).text == "Crème brûlée."


def test_a_name_gives_its_media_type_in_any_case():
    names = ["a.b/INDEX.HTM", "notes.Md", "a.docx", "a.zip", "html", "a.html/b"]
    assert list(map(get_media_type, names)) == ["text/html", "text/markdown", DOCX, "", "", ""]


def test_a_library_is_imported_only_once_its_format_is_used():
    libraries = "{'lxml', 'pypdfium2', 'docx', 'markdown_it'}"
    program = f"import sys, gistmill.processors.formats; print({libraries} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "set()"
