import time
import zlib

from gistmill.processors.limits import MAX_BYTES
from tests.sites import StubResponse, build_html, build_numbered_pages, build_redirect


def test_max_pages_is_exact_and_the_next_run_fetches_new_pages(cli, serve):
    site = serve(build_numbered_pages(40))
    result = cli.crawl(site.url, flags=["--max-pages", 7])
    assert (len(cli.entries()), len(site.fetched_paths)) == (7, 7)
    assert result.status == 0 and "max_pages" in result.stderr
    assert cli.crawl(site.url, flags=["--max-pages", 7]).counts == {"indexed": 6, "unchanged": 1}


def test_max_pages_is_split_evenly_between_seeds_and_unused_quota_is_redistributed(cli, serve):
    fast_site, small_site = serve(build_numbered_pages(60)), serve(build_numbered_pages(1))
    slow_site = serve(
        {path: StubResponse(page, delay=0.1) for path, page in build_numbered_pages(60).items()}
    )
    cli.crawl(fast_site.url, slow_site.url, small_site.url, flags=["--max-pages", 30])
    assert [len(site.fetched_paths) for site in (fast_site, slow_site, small_site)] == [14, 14, 2]


def test_max_depth_uses_the_shortest_link_path(cli, serve):
    site = serve(
        {
            "/": build_html("Home.", "/quick", "/slow"),
            "/quick": build_html("Quick.", "/second"),
            "/second": build_html("Second.", "/both", "/third"),
            "/slow": StubResponse(build_html("Slow.", "/both"), delay=1),
            "*": build_html("Further on."),
        }
    )
    result = cli.crawl(site.url, toml="[fetch]\nmax_depth = 2")
    assert cli.get_paths(site) == {"/", "/quick", "/slow", "/second", "/both"}
    assert result.rows[0]["limits"] == {"max_depth": 1}


def test_max_time_stops_the_crawl_and_is_reported(cli, serve):
    site = serve(
        {path: StubResponse(page, delay=0.3) for path, page in build_numbered_pages(200).items()}
    )
    result = cli.crawl(site.url, toml="[fetch]\nmax_time = 2")
    assert result.status == 0 and "max_time" in result.stderr
    assert 0 < len(cli.entries()) < 100


def test_crawler_traps_hit_reported_limits_and_the_crawl_terminates(cli, serve, downloader_toml):
    def generate_endless_urls(request):
        path, _, number = request.path.partition("?")
        if path == "/calendar":
            return build_html(f"Month {number}.", f"?{int(number) + 1}")
        if path == "/hop":
            return build_redirect(f"?{int(number) + 1}")
        return build_html("Deeper.", "more/")

    def stream_slowly(request):
        request.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n")
        for _ in range(100):
            request.wfile.write(b"x")
            time.sleep(0.1)

    def send_oversized_content_length(request):
        request.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: 9999999999\r\n\r\n")

    compressor = zlib.compressobj(1, wbits=31)
    gzip_bomb = b"".join(compressor.compress(bytes(1 << 20)) for _ in range((MAX_BYTES >> 20) + 1))
    traps = {
        "/loop": build_redirect("/loop2"),
        "/loop2": build_redirect("/loop"),
        "/slow-body": stream_slowly,
        "/huge.html": send_oversized_content_length,
        "/bomb": StubResponse(gzip_bomb + compressor.flush(), headers={"Content-Encoding": "gzip"}),
    }
    home_page = build_html("Home.", "/calendar?1", "/hop?1", "/path/", *traps.keys() - {"/loop2"})
    site = serve(
        {
            "/": home_page,
            "/robots.txt": StubResponse(),
            "/sitemap.xml": StubResponse(),
            "*": generate_endless_urls,
            **traps,
        }
    )
    result = cli.crawl(site.url, toml=f"[fetch]\ntimeout = 1.5\nmax_wait = 0.01\n{downloader_toml}")
    assert result.status == 0
    assert result.rows[0]["limits"] == {
        "max_depth": 1,
        "endless path": 1,
        "redirects": 3,
        "timeout": 1,
        "size": 2,
    }


def test_an_unsupported_content_type_aborts_the_download_after_the_headers(cli, serve):
    def send_video_headers(request):
        request.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Type: video/mp4\r\n\r\n")
        request.rfile.read(1)  # Send no body, and block until the crawler disconnects.

    site = serve({"/": build_html("Home.", "/film"), "/film": send_video_headers})
    assert cli.crawl(site.url).counts == {"indexed": 1, "skipped": 1}


def test_directory_and_http_seeds_share_max_pages(cli, serve):
    for directory, file_count in (("big", 20), ("small", 1)):
        (cli.directory / directory).mkdir()
        for n in range(file_count):
            (cli.directory / directory / f"{n}.txt").write_text(f"Note {n} of {directory}.")
    site = serve(build_numbered_pages(20))
    result = cli.crawl("big", "small", site.url, flags=["--max-pages", 11])
    assert (result.counts, len(site.fetched_paths)) == ({"indexed": 11}, 5)
