"""Three crawlers beside one, and what a page costs: uv run python -m benchmarks.cluster

It needs Linux, the cluster extra, and opensearch and redis-server on PATH.
"""

import argparse
import asyncio
import json
import os
import resource
import shutil
import socket
import subprocess
import tempfile
import threading
import time
from contextlib import closing
from pathlib import Path

import redis
from aiohttp import web

import gistmill
from benchmarks.harness import GISTMILL, MANUALS
from benchmarks.serving import build_synthetic_page, load_paragraphs
from gistmill.crawler.frontier.base import FetchItem
from gistmill.crawler.frontier.redis import RedisFrontier
from tests.servers import OpenSearch, Redis, send_request

HOSTS, CRAWLERS, IN_FLIGHT = 20, 3, 16
#: Seconds. Slow enough that three crawlers and their servers on two cores still mostly wait.
DELAY = 0.4
#: Enough URLs that Redis's fixed costs do not show.
SAMPLE_URL_COUNT = 50_000


class Hosts:
    """Sites on loopback ports, which all respond after the same `delay`."""

    def __init__(self, pages, paragraphs):
        self.delay, self.fetches = 0, 0
        self._pages, self._paragraphs = pages, paragraphs
        self._listeners = [socket.create_server(("127.0.0.1", 0)) for _ in range(HOSTS)]
        self._ports = [listener.getsockname()[1] for listener in self._listeners]
        self.urls = [f"http://127.0.0.1:{port}/" for port in self._ports]
        threading.Thread(target=lambda: asyncio.run(self._serve()), daemon=True).start()

    async def _serve(self):
        runner = web.ServerRunner(web.Server(self._handle_request, access_log=None))
        await runner.setup()
        for listener in self._listeners:
            await web.SockSite(runner, listener).start()
        await asyncio.Event().wait()

    async def _handle_request(self, request):
        await asyncio.sleep(self.delay)
        if not (name := request.path[1:] or "0").isdigit():
            return web.Response(status=404)
        self.fetches += 1
        own = self._paragraphs[self._ports.index(request.url.port) :: HOSTS]
        page = build_synthetic_page(int(name), self._pages, own)
        return web.Response(text=page, content_type="text/html")


def crawl(hosts, directory, count, **locations):
    """The seconds until the last of some crawlers has ended."""
    config = {"start": hosts.urls, "workers": 1, "fetch.concurrency": IN_FLIGHT, **locations}
    (directory / "crawl.toml").write_text(
        "".join(f"{k} = {json.dumps(config[k])}\n" for k in config)
    )
    hosts.fetches, start_time = 0, time.perf_counter()
    command = [*GISTMILL, "crawl", directory / "crawl.toml"]
    crawls = [subprocess.Popen(command, stderr=subprocess.PIPE, text=True) for _ in range(count)]
    errors = [item.communicate()[1] for item in crawls]
    if any(item.returncode for item in crawls):
        raise SystemExit("".join(errors))
    return time.perf_counter() - start_time


def load_entries(location):
    with gistmill.open_index(location) as index:
        return list(index.entries(duplicates=True))


def get_cpu_seconds(**servers):
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    seconds = {"crawlers and their workers": usage.ru_utime + usage.ru_stime}
    for name, server in servers.items():
        user, system = Path(f"/proc/{server.process.pid}/stat").read_text().split()[13:15]
        seconds[name] = (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")
    return seconds


def measure_index_bytes(location):
    for step in ("_flush", "_forcemerge?max_num_segments=1", "_flush", "_refresh"):
        send_request(f"{location}/{step}", "POST")
    return send_request(f"{location}/_stats/store")["_all"]["primaries"]["store"]["size_in_bytes"]


async def measure_redis_bytes(url):
    """Memory for a URL of 80 characters while it waits, and once it is done."""
    start = "https://www.example.org/"
    urls = [f"{start}{n}".ljust(80, "x") for n in range(SAMPLE_URL_COUNT)]
    items = [FetchItem(item, start, depth=5, referrer=urls[0]) for item in urls]
    with redis.from_url(url) as client, closing(RedisFrontier(url, "measured")) as frontier:

        def measure_memory():
            keys = client.scan_iter("gistmill:measured*")
            return sum(client.memory_usage(key, samples=0) for key in keys) / len(items)

        await frontier.add(items)
        queued_bytes = measure_memory()
        while item := await frontier.claim(items[0].queue_key):
            await frontier.complete(item)
        return queued_bytes, measure_memory()


def measure_cluster(hosts, delay, directory, opensearch, queue):
    def print_row(name, value):
        print(f"| {name} | {value} |", flush=True)

    print("| Measure | Result |\n|---|--:|")
    crawl(hosts, directory, 1, index="embedded.db")
    expected = load_entries(directory / "embedded.db")
    pages, hosts.delay = len(expected), delay
    print_row("Pages", f"{pages:,} on {HOSTS} hosts that respond in {delay:g} s")
    print_row(
        "Text of a page", f"{sum(len(entry.text) for entry in expected) / pages:,.0f} characters"
    )
    one = crawl(hosts, directory, 1, index=f"{opensearch.url}/one", frontier=queue.url)
    print_row(f"One crawler, {IN_FLIGHT} requests in flight", f"{one:.1f} s")
    # Costs come from the second crawl, when OpenSearch's code has been compiled.
    location, before = f"{opensearch.url}/many", get_cpu_seconds(OpenSearch=opensearch, Redis=queue)
    many = crawl(hosts, directory, CRAWLERS, index=location, frontier=queue.url)
    after = get_cpu_seconds(OpenSearch=opensearch, Redis=queue)
    print_row(f"{CRAWLERS} crawlers", f"{many:.1f} s, {many / one:.1%} of one")
    print_row("Their fetches of pages", f"{hosts.fetches:,}")
    print_row(
        "Their entries equal an embedded crawl's",
        "yes" if load_entries(location) == expected else "NO",
    )
    for name in after:
        print_row(f"CPU a page: {name}", f"{1000 * (after[name] - before[name]) / pages:.2f} ms")
    print_row("Index, a page", f"{measure_index_bytes(location) / pages:,.0f} bytes")
    waiting, done = asyncio.run(measure_redis_bytes(queue.url))
    print_row("Redis, a waiting URL", f"{waiting:.0f} bytes")
    print_row("Redis, a finished URL", f"{done:.0f} bytes")


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.cluster", description=__doc__)
    parser.add_argument("--pages", type=int, default=10_000, help="on all hosts together")
    parser.add_argument("--delay", type=float, default=DELAY, help="seconds for a host to respond")
    parser.add_argument("--manuals", type=Path, default=Path("/usr/share"))
    arguments = parser.parse_args()
    if not (shutil.which("opensearch") and shutil.which("redis-server")):
        parser.error("opensearch and redis-server must be on PATH; see docs/cluster.md")
    package, manual = MANUALS["Python"]
    if not (paragraphs := load_paragraphs(arguments.manuals / manual)):
        parser.error(f"the pages are made from Debian's {package}, which is not installed")
    hosts = Hosts(arguments.pages // HOSTS, paragraphs)
    with tempfile.TemporaryDirectory() as directory, OpenSearch("") as opensearch, Redis() as queue:
        measure_cluster(hosts, arguments.delay, Path(directory), opensearch, queue)


if __name__ == "__main__":
    main()
