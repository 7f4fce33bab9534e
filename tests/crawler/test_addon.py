"""The add-on, in a project fresh from `scrapy startproject`."""

import json
import shutil
import subprocess
import sys

import pytest

from tests.sites import StubResponse, build_html, build_numbered_pages

SPIDERS = """
import gistmill, scrapy

class Pages(scrapy.Spider):
    name = "pages"

    async def start(self):
        yield scrapy.Request(self.url)

    async def parse(self, response):
        entry = await gistmill.entry_for(response)
        body = "The item has a text of its own. It is short."
        yield {"url": response.url, "title": entry and entry.title, "body": body}
        for href in response.css("a::attr(href)").getall():
            yield response.follow(
                href,
                method="POST" if "post" in href else "GET",
                meta={"gistmill": "opt-out" not in href, "handle_httpstatus_all": True},
            )

class Strict(scrapy.Item):
    url = scrapy.Field()

class Clumsy(Pages):
    name = "clumsy"

    def parse(self, response):
        yield Strict(url=response.url)
        raise ValueError("the spider's own fault")
"""
PIPELINE = """
class Last:
    def process_item(self, item):
        return {**item, "seen_by_pipeline": item.get("summary")}
"""


@pytest.fixture(scope="module")
def fresh_project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("fresh")
    scrapy = [sys.executable, "-m", "scrapy", "startproject", "shop", folder]
    subprocess.run(scrapy, check=True, capture_output=True)
    (folder / "shop/spiders/pages.py").write_text(SPIDERS)
    (folder / "shop/pipelines.py").write_text(PIPELINE)
    with (folder / "shop/settings.py").open("a") as settings:
        settings.write('\nADDONS = {"gistmill.Addon": 500}\nDOWNLOAD_DELAY = 0\n')
        settings.write('ITEM_PIPELINES = {"shop.pipelines.Last": 1}\nGISTMILL_WORKERS = 1\n')
    return folder


class Crawl:
    def __init__(self, folder, site, spider="pages", **settings):
        self.output = folder / f"{site.port}.jsonl"
        command = [sys.executable, "-m", "scrapy", "crawl", spider, "-a", f"url={site.url}"]
        command += ["-O", self.output, *(f"-s{name}={value}" for name, value in settings.items())]
        self.process = subprocess.Popen(command, cwd=folder, stderr=subprocess.PIPE, text=True)

    def finish(self):
        self.log = self.process.communicate(timeout=120)[1]
        assert self.process.returncode == 0, self.log
        return {item["url"]: item for item in map(json.loads, self.output.read_text().splitlines())}


@pytest.fixture
def project(fresh_project, cli):
    shutil.copytree(fresh_project, cli.directory, dirs_exist_ok=True)
    return cli.directory


def test_it_indexes_what_is_fetched_and_fills_items_before_the_pipelines(cli, project, serve):
    links = ["/a?id=1&access_token=s3cr3t", "/post", "/opt-out", "/noindex", "/404"]
    site = serve(
        {
            "/": build_html("The shop sells rope.", *links, title="Rope"),
            "/noindex": StubResponse(build_html("Hidden."), headers={"X-Robots-Tag": "noindex"}),
            "/404": StubResponse(build_html("Not here."), 404),
            "*": build_html(
                "Knots are taught on Sundays.", head='<link rel=canonical href="?token=s3cr3t">'
            ),
        }
    )
    crawl = Crawl(project, site, GISTMILL_INDEX=cli.index, GISTMILL_ITEM_FIELD="summary")
    items = crawl.finish()
    assert cli.get_paths(site) == {"/", "/a?id=1"}
    assert "s3cr3t" not in cli("export").stdout
    home = items[site.url]
    assert (home["title"], home["seen_by_pipeline"]) == ("Rope", "The shop sells rope.")
    assert items[site.url + "noindex"]["summary"] is None
    assert "'gistmill/indexed': 2" in crawl.log and "'gistmill/skipped': 1" in crawl.log
    assert all("gistmill" not in str(seen.headers) for seen in site.requests)
    cli.crawl(site.url)
    assert "/opt-out" in cli.get_paths(site)  # A later crawl goes on from the add-on's entries.


def test_it_summarizes_an_items_own_text_with_no_index_and_no_child_process(project, serve):
    with (project / "shop/settings.py").open("a") as settings:
        settings.write("import sys\ndef forbid(event, args):\n")
        settings.write("    if event == 'subprocess.Popen' and 'gistmill' in str(args[1]):\n")
        settings.write("        raise PermissionError\nsys.addaudithook(forbid)\n")
    site = serve(build_numbered_pages(0))
    items = Crawl(
        project,
        site,
        GISTMILL_ITEM_FIELD="summary",
        GISTMILL_ITEM_TEXT_FIELD="body",
        GISTMILL_SUMMARIZER="lead",
        GISTMILL_MAX_SENTENCES=1,
        TWISTED_REACTOR="twisted.internet.selectreactor.SelectReactor",
    ).finish()
    assert items[site.url]["summary"] == "The item has a text of its own."
    assert not list(project.glob("*.db"))


def test_several_spiders_share_an_index(cli, project, serve):
    crawls = [
        Crawl(project, serve(build_numbered_pages(20)), GISTMILL_INDEX=cli.index) for _ in range(2)
    ]
    assert [len(crawl.finish()) for crawl in crawls] == [21, 21]
    assert len(cli.entries()) == 42


def test_no_fault_on_either_side_costs_the_other(cli, project, serve):
    site, wrong = serve(build_numbered_pages(0)), serve(build_numbered_pages(0))
    clumsy = Crawl(project, site, "clumsy", GISTMILL_INDEX=cli.index, GISTMILL_ITEM_FIELD="summary")
    misspelled = Crawl(project, wrong, GISTMILL_SUMMARIZER="grpah")
    assert len(clumsy.finish()) == len(misspelled.finish()) == 1
    assert list(cli.entries()) == [site.url]
    assert "Cannot set 'summary' on Strict" in clumsy.log
    assert "did you mean 'graph'" in misspelled.log
