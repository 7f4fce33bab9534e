"""Start-up, the commands that work on an index, and the web pages."""

import json
import sys
import time
from functools import partial
from subprocess import DEVNULL, PIPE, Popen
from urllib.parse import quote
from urllib.request import urlopen

from benchmarks.harness import GISTMILL, measure_time, print_row

#: The server scans the index as it starts, while its user opens a browser.
PRELOAD_SECONDS = 4
SMALL, LARGE = "library/colorsys.html", "library/stdtypes.html"


def benchmark_commands(bench):
    directory = bench.get_manual_directory("Python")
    count = bench.crawl(directory, exclude=["*/_sources/*"])["indexed"]
    small, large = directory / SMALL, directory / LARGE
    command_arguments = {
        "`gistmill --help`": ["--help"],
        "`gistmill summarize`, a small page": ["summarize", small],
        "`gistmill search`": ["search", "regular expression"],
        "`gistmill show`": ["show", large],
        "`gistmill status`": ["status"],
        "`gistmill explain`, a large page": ["explain", large.as_uri()],
        "`gistmill compare`, a large page": ["compare", large.as_uri()],
        f"`gistmill export`, {count} entries": ["export", "all.jsonl"],
        f"`gistmill import`, {count} entries": ["import", "all.jsonl", "--index", "copy.db"],
        f"`gistmill resummarize`, {count} entries": ["resummarize"],
    }
    print_row(
        "Python itself, starting",
        *bench.compare_times(partial(bench.run, sys.executable, "-c", "")),
    )
    for work, arguments in command_arguments.items():
        print_row(work, *bench.compare_times(partial(bench.run, *GISTMILL, *arguments)))


def benchmark_web(bench):
    directory = bench.get_manual_directory("Python")
    bench.crawl(directory, exclude=["*/_sources/*"])
    small, large = (quote((directory / page).as_uri()) for page in (SMALL, LARGE))
    paths = {
        "The search API": "api/search?q=regular+expression",
        "The search page": "?q=regular+expression",
        "The list of entries": "browse",
        "A small entry's page": f"entry?url={small}",
        "A large entry's page": f"entry?url={large}",
        "All summarizers on a large entry": f"compare?url={large}",
        "The status page": "status",
    }
    time_web_pages(bench, paths)


def time_web_pages(bench, paths):
    """Print the time of each page's first request, and the median of later ones."""
    command = [*GISTMILL, "serve", "--port", "0", "--json"]
    with Popen(command, cwd=bench.work_directory, stdout=PIPE, stderr=DEVNULL) as server:
        try:
            url = json.loads(server.stdout.readline())["url"]
            time.sleep(PRELOAD_SECONDS)
            for work, path in paths.items():

                def load_page(path=path):
                    urlopen(url + path).read()

                first_time = measure_time(load_page)
                print_row(work, *bench.compare_times(load_page), "its first request", first_time)
        finally:
            server.kill()
