"""The contract of both frontiers, and the state that crawlers share through Redis."""

import asyncio
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from dataclasses import replace

import pytest

from gistmill.crawler.frontier.base import FetchItem
from gistmill.crawler.frontier.sqlite import SQLiteFrontier
from gistmill.errors import ConfigError, GistmillError
from gistmill.ingest.crawl_run import SeedScope
from tests.servers import Redis, find_free_port, wait_until

START = "https://example.org/"
QUEUE_KEY = FetchItem(START, START).queue_key


def build_items(*paths, **options):
    return [FetchItem(f"{START}{path}", START, **options) for path in paths]


def claim_all(frontier):
    return list(iter(lambda: asyncio.run(frontier.claim(QUEUE_KEY)), None))


def connect(url, scope="scope", **options):
    from gistmill.crawler.frontier.redis import RedisFrontier

    return RedisFrontier(url, scope, **options)


@pytest.fixture
def join_run(redis):
    with ExitStack() as stack:
        yield lambda *scope, **options: stack.enter_context(
            closing(connect(redis.url, *scope, **options))
        )


@pytest.fixture(params=["local", "redis"])
def open_frontier(request, tmp_path):
    if request.param == "local":
        return lambda scope="scope": closing(SQLiteFrontier(tmp_path / "queue", scope))
    url = request.getfixturevalue("redis").url
    return lambda scope="scope": closing(connect(url, scope))


def test_each_key_is_enqueued_once_per_run_and_items_round_trip(open_frontier):
    item = FetchItem(f"{START}é 1", START, depth=3, referrer=START, redirect_chain=(START,))
    with open_frontier() as frontier:
        assert asyncio.run(frontier.add([item, item])) == 1
        assert claim_all(frontier) == [item]
        assert asyncio.run(frontier.get_queue_sizes()) == {QUEUE_KEY: 1}
        asyncio.run(frontier.complete(item))
        assert (asyncio.run(frontier.add([item])), asyncio.run(frontier.get_queue_sizes())) == (
            0,
            {},
        )
        assert asyncio.run(frontier.add([replace(item, kind="deep")])) == 1


def test_items_are_claimed_in_insertion_order(open_frontier):
    with open_frontier() as frontier:
        asyncio.run(frontier.add(build_items("b", "a")))
        assert asyncio.run(frontier.add(build_items(*range(2500)))) == 2500
        assert claim_all(frontier) == build_items("b", "a", *range(2500))


def test_each_seed_and_origin_has_its_own_queue(open_frontier):
    others = [FetchItem("https://example.net/", START), FetchItem(f"{START}b/", f"{START}b/")]
    with open_frontier() as frontier:
        asyncio.run(frontier.add(build_items(1, 2) + others))
        assert asyncio.run(frontier.get_queue_sizes()) == {
            QUEUE_KEY: 2,
            others[0].queue_key: 1,
            others[1].queue_key: 1,
        }
        assert [asyncio.run(frontier.claim(item.queue_key)) for item in others] == others


def test_an_item_consumes_the_page_quota_once(open_frontier):
    a, b, c = build_items("a", "b", "c")
    with open_frontier() as frontier:
        asyncio.run(frontier.add([a, b, c]))
        assert [asyncio.run(frontier.consume_page_quota(item, 2)) for item in (a, a, b, c, a)] == [
            1,
            1,
            1,
            0,
            1,
        ]
        asyncio.run(frontier.get_queue_sizes())
        assert frontier.get_fetch_counts() == {START: 2}


def test_the_rate_limiter_enforces_intervals_and_pauses(open_frontier):
    with open_frontier() as frontier:
        assert asyncio.run(frontier.rate_limiter.reserve("a", 3600)) == 0
        assert 3000 < asyncio.run(frontier.rate_limiter.reserve("a", 3600)) <= 3600
        assert (
            asyncio.run(frontier.rate_limiter.reserve("a", 0))
            == asyncio.run(frontier.rate_limiter.reserve("b", 3600))
            == 0
        )
        asyncio.run(frontier.rate_limiter.pause("a", 7200))
        asyncio.run(frontier.rate_limiter.pause("a", 1))
        assert 6600 < asyncio.run(frontier.rate_limiter.reserve("a", 0)) <= 7200


def test_only_an_unfinished_run_is_resumed(open_frontier):
    seed_scope = SeedScope((START,), "an error")
    with open_frontier() as first:
        asyncio.run(first.add(build_items("a", "b")))
        asyncio.run(first.set_seed_scope(START, seed_scope))
        asyncio.run(first.complete(claim_all(first)[0]))
    with open_frontier() as second:
        assert second.run_id == first.run_id
        assert (claim_all(second), asyncio.run(second.get_seed_scopes())) == (
            build_items("b"),
            {START: seed_scope},
        )
        with pytest.raises(ZeroDivisionError), second.lock_for_commit():
            raise ZeroDivisionError
    with open_frontier() as third, third.lock_for_commit() as is_first:
        assert (third.run_id, is_first) == (first.run_id, True)
    with open_frontier() as fourth:
        assert fourth.run_id != first.run_id
        assert (
            asyncio.run(fourth.add(build_items("a"))),
            asyncio.run(fourth.get_seed_scopes()),
        ) == (1, {})
    with open_frontier("another scope") as other:
        assert (other.run_id == fourth.run_id, asyncio.run(other.get_queue_sizes())) == (False, {})


def test_concurrent_crawlers_share_one_run_its_items_and_its_quota(redis):
    all_items, barrier = build_items(*range(300)), threading.Barrier(6)

    def crawl(_):
        barrier.wait()
        with closing(connect(redis.url)) as frontier:
            added, claimed = asyncio.run(frontier.add(all_items)), claim_all(frontier)
            fetch_counts = sum(
                asyncio.run(frontier.consume_page_quota(item, 100)) for item in claimed
            )
            for item in claimed:
                asyncio.run(frontier.complete(item))
            return frontier.run_id, added, claimed, fetch_counts

    with ThreadPoolExecutor(6) as threads:
        runs, added, claimed, fetch_counts = zip(*threads.map(crawl, range(6)), strict=True)
    assert (len(set(runs)), sum(added), sum(fetch_counts)) == (1, 300, 100)
    assert sorted(item.url for batch in claimed for item in batch) == sorted(
        j.url for j in all_items
    )


def test_rate_limits_are_shared_between_crawlers(join_run):
    one, other = join_run(), join_run()
    asyncio.run(one.rate_limiter.pause("b", 3600))
    assert [
        asyncio.run(one.rate_limiter.reserve("a", 3600)) > 0,
        asyncio.run(other.rate_limiter.reserve("a", 3600)) > 0,
        asyncio.run(other.rate_limiter.reserve("b", 0)) > 0,
    ] == [0, 1, 1]


def test_a_running_crawler_renews_its_lease(join_run):
    slow, competitor = join_run(lease=5), join_run(lease=5)
    asyncio.run(slow.add(build_items("a")))
    assert claim_all(slow) == build_items("a")
    for _ in range(28):
        time.sleep(0.25)
        assert asyncio.run(competitor.claim(QUEUE_KEY)) is None


def test_an_item_that_two_crawlers_complete_counts_once(join_run):
    stalled, successor = join_run(lease=3600), join_run(lease=0.05)
    asyncio.run(stalled.add(build_items("a")))
    [item] = claim_all(stalled)
    assert wait_until(lambda: asyncio.run(successor.claim(QUEUE_KEY))) == item
    asyncio.run(successor.add(build_items("b")))
    asyncio.run(successor.complete(item))
    asyncio.run(stalled.complete(item))
    assert asyncio.run(successor.get_queue_sizes()) == {QUEUE_KEY: 1}


def test_the_commit_lock_is_exclusive(join_run):
    first, second = join_run(), join_run()
    asyncio.run(first.set_seed_scope(START, SeedScope((START,))))

    def finish():
        with second.lock_for_commit() as is_first:
            return is_first

    with ThreadPoolExecutor(1) as thread:
        with first.lock_for_commit():
            waiting = thread.submit(finish)
            time.sleep(0.5)
            assert not waiting.done()
        assert waiting.result() is False
    assert asyncio.run(second.get_seed_scopes()) == {START: SeedScope((START,))}


def test_the_commit_lock_is_released_when_its_holder_is_killed(join_run, redis):
    successor = join_run()
    script = f"""
import os
from gistmill.crawler.frontier.redis import RedisFrontier
with RedisFrontier({redis.url!r}, "scope", lease=1).lock_for_commit() as is_first:
    os._exit(9 if is_first else 0)
"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == 9
    with successor.lock_for_commit() as is_first:
        assert is_first


def test_a_crawler_from_a_finished_run_cannot_modify_the_next_run(join_run):
    straggler, finisher = join_run(), join_run()
    with finisher.lock_for_commit():
        pass
    fresh = join_run()
    asyncio.run(fresh.add(build_items("a")))
    assert (
        asyncio.run(straggler.add(build_items("b"))),
        asyncio.run(straggler.get_queue_sizes()),
        asyncio.run(straggler.claim(QUEUE_KEY)),
    ) == (0, {}, None)
    with straggler.lock_for_commit() as is_first:
        assert not is_first
    assert claim_all(fresh) == build_items("a")


def test_every_key_of_a_finished_run_expires(join_run, redis):
    from redis import from_url

    frontier = join_run()
    asyncio.run(frontier.add(build_items("a", "b")))
    asyncio.run(frontier.set_seed_scope(START, SeedScope()))
    asyncio.run(frontier.rate_limiter.reserve("a", 1))
    asyncio.run(frontier.rate_limiter.pause("a", 1))
    for item in claim_all(frontier):
        asyncio.run(frontier.consume_page_quota(item, 9))
        asyncio.run(frontier.complete(item))
    with frontier.lock_for_commit():
        pass
    with from_url(redis.url) as client:
        assert {client.ttl(key) > 0 for key in client.scan_iter()} == {True}


def test_lost_redis_writes_are_detected(join_run, redis):
    frontier = join_run()
    asyncio.run(frontier.add(build_items("a")))
    [item] = claim_all(frontier)
    redis.stop()
    [log] = redis.directory.rglob("*.incr.aof")
    before = log.read_bytes()
    redis.start()
    asyncio.run(frontier.add(build_items("b")))
    redis.stop()
    log.write_bytes(before)  # As after a power cut.
    redis.start()
    with pytest.raises(GistmillError, match="lost part of this crawl's queue"):
        asyncio.run(frontier.complete(item))
    successor = join_run(lease=0.05)
    assert wait_until(lambda: asyncio.run(successor.claim(QUEUE_KEY))) == item


def test_the_password_comes_from_the_environment_and_is_never_shown(monkeypatch):
    password = "s3cr3t@/%41#?"
    monkeypatch.setenv("PASSWORD", password)
    with Redis("--requirepass", password) as server:
        connect(server.url.replace("//", "//:${PASSWORD}@")).close()
        for url, cause in [
            (server.url.replace("//", "//:wrong-s3cr3t@"), "requires a valid password"),
            (server.url, "requires a valid password"),
            (
                f"redis://:${{PASSWORD}}@127.0.0.1:{find_free_port()}",
                "cannot reach redis://127.0.0.1",
            ),
            ("redis://:s3cr3t@127.0.0.1:port", "frontier must be"),
            ("redis://127.0.0.1?password=s3cr3t", "frontier must be"),
        ]:
            with pytest.raises(GistmillError, match=cause) as raised:
                connect(url)
            assert "s3cr3t" not in str(raised.value)
        with pytest.raises(ConfigError, match="UNSET is not set"):
            connect(server.url.replace("//", "//:${UNSET}@"))


def test_tls_is_verified(authority):
    (ca, pem), port = authority, find_free_port()
    tls = ["--tls-cert-file", pem, "--tls-key-file", pem, "--tls-auth-clients", "no"]
    with Redis("--tls-port", port, *tls):
        connect(f"rediss://127.0.0.1:{port}/0?ssl_ca_certs={ca}").close()
        with pytest.raises(GistmillError, match="certificate verify failed"):
            connect(f"rediss://127.0.0.1:{port}/0")


def test_a_run_is_sealed_only_when_it_is_drained_and_then_accepts_no_item(join_run):
    first, second = join_run(), join_run()
    asyncio.run(second.add(build_items("a")))
    assert not asyncio.run(first.seal())
    [item] = claim_all(second)
    assert not asyncio.run(first.seal())
    asyncio.run(second.complete(item))
    assert asyncio.run(first.seal())
    assert asyncio.run(second.add(build_items("a", repeat_id="verification"))) == 0
    assert (claim_all(second), asyncio.run(second.seal())) == ([], True)
