"""An initial crawl: its requests, index entries and command output."""

import gzip
import socket
import sys
from pathlib import Path

import pytest

from tests.sites import StubResponse, build_html, build_numbered_pages, build_redirect

#: The value of the `st` column of /proc/net/tcp for a listening socket.
TCP_LISTEN_STATE = "0A"


def test_a_crawl_indexes_a_site_preserves_its_port_and_suggests_the_search_command(cli, serve):
    site = serve(
        {
            "/": build_html(
                "The mill weaves wool.", "/looms.html", "dyes.html#red", "mailto:a@b.example"
            ),
            "/looms.html": build_html(
                "The looms run on water power.", "file:///etc/passwd", "ftp://x/"
            ),
            "/dyes.html": build_html("Madder root gives the red dye.", "/?utm_source=dyes"),
        }
    )
    result = cli("crawl", site.url)
    assert result.status == 0
    assert result.stderr.startswith("3 indexed, 0 unchanged") and "gistmill search" in result.stderr
    assert sorted(site.fetched_paths) == ["/", "/dyes.html", "/looms.html"]
    assert cli.entries()[site.url + "dyes.html"].summary == "Madder root gives the red dye."
    assert all(request.headers["User-Agent"].startswith("gistmill/") for request in site.requests)


def test_no_out_of_scope_url_is_fetched(cli, serve):
    other_site = serve({"*": build_html("They sell marzipan.")})
    links = ["/docs/partner", "/docs/in", "/out", "/docs/%2e%2e/out", "/docs2/", "/docs/skip.html"]
    site = serve(
        {
            "/robots.txt": StubResponse(
                f"Sitemap: {other_site.url}sitemap.xml\nSitemap: /sitemap.xml"
            ),
            "/sitemap.xml": f"<urlset><url><loc>{other_site.url}listed</loc></url></urlset>",
            "/docs/": build_html(
                "Home.",
                *links,
                other_site.url,
                head=f'<link rel=canonical href="{other_site.url}">',
            ),
            "/docs/partner": build_redirect(other_site.url),
            "/docs/in": build_redirect("file:///etc/passwd"),
            "*": build_html("Anything else."),
        }
    )
    result = cli.crawl(site.url + "docs/", toml='exclude = ["*/skip*"]')
    assert (result.status, other_site.requests) == (0, [])
    assert sorted(site.fetched_paths) == ["/docs/", "/docs/in", "/docs/partner"]
    assert "outside the scope" in cli("show", site.url + "out").stderr
    assert "excluded by */skip*" in cli("show", site.url + "docs/skip.html").stderr
    assert cli("status", "--json").rows[0]["outside"][other_site.url] == 1


def test_allow_widens_the_scope(cli, serve):
    other_site = serve({"/blog/a": build_html("A post.", "/shop"), "/shop": build_html("A shop.")})
    site = serve({"/": build_html("Home.", other_site.url + "blog/a")})
    cli.crawl(site.url, toml=f'allow = ["{other_site.url}blog/*"]')
    assert set(cli.entries()) == {site.url, other_site.url + "blog/a"}


def test_the_scope_follows_a_seed_redirect(cli, serve):
    pages = {
        "/docs": build_redirect("/docs/", 301),
        "/docs/": build_html("Docs.", "a", "/b"),
        "*": build_html("Hi."),
    }
    directory_site, root_site = serve(pages), serve(pages | {"/": build_redirect("/docs/")})
    assert cli.crawl(directory_site.url + "docs", root_site.url).status == 0
    assert directory_site.fetched_paths == ["/docs", "/docs/", "/docs/a"]
    assert sorted(root_site.fetched_paths) == ["/", "/b", "/docs/", "/docs/a"]


def test_each_failed_seed_is_reported_with_its_cause(cli, serve):
    with socket.socket() as unresponsive_socket, socket.socket() as closed_socket:
        for server in (unresponsive_socket, closed_socket):
            server.bind(("127.0.0.1", 0))
        unresponsive_socket.listen()
        timeout_url, refused_url = (
            f"http://127.0.0.1:{server.getsockname()[1]}/"
            for server in (unresponsive_socket, closed_socket)
        )
        other_site, healthy_site = serve(), serve(build_numbered_pages(1))
        expected_causes = {
            timeout_url: "timeout of 0.5 s",
            refused_url: "connection refused",
            serve().url: "HTTP 404",
            serve({"/": build_redirect(other_site.url)}).url: other_site.url,
            serve({"/": build_redirect("/")}).url: "loop",
            serve({"/robots.txt": StubResponse("User-agent: *\nDisallow: /")}).url: "robots.txt",
        }
        result = cli.crawl(*expected_causes, healthy_site.url, toml="[fetch]\ntimeout = 0.5")
    assert (result.status, result.counts["indexed"], other_site.requests) == (1, 2, [])
    for url, cause in expected_causes.items():
        [line] = [
            line for line in result.stderr.splitlines() if line.startswith(f"gistmill: {url}:")
        ]
        assert cause in line


def test_status_and_show_report_the_outcome_of_each_url(cli, serve):
    client_rendered_page = (
        '<html><body><div id="root"></div><script src="/app.js"></script></body></html>'
    )
    site = serve(
        {
            "/": build_html("Home.", "/about.html", "/get/17", "/broken", "/app", "/oops"),
            "/about.html": build_html("We bind books."),
            "/get/17": StubResponse(
                b"PK\x03\x04" + bytes(99), headers={"Content-Type": "application/zip"}
            ),
            "/app": client_rendered_page,
            "/oops": StubResponse(status=500),
        }
    )
    result = cli.crawl(site.url)
    assert (result.status, result.counts) == (0, {"indexed": 3, "skipped": 1, "failed": 2})
    status = cli("status").stdout
    assert f"{site.url}broken: HTTP 404 Not Found (from {site.url})" in status
    assert "get/17: unsupported content type: application/zip" in status
    assert "JavaScript" in cli.entries()[site.url + "app"].reason
    assert "JavaScript" in status
    show_result = cli("show", site.url + "broken")
    assert show_result.status == 1 and "404" in show_result.stderr


def test_redirects_to_tracking_parameters_and_non_utf8_locations_are_followed(cli, serve):
    site = serve(
        {"/": build_redirect("/?utm_source=home"), "/?utm_source=home": build_html("Home.", "/old")}
    )
    site.update({"/old": build_redirect("/café"), "/caf%E9": build_html("Coffee.")})
    assert cli.crawl(site.url).status == 0
    assert cli.get_paths(site) == {"/", "/caf%E9"}


def test_duplicate_pages_yield_one_search_hit(cli, serve):
    duplicate_page = build_html("The earthworms do the work.")
    site = serve({"/": build_html("Home.", "/compost/", "/compost"), "*": duplicate_page})
    cli.crawl(site.url)
    assert cli.search_urls("earthworms") == [site.url + "compost"]


def test_sitemap_indexes_and_gzip_and_text_sitemaps_are_parsed(cli, serve):
    site = serve(
        {"/": build_html("Home."), "/a": build_html("Page A."), "/b": build_html("Page B.")}
    )
    namespace = 'xmlns="http://www.sitemaps.org/schemas/sitemap/0.9"'
    sitemap_elements = "".join(
        f"<sitemap><loc>{site.url}sitemap{suffix}</loc></sitemap>" for suffix in (".gz", ".txt")
    )
    gzipped_sitemap = gzip.compress(
        f"<urlset {namespace}><url><loc> {site.url}a </loc></url></urlset>".encode()
    )
    site["/sitemap.xml"] = (
        f'\ufeff<?xml version="1.0"?><sitemapindex {namespace}>{sitemap_elements}</sitemapindex>'
    )
    site["/sitemap.gz"] = StubResponse(
        gzipped_sitemap, headers={"Content-Type": "application/gzip"}
    )
    site["/sitemap.txt"] = f"{site.url}b\r\n"
    assert cli.crawl(site.url).counts == {"indexed": 3}


def test_rules_override_the_config_by_url(cli, serve):
    text = "The kiln is lit on Monday. It cools for three days. The pots come out on Friday."
    site = serve({"/": build_html("Home.", "/blog/a", "/b"), "*": build_html(text)})
    rules = """
        [[rule]]
        match = "*/blog/*"
        summarizer = { name = "lead", max_sentences = 1 }
        [[rule]]
        match = "*/"
        store = false
    """
    cli.crawl(site.url, toml=f'[summarizer]\nname = "graph"\n{rules}')
    entries = {url.removeprefix(site.origin): entry for url, entry in cli.entries().items()}
    assert {path: entry.summarizer for path, entry in entries.items()} == {
        "/blog/a": "lead",
        "/b": "graph",
    }
    assert entries["/blog/a"].summary == "The kiln is lit on Monday."


def test_summarize_fetches_urls_and_ignores_robots_tags(cli, serve):
    page = build_html("The weir was rebuilt in May.", head='<meta name="robots" content="noindex">')
    site = serve({"/": build_redirect("/weir"), "/weir": page})
    result = cli("summarize", "--json", site.url + "gone", site.url)
    assert result.status == 1
    assert [row["summary"] for row in result.rows] == [None, "The weir was rebuilt in May."]
    assert "404" in result.rows[0]["reason"]


@pytest.mark.skipif(sys.platform != "linux", reason="requires /proc")
def test_a_crawl_listens_on_no_port(cli, serve):
    listening_sockets = []

    def record_listening_sockets(request):
        tables = [Path(f"/proc/net/{name}") for name in ("tcp", "tcp6")]
        rows = [
            line.split()
            for table in tables
            if table.exists()
            for line in table.read_text().splitlines()
        ]
        open_files = {str(fd.readlink()) for fd in Path(f"/proc/{crawl.pid}/fd").iterdir()}
        inodes = [row[9] for row in rows if row[3] == TCP_LISTEN_STATE]
        listening_sockets.append([inode for inode in inodes if f"socket:[{inode}]" in open_files])
        return build_html("Home.")

    with cli.start("crawl", serve({"/": record_listening_sockets}).url) as crawl:
        crawl.communicate()
    assert listening_sockets == [[]]


@pytest.mark.parametrize(
    ("pages", "expected_advice"),
    [
        ({"/robots.txt": "User-agent: *\nDisallow: /"}, "allow the user agent"),
        ({"/": build_html("Hidden.", head="<meta name=robots content=noindex>")}, "noindex"),
        ({"/": '<div id="root"></div><script src="/app.js"></script>'}, 'render = "auto"'),
        ({"/": '<a href="https://docs.example/"><img></a>'}, "start at https://docs.example/"),
    ],
)
def test_a_crawl_that_indexes_no_text_says_why(cli, serve, pages, expected_advice):
    assert expected_advice in cli.crawl(serve(pages).url).stderr
