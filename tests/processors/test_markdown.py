import pytest

import gistmill
from gistmill.config import Content
from gistmill.errors import Unreadable
from gistmill.page import Block, Response
from gistmill.processors.markdown import process


def parse_page(text):
    return process(
        Response("https://example.org/docs/a.md", text.encode(), followed=True), Content()
    )


def test_markup_becomes_typed_blocks_with_the_anchors_of_a_rendered_page():
    page = parse_page(
        "# The *ferry*\n\nIt sails\nat `dawn` &amp; [dusk](times.md).\n\n## Fares & dogs\n\n"
        "- [x] Adults\n\n> Calm.\n\n```sh\nferry\n  --list\n```\n\n"
        "| Day | Time |\n|--|--|\n| Mon | 9 |"
    )
    assert page.title == "The ferry"
    assert page.blocks == (
        Block("The ferry", "heading", "the-ferry", 1),
        Block("It sails at dawn & dusk.", "paragraph", "the-ferry"),
        Block("Fares & dogs", "heading", "fares--dogs", 2),
        Block("Adults", "item", "fares--dogs"),
        Block("Calm.", "quote", "fares--dogs"),
        Block("ferry\n  --list", "code", "fares--dogs"),
        Block("Day | Time", "row", "fares--dogs"),
        Block("Mon | 9", "row", "fares--dogs"),
    )
    assert page.links == ("https://example.org/docs/times.md",)


def test_headings_get_distinct_anchors_or_their_own():
    blocks = parse_page("## Use\n\n## Use\n\n## Fares {#prices}").blocks
    assert [(block.text, block.anchor) for block in blocks] == [
        ("Use", "use"),
        ("Use", "use-1"),
        ("Fares", "prices"),
    ]


@pytest.mark.parametrize(
    "front",
    [
        '---\ntitle: "Ferry: times"\ndescription: >\n  When it\n  sails\n'
        "lang: en\ndate: 2024-05-01\n---",
        '+++\r\ntitle = "Ferry: times"\r\ndescription = "When it sails"\r\nlang = "en"\r\n'
        "date = 2024-05-01\r\n+++",
    ],
)
def test_front_matter_is_metadata_and_not_text(front):
    page = parse_page(f"{front}\nIt sails.")
    assert (page.title, page.description) == ("Ferry: times", "When it sails")
    assert (page.lang, page.published, page.text) == ("en", "2024-05-01", "It sails.")


def test_an_opening_rule_is_not_front_matter():
    assert parse_page("---\nIt sails.\n\n---\n\nIt docks.").text == "It sails.\n\nIt docks."


def test_footnote_marks_badges_and_html_tags_leave_no_markup():
    page = parse_page(
        "[![build](b.svg)](ci)\n\n<p align=center>A <b>small</b> ferry.</p>\n<!-- hidden -->\n\n"
        "It sails.[^1] Match `[^a]`.\n\n[^1]: Usually."
    )
    assert page.text == "A small ferry.\n\nIt sails. Match [^a].\n\nUsually."


def test_nesting_past_the_limit_is_rejected_rather_than_cut():
    assert parse_page("> " * 40 + "Deep.").text == "Deep."
    with pytest.raises(Unreadable, match="nests"):
        parse_page("> " * 500 + "Deep.")


@pytest.mark.parametrize(
    ("source", "expected_title", "expected_text"),
    [
        ("---\n\nTitle: 'It''s late' # note\n---\nIt sails.", "It's late", "It sails."),
        ('+++\ntitle = "Fares"\n[extra]\ntitle = "x"\n+++\nIt sails.', "Fares", "It sails."),
        ("---\ntitle: Fares: winter\n---\nIt sails.", "Fares: winter", "It sails."),
        (
            "It sails.\n\n!!! note\n    It is late.\n\n:::tip\nRun.\n:::",
            "",
            "It sails.\n\nNote\n\nIt is late.\n\nRun.",
        ),
        ("{% raw %}See [it]({{ site.url }}/a) or `{{ a }}`.\n{: .note }", "", "See it or {{ a }}."),
        ('A café has `<meta charset="latin1">`.', "", 'A café has <meta charset="latin1">.'),
    ],
)
@pytest.mark.parametrize("variant", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
def test_site_generator_syntax_is_not_text(source, expected_title, expected_text, variant):
    entry = gistmill.process(variant(source).encode(), media_type="text/markdown")
    assert (entry.title, entry.text) == (expected_title, expected_text)
