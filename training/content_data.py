"""Load the labelled pages, derive a label for each block, and score extracted text."""

import gzip
import json
import re
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import mean
from urllib.parse import urlsplit

import numpy as np

from gistmill.page import Response
from gistmill.processors.html.boilerplate import strip_boilerplate
from gistmill.processors.html.classifier.features import Features, extract_features
from gistmill.processors.html.metadata import extract_metadata
from gistmill.processors.html.tree import parse_html
from training.content_variants import build_plain_variant

TOKEN = re.compile(r"[\u3040-\u9fff]|[^\W\u3040-\u9fff]+")
#: N-grams of this size rarely match by chance.
SHINGLE = 4
#: A page's true text weighs about 1. A long page with a short true text must not outweigh the rest.
MAX_PAGE_WEIGHT = 1.7
MAX_BLOCK_WEIGHT = 0.2
#: A page has about six phrases, which together weigh as much as a true text.
PHRASE_WEIGHT = 0.17
#: The smallest set has the most exact labels.
DATASET_WEIGHTS = {"zyte": 3}
PLAIN_COPY_WEIGHT = 0.15


@dataclass
class Example:
    dataset: str
    site: str
    truth: dict
    texts: list[str]
    #: None for a page with no text.
    features: Features | None
    #: Each block's fraction of main content, and its training weight.
    labels: np.ndarray
    weights: np.ndarray
    #: A variant with less boilerplate, used for training only.
    plain: Example | None = None


def load_examples(directory: Path) -> list[Example]:
    """Load one data set: `truth.jsonl`, and `html/ID.html.gz` for each of its rows."""
    rng = np.random.default_rng(0)
    with (directory / "truth.jsonl").open(encoding="utf-8") as rows:
        return [_build_example(directory, json.loads(row), rng) for row in rows]


def _build_example(directory: Path, truth: dict, rng) -> Example:
    body = gzip.decompress((directory / "html" / f"{truth['id']}.html.gz").read_bytes())
    # The tag keeps an empty page in the scores, where the product would refuse it.
    root = parse_html(Response("", body).text() + "<p>")
    metadata, layout = extract_metadata(root, ""), strip_boilerplate(root)
    texts = [block.text for block in layout.blocks]
    features = extract_features(layout, metadata.title, metadata.description) if texts else None
    labels, weights = (label_by_text if "text" in truth else label_by_phrases)(texts, truth)
    weights *= DATASET_WEIGHTS.get(directory.name, 1)
    example = Example(directory.name, get_site_name(truth), truth, texts, features, labels, weights)
    if "text" in truth and (labels > 0.5).any():
        kept, copy = build_plain_variant(layout, labels > 0.5, rng)
        features = extract_features(copy, metadata.title, metadata.description)
        plain_weights = np.sqrt(features.size)
        plain_weights *= PLAIN_COPY_WEIGHT * min(weights.sum(), 1) / plain_weights.sum()
        example.plain = replace(
            example, features=features, labels=labels[kept], weights=plain_weights
        )
    return example


def get_site_name(truth: dict) -> str:
    """Return the site name without subdomain and suffix: "bbc" for news.bbc.co.uk."""
    url = re.sub(r"^https?://web\.archive\.org/web/\w+/", "", truth.get("url") or "")
    names = (urlsplit(url).hostname or truth["id"]).split(".")
    if len(names) > 2 and names[-2] in ("ac", "co", "com", "edu", "gov", "net", "org"):
        return names[-3]
    return names[-2:][0]


def tokenize(text: str) -> list[str]:
    return TOKEN.findall(text.lower())


def build_shingles(words: list[str]) -> list[tuple[str, ...]]:
    return list(zip(*(words[start:] for start in range(SHINGLE)), strict=False))


def label_by_text(texts: list[str], truth: dict) -> tuple[np.ndarray, np.ndarray]:
    """Label each block with the fraction of its words that the true text has in order."""
    blocks, expected = [tokenize(text) for text in texts], tokenize(truth["text"])
    known = set(build_shingles(expected))
    lines = {tuple(tokenize(line)) for line in truth["text"].splitlines()}
    stream = [word for block in blocks for word in block]
    covered = np.zeros(len(stream))
    for start, shingle in enumerate(build_shingles(stream)):
        if shingle in known:
            covered[start : start + SHINGLE] = 1
    sizes = np.array([len(block) for block in blocks], int)
    labels = np.zeros(len(blocks))
    for number, (block, end) in enumerate(zip(blocks, np.cumsum(sizes), strict=True)):
        if block:
            labels[number] = max(covered[end - len(block) : end].mean(), tuple(block) in lines)

    # Text that the page repeats is content only as often as the true text has it, and then
    # where its neighbours are content too.
    support = np.convolve(labels * np.sqrt(sizes), np.hanning(13))[6:-6] if blocks else labels
    left = Counter(expected)
    copies = Counter(map(tuple, blocks))
    for number in sorted(
        range(len(blocks)), key=lambda n: (copies[tuple(blocks[n])] > 1, -support[n])
    ):
        if labels[number] > 0.3:
            words = Counter(blocks[number])
            labels[number] = min(labels[number], (words & left).total() / sizes[number])
            if labels[number] > 0.5:
                left.subtract(words)
    labels = np.clip((labels - 0.2) / 0.6, 0, 1)
    # The metric counts words per page. Short blocks matter to readers too, so each gets a constant.
    weights = np.minimum((sizes + 3) / (len(expected) + 100), MAX_BLOCK_WEIGHT)
    weights *= min(1, MAX_PAGE_WEIGHT / (weights.sum() + 1e-9))
    actual = labels @ sizes / max(len(expected), 1)
    # Where the true text was read from a rendered page, the rest of its labels are in doubt too.
    return labels, weights * min(actual / 0.7, 1)


def label_by_phrases(texts: list[str], truth: dict) -> tuple[np.ndarray, np.ndarray]:
    """Label only the blocks that contain a reference phrase."""
    labels, weights = np.zeros((2, len(texts)))
    for key, label in (("without", 0), ("with", 1)):
        for phrase in map(collapse_whitespace, truth[key]):
            matching_blocks = [number for number, text in enumerate(texts) if phrase in text]
            if matching_blocks and (label == 0 or len(matching_blocks) == 1):
                labels[matching_blocks], weights[matching_blocks] = (
                    label,
                    PHRASE_WEIGHT / len(matching_blocks),
                )
    return labels, weights


def collapse_whitespace(text: str) -> str:
    return " ".join(text.split())


def score_dataset(examples: list[Example], texts: list[str]) -> float:
    """Return the F1 of one data set's extracted texts, with that set's own metric."""
    pairs = [(text, example.truth) for text, example in zip(texts, examples, strict=True)]
    if "with" in examples[0].truth:
        return _compute_phrase_f1([(collapse_whitespace(text), truth) for text, truth in pairs])
    if examples[0].dataset == "zyte":
        return _compute_shingle_f1(pairs)
    return mean(compute_word_f1(text, truth["text"]) for text, truth in pairs)


def compute_word_f1(text: str, truth: str) -> float:
    actual, expected = Counter(tokenize(text)), Counter(tokenize(truth))
    total = actual.total() + expected.total()
    return 2 * (actual & expected).total() / total if total else 1.0


def _compute_shingle_f1(pairs: list[tuple[str, dict]]) -> float:
    precisions, recalls = [], []
    for text, truth in pairs:
        actual, expected = (
            Counter(build_shingles(re.findall(r"\w+", t))) for t in (text, truth["text"])
        )
        for text_ratios, whole in ((precisions, actual), (recalls, expected)):
            if whole:
                text_ratios.append((actual & expected).total() / whole.total())
    return 2 / (1 / mean(precisions) + 1 / mean(recalls))


def _compute_phrase_f1(pairs: list[tuple[str, dict]]) -> float:
    right, wrong = (
        sum(collapse_whitespace(phrase) in text for text, truth in pairs for phrase in truth[key])
        for key in ("with", "without")
    )
    return 2 * right / (right + wrong + sum(len(truth["with"]) for _, truth in pairs))
