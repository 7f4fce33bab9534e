from tests.commands import EXAMPLES
from tests.sites import build_html


def write_site(cli, files):
    """Write `files`, a map of relative path to text, under site/, and return that directory."""
    for name, text in files.items():
        (cli.directory / "site" / name).parent.mkdir(parents=True, exist_ok=True)
        (cli.directory / "site" / name).write_text(text, encoding="utf-8")
    return cli.directory / "site"


def test_the_example_site_is_indexed_in_five_languages(cli):
    result = cli("crawl", EXAMPLES / "crawl.toml", "--index", cli.index)
    assert result.status == 0
    entries = cli.entries().values()
    assert {entry.lang for entry in entries} == {"en", "de", "fr", "zh", "ar"}
    assert all(0 < len(entry.summary) <= 300 for entry in entries)
    assert cli.search_urls("raffle") == []


def test_hidden_files_and_symlinks_out_of_the_directory_are_skipped(cli):
    site = write_site(
        cli, {"A b.HTML": build_html("Kept."), ".git/x.txt": "No.", ".env.txt": "No."}
    )
    (cli.directory / "secret.txt").write_text("No.")
    (site / "out.txt").symlink_to(cli.directory / "secret.txt")
    (site / "env.txt").symlink_to(site / ".env.txt")
    (site / "up").symlink_to(cli.directory)
    (site / "logo.png").write_bytes(b"\x89PNG")
    assert cli.crawl(site).counts == {"indexed": 1, "skipped": 1}
    assert list(cli.entries()) == [(site / "A b.HTML").as_uri()]
    assert cli("show", "site/A b.HTML", "--json").rows[0]["text"] == "Kept."


def test_a_recrawl_applies_file_edits_and_deletions(cli):
    site = write_site(
        cli, {"é.txt": "Amber.", "b/c.txt": "Beryl.", "d.txt": "Coral.", "e.txt": "Jet."}
    )
    flags = ["--base-url", "https://example.org/gems"]
    cli.crawl(site, flags=flags)
    (site / "é.txt").write_text("Cobalt.")
    (site / "b/c.txt").unlink()
    result = cli.crawl(site, flags=flags, toml='exclude = ["*/e.txt"]')
    assert result.counts == {"indexed": 1, "unchanged": 1, "removed": 2}
    assert cli.search_urls("cobalt") == ["https://example.org/gems/%C3%A9.txt"]


def test_an_empty_or_missing_directory_removes_no_entries(cli):
    site = write_site(cli, {f"{n}.txt": f"Note {n}." for n in range(30)})
    cli.crawl(site)
    for file in site.iterdir():
        file.unlink()
    empty_result = cli.crawl(site)
    site.rmdir()
    assert (empty_result.status, cli.crawl(site).status, len(cli.entries())) == (1, 1, 30)


def test_max_pages_counts_files_and_a_recrawl_indexes_the_remainder(cli):
    site = write_site(cli, {f"{n}.txt": f"Note {n}." for n in range(5)})
    assert cli.crawl(site, flags=["--max-pages", 3]).counts == {"indexed": 3}
    assert cli.crawl(site, flags=["--max-pages", 3]).counts == {"indexed": 2, "unchanged": 1}


def test_a_deleted_file_is_removed_after_its_directory_is_renamed(cli):
    site = write_site(cli, {"a.txt": "Amber.", "b.txt": "Beryl."})
    flags = ["--base-url", "http://h/"]
    cli.crawl(site, flags=flags)
    (site / "b.txt").unlink()
    renamed_site = site.rename(cli.directory / "build")
    assert cli.crawl(renamed_site, flags=flags).counts == {"unchanged": 1, "removed": 1}


def test_a_url_collision_or_an_unreadable_seed_file_fails_the_crawl(cli):
    site = write_site(cli, {"x/a.txt": "Amber.", "y/a.txt": "Beryl.", "bad.pdf": "No PDF."})
    result = cli.crawl(site / "x", site / "y", site / "bad.pdf", flags=["--base-url", "http://h/"])
    assert result.status == 1 and "same URL" in result.stderr and "bad.pdf: " in result.stderr
    assert [entry.text for entry in cli.entries().values()] == ["Amber."]
