"""Which blocks count as a page's main content, with the weights that ship."""

import pytest

from gistmill.config import Content
from gistmill.page import Response
from tests.processors.extraction import extract_page

STORY = [
    "The tide mill at Harrow Creek ground its first flour in sixty years on Saturday, after "
    "volunteers spent three winters rebuilding the wheel from green oak.",
    "Water is trapped in a pond at high tide, and let out through the wheel as the sea falls. That "
    "gives the miller about five hours of work, twice a day.",
    "The trust that owns the mill plans to sell flour to bakers in the town, and to open the "
    "building to schools from the spring.",
    "Work on the sluice gates, which still leak, will start once the nesting season is over.",
]


def build_links(word, count):
    items = (f"<li><a href='/{n}'>{word} number {n}</a></li>" for n in range(count))
    return f"<ul>{''.join(items)}</ul>"


def build_paragraphs(texts):
    return "".join(f"<p>{text}</p>" for text in texts)


def wrap_in_template(content):
    """The content in a site's frame that uses no landmark elements."""
    return (
        f"<title>The mill turns again</title><div class='top-menu'>{build_links('Menu', 12)}</div>"
        f"<div class='page'><div class='content'><h1>The mill turns again</h1>{content}</div>"
        f"<div class='sidebar'><h3>Popular</h3>{build_links('Teaser', 8)}</div></div>"
        f"<div class='footer'>{build_links('Legal', 4)}<p>Copyright 2024 Creek News.</p></div>"
    )


def get_texts(html, **content):
    page = extract_page(Response("https://example.org/", html.encode()), Content(**content))
    return [block.text for block in page.blocks]


def assert_no_boilerplate(found):
    assert not [text for text in found if text.startswith(("Menu", "Teaser", "Legal", "Copyright"))]


def test_an_article_is_separated_from_its_boilerplate():
    assert get_texts(wrap_in_template(build_paragraphs(STORY))) == ["The mill turns again", *STORY]


def test_an_article_is_found_in_markup_that_names_nothing():
    found = get_texts(
        f"<table><tr><td>{build_links('Menu', 15)}<td>{'<br><br>'.join(STORY)}"
        f"<td>{build_links('Teaser', 9)}"
    )
    assert found == STORY


def test_every_post_of_a_thread_is_kept():
    posts = "".join(
        f"<div class='post'><div class='author'><a href='/u/{number}'>miller{number}</a></div>"
        f"<div class='message'>{text}</div></div>"
        for number, text in enumerate(STORY)
    )
    found = get_texts(wrap_in_template(posts))
    assert set(STORY) <= set(found)
    assert_no_boilerplate(found)


def test_a_reference_page_keeps_every_signature_table_and_sample():
    entries = "".join(
        f"<dl><dt id='f{n}'>grind{n}(grain)</dt><dd><p>Grinds batch {n}.</p>"
        f"<pre>grind{n}(rye)</pre>"
        f"<table><tr><th>Flag<th>Use<tr><td><a href='/flags'>COARSE{n}</a><td>1</table></dd></dl>"
        for n in range(60)
    )
    found = get_texts(wrap_in_template(build_paragraphs(STORY[:1]) + entries))
    for n in range(60):
        expected = {f"grind{n}(grain)", f"Grinds batch {n}.", f"grind{n}(rye)", f"COARSE{n} | 1"}
        assert expected <= set(found)
    assert_no_boilerplate(found)


def test_a_contents_page_keeps_its_listing():
    found = get_texts(
        f"<nav>{build_links('Menu', 9)}</nav>"
        f"<main><h1>Guide</h1>{build_links('Chapter', 40)}</main>"
    )
    assert found == ["Guide", *(f"Chapter number {n}" for n in range(40))]


def test_a_menu_is_the_content_of_a_page_that_has_only_a_heading_besides():
    found = get_texts(
        f"<h1>Contents</h1><nav>{build_links('Chapter', 3)}</nav><footer>Imprint</footer>"
    )
    assert found == ["Contents", *(f"Chapter number {n}" for n in range(3))]


@pytest.mark.parametrize("length", [30, 2000])
def test_a_plain_page_is_kept_to_its_last_line(length):
    lines = [f"Gauge {n} showed {n % 91} centimetres of water after rain." for n in range(length)]
    assert get_texts(build_paragraphs(lines)) == lines


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("tombola", ["tombola"]),
        ("<h1>Closed</h1>", ["Closed"]),
        ("<pre>x = 1</pre>", ["x = 1"]),
        (f"<p>{STORY[0]}<h2>Hours</h2><ul><li>Daily</ul>Ask", [STORY[0], "Hours", "Daily", "Ask"]),
        ("<p>We weave.</p><div id=sidebar><p>I live in the hills with two cats.", ["We weave."]),
        ("<p>We weave.</p><div class=footer>Copyright 2020 Weavers.</div>", ["We weave."]),
    ],
)
def test_a_small_page_is_all_content_apart_from_its_marked_boilerplate(html, expected):
    assert get_texts(html) == expected


def test_a_menu_that_was_never_closed_does_not_remove_the_page():
    assert set(STORY) <= set(
        get_texts(f"<nav>{build_links('Menu', 5)}<h1>Mill</h1>{build_paragraphs(STORY)}")
    )


def test_loose_text_is_not_merged_with_the_next_block():
    words = " ".join(
        get_texts(
            "<html><body><main><p>The pottery class meets on Tuesdays.</p>Bring an apron<div>"
            "<h3>Glazes</h3><p>We mix all glazes ourselves.</p>Ask for samples</div><div>"
            "<h3>Firing</h3><p>The kiln runs overnight.</p></div></main></body></html>"
        )
    ).split()
    assert {"apron", "Glazes", "samples", "Firing"} <= set(words)


def test_the_same_page_gives_the_same_text_every_time():
    both = [
        "The night train to the coast has two sleeping cars and a small dining car, and it stops "
        "at nine stations before reaching the harbour shortly after seven.",
        "Bicycles travel free in the last wagon.",
    ]
    html = f"<html><body><article>{build_paragraphs(both)}</article></body></html>"
    assert [get_texts(html) for _ in range(12)] == [both] * 12


def test_removed_parts_and_boilerplate_are_excluded():
    html = (
        '<html><body><header>Quillon Nursery spring banner</header><nav><a href="/shop">Shopfront'
        '</a></nav><article><p>Ferns like shade and damp soil.</p><div class="promo">Voucher '
        "giveaway this week.</div></article><footer>Imprint and cookies</footer></body></html>"
    )
    assert get_texts(html, remove=(".promo",)) == ["Ferns like shade and damp soil."]


def test_list_items_between_paragraphs_stay_in_order():
    before = "Pack these things before you walk the ridge path."
    after = "The path takes five hours in dry weather."
    assert get_texts(
        f"<html><body><article><p>{before}</p><ul><li>A brass whistle</li><li>Two litres of water"
        f"</li></ul><p>{after}</p></article></body></html>"
    ) == [before, "A brass whistle", "Two litres of water", after]
