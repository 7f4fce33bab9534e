from dataclasses import replace

from gistmill.index import CrawlRecord, IndexUpdate
from gistmill.ingest.crawl_run import CrawlRun, SeedScope
from gistmill.page import Block
from tests.entries import SITE, add_entries, build_entry


def collect_all_pages(app, path, page, selector):
    """The texts of a list, over all its pages."""
    texts = page.list_texts(selector)
    while following := page.list_links("[rel=next]"):
        page = app(path + following[0])
        texts += page.list_texts(selector)
    return texts


def test_a_hit_marks_its_matches_and_links_to_their_section(index, web):
    block = Block("The wheel turns slowly.", anchor="wheel")
    add_entries(
        index, build_entry("mill", "It is old.", block, title="Mill", summary="An old mill.")
    )
    app = web()
    page = app("/", q="turning")
    assert page.list_texts(".list .prose") == ["An old mill."]
    assert page.list_texts("mark") == ["turns"]
    assert page.list_links(".list .address") == [SITE + "mill#wheel"]
    assert app(page.list_links(".list h2 a")[0]).list_texts("h1") == ["Mill"]


def test_paging_keeps_the_filters_and_shows_each_hit_once(index, web):
    add_entries(index, *(build_entry(f"a/{n}", f"Barge {n}.", title=f"A{n}") for n in range(23)))
    add_entries(index, build_entry("b/0", "Barge elsewhere.", title="B"))
    app = web()
    titles = collect_all_pages(app, "/", app("/", q="barge", site="/a"), ".list h2")
    assert sorted(titles) == sorted(f"A{n}" for n in range(23))


def test_the_filters_offer_what_the_index_holds_and_narrow_the_hits(index, web):
    add_entries(
        index,
        build_entry("en", "The hotel is open.", title="English"),
        build_entry("de", "Das Hotel ist offen.", title="German", lang="de-AT"),
        build_entry("a.pdf", "The hotel has a map.", title="PDF", media_type="application/pdf"),
    )
    app = web()
    assert app("/").list_texts("[name=lang] option") == ["Any", "German (de)", "English (en)"]
    assert app("/").list_texts("[name=filetype] option") == ["Any", "html", "pdf"]
    assert app("/", q='"hotel', lang="de").list_texts(".list h2") == ["German"]
    assert app("/", filetype="pdf").list_texts(".list h2") == ["PDF"]


def test_a_suggested_spelling_is_a_link_that_keeps_the_filters(index, web):
    add_entries(index, build_entry("mill", "The mill grinds barley.", title="Mill"))
    page = web()("/", q="barlye", lang="en")
    assert page.list_texts(".notice a") == ["barley"]
    assert page.list_links(".notice a") == ["?q=barley&lang=en"]


def test_a_query_that_is_too_long_is_explained_beside_the_form(web):
    page = web()("/", 400, q="word " * 1000)
    assert "the limits are" in page.list_texts("[role=alert]")[0]
    assert page.forms[0].fields["q"].startswith("word")


def test_browsing_pages_through_every_entry(index, web):
    add_entries(
        index, *(build_entry(f"{n:03}", f"Barge {n}.", title=f"{n:03}") for n in range(120))
    )
    app = web()
    assert collect_all_pages(app, "/browse", app("/browse"), ".list h2") == [
        f"{n:03}" for n in range(120)
    ]


def test_browsing_finds_missing_and_repeated_summaries(index, web):
    add_entries(
        index,
        build_entry("a", "Oats.", title="A", summary="We use cookies."),
        build_entry("b", "Rye.", title="B", summary="We use cookies."),
        build_entry("c", "Wheat.", title="C", summary="Wheat."),
        build_entry("copy-of-c", "Wheat.", title="C", summary="Wheat."),
        replace(build_entry("d", title="D"), reason="the page has no text"),
    )
    app = web()
    assert app("/browse").list_texts(".tabs a") == ["All 4", "No summary 1", "Repeated 1"]
    assert app("/browse", show="empty").list_texts(".list p") == [
        "No summary: the page has no text."
    ]
    assert app("/browse", show="repeated").list_texts(".sharers a:first-child") == ["A", "B"]


def test_an_empty_index_says_what_to_do(web):
    app = web()
    assert (
        app("/browse").list_texts(".blank code") == app("/status").list_texts(".blank code") != []
    )


def test_the_status_counts_the_last_crawl_and_gives_each_cause(index, web):
    def build_update(path, outcome, reason="", run="last", **more):
        return IndexUpdate(CrawlRecord(SITE + path, outcome, reason, run_id=run, seed=SITE, **more))

    CrawlRun("last", 0, {SITE: SeedScope((SITE,))}, finished_at=2).save(index.store)
    index.store.write(
        [
            build_update("", "indexed", outlinks=("https://other.example/page",)),
            build_update("gone", "failed", "HTTP 500", referrer=SITE),
            build_update("logo.png", "skipped", "unsupported"),
            build_update("older", "failed", "HTTP 503", run="earlier"),
        ]
    )
    app = web()
    page = app("/status")
    assert page.list_texts(".figures dd") == ["1", "0", "0", "1", "1"]
    assert page.list_texts(".troubles p") == ["HTTP 500", f"Linked from {SITE}", "unsupported"]
    assert page.list_texts("td") == ["https://other.example/", "1"]
    assert app("/status", show="skipped").list_texts(".troubles p") == ["unsupported"]
    assert "failed: HTTP 500" in app("/entry", 404, url=SITE + "gone").text_content()


def test_the_list_of_entries_follows_each_change_of_the_index(web, index):
    client = web()
    for is_private in (False, True, False):
        add_entries(index, build_entry("mill", "The mill.", title="Mill", private=is_private))
        assert client("/browse").list_texts(".list h2") == ([] if is_private else ["Mill"])
