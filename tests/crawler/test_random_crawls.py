"""Seeded random crawls of a changing site. GISTMILL_TEST_CRAWL_COUNT sets the number of crawls."""

import gzip
import os
import random
import shutil
import time
from datetime import UTC, datetime
from itertools import count

from tests.sites import StubResponse, build_html, build_redirect

CRAWL_COUNT = int(os.environ.get("GISTMILL_TEST_CRAWL_COUNT", 8))
SEED = int(os.environ.get("GISTMILL_TEST_SEED", 1))
FETCH_SETTINGS = "[fetch]\nmax_wait = 0.01\n"
WORDS = [
    "barge",
    "lock",
    "weir",
    "towpath",
    "cargo",
    "rope",
    "mooring",
    "bridge",
    "tunnel",
    "quay",
    "grain",
    "coal",
    "timber",
]


def truncate_gzip(html):
    body = gzip.compress(html.encode())
    headers = {"Content-Encoding": "gzip", "ETag": f'"{hash(html)}"'}
    return StubResponse(body[: len(body) * 3 // 4], headers=headers)


OUTAGES = {
    "503": lambda path, html: StubResponse(status=503),
    "404": lambda path, html: StubResponse(status=404),
    "403": lambda path, html: StubResponse(status=403),
    "empty": lambda path, html: StubResponse(),
    "sign-in page": lambda path, html: build_html(
        f"Please sign in to continue to {path}. Your request id is {time.time_ns()}."
    ),
    "truncated": lambda path, html: truncate_gzip(html),
}


class ChangingSite:
    """Each page's text has one word that no other text has had."""

    def __init__(self, serve, rng):
        self._rng, self._ids = rng, count()
        self.texts = {self._create_path(): self._create_text() for _ in range(16)}
        self.redirects, self.outage = {}, None
        self.server = serve({"*": self._respond})

    def change_pages(self):
        edited, deleted, moved = self._rng.sample(sorted(self.texts), 3)
        self.texts[edited] = self._create_text()
        self.texts[self._create_path()] = self._create_text()
        del self.texts[deleted]
        self.redirects[moved] = self._create_path()
        self.texts[self.redirects[moved]] = self.texts.pop(moved)

    def _create_path(self):
        return f"/page{next(self._ids)}"

    def _create_text(self):
        return f"Item id{next(self._ids)}x is {' '.join(self._rng.choices(WORDS, k=14))}."

    def _respond(self, request):
        path = request.path
        if path in self.redirects:
            return build_redirect(self.redirects[path], 301)
        if path != "/" and path not in self.texts:
            return StubResponse(status=404)
        html = build_html(self.texts.get(path, "The canal is open."), *self.texts, title=path)
        if self.outage:
            return OUTAGES[self.outage](path, html)
        return StubResponse(html, headers={"ETag": f'"{hash(html)}"'})


def get_texts(cli, site):
    entries = cli.entries().items()
    texts = {url.removeprefix(site.server.origin): entry.text for url, entry in entries}
    return {path: text for path, text in texts.items() if path != "/"}


def kill_crawl(cli, site, request_count):
    requests = site.server.requests
    requests.clear()
    with cli.start("crawl", cli.write_config(site.server.url, toml=FETCH_SETTINGS)) as crawl:
        while len(requests) < request_count and crawl.poll() is None:
            time.sleep(0.002)
        crawl.kill()


def update_replica(cli, replica, since):
    for change in cli("changes", "--json", "--since", since, "--index", cli.index).rows:
        replica.pop(change["url"], None)
    replica.update(
        {row["url"]: row for row in cli("export", "--since", since, "--index", cli.index).rows}
    )


def test_outages_lose_no_entry_and_the_index_converges_after_them(cli, serve):
    check_random_crawls(cli, serve)


def check_random_crawls(cli, serve):
    rng = random.Random(SEED)
    site, replica = ChangingSite(serve, rng), {}
    faults = [*OUTAGES, "limit", "kill", "kill", "no search directory"]
    rng.shuffle(faults)

    def crawl(settings=""):
        return cli.crawl(site.server.url, toml=FETCH_SETTINGS + settings)

    since = "2000-01-01T00:00:00Z"
    crawl()
    for round_index in range(CRAWL_COUNT // 2):
        fault, old_texts = faults[round_index % len(faults)], get_texts(cli, site)
        if fault in OUTAGES:
            site.outage = fault
            crawl()
            site.outage = None
            assert get_texts(cli, site) == old_texts, fault
        site.change_pages()
        if fault == "limit":
            crawl(f"max_pages = {rng.randint(2, 12)}")
        elif fault == "kill":
            kill_crawl(cli, site, rng.randint(3, 20))
        elif fault == "no search directory":
            shutil.rmtree(f"{cli.index}.search", ignore_errors="://" in cli.index)
        assert crawl().status == 0, fault

        assert get_texts(cli, site) == site.texts, fault
        for text in {*old_texts.values(), *site.texts.values()}:
            expected_urls = [site.server.origin + p for p, t in site.texts.items() if t == text]
            assert cli.search_urls(f'"{text.split()[1]}"') == expected_urls, fault
        update_replica(cli, replica, since)
        since = datetime.now(UTC).isoformat()
        assert replica == {
            row["url"]: row for row in cli("export", "--duplicates", "--index", cli.index).rows
        }, fault
