"""The mean reciprocal rank of the first right page in ten hits, for terms from a manual's index."""

import json
import re
from functools import partial
from statistics import mean, median

import lxml.html

import gistmill
from benchmarks.harness import measure_time, print_row

BASE = "https://manual.example/"
MODEL = "Xenova/all-MiniLM-L6-v2"


def load_docbook_terms(directory):
    """Each top-level term of a DocBook index, with the pages that it points to."""
    terms = lxml.html.parse(directory / "bookindex.html").xpath('//div[@class="indexdiv"]/dl/dt')
    return [
        (term.text.strip(" ,\n"), {link.partition("#")[0] for link in links})
        for term in terms
        if (links := term.xpath('a[@class="indexterm"]/@href')) and term.text
    ]


def compute_reciprocal_rank(hits, expected_pages):
    expected_urls = {BASE + page.removesuffix("index.html") for page in expected_pages}
    urls = (hit.url.removesuffix("index.html") for hit in hits)
    return next((1 / rank for rank, url in enumerate(urls, 1) if url in expected_urls), 0)


def swap_inner_letters(term):
    """Swap the middle two letters of the longest word."""
    word = max(re.findall(r"[^\W\d_]+", term), key=len, default="")
    index = len(word) // 2
    swapped = word[: index - 1] + word[index - 1 : index + 1][::-1] + word[index + 1 :]
    return term.replace(word, swapped, 1) if len(word) > 3 else term


def truncate_term(term):
    return term[:-3] if len(term) > 5 else term


VARIANTS = {"as they are": str, "misspelled": swap_inner_letters, "unfinished": truncate_term}


def benchmark_relevance(bench):
    queries = {
        "Python": json.loads(bench.get_data_path("queries/python.json").read_text()),
        "PostgreSQL": load_docbook_terms(bench.get_manual_directory("PostgreSQL")),
    }
    for name, terms in queries.items():
        exclude = ["*/genindex*", "*/_sources/*", "*/bookindex.html"]
        bench.crawl(bench.get_manual_directory(name), "--base-url", BASE, exclude=exclude)
        with gistmill.open_index(bench.work_directory / "gistmill.db") as index:
            for variant, modify_term in VARIANTS.items():
                score = mean(
                    compute_reciprocal_rank(index.search(modify_term(term)), expected_pages)
                    for term, expected_pages in terms
                )
                print_row(f"{len(terms):,} terms of the {name} manual, {variant}", f"{score:.3f}")


def benchmark_model(bench):
    """The cost of `[search] model`, for a crawl and for a query."""
    directory = bench.get_manual_directory("Python") / "tutorial"
    queries = [
        term for term, _ in json.loads(bench.get_data_path("queries/python.json").read_text())
    ]
    crawl_times, query_times = [], []
    for toml in (f'search.model = "{MODEL}"', ""):
        crawl_times.append(measure_time(partial(bench.crawl, directory, toml=toml)))
        with gistmill.open_index(bench.work_directory / "gistmill.db") as index:
            query_times.append(median(measure_time(partial(index.search, q)) for q in queries))
    print_row("Index the Python tutorial with a model", crawl_times[0], "without", crawl_times[1])
    print_row("Search it with a model, median", query_times[0], "without", query_times[1])
