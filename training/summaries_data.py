"""The examples that the summarizer scripts train and measure on, and the measures that they share.

docs/summarizers.md describes the data directory and credits the sets.
"""

import gzip
import json
import re
import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import pairwise
from pathlib import Path
from statistics import fmean

import snowballstemmer

from gistmill.entry import Budget
from gistmill.page import Page
from gistmill.processors.text import parse_text_blocks
from gistmill.site_profile import Template
from gistmill.summarizers import Document, Summarizer, summarize
from training.content_data import get_site_name

#: Sets whose terms do not allow training.
MEASURED_ONLY = {"temario_pt", "xlsum_tr", "xlsum_zh"}
#: Budgets near each set's own summary length, where that is not 300 characters.
MAX_CHARS = {"gum_en": 400, "klexikon_de": 400, "easc_ar": 750, "temario_pt": 1300, "xlsum_zh": 120}
#: Web pages are the product's own job. The described pages are nine sets of one kind.
DATASET_FACTORS = {"web_en": 2, "described": 0.3}
FOLDS = 5
HASHED_LETTER_COUNT = 25

# The measure has its own words and stems, so that a change to a locale cannot move it.
_WORD = re.compile(r"[\u3040-\u9fff]|(?:(?![\u3040-\u9fff])\w)+")
_SNOWBALL = {
    "ar": "arabic",
    "de": "german",
    "en": "english",
    "es": "spanish",
    "fr": "french",
    "pt": "portuguese",
    "tr": "turkish",
}


@cache
def _get_stemmer(lang: str) -> Callable[[str], str]:
    return cache(snowballstemmer.stemmer(_SNOWBALL[lang]).stemWord) if lang in _SNOWBALL else str


def _count_ngrams(text: str, lang: str) -> tuple[Counter, Counter]:
    stems = [_get_stemmer(lang)(word) for word in _WORD.findall(text.lower())]
    return Counter(stems), Counter(pairwise(stems))


def hash_sentence(text: str) -> str:
    """Return a digest of the first letters of `text`, so that its end may be split differently."""
    letters = "".join(filter(str.isalnum, text.lower()))
    return f"{zlib.crc32(letters[:HASHED_LETTER_COUNT].encode()):08x}"


@dataclass(frozen=True, eq=False)
class Example:
    dataset: str
    #: All examples of a site are in the same fold.
    site: str
    page: Page
    references: tuple[str, ...] = ()
    #: The hashes of its key sentences, or None if it is not labelled.
    key_hashes: frozenset[str] | None = None
    template: Template | None = None

    @property
    def budget(self) -> Budget:
        return Budget(max_chars=MAX_CHARS.get(self.dataset, 300))

    @property
    def fold(self) -> int | None:
        """None if it is never trained on."""
        return None if self.dataset in MEASURED_ONLY else zlib.crc32(self.site.encode()) % FOLDS

    @cached_property
    def document(self) -> Document:
        return Document(self.page, template=self.template)

    @cached_property
    def _reference_bags(self) -> list[tuple[Counter, Counter]]:
        return [_count_ngrams(reference, self.page.lang) for reference in self.references]

    def build_summary(self, summarizer: Summarizer) -> str:
        return summarize(self.document, summarizer, self.budget).text or ""

    def find_key_sentence(self, summary: str) -> dict[str, bool]:
        """Return whether `summary` starts with a key sentence, and whether it includes one."""
        texts = [
            s.text for s in self.document.sentences if hash_sentence(s.text) in self.key_hashes
        ]
        offsets = [summary.find(text[:HASHED_LETTER_COUNT]) for text in texts]
        return {"first": 0 in offsets, "included": max(offsets, default=-1) >= 0}

    def compute_rouge(self, summary: str) -> float:
        """The mean of ROUGE-1 and ROUGE-2 F over the references, times 100."""
        summary_ngrams = _count_ngrams(summary, self.page.lang)
        return 100 * fmean(
            2 * (a & b).total() / (a.total() + b.total() or 1)
            for reference_ngrams in self._reference_bags
            for a, b in zip(summary_ngrams, reference_ngrams, strict=True)
        )


def read_rows(path: Path) -> list[dict]:
    """Return the rows of a JSON Lines file, which may be compressed."""
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as lines:
        return list(map(json.loads, lines))


def load_examples(directory: Path) -> list[Example]:
    """Load the plain texts with reference summaries."""
    # The web_en set is the text of these pages.
    sites = {
        row["id"]: get_site_name(row) for row in read_rows(directory / "pages/wcxb/truth.jsonl")
    }
    examples = []
    for path in sorted(directory.glob("summaries/*.jsonl.gz")):
        dataset = path.name.split(".")[0]
        for row in read_rows(path):
            site = sites[row["id"]] if dataset == "web_en" else str(row["id"])
            page = Page("", parse_text_blocks(row["text"]), row["title"], row["lang"])
            examples.append(Example(dataset, site, page, tuple(row["references"])))
    return examples


def compute_dataset_weights(examples: Iterable[Example]) -> dict[str, float]:
    """The weight of one example of each set.

    A set counts as the square root of its size, times its factor in DATASET_FACTORS.
    """
    sizes = Counter(example.dataset for example in examples)
    return {
        name: DATASET_FACTORS.get(name.partition("/")[0], 1) * size**-0.5
        for name, size in sizes.items()
    }


def compute_scores(
    examples: Iterable[Example], choose: Callable[[Example], Summarizer]
) -> dict[str, float]:
    """Return each measure by set, with the summarizer that `choose` gives for each example.

    The sets of one directory are averaged, and "mean" is that of the sets of plain texts.
    """
    values = defaultdict(lambda: defaultdict(list))
    for example in examples:
        summary, group = example.build_summary(choose(example)), example.dataset.partition("/")[0]
        if example.references:
            values[group][example.dataset].append(example.compute_rouge(summary))
        if example.key_hashes:
            for measure, is_found in example.find_key_sentence(summary).items():
                values[f"{group}: key {measure}"][example.dataset].append(100 * is_found)
    means = {name: fmean(map(fmean, values[name].values())) for name in sorted(values)}
    return means | {"mean": fmean(mean for name, mean in means.items() if "_" in name)}


def print_scores(rows: dict[str, dict[str, float]]) -> None:
    print(f"{'':28}" + "".join(f"{name:>12}" for name in rows))
    for dataset in next(iter(rows.values())):
        print(f"{dataset:28}" + "".join(f"{row[dataset]:12.2f}" for row in rows.values()))
