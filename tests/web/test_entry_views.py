import shlex
from dataclasses import replace

import pytest
from click.testing import CliRunner

from gistmill.cli import gistmill
from gistmill.config import Config, load_config
from gistmill.entry import Budget, SummarizerSpec
from gistmill.index.bulk_write import write_entries
from gistmill.page import Block
from gistmill.pipeline import Pipeline
from gistmill.summarizers import SUMMARIZERS
from gistmill.web import restricted_pipeline
from tests.entries import SITE, build_entry
from tests.sites import build_html

URL = SITE + "mill"
SUMMARY = ".summary .prose"
PLUGIN = """
from dataclasses import dataclass
from typing import Literal
import gistmill
from gistmill.summarizers import Edges, Table, Terms

@dataclass(frozen=True)
class Ends(gistmill.Summarizer):
    end: Literal["first", "last"] = "first"
    loud: bool = False
    reach: int | None = None
    word_list: str = ""

    def rank(self, document, budget):
        scores = [(n if self.end == "last" else -n) for n in range(len(document.sentences))]
        reasons = [Terms("A", {"oats": 2, "rye": 1}), Table("B", {"location": scores}),
                   Edges("C", [(0, 3, 0.5)])]
        return gistmill.Ranking(scores, reasons=lambda: reasons)

class Broken(gistmill.Summarizer):
    def rank(self, document, budget):
        raise ValueError("out of order")

@gistmill.hookimpl
def summarizers():
    return {"ends": Ends, "broken": Broken}
"""


@pytest.fixture
def configure_plugin(tmp_path):
    (tmp_path / "ends.py").write_text(PLUGIN)
    return Config(plugins=(str(tmp_path / "ends.py"),))


def test_an_entry_opens_with_its_own_spec_and_its_summary_marked(mill, web):
    stored = mill()
    page = web()("/entry", url=URL)
    assert page.list_texts(SUMMARY) == [stored.summary] == [" ".join(page.list_texts(".text mark"))]
    assert page.list_texts(".summary .badge") == ["Same as stored"]
    assert page.list_texts(".text p") == [block.text for block in stored.page.blocks]


def test_a_higher_score_has_a_deeper_shade(mill, web):
    mill()
    sentences = web()("/entry", url=URL, summarizer="lead").cssselect(".text .sentence")
    shades = [int(sentence.get("class").partition("shade-")[2]) for sentence in sentences]
    assert shades == sorted(shades, reverse=True) and (shades[0], shades[-1]) == (5, 1)


@pytest.mark.parametrize("name", SUMMARIZERS)
def test_a_form_that_is_sent_back_unchanged_changes_nothing(mill, web, name):
    mill()
    app = web()
    page = app("/entry", url=URL, summarizer=name)
    assert app.submit(page.forms[0]).list_texts("#config") == page.list_texts("#config")


def test_the_config_lines_and_the_command_give_the_summary_shown(mill, index, web, tmp_path):
    stored = mill()
    app = web(Config(index=index.store.location))
    form = app("/entry", url=URL, summarizer="fuzzy").forms[0]
    form.fields["option.type"], form.fields["option.lead_bias"] = "2", "0"
    form.fields["max_sentences"], form.fields["max_words"] = "", "9"
    for box in form.cssselect("[type=checkbox]"):
        box.checked = box.get("value") in ("length", "centrality")
    page = app.submit(form)

    (tmp_path / "crawl.toml").write_text(page.get_element_by_id("config").text)
    config = load_config(tmp_path / "crawl.toml")
    options = {"features": ["centrality", "length"], "type": 2, "lead_bias": 0}
    assert config.summarizer == SummarizerSpec("fuzzy", options, Budget(max_words=9))
    assert (
        page.list_texts(SUMMARY)
        == [Pipeline(config).summarize_stage.build_entry(stored.page).summary]
        != [stored.summary]
    )
    assert (
        CliRunner().invoke(gistmill, shlex.split(page.list_texts("#command")[0])[1:]).exit_code == 0
    )
    assert page.list_texts(SUMMARY) == [index.get(URL).summary]


def test_the_budget_is_kept_when_the_summarizer_is_switched(mill, web):
    mill()
    app = web()
    for link in app("/entry", url=URL, max_words=9).list_links(".pills a:first-child, .tabs a"):
        assert app(link).forms[0].fields["max_words"] == "9"


@pytest.mark.parametrize(
    ("name", "selector", "text"),
    [
        ("graph", ".network svg a", "Swallows nest"),
        ("centroid", ".bars th", "wheat"),
        ("fuzzy", ".heatmap th", "if position is high"),
        ("lsa", ".bars figcaption", "Concept 1"),
    ],
)
def test_the_reasons_are_drawn_and_lead_to_their_sentences(mill, web, name, selector, text):
    mill()
    page = web()("/entry", url=URL, summarizer=name)
    assert any(text in found for found in page.list_texts(selector))
    assert {link[1:] for link in page.list_links(".pictures a")} == {"s1", "s2", "s3", "s4"}
    assert page.list_texts("#s4") == ["Swallows nest under the roof."]


def test_a_plugins_summarizer_gets_controls_and_charts(mill, web, configure_plugin):
    mill()
    app = web(configure_plugin)
    form = app("/entry", url=URL, summarizer="ends", max_sentences=1).forms[0]
    options = {name.removeprefix("option.") for name in form.fields if "." in name}
    assert options == {"end", "loud", "reach", "lead_bias", "quality_filter"}
    form.fields["option.end"] = "last"
    page = app.submit(form)
    assert page.list_texts(SUMMARY) == ["Swallows nest under the roof."]
    assert [bar.get("width") for bar in page.cssselect(".bars rect")] == ["100.0%", "50.0%"]
    assert page.list_texts(".heatmap td") == ["0", "1", "2", "3"]
    assert page.list_texts(".network th") == ["1 4"]
    app("/entry", 400, url=URL, summarizer="ends", **{"option.word_list": "words.txt"})


def test_comparison_shows_every_summarizer_though_one_fails(mill, web, configure_plugin):
    stored = mill()
    page = web(configure_plugin)("/compare", url=URL)
    assert sorted(page.list_texts(".rivals h2")) == sorted([*SUMMARIZERS, "ends", "broken"])
    assert "out of order" in page.list_texts(".rivals .muted")[0]
    rows = [row for row in page.cssselect(".votes tbody tr") if row[2].cssselect(".chosen")]
    assert " ".join(row[1].text_content() for row in rows) == stored.summary


def test_an_entry_from_a_plugin_that_is_not_loaded_is_reported(mill, index, web):
    write_entries(
        index.store, [[replace(mill(), choice=SummarizerSpec("ends"), plugins=("extras",))]]
    )
    page = web()("/entry", url=URL)
    assert "the plugin extras and the summarizer ends" in page.list_texts(".notice")[0]
    assert page.list_texts(SUMMARY)


def test_each_part_of_a_split_page_has_its_own_view(index, web):
    parts = [build_entry("mill", f"Part {n} is here.", title=f"T{n}", part=n) for n in range(2)]
    write_entries(index.store, [parts])
    app = web()
    second = app(app("/entry", url=URL).list_links("[aria-label=Parts] a")[1])
    assert app.submit(second.forms[0]).list_texts(SUMMARY) == ["Part 1 is here."]
    app("/entry", 404, url=URL, part=2)


def test_a_page_without_prose_gives_a_reason_it_has_no_summary(mill, web):
    stored = mill(Block("x = 1", "code"))
    app = web()
    for view in "/entry", "/compare":
        assert app(view, url=URL).list_texts(".summary .muted") == [f"No summary: {stored.reason}."]


def test_a_long_page_is_collapsed_around_its_summary_and_loses_nothing(mill, web):
    stored = mill(*(f"Gauge {n} on canal {n % 37} rose after the rain." for n in range(2000)))
    page = web()("/entry", url=URL)
    assert len(page.list_texts(".text > p")) < 100
    assert " ".join(page.list_texts(".text > p mark")) == stored.summary
    assert page.list_texts(".text p") == [block.text for block in stored.page.blocks]


def test_an_endless_page_is_truncated_with_a_notice(mill, web):
    mill("The log of the mill follows.", *[Block("wheat " * 1000, "code")] * 500)
    page = web()("/entry", url=URL)
    assert len(page.cssselect(".text pre")) < 200
    assert "too long to show" in page.list_texts(".text .hint")[0]


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"summarizer": "grahp"}, "did you mean 'graph'"),
        ({"max_chars": "1000000"}, "max_chars is"),
        ({"max_sentences": "0"}, "max_sentences is"),
        ({"option.max_candidates": "2000"}, "from 2 to 500"),
        ({"option.lead_bias": "nan"}, "lead_bias must be a number"),
        ({"option.weighting": "heavy"}, "unknown weighting"),
        ({"option.term": "3"}, "did you mean 'terms'"),
        ({"summarizer": "consensus", "option.members": ""}, "members is empty"),
    ],
)
def test_a_wrong_or_costly_setting_is_explained_beside_the_form(mill, web, parameters, message):
    mill()
    page = web()("/entry", 400, url=URL, **parameters)
    assert message in page.list_texts("[role=alert]")[0]
    assert page.forms and not page.list_texts(SUMMARY)


def test_an_entrys_own_settings_may_exceed_a_requests_bounds(mill, web):
    mill(choice=SummarizerSpec("graph", {"max_candidates": "900"}, Budget(max_chars=9000)))
    app = web()
    assert app.submit(app("/entry", url=URL).forms[0]).list_texts(".summary .badge") == [
        "Same as stored"
    ]


def test_requests_cannot_grow_the_summarizer_cache_without_bound(mill, monkeypatch):
    monkeypatch.setattr("gistmill.pipeline.summarize.MAX_CACHED_SUMMARIZERS", 5)
    page, layout = mill().page, restricted_pipeline.RestrictedPipeline(Config())
    for terms in range(1, 30):
        layout.explain(page, SummarizerSpec("centroid", {"terms": terms}))
    assert len(layout.pipeline.summarize_stage._instances) == 5


def test_pasted_html_goes_through_the_crawls_rules_and_is_not_kept(index, web, tmp_path, serve):
    site = serve()
    rule = '[[rule]]\nmatch = "*/news/*"\nsummarizer = { name = "lead", max_sentences = 1 }'
    (tmp_path / "crawl.toml").write_text(rule)
    source = build_html(
        "The ferry sails at dawn. Tickets are sold on board.", site.url, title="Ferry"
    )
    page = web(load_config(tmp_path / "crawl.toml")).paste(source, url=site.url + "news/1")
    assert page.list_texts(SUMMARY) == ["The ferry sails at dawn."]
    assert page.list_texts(".facts dd")[0] == "Ferry"
    assert page.forms[0].fields["text"].strip() == source
    assert (site.requests, list(index.iter_stored_fields())) == ([], [])


def test_pasted_text_takes_the_summarizer_and_budget_asked_for(web):
    text = "Die Fähre fährt um sechs Uhr ab. Die Karten gibt es an Bord."
    page = web().paste(text, summarizer="lead", max_sentences="1")
    assert page.list_texts(SUMMARY) == ["Die Fähre fährt um sechs Uhr ab."]
    assert page.cssselect(SUMMARY)[0].get("lang") == "de"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (build_html("Hush.", head='<meta name="robots" content="noindex">'), "noindex"),
        (" ", "empty"),
    ],
)
def test_a_paste_that_a_crawl_would_not_store_gives_a_reason(web, text, cause):
    [notice] = web().paste(text).list_texts(".notice")
    assert notice.startswith("A crawl would store nothing") and cause in notice


def test_the_config_lines_replace_the_rule_that_governs_the_page(web, mill, tmp_path):
    url, file = mill().url, tmp_path / "crawl.toml"
    top_level = '[summarizer]\nname = "graph"\ndamping = 0.1\n'
    rule = '[[rule]]\nmatch = "*mill"\nboost = 2\ncontent.fields."a b" = "b"\nsummarizer = "lsa"\n'
    file.write_text(top_level + rule)
    old = load_config(file)
    page = web(old)("/entry", url=url, summarizer="graph", max_chars=90)
    file.write_text(top_level + page.cssselect("#config")[0].text)
    expected = SummarizerSpec("graph", {"damping": 0.85}, Budget(max_chars=90))
    assert load_config(file).rule == (replace(old.rule[0], summarizer=expected),)


@pytest.mark.parametrize(
    ("text", "label"),
    [
        ("# Mill\n\nThe mill grinds wheat.", "Markdown"),
        ("The [mill](/mill) grinds wheat in a `<p>x</p>`.", "Markdown"),
        ("<section><span>The mill grinds wheat.</span></section>", "HTML"),
        ("A <p> tag starts paragraph # 2 of 3 * 4.", "Plain text"),
    ],
)
def test_the_format_of_pasted_text_is_detected_and_can_be_overridden(web, text, label):
    assert f"Read as {label}" in web().paste(text).list_texts(".badge")
    assert "Read as Plain text" in web().paste(text, format="text/plain").list_texts(".badge")


def test_the_compare_page_without_an_entry_shows_a_sample_of_public_entries(web, mill):
    assert web()("/compare").list_texts(".rivals") == []
    mill(private=True)
    assert web()("/compare").list_texts(".rivals") == []
    mill()
    page = web()("/compare", sample=5)
    assert page.list_texts("h2.section") == ["Mill"]
    assert "graph 1 0" in page.list_texts(".differences tr")
