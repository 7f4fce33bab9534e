import asyncio
from concurrent.futures import ThreadPoolExecutor

import pytest

import gistmill
from tests.sites import StubResponse, build_numbered_pages


def test_crawl_runs_repeatedly_from_a_thread_and_inside_an_event_loop(cli, serve):
    site = serve(build_numbered_pages(2))

    def crawl():
        return gistmill.crawl(site.url, index=cli.index, workers=0)

    async def crawl_in_event_loop():
        return crawl()

    assert crawl().indexed == 3
    with ThreadPoolExecutor(1) as executor:
        assert executor.submit(crawl).result().unchanged == 3
    assert asyncio.run(crawl_in_event_loop()).unchanged == 3


def test_crawl_raises_for_an_invalid_setting_and_for_a_failed_seed(cli, serve):
    site = serve({"/": StubResponse(status=404)})
    with pytest.raises(gistmill.GistmillError, match="graph"):
        gistmill.crawl(site.url, index=cli.index, summarizer="grpah")
    with pytest.raises(gistmill.CrawlError, match="404") as raised:
        gistmill.crawl(site.url, index=cli.index, workers=0)
    assert raised.value.result.failed == 1


def test_debug_prints_the_traceback_of_a_plugin_in_a_worker(cli, serve):
    (cli.directory / "faulty.py").write_text(
        "import gistmill\n\n@gistmill.hookimpl\ndef process_page(page):\n    1 / 0\n"
    )
    config = cli.write_config(serve(build_numbered_pages(1)).url, toml='plugins = ["faulty.py"]')
    assert cli("crawl", config).status == 1
    with cli.start("crawl", config, "--debug") as crawl:
        assert 'faulty.py", line 5' in crawl.communicate(timeout=120)[1]
