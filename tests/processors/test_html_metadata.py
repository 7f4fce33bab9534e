"""What a page says about itself, and where it leads."""

import pytest

from gistmill.config import Content
from gistmill.page import Response
from tests.processors.extraction import extract_page

URL = "https://example.org/a/page.html?lang=en"


def parse_page(html, url=URL, headers=(), remove=()):
    body = html if isinstance(html, bytes) else html.encode()
    return extract_page(Response(url, body, dict(headers), followed=True), Content(remove=remove))


def test_the_head_is_read():
    page = parse_page(
        '<html lang="de_AT"><title> Der\n Webstuhl </title><META NAME="Description" content="Alt.">'
        '<link rel="canonical" href="/loom"><script type="application/ld+json">'
        '{"dateModified": "2024-03-02",}</script>'
        '<meta property="article:published_time" content="2024-01-05T10:00:00Z"><p>Text.'
    )
    assert (page.title, page.description, page.lang) == ("Der Webstuhl", "Alt.", "de-AT")
    assert page.canonical == "https://example.org/loom"
    assert (page.published, page.modified) == ("2024-01-05T10:00:00+00:00", "2024-03-02")


def test_an_ambiguous_date_is_not_guessed():
    assert parse_page('<meta name="date" content="01/02/2024"><p>Text.').published == ""


def test_without_a_title_the_headline_is_used_and_never_an_icon():
    assert parse_page("<svg><title>Logo</title></svg><h1>Looms</h1><p>We weave.").title == "Looms"


def test_the_server_states_the_language_only_where_the_page_does_not():
    headers = {"content-language": "fr, en"}
    assert parse_page("<p>Oui.", headers=headers).lang == "fr"
    assert parse_page("<html lang=de><p>Ja.", headers=headers).lang == "de"
    assert parse_page("<html lang='{{ lang }}'><p>Yes.").lang == ""


def test_entities_are_decoded():
    page = parse_page(
        "<html><head><title>Salt &amp; Smoke &mdash; a cook&#39;s notes</title></head><body>"
        "<p>Cure the trout for 12&nbsp;hours before smoking it.</p></body></html>"
    )
    assert page.title == "Salt & Smoke — a cook's notes"
    assert page.text == "Cure the trout for 12 hours before smoking it."


def test_a_byte_order_mark_wins_over_the_header():
    text = "Crème brûlée is served at the café on Sundays."
    body = f"<html><body><p>{text}</p></body></html>".encode("utf-8-sig")
    assert parse_page(body, headers={"content-type": "text/html; charset=iso-8859-1"}).text == text


def test_a_declared_encoding_is_applied_once():
    assert (
        parse_page("<meta charset=koi8-r><p>Паром ходит.".encode("koi8-r")).text == "Паром ходит."
    )


@pytest.mark.parametrize(
    ("meta", "directives"),
    [
        ('name="ROBOTS" content="NoIndex, follow"', {"noindex", "follow"}),
        ('name="gistmill" content="none"', {"noindex", "nofollow"}),
        ('name="robots" content="max-image-preview:none"', {"max-image-preview:none"}),
        ('name="otherbot" content="noindex"', set()),
    ],
)
def test_robots_directives_are_those_for_everyone_and_for_gistmill(meta, directives):
    assert parse_page(f"<meta {meta}><p>Text.").robots == directives


def test_links_are_absolute_distinct_and_from_the_whole_page():
    page = parse_page(
        "<meta http-equiv=refresh content='5; URL=next.html'><nav><a href='../up#x'>1</a></nav>"
        "<p class=ad><a href=' b.html '>2</a><a href='b.html#y'>3</a><a href='?page=2'>4</a>"
        "<a href='#top'>5</a><a href='mailto:a@example.org'>6</a><a href='javascript:go()'>7</a>"
        "<a href=paid rel='sponsored NoFollow'>8</a><a href='http://[bad'>9</a>"
        "<area href='//example.com/map'><iframe src='/inner'></iframe>",
        remove=(".ad",),
    )
    assert sorted(page.links) == [
        "https://example.com/map",
        "https://example.org/a/b.html",
        "https://example.org/a/next.html",
        "https://example.org/a/page.html?page=2",
        "https://example.org/inner",
        "https://example.org/up",
    ]


def test_links_follow_the_base_element():
    page = parse_page("<base href='/docs/v2/index.html'><a href='api.html'>API</a>")
    assert page.links == ("https://example.org/docs/v2/api.html",)


def test_links_that_nothing_will_follow_are_not_extracted():
    assert (
        extract_page(Response("https://example.org/", b"<a href=out>Out</a>"), Content()).links
        == ()
    )


@pytest.mark.parametrize(
    ("html", "reason"),
    [
        ("<div id=root></div><script src=app.js></script>", "JavaScript"),
        ("<noscript>Diese App braucht Skripte.</noscript><script src=a></script>", "JavaScript"),
        ("<div>Loading…</div><script src=app.js></script>", "JavaScript"),
        ("<meta http-equiv=refresh content='0;url=/new'>", "redirects"),
        ("<frameset><frame src=left.html></frameset>", "frames"),
        ("<title>Gallery</title><img src=a.png>", "no text"),
    ],
)
def test_a_page_with_no_content_gives_a_reason(html, reason):
    page = parse_page(html)
    assert page.blocks == ()
    assert reason in page.empty_because
