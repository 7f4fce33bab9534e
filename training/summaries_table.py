"""Measure every summarizer variant, and rewrite the table in docs/summarizer-variants.md.

    uv run python -m training.summaries_table scores DATA_DIRECTORY
    uv run python -m training.summaries_table costs DATA_DIRECTORY

Each leaves the other's columns as they are. Variants that need --tagger or --model are skipped
without it.
"""

import argparse
import re
import time
from bisect import bisect_left
from collections.abc import Callable, Iterator
from copy import copy
from dataclasses import replace
from functools import cache
from itertools import accumulate, product
from pathlib import Path
from typing import get_args

from gistmill.analysis.tagger import Tagger
from gistmill.embeddings.onnx_model import EmbeddingModel
from gistmill.entry import DEFAULT_BUDGET, SummarizerSpec
from gistmill.page import Page
from gistmill.summarizers import Document, Summarizer, create_summarizer, summarize
from gistmill.summarizers.fuzzy.summarizer import Fuzzy
from gistmill.summarizers.learned.summarizer import Learned
from gistmill.summarizers.lsa import Selection, Weighting
from training.summaries_data import Example, compute_scores, load_examples
from training.summaries_fuzzy import train_fold_rules, with_rules
from training.summaries_learned import train_fold_models, with_model
from training.summaries_pages import load_all_examples

DOCS = Path(__file__).parents[1] / "docs" / "summarizer-variants.md"
HEADER = """\
| Variant | `lead_bias` | Mean | Web | Mean at 0 | Web at 0 | CPU ms |
|---|--:|--:|--:|--:|--:|--:|
"""
TABLE = re.compile(re.escape(HEADER) + r"((?:\|.*\n)*)")
#: Tried on the summarizers whose default has no bias.
FALLBACK_BIAS = 0.3
PAGE_WORDS = 1000
PAGES = 30
#: A variant is timed over as many of the pages as this much CPU time allows.
SECONDS = 0.5


def iter_variants() -> Iterator[SummarizerSpec]:
    yield from map(SummarizerSpec, ("learned", "lead", "basic", "consensus"))
    yield from (SummarizerSpec("centroid", {"weighting": name}) for name in ("weighted", "tf-idf"))
    yield from (
        SummarizerSpec("graph", {"edges": name}) for name in ("cosine", "overlap", "distortion")
    )
    for kind, weights in product((1, 2), ("plain", "trained")):
        yield SummarizerSpec("fuzzy", {"type": kind, "weights": weights})
    for feature in (*Fuzzy.features, "nouns", "semantic_pivot"):
        yield SummarizerSpec("fuzzy", {"features": [feature]})
    yield SummarizerSpec("fuzzy", {"features": [*Fuzzy.features, "nouns", "semantic_pivot"]})
    for weighting, selection in product(get_args(Weighting), get_args(Selection)):
        yield SummarizerSpec("lsa", {"weighting": weighting, "selection": selection})


def list_required_models(spec: SummarizerSpec) -> list[str]:
    options = {"nouns": "tagger", "root-type": "tagger", "semantic_pivot": "model"}
    return [option for word, option in options.items() if word in str(spec)]


def cache_model_output() -> None:
    """Many variants ask a model about the same sentences, which is most of their cost."""
    Document.sample_evenly = cache(Document.sample_evenly)
    Tagger.find_nouns = _cache_by_document(Tagger.find_nouns)
    EmbeddingModel.embed = _cache_by_document(EmbeddingModel.embed)


def _cache_by_document(method: Callable) -> Callable:
    known = {}

    def call_cached(self: object, document: Document) -> object:
        if document not in known:
            known[document] = method(self, document)
        return known[document]

    return call_cached


def format_score_cells(
    summarizer: Summarizer, examples: list[Example], directory: Path, web_only: bool
) -> list[str]:
    measured = [e for e in examples if e.dataset == "web_en"] if web_only else examples
    bias = summarizer.lead_bias or FALLBACK_BIAS
    cells = [f"{bias:g}"]
    for lead_bias in (bias, 0):
        choose = predict_out_of_fold(
            replace_bias(summarizer, lead_bias), tuple(examples), directory
        )
        actual = compute_scores(measured, choose)
        cells += ["" if web_only else f"{actual['mean']:.1f}", f"{actual['web_en']:.1f}"]
    return cells


def replace_bias(summarizer: Summarizer, lead_bias: float) -> Summarizer:
    # A shallow copy keeps the models and the members that the summarizer has loaded.
    changed = copy(summarizer)
    vars(changed)["lead_bias"] = lead_bias
    return changed


_fold_models = cache(lambda directory: train_fold_models(load_all_examples(directory)))
_fold_rules = cache(lambda examples: train_fold_rules(list(examples), Fuzzy()))


def predict_out_of_fold(
    summarizer: Summarizer, examples: tuple[Example, ...], directory: Path
) -> Callable[[Example], Summarizer]:
    """For each example, the summarizer with weights that were not trained on it."""
    if isinstance(summarizer, Learned):
        folds = {f: with_model(summarizer, model) for f, model in _fold_models(directory).items()}
    elif isinstance(summarizer, Fuzzy) and summarizer.weights == "trained":
        folds = {f: with_rules(summarizer, base) for f, base in _fold_rules(examples).items()}
    else:
        return lambda _: summarizer
    return lambda example: folds[example.fold]


def select_timed_pages(examples: list[Example]) -> list[Page]:
    """Web pages, each cut after the block that reaches PAGE_WORDS."""
    pages = []
    for page in (example.page for example in examples if example.dataset == "web_en"):
        word_counts = list(accumulate(len(block.text.split()) for block in page.blocks))
        if word_counts and word_counts[-1] >= PAGE_WORDS:
            pages.append(
                replace(page, blocks=page.blocks[: bisect_left(word_counts, PAGE_WORDS) + 1])
            )
    return pages[:PAGES]


def format_cost_cell(summarizer: Summarizer, pages: list[Page]) -> str:
    """From blocks to summary and keywords, with the locale's caches warm as in a long crawl."""
    summarize(Document(pages[0]), summarizer, DEFAULT_BUDGET)
    start, done = time.process_time(), 0
    while (spent := time.process_time() - start) < SECONDS:
        _ = summarize(Document(pages[done % len(pages)]), summarizer, DEFAULT_BUDGET).keywords
        done += 1
    return f"{1000 * spent / done:.1f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["scores", "costs"])
    parser.add_argument("data", type=Path, help="the data directory")
    parser.add_argument("--tagger", help="a spaCy model for English")
    parser.add_argument("--model", help="a sentence-embedding model")
    arguments = parser.parse_args()
    examples = load_examples(arguments.data)
    pages = select_timed_pages(examples)
    for page in pages:
        _ = Document(page).tokens
    if arguments.part == "scores":
        cache_model_output()

    known = {
        line[2:].partition(" | ")[0]: line
        for line in TABLE.findall(DOCS.read_text("utf-8"))[0].splitlines()
    }
    table = HEADER
    print(HEADER, end="")
    for spec in iter_variants():
        name = f"`{spec}`"
        cells = [cell.strip() for cell in known.get(name, "|" * 8).split("|")[2:-1]]
        models = {option: getattr(arguments, option) for option in list_required_models(spec)}
        if all(models.values()):
            summarizer = create_summarizer(SummarizerSpec(spec.name, {**spec.options, **models}))
            if arguments.part == "scores":
                cells[:-1] = format_score_cells(
                    summarizer, examples, arguments.data, web_only=bool(models)
                )
            else:
                cells[-1] = format_cost_cell(summarizer, pages)
        row = f"| {name} | {' | '.join(cells)} |\n"
        table += row
        print(row, end="", flush=True)
    DOCS.write_text(TABLE.sub(lambda _: table, DOCS.read_text("utf-8")), "utf-8")


if __name__ == "__main__":
    main()
