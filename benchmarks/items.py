"""The add-on's cost for each item: as a script, with COUNT and MODE, it prints peak megabytes."""

import random
import resource
import sys
from functools import partial

WORDS = [
    "brass",
    "lamp",
    "desk",
    "shade",
    "cord",
    "bulb",
    "switch",
    "base",
    "arm",
    "clamp",
    "light",
    "warm",
    "bright",
    "small",
]
ITEM_COUNT = 10_000


def benchmark_items(bench):
    from benchmarks.harness import print_row  # The spider's process runs this file alone.

    def run_spider(count, mode):
        (bench.work_directory / "items.db").unlink(missing_ok=True)
        return bench.run(sys.executable, __file__, count, mode).strip()

    times = bench.compare_times(*(partial(run_spider, ITEM_COUNT, m) for m in ("addon", "plain")))
    print_row(f"A spider with the add-on, {ITEM_COUNT:,} items", times[0], "without it", times[1])
    for count in (ITEM_COUNT, 10 * ITEM_COUNT):
        print_row(f"Its memory at {count:,} items", f"{run_spider(count, 'addon')} MB")


def main(count, mode):
    from scrapy import Request, Spider
    from scrapy.crawler import AsyncCrawlerProcess

    class Shop(Spider):
        name = "shop"

        async def start(self):
            yield Request("data:,")

        def parse(self, response):
            rng = random.Random(0)
            for number in range(int(count)):
                body = " ".join(f"The {' '.join(rng.sample(WORDS, 9))} is new." for _ in range(3))
                yield {"url": f"https://example.org/{number}", "body": body, "price": number % 90}

    settings = {"LOG_LEVEL": "ERROR", "TELNETCONSOLE_ENABLED": False}
    if mode == "addon":
        mapping = {"url": "url", "text": "body", "fields": ["price"]}
        settings |= {"ADDONS": {"gistmill.Addon": 500}, "GISTMILL_INDEX": "items.db"}
        settings |= {"GISTMILL_ITEM_MAPPING": mapping}
    process = AsyncCrawlerProcess(settings)
    process.crawl(Shop)
    process.start()
    print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1000)


if __name__ == "__main__":
    main(*sys.argv[1:])
