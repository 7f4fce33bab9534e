from tests.sites import StubResponse, build_html, build_numbered_pages, build_redirect


def test_a_recrawl_updates_in_place_and_the_index_stays_searchable(cli, serve):
    site = serve(build_numbered_pages(4) | {"/0": build_html("The barge is painted amber.")})
    cli.crawl(site.url)
    site["/0"] = build_html("The barge is painted cobalt.")
    mid_crawl_results = []

    def search_and_crawl_before_responding(request, page=site["/3"]):
        mid_crawl_results.append((len(cli.search_urls("barge")), cli("crawl", "crawl.toml")))
        return page

    site["/3"] = search_and_crawl_before_responding
    assert cli.crawl(site.url).counts == {"indexed": 1, "unchanged": 4}
    assert len(cli.entries()) == 5
    assert (cli.search_urls("amber"), cli.search_urls("cobalt")) == ([], [site.url + "0"])
    [(hit_count, second_crawl)] = mid_crawl_results
    assert hit_count == 4
    assert second_crawl.status == 1 and "busy" in second_crawl.stderr


def test_conditional_request_headers_are_sent_unless_the_stored_page_is_outdated(cli, serve):
    site = serve(
        {
            "/": StubResponse(build_html("Home.", "/a"), headers={"ETag": '"1"'}),
            "/a": build_html("Page A."),
        }
    )

    def run_crawl(*flags):
        site.requests.clear()
        counts = cli.crawl(site.url, flags=flags).counts
        return counts, next(
            request.headers["If-None-Match"] for request in site.requests if request.path == "/"
        )

    assert run_crawl() == ({"indexed": 2}, None)
    assert run_crawl() == ({"unchanged": 2}, '"1"')
    assert run_crawl("--summarizer", "lsa", "--max-words", 1) == ({"indexed": 2}, '"1"')
    assert cli.entries()[f"{site.url}a"].summary == "Page…"
    assert run_crawl("--summarizer", "lsa", "--max-words", 1) == ({"unchanged": 2}, '"1"')
    assert run_crawl("--lang", "de") == ({"indexed": 2}, None)


def test_indexed_pages_are_rechecked_least_recent_first_even_if_unlinked(cli, serve):
    site = serve(build_numbered_pages(6))
    cli.crawl(site.url)
    site["/"] = build_html("The links are gone.")
    site.requests.clear()
    for _ in range(2):
        cli.crawl(site.url, flags=["--max-pages", 4])
    assert sorted(site.fetched_paths) == ["/", "/", "/0", "/1", "/2", "/3", "/4", "/5"]
    assert len(cli.entries()) == 7


def test_only_definitive_responses_within_the_run_scope_remove_entries(cli, serve):
    removed_pages = {
        "/404": StubResponse(status=404),
        "/410": StubResponse(status=410),
        "/moved": build_redirect("/", 301),
        "/noindex": build_html("Hidden.", head='<meta name="robots" content="noindex">'),
        "/blank": StubResponse(headers={"X-Robots-Tag": "noindex"}),
        "/disallowed": build_html("Still here."),
        "/excluded": build_html("Still here."),
    }
    retained_pages = {
        "/500": StubResponse(status=500),
        "/temporary-redirect": build_redirect("/", 302),
        "/disconnects": lambda request: None,
        "/binary": StubResponse(b"\0\1\2" * 99),
        "/401": StubResponse(status=401),
        "/403": StubResponse(status=403),
    }
    site = serve({"/": build_html("Home.", *removed_pages, *retained_pages)})
    site.update(
        {path: build_html(f"This page is at {path}.") for path in removed_pages | retained_pages}
    )
    other_site = serve(build_numbered_pages(1))
    cli.crawl(site.url, other_site.url)
    other_site.clear()
    site.update(
        removed_pages
        | retained_pages
        | {"/robots.txt": StubResponse("User-agent: *\nDisallow: /disallowed")}
    )
    toml = 'exclude = ["*/excluded"]\n[fetch]\nmax_wait = 0.01'
    assert cli.crawl(site.url, toml=toml).counts["removed"] == len(removed_pages)
    assert cli.get_paths(site) == {"/", *retained_pages, other_site.url, other_site.url + "0"}
    assert cli.crawl(site.url, toml=toml).counts["removed"] == 3
    assert not {"/401", "/403", "/temporary-redirect"} & cli.get_paths(site)


def test_an_unreachable_robots_txt_removes_no_entries(cli, serve):
    site = serve(build_numbered_pages(3))
    cli.crawl(site.url)
    site["/robots.txt"] = StubResponse(status=500)
    assert (cli.crawl(site.url).status, len(cli.entries())) == (1, 4)


def test_a_mass_change_is_rejected_unless_allowed_by_the_flag(cli, serve):
    outage_responses = [
        StubResponse(status=404),
        "<html><body></body></html>",
        build_html("Down for maintenance."),
    ]
    sites = [serve(build_numbered_pages(25)) for _ in outage_responses]
    urls = [site.url for site in sites]
    cli.crawl(*urls)
    original_entries = cli.entries()
    for site, outage_response in zip(sites, outage_responses, strict=True):
        site.update(
            {f"/{n}": outage_response for n in range(22)} | {"/24": build_html("A valid edit.")}
        )
    result = cli.crawl(*urls)
    assert (result.status, result.stderr.count("--allow-mass-change")) == (1, 3)
    changed_urls = {url for url, entry in cli.entries().items() if entry != original_entries[url]}
    assert (len(cli.entries()), changed_urls) == (
        len(original_entries),
        {url + "24" for url in urls},
    )
    result = cli.crawl(*urls, flags=["--allow-mass-change"])
    assert (result.status, result.counts) == (0, {"removed": 22, "indexed": 44, "unchanged": 12})


def test_editing_every_page_of_a_site_with_duplicates_is_not_a_mass_change(cli, serve):
    site = serve(
        {"/": build_html("Home.", *(f"/{n}{suffix}" for n in range(15) for suffix in ("", "/")))}
    )
    for revision in ("first", "second"):
        site["*"] = lambda request, revision=revision: build_html(
            f"The {revision} text of {request.path.strip('/')}."
        )
        assert cli.crawl(site.url).status == 0
    assert len(cli.search_urls("second")) == 15


def test_a_broken_link_is_reported_until_it_is_removed(cli, serve):
    site = serve({"/": build_html("Home.", "/typo")})
    assert cli.crawl(site.url).counts == {"indexed": 1, "failed": 1}
    site["/"] = build_html("Home, fixed.")
    assert cli.crawl(site.url).counts == {"indexed": 1}


def test_a_crawler_trap_under_max_pages_does_not_starve_rechecks(cli, serve):
    site = serve({"/": build_html("Home.", "/a", "/day?1"), "/a": build_html("The tombola.")})
    site["*"] = lambda request: build_html("A day.", request.path + "0", request.path + "1")
    cli.crawl(site.url, flags=["--max-pages", 6])
    site["/a"] = StubResponse(status=410)
    for _ in range(2):
        cli.crawl(site.url, flags=["--max-pages", 6])
    assert cli.search_urls("tombola") == []


def test_a_shorter_link_path_brings_a_page_within_max_depth(cli, serve):
    site = serve(
        {"/": build_html("Home.", "/a"), "/a": build_html("A.", "/b"), "/b": build_html("B.", "/c")}
    )
    site["/c"], toml = build_html("C."), "[fetch]\nmax_depth = 2"
    assert cli.crawl(site.url, toml=toml).counts["indexed"] == 3
    site["/"] = build_html("Home.", "/a", "/b")
    cli.crawl(site.url, toml=toml)
    assert "/c" in cli.get_paths(site)


def test_a_seed_that_redirects_to_a_login_page_fails_without_widening_the_scope(cli, serve):
    site = serve({"/docs/": build_html("The docs."), "/login": build_html("Log in.", "/shop")})
    cli.crawl(site.url + "docs/")
    site["/docs/"] = build_redirect("/login")
    result = cli.crawl(site.url + "docs/")
    assert (result.status, cli.get_paths(site)) == (1, {"/docs/"}) and "/login" in result.stderr
