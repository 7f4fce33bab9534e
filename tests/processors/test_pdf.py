import pytest

from gistmill.config import Content
from gistmill.errors import Unreadable
from gistmill.page import Block, Response
from gistmill.processors.pdf import process
from gistmill.processors.pdf.bidi import Glyph, order_logically
from tests.processors.documents import build_pdf, draw_column, draw_line

FIRST = [
    "The tide mill stands at the head of the creek, where the",
    "pond fills twice a day and empties through the wheel",
    "as the sea falls.",
]
SECOND = ["Flour is sold on Saturdays from the door of the mill, and", "by post all the year."]


def parse_page(body):
    return process(Response("file:///a.pdf", body), Content())


def get_texts(*pages):
    return [block.text for block in parse_page(build_pdf(*pages)).blocks]


def test_lines_are_rejoined_into_paragraphs_under_their_heading():
    page = parse_page(
        build_pdf(
            draw_line("The mill", 730, size=18) + draw_column(FIRST) + draw_column(SECOND, y=650)
        )
    )
    assert page.title == "The mill"
    assert page.blocks == (
        Block("The mill", "heading", "page=1", 1),
        Block(" ".join(FIRST), "paragraph", "page=1"),
        Block(" ".join(SECOND), "paragraph", "page=1"),
    )


def test_a_short_last_line_ends_a_paragraph_with_no_space_after_it():
    assert get_texts(draw_column(FIRST + SECOND)) == [" ".join(FIRST), " ".join(SECOND)]


def test_a_sentence_continues_across_pages_without_running_heads_or_numbers():
    bodies = [FIRST[:2], FIRST[2:], SECOND]
    pages = [
        draw_line("Creek Trust report", 760)
        + draw_column(body)
        + draw_line(f"Page {number} of 3", 40)
        for number, body in enumerate(bodies, 1)
    ]
    assert parse_page(build_pdf(*pages)).blocks == (
        Block(" ".join(FIRST), anchor="page=1"),
        Block(" ".join(SECOND), anchor="page=3"),
    )


def test_a_single_page_loses_its_number():
    assert get_texts(draw_column(FIRST) + draw_line("- 7 -", 40)) == [" ".join(FIRST)]


def test_pages_that_differ_only_in_a_number_keep_their_text():
    sentences = [f"Gauge {number} showed water after the rain." for number in range(4)]
    assert get_texts(*(draw_line(sentence, 700) for sentence in sentences)) == sentences


def test_columns_are_read_one_after_the_other():
    assert get_texts(draw_column(FIRST[:2]) + draw_column(FIRST[2:], x=340)) == [" ".join(FIRST)]


def test_a_broken_word_keeps_its_hyphen_only_if_it_has_one_elsewhere():
    lines = ["The well-known mill was re-", "built, and is still well-", "known today."]
    assert get_texts(draw_column(lines)) == [
        "The well-known mill was rebuilt, and is still well-known today."
    ]


def test_lists_code_and_tables_are_not_prose():
    page = (
        draw_column(FIRST)
        + draw_column(["- Rye flour", "- Spelt flour"], y=640)
        + draw_column(["mill --start", "mill --stop"], y=600, font="code")
        + draw_line("Monday", 560)
        + draw_line("closed", 560, x=200)
        + draw_line("Opening hours . . . . . . . . 12", 530)
    )
    assert [(block.kind, block.text) for block in parse_page(build_pdf(page)).blocks[1:]] == [
        ("item", "Rye flour"),
        ("item", "Spelt flour"),
        ("code", "mill --start\nmill --stop"),
        ("row", "Monday | closed"),
        ("row", "Opening hours | 12"),
    ]


def test_a_typescript_is_prose():
    assert [
        block.kind for block in parse_page(build_pdf(draw_column(FIRST, font="code"))).blocks
    ] == ["paragraph"]


def test_metadata_is_read_but_a_file_name_is_no_title():
    page = parse_page(
        build_pdf(
            draw_column(FIRST), info="/Title(Mill)/Subject(Tides)/CreationDate(D:20240501120000Z)"
        )
    )
    assert (page.title, page.description, page.published) == ("Mill", "Tides", "2024-05-01")
    assert parse_page(build_pdf(draw_column(FIRST), info="/Title(draft3.docx)")).title == ""


def test_a_scan_says_that_it_needs_ocr():
    assert "OCR" in parse_page(build_pdf("0 0 100 100 re f")).empty_because


def test_an_encrypted_file_is_rejected():
    key = "ab" * 32
    lock = f"/Encrypt<</Filter/Standard/V 1/R 2/O<{key}>/U<{key}>/P -4>>/ID[<{key}><{key}>]"
    with pytest.raises(Unreadable, match="encrypted"):
        parse_page(build_pdf(draw_column(FIRST), trailer=lock))


def test_a_truncated_file_is_rejected_rather_than_read_in_part():
    body = build_pdf(draw_column(FIRST), draw_column(SECOND))
    with pytest.raises(Unreadable, match="truncated"):
        parse_page(body[: body.index(b"Flour")])


def test_line_numbers_are_removed():
    lines = [f"{number} {line}" for number, line in enumerate([*FIRST, *SECOND], 1)]
    assert " ".join(get_texts(draw_column(lines))) == " ".join([*FIRST, *SECOND])


def test_slide_titles_are_no_running_heads_and_a_placeholder_title_is_replaced():
    titles = ["Fares", "Times", "Storms", "Times"]
    slides = [
        draw_line(title, 730, size=24) + draw_column(FIRST[:2], y=600 - 9 * n)
        for n, title in enumerate(titles)
    ]
    page = parse_page(build_pdf(*slides, info="/Title (PowerPoint Presentation)"))
    assert [block.text for block in page.blocks if block.kind == "heading"] == titles
    assert page.title == "Fares"


def test_mirrored_brackets_and_a_misplaced_space_are_corrected():
    glyphs = [Glyph(c, 5 * n, 5 * n + 5) for n, c in enumerate("(בא)")] + [Glyph(" ", 10, 10)]
    assert order_logically(glyphs, 10) == "(אב)"


def test_a_loose_accent_is_attached_to_its_letter():
    assert get_texts(draw_line("Die F\\310ahre ist da.", 700)) == ["Die Fähre ist da."]


@pytest.mark.parametrize("step", [1, -1])
def test_right_to_left_text_is_ordered_by_position_whatever_order_it_is_stored_in(step):
    visual = ["2", "0", " ", "ל", "لا", "خ"]
    glyphs = [Glyph(c, 5 * n, 5 * n + 5) for n, text in enumerate(visual) for c in text]
    assert order_logically(glyphs[::step], 10) == "خلاל 20"
