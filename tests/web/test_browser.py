"""The inspector in real Chromium."""

import re
from pathlib import Path

import pytest

from tests.entries import SITE, add_entries, build_entry

DOCS = Path(__file__).parents[2] / "docs" / "inspector.md"
MARKUP = '<img src=x onerror="document.title=1">'
LIGHTHOUSE = "url=https://skerry.example/lighthouse.html"
ARABIC = "url=https://skerry.example/ar/index.html"
PAGES = [
    "",
    "?q=ferry",
    "browse",
    "status",
    "paste",
    "compare",
    f"compare?{LIGHTHOUSE}",
    f"entry?{ARABIC}",
    *(f"entry?{LIGHTHOUSE}&summarizer={name}" for name in ("graph", "fuzzy", "lsa")),
]


@pytest.fixture
def tab(chromium):
    """Open a tab. A blocked or failed load, which the console reports, fails the test."""
    console_errors, pages = [], []

    def open_tab(**options):
        pages.append(page := chromium.new_page(**options))
        page.on("console", lambda message: console_errors.append(message.text))
        page.on("pageerror", lambda error: console_errors.append(str(error)))
        return page

    yield open_tab
    for page in pages:
        page.close()
    assert console_errors == []


@pytest.mark.parametrize(("width", "theme"), [(320, "dark"), (1280, "light")])
def test_every_page_fits_the_screen_and_loads_only_from_its_server(tab, example_site, width, theme):
    page, requested = tab(viewport={"width": width, "height": 700}, color_scheme=theme), []
    page.on("request", lambda request: requested.append(request.url))
    for path in PAGES:
        assert page.goto(example_site + path).ok
        assert page.evaluate("document.documentElement.scrollWidth") <= width, path
    assert all(url.startswith(example_site) for url in requested)
    red = re.search(r"\d+", page.evaluate("getComputedStyle(document.body).backgroundColor"))[0]
    assert (int(red) < 128) == (theme == "dark")


def test_the_keyboard_alone_leads_from_a_search_to_the_config_lines(tab, example_site):
    page = tab(java_script_enabled=False)

    def tab_to(selector):
        for _ in range(80):
            if page.locator(f"{selector}:focus").count():
                return
            page.keyboard.press("Tab")
        pytest.fail(f"the Tab key never reaches {selector}")

    def press_enter():
        with page.expect_navigation():
            page.keyboard.press("Enter")

    page.goto(example_site)
    tab_to("[name=q]")
    page.keyboard.type("granite tower")
    press_enter()
    tab_to(".list h2 a")
    press_enter()
    tab_to(".pills [href$=lead]")
    press_enter()
    tab_to("[name=max_sentences]")
    page.keyboard.type("1")
    press_enter()
    assert page.inner_text(".summary .prose").endswith("since 1868.")
    assert 'name = "lead"\nmax_chars = 300\nmax_sentences = 1' in page.inner_text("#config")


def test_right_to_left_text_starts_at_the_right(tab, example_site):
    page = tab()
    for address, is_rtl in (ARABIC, True), (LIGHTHOUSE, False):
        page.goto(f"{example_site}entry?{address}")
        line = page.locator(".text p:has(#s1)").bounding_box()
        start = page.locator("#s1").evaluate("e => e.getClientRects()[0].toJSON()")
        gap = line["x"] + line["width"] - start["right"] if is_rtl else start["left"] - line["x"]
        assert abs(gap) < 2


def test_the_paste_form_shows_what_a_crawl_would_store(tab, example_site):
    page = tab(java_script_enabled=False)
    page.goto(example_site + "paste")
    page.fill("textarea", "<html><body><p>Das Café öffnet um sechs Uhr.</p></body></html>")
    page.click("button")
    assert page.inner_text(".summary .prose") == "Das Café öffnet um sechs Uhr."


@pytest.fixture
def search_page(tab, index, server, serve):
    """Return a page on another origin that has the script tag from the docs."""
    add_entries(
        index,
        build_entry("mill", "🌾🌾 The mill grinds wheat.", title=MARKUP, summary="A mill."),
        build_entry("kiln", "The kiln dries wheat.", title="Kiln"),
    )
    site = serve({"/favicon.ico": ""})
    server_url = server("--api-only", "--allow-origin", site.origin).metadata["url"]
    example = re.search(r"```html\n(.*?)```", DOCS.read_text("utf-8"), re.DOTALL)[1]
    site["/"] = "<!doctype html><body>" + example.replace("https://search.example.org/", server_url)
    page = tab(viewport={"width": 320, "height": 600})
    page.goto(site.url)
    return page


def test_the_search_box_searches_while_typing_and_renders_crawled_markup_as_text(search_page):
    search_page.get_by_role("combobox").fill("grin")
    assert search_page.inner_text("[role=option] mark") == "grinds"
    assert search_page.inner_text(".gistmill-title") == MARKUP
    assert search_page.get_attribute("[role=option]", "href") == SITE + "mill"
    assert search_page.evaluate("document.documentElement.scrollWidth") <= 320


def test_the_search_box_is_a_keyboard_operable_combobox(search_page):
    combobox = search_page.get_by_role("combobox")
    combobox.fill("wheat")
    last_option = search_page.get_by_role("option").nth(1)
    last_option.wait_for()
    combobox.press("ArrowUp")
    assert combobox.get_attribute("aria-activedescendant") == last_option.get_attribute("id")
    combobox.press("Escape")
    assert combobox.get_attribute("aria-expanded") == "false"


def test_a_slow_response_does_not_replace_a_newer_one(search_page):
    delayed_routes = []
    search_page.route("**/api/search?q=mill*", lambda route: delayed_routes.append(route))
    with search_page.expect_request("**/api/search?q=mill*"):
        search_page.get_by_role("combobox").fill("mill")
    search_page.get_by_role("combobox").fill("kiln")
    assert search_page.inner_text(".gistmill-title") == "Kiln"
    delayed_routes[0].continue_()
    search_page.wait_for_timeout(300)
    assert search_page.inner_text(".gistmill-title") == "Kiln"


@pytest.mark.parametrize("address", [LIGHTHOUSE, ARABIC])
def test_options_survive_another_summarizer_and_the_compare_page(tab, example_site, address):
    page = tab(viewport={"width": 320, "height": 700})
    page.goto(f"{example_site}entry?{address}&summarizer=lsa")
    page.select_option("[name='option.selection']", "murray")
    page.select_option("[name='option.quality_filter']", "false")
    page.click("aside button")
    page.click(".pills a:text-is('graph')")
    assert page.input_value("[name='option.quality_filter']") == "false"
    assert page.input_value("[name='option.lead_bias']") == "0.6"
    page.fill("[name='option.damping']", "0.5")
    page.click("aside button")
    page.click(".tabs a:text-is('Compare')")
    page.click(".toolbar button")
    assert "selection=murray" in page.inner_text(".rivals")
    page.click(".tabs a:text-is('Explain')")
    assert page.input_value("[name='option.damping']") == "0.5"
    assert "Its score ranks" in page.inner_text(".why")
    page.click(".pills a:text-is('lsa')")
    assert page.input_value("[name='option.selection']") == "murray"
