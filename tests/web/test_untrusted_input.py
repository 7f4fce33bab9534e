"""Crawled text stays text, and neither a request nor an index can make the server open a file."""

from dataclasses import replace

import pytest

from gistmill.config import Config
from gistmill.entry import SummarizerSpec
from gistmill.index import CrawlRecord, IndexUpdate
from gistmill.ingest.crawl_run import CrawlRun, SeedScope
from gistmill.page import Block
from gistmill.summarizers.fuzzy.rules import RULES_FILE
from tests.entries import SITE, add_entries, build_entry

URL = SITE + "mill"
MARKUP = "\"'></textarea></title><injected injected=1> {{ 7 * 191 }}"
SCRIPT_URL = "javascript://example.org/%0Aalert(1)" + MARKUP


def test_markup_stays_text_and_only_web_urls_become_links(index, web):
    text = f"The mill {MARKUP} grinds wheat. The mill stores wheat."
    blocks = Block(MARKUP, "heading"), Block(text, anchor=MARKUP), Block(MARKUP, "code")
    for url in SCRIPT_URL, SITE + MARKUP:
        metadata = {"title": MARKUP, "lang": MARKUP, "canonical": SCRIPT_URL, "description": MARKUP}
        add_entries(
            index,
            build_entry(url, *blocks, url, summary=MARKUP, fields={MARKUP: [MARKUP]}, **metadata),
        )
    CrawlRun("r", 0, {SCRIPT_URL: SeedScope(error=MARKUP)}).save(index.store)
    record = CrawlRecord(SCRIPT_URL + "2", "failed", MARKUP, run_id="r", referrer=SCRIPT_URL)
    index.store.write([IndexUpdate(record)])

    app = web()
    pages = [
        app("/", q="mill"),
        app("/", q=MARKUP, site=MARKUP),
        app("/browse"),
        app("/browse", show="repeated"),
        app("/status"),
        app("/compare", url=SCRIPT_URL),
        *(app("/entry", url=SCRIPT_URL, summarizer=name) for name in ("graph", "centroid")),
        app("/entry", 400, url=SITE + MARKUP, summarizer=MARKUP),
        app("/entry", 404, url=MARKUP),
        app.paste(text, format="text/plain"),
    ]
    for page in pages:
        assert "<injected" in page.text_content()
        assert "1337" not in page.text_content()
        assert page.cssselect("injected, [injected], script, style, [style]") == []
        assert all(link.startswith(("/", "?", "#", SITE)) for link in page.list_links("[href]"))


@pytest.fixture
def rules(tmp_path):
    """A rule file that shows in the page whenever it was opened."""
    built_in = RULES_FILE.read_text("utf-8")
    (tmp_path / "rules.toml").write_text(built_in.replace("essential", "telltale"), "utf-8")
    return str(tmp_path / "rules.toml")


@pytest.mark.parametrize(
    "parameters",
    [
        {"summarizer": "fuzzy", "option.rules": "{}"},
        {"summarizer": "fuzzy:rules={}"},
        {"summarizer": "fuzzy", "option.type": "1,rules={}"},
        {"summarizer": "lsa", "option.tagger": "{}"},
        {"summarizer": "consensus", "option.members": "fuzzy:rules={}"},
    ],
)
def test_a_request_cannot_name_a_file(mill, web, rules, parameters):
    mill()
    page = web()("/entry", 400, url=URL, **{k: v.format(rules) for k, v in parameters.items()})
    assert "telltale" not in page.text_content()


def test_a_paste_cannot_name_a_file(web, rules):
    app = web()
    app.paste("The mill grinds wheat.", 400, summarizer=f"fuzzy:rules={rules}")
    app.paste("The mill grinds wheat.", 400, url=f"file://{rules}")


def test_a_file_that_an_entry_names_is_opened_only_if_the_config_names_it(mill, web, rules):
    choice = SummarizerSpec("fuzzy", {"rules": rules})
    mill(choice=choice)
    for config in Config(), Config(summarizer=SummarizerSpec("fuzzy", {"rules": str(RULES_FILE)})):
        page = web(config)("/entry", url=URL)
        assert "telltale" not in page.text_content()
        assert "the option rules" in page.list_texts(".notice")[0]
    app = web(Config(summarizer=choice))
    assert "telltale" in app.submit(app("/entry", url=URL).forms[0]).text_content()


def test_an_entry_cannot_name_a_file_inside_consensus_members(index, mill, web, rules):
    add_entries(
        index,
        replace(mill(), choice=SummarizerSpec("consensus", {"members": [f"fuzzy:rules={rules}"]})),
    )
    app = web()
    for view in "/entry", "/compare":
        assert "the option members" in app(view, url=URL).list_texts(".notice")[0]


def test_a_url_or_path_in_a_request_is_only_a_key_into_the_index(web, serve, rules):
    site, app = serve({"/": "<p>The mill grinds wheat.</p>"}), web()
    for view in "/entry", "/compare":
        for url in site.url, rules, f"file://{rules}", "http://[":
            app(view, 404, url=url)
    assert site.requests == []
