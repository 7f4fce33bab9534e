"""Crawl and search 100,000 pages, which are made of the Python manual's paragraphs."""

import json
import random
import shutil
import sys
from functools import partial
from statistics import median, quantiles

from benchmarks.harness import GISTMILL, measure_time, print_row
from benchmarks.interfaces import time_web_pages
from benchmarks.serving import load_paragraphs, serve_site

PAGE_COUNT = 100_000
#: Runs a command, and prints the peak memory of its largest process, in kB on Linux.
PEAK_MEMORY_SCRIPT = """import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"""
#: Prints the seconds that each query of a JSON file takes on an index.
SEARCH_SCRIPT = """import gistmill, json, sys, time
index = gistmill.open_index(sys.argv[1])
for query in json.load(open(sys.argv[2])):
    start = time.perf_counter()
    index.search(query)
    print(time.perf_counter() - start)"""


def build_keyword_queries(paragraphs):
    """One to four words of running text, so each word comes as often as it does in the pages."""
    rng = random.Random(1)
    for number in range(400):
        words = rng.choice(paragraphs).split()
        start = rng.randrange(len(words))
        query = " ".join(words[start : start + rng.randint(1, 4)])
        yield {0: f'"{query}"', 1: f"{query[:5]}*", 2: query + "x"}.get(number % 20, query)


def measure_peak_memory(bench, *arguments):
    kilobytes = int(bench.run(sys.executable, "-c", PEAK_MEMORY_SCRIPT, *GISTMILL, *arguments))
    return f"{kilobytes / 1000:.0f} MB"


def benchmark_scale(bench):
    with serve_site(bench.get_manual_directory("Python"), PAGE_COUNT) as url:
        crawl = partial(measure_peak_memory, bench, "crawl", url)
        seconds = measure_time(lambda: print_row("Crawl 100,000 pages: peak memory", crawl()))
        print_row("Crawl 100,000 pages", seconds)
        if bench.baseline:
            bench.run(*GISTMILL, "crawl", url, "--index", "baseline.db", is_baseline=True)
    benchmark_large_index(bench)


def benchmark_large_index(bench):
    time_searches(bench)
    search = partial(bench.run, *GISTMILL, "search", "regular expression")
    print_row("`gistmill search`", *bench.compare_times(search))
    shutil.rmtree(bench.work_directory / "gistmill.db.search")
    print_row("Rebuild the search directory", measure_time(search))
    for arguments in ("changes", "export --format sections", "export --format llms"):
        print_row(f"`{arguments}`: peak memory", measure_peak_memory(bench, *arguments.split()))
    paths = {
        "The search page": "?q=regular+expression",
        "The list of entries": "browse",
        "The list, filtered by URL": "browse?url=12",
        "The status page": "status",
        "All summarizers on a sample of ten": "compare",
    }
    time_web_pages(bench, paths)


def time_searches(bench):
    questions = bench.get_data_path("questions/so_python/queries.jsonl").read_text().splitlines()
    queries = [json.loads(line)["query"] for line in questions[:200]]
    queries += build_keyword_queries(load_paragraphs(bench.get_manual_directory("Python")))
    random.Random(0).shuffle(queries)
    (bench.work_directory / "queries.json").write_text(json.dumps(queries))

    def measure_queries(name, is_baseline=False):
        command = (sys.executable, "-c", SEARCH_SCRIPT, name, "queries.json")
        times = list(map(float, bench.run(*command, is_baseline=is_baseline).split()))
        return median(times), quantiles(times, n=20)[-1]

    baseline_times = measure_queries("baseline.db", True) if bench.baseline else (None, None)
    for name, own_time, baseline_time in zip(
        ("median", "95th percentile"), measure_queries("gistmill.db"), baseline_times, strict=True
    ):
        print_row(f"Search, {name}", own_time, "the baseline" * bool(baseline_time), baseline_time)
