"""A site's template is learned during a crawl, and applied to all of its pages."""

import random

import pytest

from gistmill.site_profile import Observation, ObservedBlock
from gistmill.site_profile.learning import learn_templates
from tests.servers import wait_until
from tests.sites import StubResponse

SLOGAN = "Skerry Boats builds small, fast and reliable boats for every kind of weather at sea."
SHARED = (
    "This function is not thread safe, so callers must hold the harbour lock when they call it."
)
WORDS = [
    "anchor",
    "beacon",
    "cabin",
    "dinghy",
    "engine",
    "fender",
    "galley",
    "hatch",
    "inlet",
    "jetty",
    "keel",
    "lantern",
    "mast",
    "net",
    "oar",
    "paddle",
    "quay",
    "rudder",
    "sail",
    "tiller",
    "winch",
    "yawl",
    "buoy",
    "chart",
    "deck",
    "ferry",
    "gull",
    "hull",
]


def build_paragraphs(number):
    rng = random.Random(number)
    return [f"The {' '.join(rng.sample(WORDS, 12))} is checked daily." for _ in range(3)]


def build_page(number, page_count, slogan=SLOGAN, container="content"):
    links = "".join(f'<li><a href="/{n}">Boat {n}</a>' for n in range(page_count))
    first, *others = build_paragraphs(number)
    paragraphs = [first, *[SHARED] * (number % 2), *others]
    return (
        f'<html lang="en"><title>Boat {number} | Skerry Boats</title><div class="top"><p>{slogan}'
        f'</div><ul>{links}</ul><div id="{container}"><h1>Boat {number}</h1>'
        f'<p>Next: <a href="/0">Boat {number + 1}</a> [<a href="/0">Top</a>]'
        ' [<a href="/1">Index</a>]'
        f"{''.join(f'<p>{text}</p>' for text in paragraphs)}</div>"
    )


def build_site(page_count, **options):
    pages = {f"/{n}": build_page(n, page_count, **options) for n in range(page_count)}
    return {"/": StubResponse(status=301, headers={"Location": "/0"}), **pages}


def assert_only_own_content(cli, site, page_count):
    entries = cli.entries()
    for number in range(page_count):
        entry = entries[f"{site.url}{number}"]
        first, *others = build_paragraphs(number)
        expected_blocks = [f"Boat {number}", first, *[SHARED] * (number % 2), *others]
        assert (entry.title, entry.text.split("\n\n")) == (f"Boat {number}", expected_blocks)


@pytest.mark.parametrize("page_count", [5, 70])
def test_boilerplate_and_title_suffix_are_removed_and_a_recrawl_changes_nothing(
    cli, serve, page_count
):
    site = serve(build_site(page_count))
    cli.crawl(site.url)
    assert_only_own_content(cli, site, page_count)
    entries = cli.entries()
    assert "indexed" not in cli.crawl(site.url).counts
    cli("resummarize")
    assert cli.entries() == entries


def test_a_recurring_paragraph_is_searchable_but_in_no_summary(cli, serve):
    site = serve(build_site(12))
    cli.crawl(site.url, flags=["--summarizer=lead"])
    assert len(cli.search_urls('"thread safe"')) == 6
    assert not any(SHARED in entry.summary for entry in cli.entries().values())


def test_a_redesign_is_learned_in_one_crawl(cli, serve):
    site = serve(build_site(12))
    cli.crawl(site.url)
    slogan = "We use cookies to improve your visit, and by continuing you agree to all of them."
    site.update(build_site(12, slogan=slogan, container="article"))
    cli.crawl(site.url)
    assert_only_own_content(cli, site, 12)


def test_a_killed_crawl_resumes_to_the_same_content(cli, serve):
    site = serve(build_site(70))
    with cli.start("crawl", cli.write_config(site.url)) as crawl:
        wait_until(lambda: len(site.fetched_paths) > 45)
        crawl.kill()
    cli.crawl(site.url)
    assert_only_own_content(cli, site, 70)


def test_the_versions_of_one_page_keep_their_text(cli):
    for version in range(6):
        html = build_page(0, 1).replace("</h1>", f" v{version}</h1>")
        (cli.directory / f"site/v{version}").mkdir(parents=True)
        (cli.directory / f"site/v{version}/boat.html").write_text(html)
    cli.crawl(cli.directory / "site")
    assert len(cli.search_urls(f'"{build_paragraphs(0)[0]}"')) == 6
    assert all(entry.summary for entry in cli.entries().values())


def test_a_menu_of_recurring_links_inside_the_content_is_omitted():
    def observe(number):
        own = [ObservedBlock(1000 * number + i, "", 80, True, True, (1, 2, 3)) for i in (1, 2)]
        menu = [
            ObservedBlock(i, "", 20, False, True, (1, 2, 3, 4), ("Knots and ropes",))
            for i in range(5)
        ]
        return Observation("text/html", f"Boat {number}", "", menu + own, frozenset((1, 2, 3, 4)))

    [template] = learn_templates([observe(number) for number in range(1, 9)])
    assert (template.content_path, template.excluded_paths) == (3, {4})
