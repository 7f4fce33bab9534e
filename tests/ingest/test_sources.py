"""Several sources in one index. Each removes only the entries that it produced."""

import json

from tests.sites import StubResponse, build_html, build_numbered_pages

BASE_URL = "https://example.org/"


def write_site(cli, **texts):
    directory = cli.directory / "site"
    directory.mkdir(exist_ok=True)
    for name, text in texts.items():
        (directory / f"{name}.html").write_text(build_html(text, title=name))
    return directory


def import_rows(cli, *rows):
    return cli("import", "-", stdin="".join(json.dumps(row) + "\n" for row in rows))


def test_a_directory_crawl_keeps_imported_entries_under_its_base_url(cli):
    import_rows(cli, {"url": f"{BASE_URL}imported", "text": "The old ferry was sold."})
    cli.crawl(write_site(cli, quay="The quay is long."), flags=["--base-url", BASE_URL])
    assert cli.entries().keys() == {f"{BASE_URL}imported", f"{BASE_URL}quay.html"}


def test_a_new_base_url_replaces_the_old_entries_and_an_emptied_file_loses_its_entry(cli):
    directory = write_site(cli, a="The quay is long.", b="The pier is short.", c="It is dawn.")
    cli.crawl(directory, flags=["--base-url", "https://old.example/"])
    cli.crawl(directory, flags=["--base-url", BASE_URL])
    (directory / "c.html").write_text("")
    cli.crawl(directory, flags=["--base-url", BASE_URL])
    assert cli.entries().keys() == {f"{BASE_URL}a.html", f"{BASE_URL}b.html"}


def test_a_built_site_is_indexed_as_it_is_published(cli):
    directory = write_site(
        cli, index="The quay is long.", secret="The safe is open.", **{"404": "Not found."}
    )
    (directory / "robots.txt").write_text("User-agent: *\nDisallow: /secret")
    (directory / "old.html").write_text('<meta http-equiv="refresh" content="0; url=index.html">')
    cli.crawl(directory, flags=["--base-url", BASE_URL])
    assert cli.entries().keys() == {BASE_URL}
    assert cli("show", f"{BASE_URL}index.html").status == 0


def test_a_missing_directory_content_removes_nothing(cli):
    directory = write_site(cli, a="The quay is long.", b="The pier is short.")
    cli.crawl(directory)
    for file in directory.iterdir():
        file.unlink()
    assert (cli.crawl(directory).status, len(cli.entries())) == (1, 2)


def test_a_config_without_credentials_keeps_the_private_entries_of_another(cli, serve):
    site = serve(build_numbered_pages(3))
    site["/0"] = lambda request: (
        build_html("Salaries rise.") if request.headers["X-Api-Key"] else StubResponse(status=404)
    )
    cli.crawl(site.url, toml='[fetch]\nheaders = { X-Api-Key = "k3y-0123456" }')
    cli.crawl(site.url)
    assert cli.entries()[f"{site.url}0"].private


def test_imported_routes_stay_distinct_and_get_a_detected_language(cli):
    import_rows(
        cli,
        {"url": f"{BASE_URL}#/a", "text": "The ferry leaves at dawn and it carries the mail."},
        {"url": f"{BASE_URL}#/b", "text": "Die Fähre legt am Morgen ab und sie bringt die Post."},
    )
    languages = {url: entry.lang for url, entry in cli.entries().items()}
    assert languages == {f"{BASE_URL}#/a": "en", f"{BASE_URL}#/b": "de"}


def test_a_gzipped_export_round_trips(cli):
    cli.crawl(write_site(cli, a="The quay is long.", b="The pier is short."))
    cli("export", "backup.jsonl.gz")
    cli("import", "backup.jsonl.gz", "--index", "copy.db")
    assert cli("export", "--index", "copy.db").rows == cli("export").rows != []


def test_show_names_the_glob_that_excludes_a_file_of_a_directory(cli):
    directory = write_site(cli, a="The quay is long.", draft="The pier is short.")
    cli.crawl(directory, toml='exclude = ["/draft*"]')
    assert "/draft*" in cli("show", directory / "draft.html").stderr


def test_anchor_text_reaches_a_page_whose_link_is_not_normalized(cli, serve):
    link = '<a href="/café?utm_source=menu">espresso bar</a>'
    site = serve(
        {
            "/": build_html(f"On the quay there is an {link} that opens early every day."),
            "/caf%C3%A9": build_html("Coffee is served from six."),
        }
    )
    cli.crawl(site.url)
    assert len(cli.search_urls("espresso")) == 2


def test_a_loop_of_meta_refreshes_is_a_failure(cli, serve):
    refresh = '<meta http-equiv="refresh" content="0; url={}">'.format
    site = serve({"/": build_html("The quay.", "/a"), "/a": refresh("/b"), "/b": refresh("/a")})
    assert cli.crawl(site.url).counts == {"indexed": 1, "skipped": 1, "failed": 1}
