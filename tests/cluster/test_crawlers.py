"""Several crawlers on one frontier, and what becomes of them when something dies."""

import threading
import time
from collections import Counter

import pytest

from gistmill.index import open_store
from tests.commands import GistmillRunner
from tests.servers import TIMEOUT, OpenSearch, create_temporary_index, wait_until
from tests.sites import StubResponse, build_html, build_numbered_pages


def build_page_tree(count, name="Lock"):
    """Each page links to three more, so a lost link loses pages."""

    def page(n):
        links = (f"/{m}" for m in range(3 * n + 1, 3 * n + 4) if m < count)
        return build_html(f"{name} {n} lifts boats.", *links)

    return {f"/{n or ''}": page(n) for n in range(count)}


def write_shared_config(cli, redis, *sites, toml=""):
    cli.write_config(*(site.url for site in sites), toml=f'frontier = "{redis.url}"\n{toml}')


def block_responses(site, *paths):
    """Hold the answers for some paths until the event that is returned is set."""
    opened = threading.Event()
    for path in paths:
        site[path] = lambda request, page=site[path]: opened.wait(TIMEOUT) and page
    return opened


def block_until_crawlers_join(site, crawlers, *paths):
    """Hold some answers until so many crawlers are at work. Each reads robots.txt first."""

    def have_all_joined():
        return sum(seen.path == "/robots.txt" for seen in site.requests) >= crawlers

    for path in paths:
        site[path] = lambda request, page=site[path]: wait_until(have_all_joined) and page


#: No request gives up while a test holds its answer.
LONG_TIMEOUT_CONFIG = f"[fetch]\ntimeout = {TIMEOUT}\n"


def test_three_crawlers_share_the_work_and_give_the_entries_of_one(
    cli, remote, redis, serve, crawlers
):
    sites = [serve(build_page_tree(100, name)) for name in ("Lock", "Weir", "Sluice")]
    cli.crawl(*(site.url for site in sites))
    for site in sites:
        site.requests.clear()
    block_until_crawlers_join(sites[0], 3, "/1", "/2", "/3")
    write_shared_config(remote, redis, *sites, toml=LONG_TIMEOUT_CONFIG + "per_host = 1")
    command_result = crawlers.finish(crawlers.start(remote, 3))
    assert [(each.status, each.counts) for each in command_result] == [(0, {"indexed": 300})] * 3
    assert remote.entries() == cli.entries()
    assert [Counter(site.fetched_paths) for site in sites] == [
        Counter(list(site)) for site in sites
    ]
    assert remote("status", "--json", "--index", remote.index).rows[0]["finished"]


def test_max_pages_and_the_rate_hold_across_crawlers(remote, redis, serve, crawlers):
    site, rate = serve(build_numbered_pages(80)), 10
    block_until_crawlers_join(site, 3, "/0", "/1", "/2")
    write_shared_config(
        remote,
        redis,
        site,
        toml=LONG_TIMEOUT_CONFIG + f"per_host = 1\nmax_pages = 50\nrate = {rate}",
    )
    command_result = crawlers.finish(crawlers.start(remote, 3))
    assert [each.counts for each in command_result] == [{"indexed": 50}] * 3
    assert len(site.fetched_paths) == 50
    # Each of these took its turn after all had come, so a busy machine can only lengthen the span.
    come = max(seen.at for seen in site.requests if seen.path == "/robots.txt")
    later = [seen.at for seen in site.requests if seen.at > come][4:]
    assert later[-1] - come >= (len(later) - 1) / rate > 3


def test_a_recrawl_updates_removes_and_refuses_a_mass_change(remote, redis, serve, crawlers):
    site = serve(build_numbered_pages(40))
    write_shared_config(remote, redis, site, toml=LONG_TIMEOUT_CONFIG + "per_host = 1")
    crawlers.finish(crawlers.start(remote, 1))

    def recrawl():
        site.requests.clear()
        block_until_crawlers_join(site, 2, *(path for path in site if path != "/"))
        return [
            (completed.status, completed.counts)
            for completed in crawlers.finish(crawlers.start(remote, 2))
        ]

    pages = build_numbered_pages(40) | {
        "/1": build_html("Salt came instead."),
        "/2": StubResponse(status=410),
    }
    site.update(pages)
    assert recrawl() == [(0, {"indexed": 1, "removed": 1, "unchanged": 39})] * 2
    assert (remote.search_urls("salt"), remote.search_urls('"cargo2"')) == ([f"{site.url}1"], [])
    site.update(pages | {f"/{n}": StubResponse(status=404) for n in range(10, 40)})
    assert [status for status, _ in recrawl()] == [1, 1]
    assert len(remote.entries()) == 40


def test_the_others_finish_the_urls_of_a_crawler_that_is_killed(remote, redis, serve, crawlers):
    site = serve(build_page_tree(60))
    opened = block_responses(site, "/1", "/2")
    write_shared_config(remote, redis, site, toml=LONG_TIMEOUT_CONFIG)
    [killed_crawler] = crawlers.start(remote, 1)
    wait_until(lambda: {"/1", "/2"} <= set(site.fetched_paths))
    killed_crawler.kill()
    killed_crawler.wait()
    opened.set()
    command_result = crawlers.finish(crawlers.start(remote, 2))
    assert [each.counts for each in command_result] == [{"indexed": 60}] * 2
    assert remote.get_paths(site) == set(site)


@pytest.fixture(scope="module")
def dedicated_opensearch():
    with OpenSearch() as server:
        yield server


@pytest.fixture(params=["opensearch", "redis"])
def stoppable_server(request, tmp_path, redis):
    """A server that a test may stop, and a command that depends on it."""
    if request.param == "redis":
        server, url = redis, request.getfixturevalue("opensearch")
    else:
        server = request.getfixturevalue("dedicated_opensearch")
        url = server.url
    with create_temporary_index(url) as location:
        open_store(location, create=True).close()
        yield server, GistmillRunner(tmp_path, location)
    if server.process.poll() is not None:
        server.start()


def start_blocked_crawlers(cli, redis, site, crawlers, **options):
    """Two crawlers at work, which go no further until the event is set."""
    opened = block_responses(site, "/13", "/14", "/15")
    write_shared_config(cli, redis, site, toml=LONG_TIMEOUT_CONFIG + "per_host = 1")
    crawls = crawlers.start(cli, 2, **options)
    wait_until(lambda: len({"/13", "/14", "/15"} & set(site.fetched_paths)) == 2)
    return crawls, opened


def test_a_server_that_restarts_during_a_crawl_loses_nothing(
    stoppable_server, redis, serve, crawlers
):
    (server, cli), site = stoppable_server, serve(build_page_tree(150))
    long_timeout_config = {"GISTMILL_SERVER_WAIT": str(TIMEOUT)}
    last_page = block_responses(site, "/149")
    crawls, opened = start_blocked_crawlers(cli, redis, site, crawlers, env=long_timeout_config)
    opened.set()
    wait_until(lambda: len(site.fetched_paths) > 40)
    server.stop()
    last_page.set()
    time.sleep(1)
    server.start()
    command_result = crawlers.finish(crawls)
    assert [(each.status, each.counts) for each in command_result] == [(0, {"indexed": 150})] * 2
    assert cli.get_paths(site) == set(site)


def test_a_server_that_is_gone_stops_the_crawl_which_resumes_later(
    stoppable_server, redis, serve, crawlers
):
    (server, cli), site = stoppable_server, serve(build_page_tree(150))
    crawls, opened = start_blocked_crawlers(
        cli, redis, site, crawlers, env={"GISTMILL_SERVER_WAIT": "2"}
    )
    server.kill()
    opened.set()
    for stopped in crawlers.finish(crawls):
        assert (stopped.status, stopped.stderr.count("\n")) == (1, 1), stopped.stderr
        assert f"127.0.0.1:{server.port}" in stopped.stderr
        assert "run the same command to resume" in stopped.stderr
    server.start()
    [resumed] = crawlers.finish(crawlers.start(cli, 1))
    assert (resumed.status, resumed.counts) == (0, {"indexed": 150})
    assert cli.get_paths(site) == set(site)
    assert site.fetched_paths.count("/") == 1


def test_a_shared_frontier_needs_a_shared_index(cli, serve):
    rejected = cli.crawl(serve().url, toml='frontier = "redis://:s3cr3t@127.0.0.1:1/0"')
    assert rejected.status == 2
    assert "needs a shared index" in rejected.stderr
    assert "s3cr3t" not in rejected.stderr
