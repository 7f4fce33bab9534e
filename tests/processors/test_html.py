"""How markup becomes typed blocks. `select` keeps the classifier out of these."""

import pytest

from gistmill.config import Content
from gistmill.errors import ConfigError, Unreadable
from gistmill.page import TERM_LEVEL, Block, Response
from gistmill.processors.html import validate_selectors
from gistmill.processors.html.tree import (
    MAX_ATTRIBUTES,
    MAX_DEPTH,
    convert_character_references,
    parse_html,
)
from tests.processors.extraction import extract_page

EVERYTHING = Content(select=("html",))


def parse_page(html, content=EVERYTHING):
    return extract_page(Response("https://example.org/a/page.html", html.encode()), content)


def get_typed_blocks(html):
    return [(block.kind, block.text) for block in parse_page(html).blocks]


def get_texts(html, content=EVERYTHING):
    return [block.text for block in parse_page(html, content).blocks]


def test_each_kind_of_block_is_distinguished():
    assert get_typed_blocks(
        "<h2>Looms</h2><p>We <b>wea</b>ve\n  daily.<ul><li><p>Wool</ul><blockquote><p>Fine cloth."
        "</blockquote><figure><img><figcaption>A loom</figcaption></figure><pre>a\n  b</pre>"
        "<p><code>loom --start</code></p>"
    ) == [
        ("heading", "Looms"),
        ("paragraph", "We weave daily."),
        ("item", "Wool"),
        ("quote", "Fine cloth."),
        ("caption", "A loom"),
        ("code", "a\n  b"),
        ("code", "loom --start"),
    ]


@pytest.mark.parametrize(
    "html",
    [
        '<h2 id="dyes">Dyes</h2>',
        '<section id="dyes"><h2>Dyes</h2>',
        '<section id="dyes"><header><h2>Dyes</h2></header>',
        '<h2><a name="dyes"></a>Dyes</h2>',
        '<h2><span id="dyes">Dyes</span></h2>',
        '<a id="dyes"></a><h2>Dyes</h2>',
    ],
)
def test_a_section_has_its_anchor_however_it_is_named(html):
    blocks = parse_page(f"<h1 id='top'>Top</h1>{html}<p>Madder gives red.</p>").blocks
    assert [block.anchor for block in blocks] == ["top", "dyes", "dyes"]


def test_a_term_is_a_heading_whose_anchor_ends_with_its_list():
    page = parse_page(
        "<h2 id='api'>API</h2><dl><dt id='spin'><a href='#spin'>spin(wool)</a></dt>"
        "<dd>Makes yarn.</dd></dl><p>That is all.</p>"
    )
    assert page.blocks[1:] == (
        Block("spin(wool)", "heading", "spin", TERM_LEVEL),
        Block("Makes yarn.", "paragraph", "spin"),
        Block("That is all.", "paragraph", "api"),
    )


def test_lists_of_links_are_neither_prose_nor_terms():
    assert get_typed_blocks(
        "<ul><li><a href=a>How the loom works.</a></ul><dl><dt><a href=b>2. Dyes</a></dl>"
        "<p><a href=c>Home</a> | <a href=d>Shop</a></p><p>Read <a href=e>the guide</a> first.</p>"
    ) == [
        ("row", "How the loom works."),
        ("row", "2. Dyes"),
        ("row", "Home | Shop"),
        ("paragraph", "Read the guide first."),
    ]


def test_permalink_and_footnote_markers_are_removed_but_exponents_and_references_stay():
    assert get_texts(
        "<h2>Area<a href='#area'>¶</a></h2><p>It is 9 m<sup>2</sup>.<sup><a href='#n1'>1</a></sup>"
        " It is flat.<a href='#n2'><span>[</span>2<span>]</span></a><sup>[3]</sup>"
        " See step <a href='#s4'>4</a>.</p>"
    ) == ["Area", "It is 9 m². It is flat. See step 4."]


def test_a_data_table_gives_a_row_for_each_of_its_rows():
    assert get_typed_blocks(
        "<table><tr><th>Dye<th>Colour<tr><td><p>Woad</p><td><p>Blue</p><p>Fades</p></table>"
        "<table><tr><td>Monday<td>9 to 5</table>"
    ) == [("row", "Dye | Colour"), ("row", "Woad | Blue Fades"), ("row", "Monday | 9 to 5")]


def test_the_cells_of_a_layout_table_are_paragraphs():
    assert get_typed_blocks(
        "<table><tr><td>Est. 1820<td>The mill opens at nine.<br><br>Dogs are welcome.</table>"
    ) == [
        ("paragraph", text)
        for text in ("Est. 1820", "The mill opens at nine.", "Dogs are welcome.")
    ]


def test_a_line_break_inside_a_sentence_is_a_space_and_code_keeps_its_lines():
    assert get_texts(
        "<p>It is on<br>the quay.</p><pre>a<br>b<div>c</div><button>Copy</button></pre>"
    ) == [
        "It is on the quay.",
        "a\nbc",
    ]
    assert get_texts("<pre><div>if a:</div><div>  b</div></pre>") == ["if a:\n  b"]


def test_invisible_text_is_excluded():
    assert get_texts(
        "<style>p{}</style><p>Wool<script>x()</script><!-- note --><span hidden>secret</span> is"
        " wa\xadrm\x07<span class='sr-only'>(opens a window)</span>.</p><select><option>A</select>"
    ) == ["Wool is warm."]


def test_wrapped_chinese_is_rejoined_without_a_space():
    assert get_texts("<p>山下的老茶馆\n  每天清晨开门。</p>") == ["山下的老茶馆每天清晨开门。"]


def test_text_survives_deep_nesting_early_end_tags_and_unknown_elements():
    assert get_texts("<div>" * 1000 + "Deep.") == ["Deep."]
    assert get_texts("<p>Before.</p></BODY></html><p>After.</p>") == ["Before.", "After."]
    assert get_texts("<head><x-page><p>On <x-day>Monday</x-day> a<wbr>t nine.") == [
        "On Monday at nine."
    ]


def test_nesting_past_the_limit_is_rejected_rather_than_cut():
    with pytest.raises(Unreadable, match="2048 deep"):
        parse_page("<div>" * 3000 + "Deep.")


def test_xhtml_loads_no_entity(tmp_path):
    secret = tmp_path / "secret.txt"
    secret.write_text("marzipan")
    page = parse_page(
        f'<?xml version="1.0"?><!DOCTYPE html [<!ENTITY x SYSTEM "{secret.as_uri()}">]>'
        '<html xmlns="http://www.w3.org/1999/xhtml"><head><script src="a.js"/></head>'
        "<body><p>Sweet &x; things.</p></body></html>"
    )
    assert "things" in page.text
    assert "marzipan" not in page.text


def test_select_names_the_content_once_and_in_page_order():
    html = "<nav class=b><p class=a>First.</p></nav>Loose.<p>No.</p><p class=a>Last.</p>"
    assert get_texts(html, Content(select=(".a", "//nav"))) == ["First.", "Last."]


def test_a_page_that_select_does_not_match_goes_to_the_classifier():
    assert get_texts("<p>Ferns like shade.</p>", Content(select=("#story",))) == [
        "Ferns like shade."
    ]


def test_remove_applies_within_select_and_preserves_the_text_around():
    content = Content(select=("main",), remove=(".ad",))
    html = "<main><p>Ferns <b class=ad>Buy!</b>like shade.</p>One<div class=ad>Buy!</div>Two</main>"
    assert get_texts(html, content) == ["Ferns like shade.", "One", "Two"]


def test_fields_come_from_css_or_xpath_and_from_removed_parts_too():
    fields = {
        "price": ".price",
        "tags": "li",
        "author": "meta[name=author]",
        "image": "//img/@src",
        "items": "count(//li)",
        "box": "div",
        "absent": "video",
    }
    page = parse_page(
        "<meta name=author content='Ann Lee'><p class=price>€<b>12</b></p><ul><li>wool<li>blue</ul>"
        "<img src=a.png><div><p>One</p><p>Two</p></div>",
        Content(remove=(".price",), fields=fields),
    )
    assert page.fields == {
        "price": "€12",
        "tags": ["wool", "blue"],
        "author": "Ann Lee",
        "image": "a.png",
        "items": "2",
        "box": "One Two",
    }


@pytest.mark.parametrize(
    ("content", "named"),
    [
        (Content(select=("div[",)), r"content\.select: 'div\['"),
        (Content(remove=("",)), r"content\.remove: ''"),
        (Content(remove=("p:nonsense",)), "p:nonsense"),
        (Content(fields={"price": "//p["}), r"content\.fields\.price: '//p\['"),
        (Content(fields={"price": "nonsense(//p)"}), "nonsense"),
    ],
)
def test_a_bad_expression_is_named(content, named):
    with pytest.raises(ConfigError, match=named):
        validate_selectors(content)


@pytest.mark.parametrize(
    ("html", "expected_texts"),
    [
        ("<p>Press <span><b hidden>Command</b><b hidden>Ctrl</b></span>+1.", ["Press Ctrl+1."]),
        ("<p>It sank in winter<sup>12</sup>. It rose.", ["It sank in winter. It rose."]),
        ("<p>12 Quay Road<br>Skerry<br>SK1 2AB", ["12 Quay Road", "Skerry", "SK1 2AB"]),
        (
            "<p><b style='display:block'>Fares</b><b style='display:block'>Times</b>",
            ["Fares", "Times"],
        ),
        (
            "<p>If <span><math><mi>x</mi></math><span aria-hidden=true>x</span></span> is 1.",
            ["If x is 1."],
        ),
        ("<p>Ask <a href=/e data-cfemail=0160416332>[email protected]</a>.", ["Ask a@b3."]),
        (
            "<pre><span class=lineno>1</span>a = 1\n<span class=lineno>2</span>b = 2</pre>",
            ["a = 1\nb = 2"],
        ),
    ],
)
def test_text_is_read_as_it_is_rendered(html, expected_texts):
    assert get_texts(html) == expected_texts


def test_character_references_are_converted_for_a_parser_without_the_html5_tokenizer():
    assert convert_character_references("&lpar;&#146;&lt;&copy_id;") == "&#40;&#8217;&#60;&copy_id;"


@pytest.mark.parametrize("attribute", ["a{}", 'a{}="x y"', "a{}=1"])
def test_excess_attributes_are_dropped_and_the_text_is_kept(attribute):
    attributes = " ".join(map(attribute.format, range(20_000)))
    script = f"<script>if (a <b {' c' * 20_000})</script>"
    root = parse_html(f"<p>One.<p id=kept {attributes}>Two.{script}<p {attributes}>Three.")
    assert [len(p.attrib) for p in root.iter("p")] == [0, MAX_ATTRIBUTES, MAX_ATTRIBUTES]
    assert [p.text for p in root.iter("p")] == ["One.", "Two.", "Three."]


def test_only_the_selected_elements_provide_link_texts():
    html = "<h1>Ferns</h1><p>See <a href=moss>the moss</a>.</p><p id=a>See <a href=ivy>the ivy</a>."
    page = parse_page(html, Content(select=("#a",)))
    assert [text for _, text in page.link_texts] == ["the ivy"]


@pytest.mark.parametrize("tag", ["<div>", "<x-note style=color:red>"])
def test_text_at_the_maximum_depth_is_read(tag):
    html = f"<p>Ferns {tag * (MAX_DEPTH - 10)}like shade."
    assert " ".join(get_texts(html)) == "Ferns like shade."
