"""Ten times the input should take about ten times the time and memory, and never a hundred."""

import time
import tracemalloc
from functools import partial

import gistmill
from benchmarks.harness import print_row
from gistmill.index.documents import build_document

SHAPES = {
    "paragraphs": lambda n: "".join(
        f"<p>Lock {i} lifts boats by {i % 9} metres." for i in range(n)
    ),
    "words with no full stop": lambda n: (
        "<p>" + "".join(f"lock{i % 999} lifts boats " for i in range(n))
    ),
    "Chinese with no full stop": lambda n: "<p>" + "船闸把船抬高几米" * n,
    "table rows": lambda n: "<table>" + "".join(f"<tr><td>Lock {i}<td>{i % 9} m" for i in range(n)),
    "columns": lambda n: "<table><tr>" + "<th>Lock" * n + "<tr><td>Rise<td>2 m" * n,
    "links": lambda n: "".join(f'<li><a href="/lock/{i}">Lock {i}</a>' for i in range(n)),
}
BASE_SIZE = 5000


def index(body):
    build_document(gistmill.process(body, "https://example.org/"))


def measure_peak_memory(work):
    tracemalloc.start()
    work()
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return f"{peak_bytes / 1e6:.0f} MB"


def benchmark_growth(bench):
    for name, shape in SHAPES.items():
        workloads = [partial(index, shape(n).encode()) for n in (BASE_SIZE, 10 * BASE_SIZE)]
        typical, large = bench.compare_times(*workloads, clock=time.process_time)
        memory = [measure_peak_memory(work) for work in workloads]
        print_row(
            f"{BASE_SIZE:,} {name} ({memory[0]})",
            typical,
            f"ten times as many ({memory[1]})",
            large,
        )
    bench.crawl(bench.get_manual_directory("PostgreSQL"))
    with gistmill.open_index(bench.work_directory / "gistmill.db") as opened:
        words = opened.search("concurrency control")[0].entry.text.split()
        short, long = bench.compare_times(
            *(partial(opened.search, " ".join(words[:n])) for n in (8, 80))
        )
    print_row("A query of 8 words", short, "of 80", long)
