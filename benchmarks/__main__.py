"""Time gistmill beside its peers, in one run: uv run --group peers python -m benchmarks"""

import argparse
import os
import tempfile
from pathlib import Path

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

from benchmarks import crawling, growth, interfaces, items, pages, relevance, scale
from benchmarks.harness import BenchmarkContext, MissingInputError

SECTIONS = {
    "crawl": crawling.benchmark_sites,
    "networks": crawling.benchmark_networks,
    "rendering": crawling.benchmark_rendering,
    "recrawl": crawling.benchmark_recrawl,
    "directory": crawling.benchmark_directory,
    "warc": crawling.benchmark_warc,
    "addon": crawling.benchmark_addon,
    "items": items.benchmark_items,
    "pages": pages.benchmark_saved_pages,
    "formats": pages.benchmark_formats,
    "summarizers": pages.benchmark_summarizers,
    "scripts": pages.benchmark_scripts,
    "commands": interfaces.benchmark_commands,
    "web": interfaces.benchmark_web,
    "growth": growth.benchmark_growth,
    "relevance": relevance.benchmark_relevance,
    "model": relevance.benchmark_model,
    "scale": scale.benchmark_scale,
}


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("sections", nargs="*", help=f"any of {', '.join(SECTIONS)}; default all")
    parser.add_argument("--data", type=Path, help="the directory of reference sets")
    parser.add_argument("--manuals", type=Path, default=Path("/usr/share"))
    parser.add_argument("--baseline", type=Path, help="a checkout of another version to time too")
    parser.add_argument("--repeat", type=int, default=3, help="runs of each; the median counts")
    arguments = parser.parse_args()
    if unknown := set(arguments.sections) - SECTIONS.keys():
        parser.error(f"no such section: {', '.join(unknown)}")
    print("| Work | gistmill | Beside | Theirs | Ratio |\n|---|--:|---|--:|--:|")
    for name in arguments.sections or SECTIONS:
        with tempfile.TemporaryDirectory() as scratch:
            bench = BenchmarkContext(
                Path(scratch),
                arguments.manuals,
                arguments.data,
                arguments.repeat,
                arguments.baseline,
            )
            try:
                SECTIONS[name](bench)
            except MissingInputError as missing:
                print(f"| {name}: not run, it needs {missing} | | | | |", flush=True)


if __name__ == "__main__":
    main()
