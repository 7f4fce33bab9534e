import os
import random
import signal
import sys
import threading
import time
from pathlib import Path

import pytest

from gistmill.ingest.indexer import MAX_BACKLOG
from tests.commands import GistmillRunner
from tests.sites import build_html, build_numbered_pages

pytestmark = pytest.mark.skipif(
    sys.platform != "linux", reason="requires signals, rlimits and /proc"
)


def build_page_tree(page_count):
    """Return pages linked as a binary tree, so one lost outlink makes a subtree unreachable."""
    pages = {
        f"/{n}": build_html(
            f"Lock {n} lifts boats.", *(f"/{m}" for m in (2 * n, 2 * n + 1) if m < page_count)
        )
        for n in range(1, page_count)
    }
    return {"/": build_html("The canal.", "/1"), **pages}


def wait_until(condition):
    """Poll every 2 ms, so that a signal arrives close to the request that it waited for."""
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline, "condition is still false after 30 s"
        time.sleep(0.002)


def is_process_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().split()[2] != "Z"
    except OSError:
        return False


def test_twenty_kills_lose_nothing(cli, serve, tmp_path_factory):
    site, rng = serve(build_page_tree(500)), random.Random(7)
    reference_cli = GistmillRunner(tmp_path_factory.mktemp("reference"))
    reference_cli.crawl(site.url)
    site.requests.clear()
    config = cli.write_config(site.url)
    for kill_index in range(20):
        request_count = len(site.requests) + rng.randint(1, 20)
        with cli.start("crawl", config) as crawl:
            if kill_index % 5:
                wait_until(lambda request_count=request_count: len(site.requests) >= request_count)
            time.sleep(rng.uniform(0, 0.02 if kill_index % 5 else 0.6))
            crawl.kill()
    fetched_count = len(set(site.fetched_paths))
    site.requests.clear()
    assert cli.crawl(site.url).counts == {"indexed": 500}
    assert cli.entries() == reference_cli.entries()
    assert len(site.fetched_paths) <= 500 - fetched_count + MAX_BACKLOG + 8


@pytest.mark.parametrize("stop_signal", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_crawl_resumes_with_max_pages_still_exact(cli, serve, stop_signal):
    site, unblock_event = serve(build_numbered_pages(60)), threading.Event()
    site["/20"] = lambda request, page=site["/20"]: unblock_event.wait(60) and page
    with cli.start("crawl", cli.write_config(site.url), "--max-pages", 40) as crawl:
        wait_until(lambda: len(site.fetched_paths) == 40 and len(cli.entries()) >= 30)
        crawl.send_signal(stop_signal)
        _, stderr = crawl.communicate(timeout=20)
    if stop_signal == signal.SIGINT:
        assert (crawl.returncode, stderr) == (
            130,
            "Interrupted. Run the same command to resume.\n",
        )
    unblock_event.set()
    assert cli.crawl(site.url, flags=["--max-pages", 40]).counts == {"indexed": 40}
    assert site.fetched_paths.count("/") == 1 and len(set(site.fetched_paths)) == 40


def test_a_full_disk_stops_the_crawl_and_a_rerun_resumes_it(cli, serve):
    import resource

    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (400_000, 400_000))

    site = serve(build_page_tree(200))
    stopped_result = cli.crawl(site.url, preexec_fn=limit_file_size)
    assert stopped_result.status == 1 and "gistmill.db" in stopped_result.stderr
    assert len(cli.entries()) < 200
    assert cli.crawl(site.url).counts == {"indexed": 200}


def test_the_queue_of_a_deleted_index_is_not_resumed(cli, serve):
    site = serve(build_page_tree(150))
    with cli.start("crawl", cli.write_config(site.url)) as crawl:
        wait_until(lambda: len(site.fetched_paths) > 60)
        crawl.kill()
    for name in ("gistmill.db", "gistmill.db-journal"):
        (cli.directory / name).unlink(missing_ok=True)
    assert cli.crawl(site.url).counts == {"indexed": 150}


FAULTY_PLUGIN = """
import os, pathlib, re, gistmill

@gistmill.hookimpl
def process_page(page):
    print("plugins may print")
    if page.url.endswith("/1"):
        os.abort()
    if page.url.endswith("/2"):
        pathlib.Path("worker.pid").write_text(str(os.getpid()))
        re.match("(a+)+b", "a" * 99)
"""


def test_a_worker_crash_or_timeout_fails_only_that_page(cli, serve):
    (cli.directory / "faulty.py").write_text(FAULTY_PLUGIN)
    site = serve(build_numbered_pages(10))
    result = cli.crawl(site.url, toml='plugins = ["faulty.py"]\npage_timeout = 2')
    assert (result.status, result.counts) == (0, {"indexed": 9, "failed": 2})
    assert "crashed" in cli.get_record(site.url + "1").reason
    assert "over 2 s" in cli.get_record(site.url + "2").reason


def test_workers_exit_when_the_crawl_process_is_killed(cli, serve):
    (cli.directory / "faulty.py").write_text(FAULTY_PLUGIN)
    pid_file = cli.directory / "worker.pid"
    config = cli.write_config(serve(build_numbered_pages(3)).url, toml='plugins = ["faulty.py"]')
    with cli.start("crawl", config) as crawl:
        wait_until(lambda: pid_file.exists() and pid_file.read_text())
        os.kill(crawl.pid, signal.SIGKILL)
    wait_until(lambda: not is_process_running(pid_file.read_text()))
