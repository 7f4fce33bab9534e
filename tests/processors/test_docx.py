import io
import zipfile

import docx
import pytest
from docx.enum.style import WD_STYLE_TYPE

from gistmill.config import Content
from gistmill.errors import Unreadable
from gistmill.page import Block, Response
from gistmill.processors.docx import process
from gistmill.processors.limits import MAX_XML_BYTES
from tests.processors.documents import serialize_docx


def parse_page(body):
    return process(Response("file:///a.docx", body), Content())


def build_docx(markup, doctype=""):
    """A Word file whose body is this WordprocessingML."""
    namespace = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
    main = f'{doctype}<document xmlns="{namespace}"><body>{markup}</body></document>'
    file = io.BytesIO()
    with (
        zipfile.ZipFile(io.BytesIO(serialize_docx(docx.Document()))) as blank,
        zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
    ):
        for name in blank.namelist():
            archive.writestr(name, main if name == "word/document.xml" else blank.read(name))
    return file.getvalue()


def test_styles_give_the_kinds_of_block_in_document_order():
    document = docx.Document()
    document.styles.add_style("Chapter", 1).base_style = document.styles["Heading 2"]
    document.add_heading("The mill", 0)
    document.add_paragraph("It grinds\trye.")
    document.add_paragraph("")
    cells = document.add_table(1, 2).rows[0].cells
    cells[0].text, cells[1].text = "Monday", "closed"
    document.add_paragraph("Flours", "Chapter")
    document.add_paragraph("Spelt", "List Bullet")
    document.add_paragraph("Very fine.", "Quote")
    document.add_table(1, 1).cell(0, 0).text = "Mind the step."
    document.sections[0].header.paragraphs[0].text = "Running head"
    page = parse_page(serialize_docx(document))
    assert page.title == "The mill"
    assert page.blocks == (
        Block("The mill", "heading", level=1),
        Block("It grinds rye."),
        Block("Monday | closed", "row"),
        Block("Flours", "heading", level=2),
        Block("Spelt", "item"),
        Block("Very fine.", "quote"),
        Block("Mind the step."),
    )


def test_properties_are_read():
    document = docx.Document()
    document.add_paragraph("Sie mahlt Roggen.")
    document.core_properties.title, document.core_properties.language = "Die Mühle", "de-DE"
    page = parse_page(serialize_docx(document))
    assert (page.title, page.lang) == ("Die Mühle", "de-DE")


def test_tracked_changes_read_as_accepted_and_content_controls_are_opened():
    body = build_docx(
        "<sdt><sdtContent><p><r><t>Open at </t></r><del><r><delText>eight</delText></r></del>"
        "<ins><r><t>nine.</t></r></ins></p></sdtContent></sdt>"
    )
    assert parse_page(body).text == "Open at nine."


def test_no_entity_is_loaded(tmp_path):
    secret = tmp_path / "secret.txt"
    secret.write_text("marzipan")
    doctype = f'<!DOCTYPE document [<!ENTITY x SYSTEM "{secret.as_uri()}">]>'
    assert parse_page(build_docx("<p><r><t>Sweet &x;</t></r></p>", doctype)).text == "Sweet"


def test_a_file_that_unpacks_past_the_limit_is_rejected():
    with pytest.raises(Unreadable, match="unpacks to more than"):
        parse_page(build_docx(" " * MAX_XML_BYTES))


def test_encrypted_and_truncated_files_are_rejected():
    with pytest.raises(Unreadable, match="encrypted"):
        parse_page(b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600))
    with pytest.raises(Unreadable, match="truncated"):
        parse_page(serialize_docx(docx.Document())[:-500])


def build_run(text, properties=""):
    return f"<r><rPr>{properties}</rPr><t>{text}</t></r>"


@pytest.mark.parametrize(
    ("markup", "expected_texts"),
    [
        (f"<p>{build_run('Secret. ', '<vanish/>')}{build_run('Shown.')}</p>", ["Shown."]),
        (
            "<p><oMath><f><num><r><t>a+b</t></r></num><den><r><t>2</t></r></den></f></oMath></p>",
            ["(a+b)/2"],
        ),
        (
            f"<p><r><ruby><rt>{build_run('うみ')}</rt><rubyBase>{build_run('海')}</rubyBase></ruby></r></p>",
            ["海"],
        ),
        (
            f"<p>{build_run('It sails ')}<r><pict><txbxContent><p>{build_run('A box')}</p>"
            f"</txbxContent></pict></r>{build_run('at dawn.')}</p>",
            ["It sails at dawn.", "A box"],
        ),
        (
            f"<tbl><tr><tc><p>{build_run('News')}</p></tc>"
            f"<tc><p>{build_run('It sails. ' * 20)}</p></tc></tr></tbl>",
            ["News", ("It sails. " * 20).strip()],
        ),
    ],
)
def test_text_is_read_as_word_shows_it(markup, expected_texts):
    assert [block.text for block in parse_page(build_docx(markup)).blocks] == expected_texts


def test_text_that_its_style_hides_is_excluded():
    document = docx.Document()
    document.styles.add_style("Internal", WD_STYLE_TYPE.CHARACTER).font.hidden = True
    document.add_paragraph("Shown.").add_run(" Secret.", "Internal")
    assert parse_page(serialize_docx(document)).text == "Shown."


def test_a_strict_file_with_only_its_document_part_opens():
    file, namespace = io.BytesIO(), "http://purl.oclc.org/ooxml/wordprocessingml/main"
    with zipfile.ZipFile(file, "w") as archive:
        body = f"<body><p>{build_run('It sails.')}</p></body>"
        archive.writestr("word/document.xml", f'<document xmlns="{namespace}">{body}</document>')
    assert parse_page(file.getvalue()).text == "It sails."
