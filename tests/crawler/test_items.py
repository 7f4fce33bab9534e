"""GISTMILL_ITEM_MAPPING, which indexes items in place of responses."""

import json
import shutil
import subprocess
import sys
from decimal import Decimal

import pytest

import gistmill
from gistmill.config import Config
from gistmill.crawler.items import ItemMapping, convert_item
from gistmill.page import Response
from gistmill.pipeline import Pipeline
from tests.commands import EXAMPLES, GistmillRunner
from tests.sites import StubResponse, build_html

MAPPING = ItemMapping("link", "name", "body", fields=("price",))
SENTENCE = "The lamp lights a desk if a<b."
SPIDER = """
import scrapy

class PricePipeline:
    def process_item(self, item):
        if item.get("price") == 0:
            raise scrapy.exceptions.DropItem("sold out")
        return item | {"name": item["name"].title()}

class Shop(scrapy.Spider):
    name = "shop"
    custom_settings = {
        "ADDONS": {"gistmill.Addon": 500},
        "ITEM_PIPELINES": {PricePipeline: 1},
        "GISTMILL_INDEX": "%(name)s.db",
        "GISTMILL_WORKRES": 1,
        "GISTMILL_ITEM_MAPPING": dict(url="link", title="name", text="body", fields=["price"]),
    }

    async def start(self):
        yield scrapy.Request(self.url)

    def parse(self, response):
        yield from response.json()
"""


def run_scrapy(directory, *arguments):
    command = [sys.executable, "-m", "scrapy", *arguments]
    result = subprocess.run(command, cwd=directory, capture_output=True, text=True, timeout=120)
    assert result.returncode == 0 and "Traceback" not in result.stderr, result.stderr
    return result.stderr


def build_item_entry(item, source_url="https://example.org/api.json", body=b"{}"):
    response = convert_item(item, MAPPING, Response(source_url, body), {})
    pipeline = Pipeline(Config())
    return response, pipeline.build_entries(pipeline.parse_stage.parse(response))[0]


@pytest.mark.parametrize(
    "body", [SENTENCE, [" ", SENTENCE], "<p>The lamp lights a <b>desk</b> if a&lt;b.</p>"]
)
def test_text_may_be_a_string_or_a_list_in_plain_text_or_html(body):
    item = {"link": ["/lamp.json"], "name": ["Lamp"], "body": body, "price": Decimal("9.50")}
    _, entry = build_item_entry(item)
    assert (entry.url, entry.title) == ("https://example.org/lamp.json", "Lamp")
    assert (entry.summary, entry.fields) == (SENTENCE, {"price": "9.50"})


def test_without_text_the_response_for_the_same_url_is_used():
    url, body = "https://example.org/lamp", build_html("The lamp is made of brass.").encode()
    _, entry = build_item_entry({"link": url, "name": "Lamp"}, url, body)
    assert (entry.title, entry.text) == ("Lamp", "The lamp is made of brass.")
    with pytest.raises(gistmill.Unreadable, match="no text"):
        build_item_entry({"link": "/other"}, url, body)


def test_an_item_from_a_request_with_a_secret_is_private_and_redacted():
    secret = "k3y-0123456789abcdef"
    item = {"link": "/lamp", "name": f"Lamp {secret}", "body": f"It is {secret}.", "price": secret}
    response, _ = build_item_entry(item, f"https://example.org/api?api_key={secret}")
    assert response.private and secret not in repr(response)


def test_items_are_indexed_after_the_pipelines_and_an_unusable_one_is_logged(tmp_path, serve):
    items = [
        {"link": "/lamp", "name": "lamp", "body": "The lamp is made of brass.", "price": 9},
        {"link": "/bell", "name": "bell", "body": "The bell is made of brass.", "price": 0},
        {"name": "kettle", "body": "The kettle has no link."},
    ]
    headers = {"Content-Type": "application/json", "X-Robots-Tag": "noindex"}
    site = serve({"/": StubResponse(json.dumps(items), headers=headers)})
    (tmp_path / "spider.py").write_text(SPIDER)
    cli, arguments = (
        GistmillRunner(tmp_path, "shop.db"),
        ["runspider", "spider.py", f"-aurl={site.url}"],
    )
    log = run_scrapy(tmp_path, *arguments)
    assert [entry.title for entry in cli.entries().values()] == ["Lamp"]
    assert cli.search_urls("brass price:9") == [f"{site.url}lamp"]
    assert "its field 'link' is ''" in log and "'gistmill/failed': 1" in log
    assert "GISTMILL_WORKERS" in log
    assert "'gistmill/unchanged': 1" in run_scrapy(tmp_path, *arguments)


def test_the_example_project_runs_and_its_modules_load_as_plugins(tmp_path, serve):
    site = serve({"/ferry.html": (EXAMPLES / "site/ferry.html").read_bytes()})
    shutil.copytree(EXAMPLES / "scrapy_project", tmp_path, dirs_exist_ok=True)
    run_scrapy(tmp_path, "crawl", "sections", f"-aurl={site.url}ferry.html")
    cli = GistmillRunner(tmp_path, "sections.db")
    assert cli.search_urls("storms page:ferry") == [f"{site.url}ferry.html#storms"]

    shutil.copy(EXAMPLES / "plugins/title_words.py", tmp_path / "skerry")
    (tmp_path / "crawl.toml").write_text('index = "sections.db"\nplugins = ["skerry.title_words"]')
    flags = ["--config=crawl.toml", "--summarizer=title-words"]
    assert cli("resummarize", *flags, env={"PYTHONSAFEPATH": "1"}).status == 0
