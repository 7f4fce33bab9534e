"""Every way in, on an OpenSearch index."""

import json
import subprocess
import sys
from urllib.parse import quote
from urllib.request import ProxyHandler, build_opener

from tests.commands import EXAMPLES
from tests.crawler.test_random_crawls import check_random_crawls
from tests.sites import build_html, build_numbered_pages

SPIDER = """
import scrapy

class Pages(scrapy.Spider):
    name = "pages"
    custom_settings = {"ADDONS": {"gistmill.Addon": 500}, "GISTMILL_WORKERS": 1}

    async def start(self):
        yield scrapy.Request(self.url)

    def parse(self, response):
        yield from response.follow_all(css="a")
"""


def test_each_command_prints_what_it_prints_on_sqlite(cli, remote, serve):
    metadata = '<meta name="description" content="A ferry that carries the mail at dawn.">'
    ferry = build_html("The ferry leaves at dawn. It carries the mail.", "/gone", head=metadata)
    site = serve({**build_numbered_pages(3), "/ferry": ferry})
    site["/1"] = build_html("The barge carried salt.", "/ferry")
    commands = [
        ["crawl"],
        ["search", "ferry"],
        ["search", "ferrry"],
        ["show", f"{site.url}ferry"],
        ["show", f"{site.url}gone"],
        ["resummarize", "--summarizer", "lead", "--max-sentences", 1],
        ["evaluate", "--summarizer", "lead"],
        ["remove", "*/2"],
        ["export"],
        ["crawl"],
        ["status"],
    ]

    def run_command(each, command):
        completed = each(*command, "--json", "--config", each.write_config(site.url))
        timed = ("started", "finished", "ms", "seconds")
        rows = [{k: v for k, v in row.items() if not k.startswith(timed)} for row in completed.rows]
        return completed.status, rows or completed.stderr

    for command in commands:
        embedded = run_command(cli, command)
        assert run_command(remote, command) == embedded
        assert embedded[0] == (1 if command[-1] == f"{site.url}gone" else 0)


def test_export_and_import_move_an_index_both_ways_past_ten_thousand_entries(cli, remote):
    rows = [{"url": f"https://example.org/{n:05}", "text": f"Crate {n}."} for n in range(10_050)]
    cli("crawl", EXAMPLES / "site", "--workers", 1)
    cli("import", stdin="\n".join(map(json.dumps, rows)))
    original = cli("export").stdout
    assert original.count("\n") > 10_050
    assert remote("import", "--index", remote.index, stdin=original).status == 0
    cli("import", "--index", "back.db", stdin=remote("export", "--index", remote.index).stdout)
    assert cli("export", "--index", "back.db").stdout == original
    assert remote.search_urls("crate 10049")[:1] == ["https://example.org/10049"]
    last = remote("search", "crate", "--offset", 10_045, "--json", "--index", remote.index)
    assert len(last.rows) == 5


def test_the_web_inspector_and_the_api(remote, serve):
    site = serve(build_numbered_pages(3))
    remote.crawl(site.url)
    page = quote(f"{site.url}1", safe="")
    expected = {
        "?q=cargo1": "down the canal",
        "browse": f"{site.url}2",
        "status": site.url,
        f"entry?url={page}": "cargo1",
        f"compare?url={page}": "cargo1",
    }
    with remote.start("serve", "--port", 0, "--json", "--index", remote.index) as server:
        try:
            urls, get = json.loads(server.stdout.readline()), build_opener(ProxyHandler({})).open
            for path, text in expected.items():
                assert text in get(urls["url"] + path).read().decode(), path
            assert f"{site.url}1" in get(f"{urls['api']}?q=cargo1").read().decode()
        finally:
            server.kill()


def test_the_scrapy_add_on_indexes_and_keeps_documents_out_of_the_log(remote, serve):
    site = serve(build_numbered_pages(5))
    (remote.directory / "pages.py").write_text(SPIDER)
    command = [sys.executable, "-m", "scrapy", "runspider", "pages.py", "-a", f"url={site.url}"]
    settings = [f"GISTMILL_INDEX={remote.index}", "TELNETCONSOLE_ENABLED=0", "LOG_LEVEL=DEBUG"]
    command += [f"-s{setting}" for setting in settings]
    log = subprocess.run(command, cwd=remote.directory, capture_output=True, text=True).stderr
    assert remote.get_paths(site) == set(site), log
    assert "cargo3" not in log


def test_a_replica_stays_equal_through_random_crawls(remote, serve):
    check_random_crawls(remote, serve)
