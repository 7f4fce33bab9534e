"""Whole jobs, by the wall clock, from the command's start to its exit."""

import json
import os
import shutil
import subprocess
import sys
from functools import partial
from pathlib import Path

import certifi
import trustme

import gistmill
from benchmarks import peers
from benchmarks.harness import MissingInputError, find_program, print_row
from benchmarks.serving import load_paragraphs, serve_site

PEER_NAMES = {"links": "`CrawlSpider`, links only", "stack": "with trafilatura, sumy and FTS5"}
REACT_BUILD = Path(__file__).parents[1] / "tests/crawler/react_site/dist"
RENDERED_PAGE_COUNT = 40


def run_spider(bench, url, mode):
    (bench.work_directory / "addon.db").unlink(missing_ok=True)
    return int(bench.run(sys.executable, peers.__file__, url, mode))


def benchmark_sites(bench):
    for name, modes in (("Python", ["links"]), ("PostgreSQL", ["links", "stack"])):
        with serve_site(bench.get_manual_directory(name)) as url:
            peer_commands = {
                PEER_NAMES[mode]: partial(run_spider, bench, url, mode) for mode in modes
            }
            bench.compare_crawls(f"Crawl the {name} manual", url, peer_commands)
        with gistmill.open_index(bench.work_directory / "gistmill.db") as index:
            text_size = sum(len(entry.text.encode()) for entry in index.entries(duplicates=True))
        print_row(
            "Its index's size over its text's", f"{bench.measure_index_size() / text_size:.2f}"
        )


def benchmark_networks(bench):
    authority, directory = trustme.CA(), bench.get_manual_directory("PostgreSQL")
    certificate, ca_bundle = bench.work_directory / "server.pem", bench.work_directory / "ca.pem"
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(certificate)
    ca_bundle.write_bytes(Path(certifi.where()).read_bytes() + authority.cert_pem.bytes())
    for work, options in (
        ("PostgreSQL's over https, a connection per page", {"certificate": certificate}),
        ("PostgreSQL's with 50 ms of latency", {"latency": 0.05}),
    ):
        with serve_site(directory, **options) as url:
            peer_commands = {PEER_NAMES["links"]: partial(run_spider, bench, url, "links")}
            # A stock spider has eight requests in flight.
            toml = f'[fetch]\nper_host = 8\nca_bundle = "{ca_bundle}"'
            bench.compare_crawls(work, url, peer_commands, toml=toml)


def benchmark_rendering(bench):
    find_program("chromium")
    if not REACT_BUILD.exists():
        raise MissingInputError(f"`npm ci && npm run build` in {REACT_BUILD.parent}")
    site = shutil.copytree(REACT_BUILD, bench.work_directory / "site")
    paragraphs = load_paragraphs(bench.get_manual_directory("Python"))
    names = ["index.html", *(f"{number}.html" for number in range(1, RENDERED_PAGE_COUNT))]
    (site / "api").mkdir()
    for number, name in enumerate(names):
        page = {
            "title": name,
            "paragraphs": paragraphs[5 * number : 5 * number + 5],
            "links": names,
        }
        (site / "api" / name).write_text(json.dumps(page))
        (site / name).write_bytes((REACT_BUILD / "index.html").read_bytes())
    with serve_site(site) as url:
        start = url + names[0]
        crawl = partial(bench.crawl, start, toml='[fetch]\nrender = "auto"')
        peer = partial(run_spider, bench, start, "playwright")
        assert crawl()["indexed"] == len(names) <= peer()
        gistmill_time, peer_time = bench.compare_times(crawl, peer)
    print_row(
        f"Render a React site of {len(names)} pages",
        gistmill_time,
        "scrapy-playwright, links only",
        peer_time,
    )


def benchmark_recrawl(bench):
    for name in ("Python", "PostgreSQL"):
        with serve_site(bench.get_manual_directory(name)) as url:
            first, again = bench.compare_times(
                partial(bench.crawl, url), partial(bench.crawl, url, fresh=False)
            )
        print_row(f"Recrawl the unchanged {name} manual", again, "its first crawl", first)


def benchmark_directory(bench):
    pagefind = find_program("pagefind")
    for name in ("Python", "PostgreSQL"):
        site = bench.work_directory / name
        for file in bench.get_manual_directory(name).rglob(
            "*.html"
        ):  # Pagefind reads nothing else.
            copy = site / file.relative_to(bench.get_manual_directory(name))
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(file, copy)
        peer = partial(bench.run, pagefind, "--site", site, "--output-path", "pagefind")
        bench.compare_crawls(f"Index the {name} manual's directory", site, {"Pagefind": peer})


def benchmark_warc(bench):
    wget = [find_program("wget"), "-q", "-r", "-l", "inf", "--no-proxy", "--delete-after"]
    with serve_site(bench.get_manual_directory("Python")) as url:
        subprocess.run([*wget, "--warc-file=site", url], cwd=bench.work_directory, check=False)
    crawls = [partial(bench.crawl, "site.warc.gz", "--workers", count) for count in (2, 1)]
    two, one = bench.compare_times(*crawls)
    print_row(
        f"A WARC of the Python manual, two workers on {os.cpu_count()} cores",
        two,
        "one worker",
        one,
    )


def benchmark_addon(bench):
    with serve_site(bench.get_manual_directory("PostgreSQL")) as url:
        gistmill_time, peer_time = bench.compare_times(
            *(partial(run_spider, bench, url, mode) for mode in ("addon", "links"))
        )
    print_row(
        "`CrawlSpider` with the add-on, PostgreSQL manual", gistmill_time, "without it", peer_time
    )
