"""The Word processor, for transitional and strict Open XML. Only the document part is required."""

import io
import posixpath
import zipfile
from contextlib import suppress

from lxml import etree

from gistmill.config import Content
from gistmill.errors import Unreadable
from gistmill.page import Page, Response
from gistmill.processors.cleaning import clean_text, get_declared_language, parse_iso_date
from gistmill.processors.docx.blocks import BlockReader
from gistmill.processors.docx.styles import Element, Styles, get_value
from gistmill.processors.limits import MAX_UNPACKED_BYTES, MAX_XML_BYTES, MEGABYTE, validate_body
from gistmill.processors.text import infer_title

#: An encrypted document is wrapped in the container of the old .doc format.
_OLE_SIGNATURE = b"\xd0\xcf\x11\xe0"


def process(response: Response, content: Content) -> Page:
    body = validate_body(response)
    if body.startswith(_OLE_SIGNATURE):
        raise Unreadable("the Word file is encrypted, or in the old .doc format")
    try:
        with zipfile.ZipFile(io.BytesIO(body)) as archive:
            document, style_sheet, properties = _read_parts(archive)
    except Unreadable, MemoryError:
        raise
    except Exception as error:  # zipfile, its decompressors and lxml each have their own types.
        raise Unreadable("the Word file is damaged or truncated") from error

    def get_property(name: str) -> str:
        return clean_text(properties.findtext(f"{{*}}{name}", ""))

    blocks = tuple(b for b in BlockReader(Styles(style_sheet)).iter_blocks(document) if b.text)
    default_language = get_value(style_sheet, ".//{*}rPrDefault//{*}lang")
    return Page(
        url=response.url,
        blocks=blocks,
        title=get_property("title") or infer_title(blocks),
        lang=get_declared_language(response, get_property("language"), default_language),
        description=get_property("subject"),
        published=parse_iso_date(get_property("created")),
        modified=parse_iso_date(get_property("modified")),
        media_type=response.media_type,
        empty_because="" if blocks else "the Word file has no text",
    )


def _read_parts(archive: zipfile.ZipFile) -> tuple[Element, Element, Element]:
    """Return the document, its styles and its properties. An absent optional part is empty."""
    # zipfile truncates a part to its declared size, so the declared sizes are upper bounds.
    if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_BYTES:
        raise Unreadable(f"the Word file unpacks to more than {MAX_UNPACKED_BYTES // MEGABYTE} MB")
    path = _find_related_part(archive, "", "officeDocument") or "word/document.xml"
    if (document := _parse_part(archive, path)).find("{*}body") is None:
        raise Unreadable("the file is not a Word document")
    style_sheet = _parse_optional_part(archive, _find_related_part(archive, path, "styles"))
    properties = _parse_optional_part(archive, _find_related_part(archive, "", "core-properties"))
    return document, style_sheet, properties


def _find_related_part(archive: zipfile.ZipFile, source: str, relationship_type: str) -> str:
    directory, name = posixpath.split(source)
    for relationship in _parse_optional_part(
        archive, posixpath.join(directory, f"_rels/{name}.rels")
    ):
        if relationship.get("Type", "").endswith(f"/{relationship_type}"):
            target = posixpath.join("/", directory, relationship.get("Target", ""))
            return posixpath.normpath(target).lstrip("/")
    return ""


def _parse_optional_part(archive: zipfile.ZipFile, path: str) -> Element:
    with suppress(KeyError):
        return _parse_part(archive, path)
    return etree.Element("absent")


def _parse_part(archive: zipfile.ZipFile, path: str) -> Element:
    part = {part.filename.lower(): part for part in archive.infolist()}[path.lower()]
    if part.file_size > MAX_XML_BYTES:
        raise Unreadable(
            f"the Word file unpacks to more than {MAX_XML_BYTES // MEGABYTE} MB of XML"
        )
    parser = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
    return etree.fromstring(archive.read(part), parser)
