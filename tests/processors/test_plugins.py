import shutil
import sys
from dataclasses import replace

import pytest

import gistmill
from tests.commands import EXAMPLES
from tests.sites import StubResponse, build_html, build_numbered_pages

EVERY_HOOK = """
from dataclasses import replace
from pathlib import Path
import gistmill

@gistmill.hookimpl
def processors():
    def parse_page(response, content):
        return gistmill.Page(response.url, (gistmill.Block(response.text().replace(",", " ")),))
    return {"text/csv": parse_page}

@gistmill.hookimpl
def process_page(page, options):
    print("plugins may print")
    if page.url.endswith("/1"):
        raise KeyError("price")
    return replace(page, fields={"shelf": options["shelf"], "links": str(len(page.soup("a")))})

@gistmill.hookimpl
def process_entry(entry):
    if entry.url.endswith("/2"):
        raise gistmill.Drop("too dull")
    return replace(entry, title=entry.title.upper())

@gistmill.hookimpl
def crawl_finished(counts, index):
    print("plugins may print")
    with gistmill.open_index(index) as opened:
        Path("finished").write_text(f"{counts['indexed']} {len(list(opened.entries()))}")
"""


@pytest.fixture
def build_plugin_config(tmp_path):
    """A config that loads one of the example plugins."""

    def write(name, toml=""):
        shutil.copy(EXAMPLES / "plugins" / f"{name}.py", tmp_path)
        (tmp_path / "crawl.toml").write_text(f'plugins = ["{name}.py"]\n{toml}')
        return tmp_path / "crawl.toml"

    return write


def test_every_hook_works_in_a_crawl(cli, serve):
    (cli.directory / "shelves.py").write_text(EVERY_HOOK)
    site = serve(
        build_numbered_pages(3)
        | {"/0": StubResponse("flax,hemp", headers={"Content-Type": "text/csv"})}
    )
    site.update(
        {"/1": build_html("It fails, and still leads on.", "/9"), "/9": StubResponse(status=204)}
    )
    toml = 'plugins = ["shelves.py"]\n[plugin.shelves]\nshelf = "upper"'
    assert cli.crawl(site.url, toml=toml).counts == {"indexed": 2, "skipped": 1, "failed": 2}
    home = cli.entries()[site.url]
    assert (home.title, home.fields) == ("PAGE", {"shelf": "upper", "links": "3"})
    assert cli.search_urls("shelf:upper hemp") == [site.url + "0"]
    assert cli.get_record(site.url + "1").reason == "the plugin shelves raised KeyError: 'price'"
    assert cli.get_record(site.url + "2").reason == "dropped by the plugin shelves: too dull"
    assert (cli.directory / "finished").read_text() == "2 2"
    assert "gistmill_plugin_shelves" not in sys.modules  # Opening the index imported nothing.

    rejected = cli("resummarize")
    assert rejected.status == 2 and "shelves" in rejected.stderr
    (cli.directory / "shelves.py").write_text(EVERY_HOOK.replace('"/2"', '"/0"'))
    counts = cli.crawl(site.url, toml=toml).counts
    assert counts == {"indexed": 2, "removed": 1, "failed": 2}


def test_the_word_filter_drops_pages_by_any_form_of_a_word(build_plugin_config):
    config = build_plugin_config("word_filter", '[plugin.word_filter]\nbanned = ["casino"]')
    assert gistmill.summarize("The cashier is in.", config=config).summary == "The cashier is in."
    with pytest.raises(gistmill.Drop, match="word_filter: it says 'casino'"):
        gistmill.summarize("Visit our Casinos today.", config=config)


def test_a_plugins_options_are_checked_like_the_rest_of_the_config(build_plugin_config):
    config = build_plugin_config("word_filter", '[plugin.word_filter]\nbaned = ["casino"]')
    with pytest.raises(gistmill.ConfigError, match="did you mean 'banned'"):
        gistmill.summarize("Text.", config=config)


def test_the_recipe_plugin_makes_an_entry_of_each_recipe(cli, build_plugin_config):
    config, page = build_plugin_config("recipes"), EXAMPLES / "site/recipes/index.html"
    [first] = cli("summarize", page, "--config", config, "--json").rows
    assert [row["title"] for row in (first, *first["parts"])] == [
        "Seaweed oatcakes",
        "Smoked mackerel soup",
    ]
    cli("crawl", page, "--config", config)
    [hit] = cli("search", "ingredient:leeks", "--json").rows
    assert (hit["title"], hit["part"]) == ("Smoked mackerel soup", 1)


def test_a_summarizer_plugin_takes_under_twenty_lines(build_plugin_config):
    config = build_plugin_config("title_words")
    page = build_html("Tea is served at four. The weir was rebuilt in May.", title="The new weir")
    entry = gistmill.process(page, summarizer="title-words", max_sentences=1, config=config)
    assert entry.summary == "The weir was rebuilt in May."
    assert len((EXAMPLES / "plugins/title_words.py").read_text().splitlines()) < 20


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("def process_page(page): ...", "no function marked"),
        ("raise SystemExit", "SystemExit"),
        ("@gistmill.hookimpl\ndef summarizers(): return {'x': len}", "Summarizer classes"),
        ("@gistmill.hookimpl\ndef proces_page(page): ...", "proces_page"),
        ("@gistmill.hookimpl\ndef process_page(response): ...", "response"),
        ("@gistmill.hookimpl\ndef process_page(page): return 'text'", "returned a str"),
        (
            "@gistmill.hookimpl\ndef process_page(page): return gistmill.Page('', title=None)",
            "title",
        ),
    ],
)
def test_a_plugin_that_is_invalid_is_named(tmp_path, source, message):
    (tmp_path / "mine.py").write_text(f"import gistmill\n{source}")
    (tmp_path / "crawl.toml").write_text('plugins = ["mine.py"]')
    with pytest.raises(gistmill.GistmillError, match=f"mine.*{message}"):
        gistmill.summarize("Text.", config=tmp_path / "crawl.toml")


def test_a_summarizer_instance_and_a_plugin_object_need_no_config():
    class LastSentence(gistmill.Summarizer):
        def rank(self, document, budget):
            return gistmill.Ranking(range(1, len(document.sentences) + 1))

    class TitlePlugin:
        @gistmill.hookimpl
        def process_entry(self, entry):
            return replace(entry, title="Edited")

    text = "The ferry leaves the harbour at dawn. Storms cancel the crossing in winter."
    entry = gistmill.summarize(text, LastSentence(), plugins=[TitlePlugin()], max_sentences=1)
    assert (entry.title, entry.summary) == ("Edited", "Storms cancel the crossing in winter.")
