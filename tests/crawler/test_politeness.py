import asyncio
import time
from email.utils import formatdate
from itertools import pairwise

import pytest

from gistmill.config import Fetch
from gistmill.crawler.fetch.throttle import RateLimiter, Throttle, parse_retry_after
from gistmill.processors.robots import parse_header_directives
from tests.sites import StubResponse, build_html, build_numbered_pages, build_redirect


def get_request_times(site, path=None):
    return [request.at for request in site.requests if path in (None, request.path)]


def test_robots_txt_parsing_follows_rfc_9309(cli, serve):
    robots_txt = """\ufeffUser-agent: *
        Disallow: /

        User-agent: gist
        Disallow: /tie

        User-agent: GistMill/1.0
        Allow: /private/index.html
        Disallow: /private  # a comment
        Allow: /private/open
        Disallow: /*.bak$
        Disallow: /tie
        Allow: /tie

        user-agent: gistmill
        disallow: /caf%C3%A9
    """.replace("\n", "\r\n")
    links = [
        "/private/",
        "/private/x",
        "/private/open",
        "/a.bak",
        "/a.bak2",
        "/tie",
        "/café",
        "/Private",
    ]
    site = serve(
        {
            "/": build_html("Home.", *links),
            "*": build_html("A page."),
            "/robots5": StubResponse(robots_txt),
        }
    )
    site["/robots.txt"] = build_redirect("/robots1")
    site.update({f"/robots{n}": build_redirect(f"/robots{n + 1}") for n in range(1, 5)})
    cli.crawl(site.url)
    assert cli.get_paths(site) == {"/", "/private/open", "/a.bak2", "/tie", "/Private"}
    assert "/private/x" not in site.fetched_paths


def test_robots_txt_status_403_allows_all_urls_and_500_disallows_all(cli, serve):
    forbidden_site, failing_site = (
        serve({**build_numbered_pages(1), "/robots.txt": StubResponse(status=status)})
        for status in (403, 500)
    )
    result = cli.crawl(forbidden_site.url, failing_site.url)
    assert (len(forbidden_site.fetched_paths), failing_site.fetched_paths, result.status) == (
        2,
        [],
        1,
    )


def test_robots_directives_in_meta_tags_headers_and_links_are_obeyed(cli, serve):
    site = serve(
        {
            "/": build_html('Home. <a rel="nofollow" href="/ad">Ad</a>', "/rota", "/meta", "/end"),
            "/rota": StubResponse(
                build_html("The nightshift.", "/canteen"), headers={"X-Robots-Tag": "noindex"}
            ),
            "/meta": build_html("Hidden.", head='<meta name="ROBOTS" content="NOINDEX">'),
            "/end": build_html(
                "The end.", "/beyond", head='<meta name="robots" content="nofollow">'
            ),
            "*": build_html("Soup is served."),
        }
    )
    cli.crawl(site.url)
    assert cli.get_paths(site) == {"/", "/canteen", "/end"}


@pytest.mark.parametrize(
    ("header", "expected_noindex"),
    [
        ("NoIndex, nofollow", True),
        ("none", True),
        ("gistmill: noindex", True),
        ("otherbot: nofollow, noindex", False),
        ("otherbot: nofollow\nnoindex", True),
        ("max-image-preview: none", False),
        ("unavailable_after: 25 Jun 2040 15:00:00 PST, noindex", True),
    ],
)
def test_x_robots_tag_applies_to_all_user_agents_or_to_the_named_one(header, expected_noindex):
    assert ("noindex" in parse_header_directives({"x-robots-tag": header})) is expected_noindex


def test_rate_crawl_delay_and_per_host_are_enforced(cli, serve):
    crawl_delay_site = serve(
        {**build_numbered_pages(3), "/robots.txt": StubResponse("User-agent: *\nCrawl-delay: 0.4")}
    )
    rate_limited_site = serve(
        {path: StubResponse(page, delay=0.3) for path, page in build_numbered_pages(8).items()}
    )
    cli.crawl(crawl_delay_site.url, rate_limited_site.url, toml="[fetch]\nrate = 10\nper_host = 2")
    for site, interval in ((crawl_delay_site, 0.4), (rate_limited_site, 0.1)):
        request_times = get_request_times(site)
        assert request_times[-1] - request_times[0] >= interval * (len(request_times) - 2)
    assert rate_limited_site.max_in_flight == 2


def test_retry_after_delays_the_host_up_to_max_wait(cli, serve):
    def serve_one_429(seconds):
        responses = iter(
            [StubResponse(status=429, headers={"Retry-After": seconds}), build_html("Back again.")]
        )
        return serve({"/": lambda request: next(responses)})

    short_retry_site, long_retry_site = serve_one_429("1"), serve_one_429("86400")
    assert cli.crawl(
        short_retry_site.url, long_retry_site.url, toml="[fetch]\nmax_wait = 2"
    ).counts == {"indexed": 2}
    for site, min_delay in ((short_retry_site, 1), (long_retry_site, 2)):
        first_time, retry_time = get_request_times(site, "/")
        assert retry_time - first_time >= min_delay


def test_retry_after_parses_http_dates_and_ignores_invalid_values():
    assert 50 < parse_retry_after(formatdate(time.time() + 60, usegmt=True)) <= 60
    assert parse_retry_after("soon") == parse_retry_after("-5") == parse_retry_after("") == 0


def test_status_503_triggers_exponential_backoff(cli, serve):
    responses = iter(
        [StubResponse(status=503), StubResponse(status=503), build_html("Back again.")]
    )
    site = serve({"/": lambda request: next(responses)})
    assert cli.crawl(site.url).counts == {"indexed": 1}
    request_times = get_request_times(site, "/")
    first_delay, second_delay = (later - earlier for earlier, later in pairwise(request_times))
    assert first_delay >= 0.25 and second_delay >= 0.5


def test_high_latency_reduces_host_concurrency_until_it_recovers():
    host = Throttle(Fetch(per_host=4), 16, RateLimiter()).get_host("https://example.org")
    host.claimed_count = 1
    for latency in (0.1, 0.1, 2, 2):
        host.record_success(latency)
    assert not host.has_capacity
    for _ in range(10):
        host.record_success(0.1)
    host.claimed_count = 3
    assert host.has_capacity


def test_the_default_rate_is_four_requests_per_second_except_on_loopback():
    async def measure_duration(is_loopback):
        host = Throttle(Fetch(), 16, RateLimiter()).get_host("https://example.org")
        start_time = time.monotonic()
        for _ in range(request_count[is_loopback]):
            async with host.acquire_request_slot(is_loopback=is_loopback):
                pass
        return time.monotonic() - start_time

    request_count = {False: 3, True: 10_000}
    assert asyncio.run(measure_duration(False)) >= 2 * 0.25
    asyncio.run(asyncio.wait_for(measure_duration(True), 60))


def test_retries_stop_for_an_unavailable_host_but_not_for_a_partly_failing_one(cli, serve):
    failing_site, partly_failing_site = (
        serve(build_numbered_pages(200)),
        serve(build_numbered_pages(30)),
    )
    home_responses = iter([failing_site["/"]])
    failing_site.update(dict.fromkeys(failing_site, StubResponse(status=503)))
    failing_site["/"] = lambda request: next(home_responses, StubResponse(status=503))
    partly_failing_site.update({f"/{n}": StubResponse(status=503) for n in range(20)})
    result = cli.crawl(failing_site.url, partly_failing_site.url, toml="[fetch]\nmax_wait = 0.02")
    assert result.counts == {"indexed": 12, "failed": 220}
    assert len(failing_site.fetched_paths) < 100
