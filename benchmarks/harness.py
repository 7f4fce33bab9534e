"""Timing, inputs and result formatting shared by all benchmarks."""

import json
import os
import shutil
import subprocess
import sys
import time
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import median

GISTMILL = [sys.executable, "-m", "gistmill"]
#: Each real site: its Debian package, and its directory below --manuals.
MANUALS = {
    "Python": ("python3.11-doc", "doc/python3.11/html"),
    "PostgreSQL": ("postgresql-doc-15", "doc/postgresql-doc-15/html"),
    "Debian": ("debian-reference-en, -de, -fr, -ja and -zh-cn", "debian-reference"),
}


class MissingInputError(Exception):
    """An input or a peer is not on this machine."""


@dataclass
class BenchmarkContext:
    work_directory: Path
    manuals: Path
    data: Path | None
    repeat: int
    #: A checkout of another version, to time in the same run.
    baseline: Path | None = None

    def get_manual_directory(self, name):
        package, directory = MANUALS[name]
        if not (self.manuals / directory).is_dir():
            raise MissingInputError(f"Debian's {package}")
        return (self.manuals / directory).resolve()

    def get_data_path(self, path):
        if not self.data:
            raise MissingInputError("--data")
        return self.data / path

    def run(self, *command, is_baseline=False):
        """Run a command in the work directory, and return what it printed."""
        environment = os.environ | ({"PYTHONPATH": str(self.baseline)} if is_baseline else {})
        done = subprocess.run(
            list(map(str, command)), cwd=self.work_directory, env=environment, capture_output=True
        )
        if done.returncode:
            raise SystemExit(f"{command} failed:\n{done.stderr.decode()}")
        return done.stdout.decode()

    def crawl(self, source, *flags, fresh=True, exclude=(), toml="", is_baseline=False):
        """Index a source as gistmill.db, and return the counts."""
        for file in self.work_directory.glob("gistmill.db*") if fresh else ():
            shutil.rmtree(file) if file.is_dir() else file.unlink()
        config = f"start = {json.dumps([str(source)])}\nexclude = {json.dumps(list(exclude))}"
        (self.work_directory / "crawl.toml").write_text(f"{config}\n{toml}")
        return json.loads(
            self.run(*GISTMILL, "crawl", "crawl.toml", "--json", *flags, is_baseline=is_baseline)
        )

    def compare_crawls(self, work, source, peers, **options):
        """Print a crawl's time beside that of each of `peers`, by name, and of the baseline."""
        crawl = partial(self.crawl, source, **options)
        peers = peers | (
            {"the baseline": partial(crawl, is_baseline=True)} if self.baseline else {}
        )
        *peer_times, gistmill_time = self.compare_times(*peers.values(), crawl)
        for name, peer_time in zip(peers, peer_times, strict=True):
            print_row(work, gistmill_time, name, peer_time)

    def measure_index_size(self):
        """Return the bytes of gistmill.db and its search directory."""
        directory = self.work_directory
        return sum(
            f.stat().st_size
            for f in (directory / "gistmill.db", *directory.glob("gistmill.db.search/*"))
        )

    def compare_times(self, *workloads, clock=time.perf_counter):
        """Return each workload's median time. They are interleaved to cancel drift."""
        rounds = [[measure_time(work, clock) for work in workloads] for _ in range(self.repeat)]
        return [median(times) for times in zip(*rounds, strict=True)]


def find_program(name):
    if not (path := shutil.which(name)):
        raise MissingInputError(f"{name} on PATH")
    return path


def measure_time(work, clock=time.perf_counter):
    start_time = clock()
    work()
    return clock() - start_time


def print_row(work, gistmill_time, peer="", peer_time=None):
    """Print a table row. Times are in seconds, and the ratio is `peer_time` / `gistmill_time`."""
    ratio = f"{peer_time / gistmill_time:.2f}" if peer_time else ""
    cells = (work, format_value(gistmill_time), peer, format_value(peer_time), ratio)
    print(f"| {' | '.join(cells)} |", flush=True)


def format_value(value):
    if not isinstance(value, float):
        return value or ""
    return f"{value:.2f} s" if value >= 1 else f"{value * 1000:.3g} ms"
