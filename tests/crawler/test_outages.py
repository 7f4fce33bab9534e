"""Changes that look like an outage but are not, moves, and crawls that must terminate."""

import time
from itertools import count

from tests.sites import StubResponse, build_html, build_numbered_pages, build_redirect


def test_a_real_edit_of_every_page_is_applied(cli, serve):
    site = serve(build_numbered_pages(25))
    cli.crawl(site.url)
    site.update({path: html.replace("</p>", " Updated today.</p>") for path, html in site.items()})
    assert cli.crawl(site.url).counts == {"indexed": 26}


def test_limited_runs_do_not_gradually_delete_an_unavailable_site(cli, serve):
    site = serve(build_numbered_pages(12))
    cli.crawl(site.url)
    site.update({f"/{n}": StubResponse(status=404) for n in range(12)})
    statuses = [cli.crawl(site.url, flags=["--max-pages=4"]).status for _ in range(3)]
    assert (statuses, len(cli.entries())) == ([1, 1, 1], 13)


def test_a_permanently_moved_site_is_followed_in_one_run(cli, serve):
    old_site, new_site = serve(build_numbered_pages(25)), serve(build_numbered_pages(25))
    cli.crawl(old_site.url)
    old_site.update({path: build_redirect(new_site.origin + path, 301) for path in old_site})
    assert cli.crawl(old_site.url).status == 0
    assert cli.entries().keys() == {new_site.origin + path for path in new_site}


def test_a_temporary_redirect_removes_an_entry_on_the_second_run(cli, serve):
    site = serve({**build_numbered_pages(4), "/login": build_html("Sign in.")})
    cli.crawl(site.url)
    site["/0"] = build_redirect("/login")
    for is_expected in (True, False):
        cli.crawl(site.url)
        assert ("/0" in cli.get_paths(site)) is is_expected


def test_links_with_a_new_value_in_every_response_end_the_crawl(cli, serve):
    nonces = count()

    def build_page(request):
        path = request.path.partition("?")[0]
        return build_html(f"This is {path}.", f"/a?n={next(nonces)}", f"/b?n={next(nonces)}")

    site = serve({"/robots.txt": "", "/sitemap.xml": "", "*": build_page})
    assert cli.crawl(site.url).status == 0
    assert len(site.fetched_paths) < 300


def test_a_path_glob_excludes_pages_and_removes_their_entries(cli, serve):
    site = serve(build_numbered_pages(25))
    cli.crawl(site.url)
    assert cli.crawl(site.url, toml='exclude = ["/1*", "/2*"]').status == 0
    assert cli.get_paths(site) == {"/", "/0", *(f"/{n}" for n in range(3, 10))}
    assert cli.crawl(site.url, toml='exclude = ["internal/*"]').status == 2


def test_a_crawl_with_a_session_cookie_does_not_log_out(cli, serve):
    site = serve({"/": build_html('Welcome. <a href="/session/end">Log out</a>', "/a")})
    cli.crawl(site.url, toml='[fetch]\ncookies = { session = "0123456789abcdef" }')
    assert site.fetched_paths == ["/", "/a"]


def test_config_credentials_are_not_sent_to_a_seed_from_the_command_line(cli, serve):
    own_site, other_site = serve(build_numbered_pages(1)), serve(build_numbered_pages(1))
    config = cli.write_config(own_site.url, toml='[fetch]\nauth = "indexer:s3cr3t-word"')
    assert cli("crawl", "--config", config, other_site.url).status == 0
    assert {request.headers["Authorization"] for request in other_site.requests} == {None}


def test_a_page_removed_during_a_crawl_is_not_restored_by_it(cli, serve):
    site = serve(build_numbered_pages(3))
    cli.crawl(site.url)
    site["/0"] = build_html("The barge now carries confidential papers.")

    def remove_edited_page(request):
        while "/0" not in site.fetched_paths:
            time.sleep(0.05)
        cli("remove", f"{site.url}0")
        return StubResponse(status=500)

    site["/2"] = remove_edited_page
    site.requests.clear()
    cli.crawl(site.url)
    assert cli.get_paths(site) == {"/", "/1", "/2"}
