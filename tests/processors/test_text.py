import pytest

import gistmill
from gistmill.config import Content
from gistmill.page import Block, Response
from gistmill.processors.text import parse_text_blocks, process


def get_typed_blocks(text):
    return [(block.kind, block.text) for block in parse_text_blocks(text)]


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_wrapped_lines_are_rejoined_and_blank_lines_separate_paragraphs(newline):
    text = "The ferry leaves\n  at dawn.\n \t\nIt carries mail.\n".replace("\n", newline)
    assert parse_text_blocks(text) == (
        Block("The ferry leaves at dawn."),
        Block("It carries mail."),
    )


@pytest.mark.parametrize(
    "paragraph",
    [
        "STORMS CANCEL THE FERRY",
        "    An indented paragraph (with brackets) is still prose.",
        "1984. That was the year of the flood.",
        "3.5 million people saw it",
        "$ 5 is the fare.",
        "If a < b, then f(a) = {1}.",
        "नाव सुबह निकलती है।",
        "می‌خواهم بروم.",
    ],
)
def test_an_ordinary_paragraph_stays_one_word_for_word(paragraph):
    assert parse_text_blocks(paragraph) == (Block(paragraph.strip()),)


def test_chinese_lines_with_latin_capitals_are_body_text():
    lines = ["图书馆的B区下周开始维修。", "读者可以在C区借书。", "维修期间WIFI照常开放。"]
    assert get_typed_blocks("\n".join(lines)) == [("paragraph", "".join(lines))]


def test_lines_too_long_to_be_wrapped_are_paragraphs():
    line = "The ferry carries mail to the islands. " * 8
    assert get_typed_blocks(f"{line}\n{line}") == [("paragraph", line.strip())] * 2


def test_headings_are_underlined_hashed_or_numbered():
    blocks = parse_text_blocks(
        "=====\nFerry\n=====\nIt sails.\n\nFares\n-----\n\n### Dogs\n\n2.1. Bikes"
    )
    assert [(block.text, block.level) for block in blocks] == [
        ("Ferry", 1),
        ("It sails.", 0),
        ("Fares", 2),
        ("Dogs", 3),
        ("2.1. Bikes", 2),
    ]


def test_lists_quotes_code_and_tables_are_typed():
    assert get_typed_blocks(
        "Pack these:\n- a brass\n  whistle\n- water\n\n> It was\n> cold.\n\n"
        "    if tide(now):\n        sail()\n\n$ ferry --list\nnone today\n\n"
        "+----+----+\n| Mon | 9 |\n+----+----+\n\nAdult    4.50\nChild    2.00\n\n* * *\n\n-----"
    ) == [
        ("paragraph", "Pack these:"),
        ("item", "a brass whistle"),
        ("item", "water"),
        ("quote", "It was cold."),
        ("code", "if tide(now):\n    sail()"),
        ("code", "$ ferry --list\nnone today"),
        ("row", "Mon | 9"),
        ("row", "Adult | 4.50"),
        ("row", "Child | 2.00"),
    ]


def test_a_dash_that_wrapping_put_first_starts_no_list():
    assert get_typed_blocks("The ferry\n- an old one - sails.") == [
        ("paragraph", "The ferry - an old one - sails.")
    ]


def test_terminal_colour_codes_are_dropped():
    assert get_typed_blocks("It \x1b[1;32msails\x1b[0m.") == [("paragraph", "It sails.")]


def test_whitespace_has_no_blocks():
    assert parse_text_blocks(" \t\n\n\u200b\n") == ()


@pytest.mark.parametrize(
    ("text", "title"),
    [
        ("Ferry times\n\nIt sails at dawn.", "Ferry times"),
        ("Why sail?\n=========\nIt is quick.", "Why sail?"),
        ("The ferry sails at dawn.\n\nIt carries mail.", ""),
        ("and so on " * 30, ""),
    ],
)
def test_the_title_is_an_opening_line_that_is_no_paragraph(text, title):
    assert process(Response("file:///a.txt", text.encode()), Content()).title == title


def test_source_code_served_as_plain_text_is_no_prose():
    source = b"import os\n\n# This comment reads like a sentence of prose.\n"
    entry = gistmill.process(source, "https://example.org/demo.py", media_type="text/plain")
    assert ([block.kind for block in entry.page.blocks], entry.summary) == (["code"], None)


def test_words_are_joined_at_line_ends_only_if_the_text_shows_that_it_is_hyphenated():
    def get_text(text):
        return parse_text_blocks(text)[0].text

    text = "The har-\n  bour, a well-\nknown harbour, is well-known for its light-\r\nhouse."
    assert get_text(f"{text} An-\rchor, anchor.") == (
        "The harbour, a well-known harbour, is well-known for its lighthouse. Anchor, anchor."
    )
    assert get_text("Ein-\nund Ausgang.") == "Ein- und Ausgang."
