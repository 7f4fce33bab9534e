"""What holds for every summary, checked on seeded random pages."""

import random
import re

import numpy as np
import pytest

from gistmill.entry import Budget
from gistmill.page import Block
from gistmill.summarizers import SUMMARIZERS, Document, Edges, Table, summarize
from tests.summarizers.texts import build_document, build_summarizer

VARIANTS = [(name, {}) for name in SUMMARIZERS] + [
    ("learned", {"lead_bias": 1, "beam": 1}),
    ("centroid", {"weighting": "tf-idf", "max_candidates": 4}),
    ("graph", {"edges": "overlap", "threshold": 1e-6, "damping": 1}),
    ("graph", {"edges": "distortion", "lead_bias": 0}),
    ("fuzzy", {"type": 2, "weights": "trained"}),
    ("fuzzy", {"features": "numbers"}),
    ("lsa", {"selection": "gong-liu", "weighting": "frequency"}),
    ("lsa", {"selection": "murray", "weighting": "tf-idf"}),
    ("lsa", {"selection": "cross", "weighting": "log-entropy"}),
    ("lsa", {"selection": "topic", "weighting": "modified-tf-idf", "concepts": 50}),
    ("consensus", {"members": "learned+basic"}),
]
WORDS = {
    "en": "the a of however it river mill bridge floods engineer well-known 42 (old) İzmir repair",
    "ru": "и но река мост мельница паводок инженер ремонт 7 старый",
    "zh": "河流 桥梁 的 洪水 工程师 维修 但是 WIFI 2024",
    "zz": "kala mere tuvo sini 9 🙂 oro",
}
EDGE_CASES = ["", " ", ".", "...", "the of a.", "x = 1", "a | b | c", "Menu", "\ud83d", "y" * 700]
KINDS = ["paragraph"] * 6 + ["item", "quote", "heading", "code", "row", "caption"]


def generate_case(seed):
    rng = random.Random(seed)
    lang = rng.choice(list(WORDS))
    gap, stop = ("", "。") if lang == "zh" else (" ", ".")

    def generate_sentence():
        words = rng.choices(WORDS[lang].split(), k=rng.choice([1, 4, 8, 15, 70]))
        return gap.join(words).capitalize() + rng.choice([stop] * 6 + ["", ":"])

    pool = [generate_sentence() for _ in range(rng.choice([1, 4, 30]))] + rng.sample(EDGE_CASES, 2)
    blocks = [
        Block(gap.join(rng.choices(pool, k=rng.randint(1, 4))), rng.choice(KINDS))
        for _ in range(rng.choice([0, 1, 2, 6, 25]))
    ]
    budget = Budget(
        rng.choice([None, 1, 12, 80, 300, 3000]),
        rng.choice([None, None, 1, 9, 60]),
        rng.choice([None, None, 1, 3, 70]),
        rng.choice([None, None, None, 0.3]),
    )
    metadata = {
        "title": generate_sentence(),
        "description": rng.choice(["", "Ein Wort zur Seite."]),
    }
    return build_document(*blocks, lang=lang, **metadata), budget, gap


@pytest.mark.parametrize(("name", "options"), VARIANTS)
@pytest.mark.filterwarnings("error")
def test_a_summary_satisfies_its_invariants(name, options):
    summarizer = build_summarizer(name, **options)
    for seed in range(120):
        page, budget, gap = generate_case(seed)
        built = summarize(page, summarizer, budget)
        assert built.text == summarize(Document(page.page), summarizer, budget).text, seed
        assert (built.text is None) == bool(built.reason), seed
        check_reasons(built)
        if built.text is None:
            continue
        limit = 300 if budget == Budget() else budget.max_chars
        assert 0 < len(built.text) <= (limit or np.inf), seed
        assert len(built.text) <= max(
            1, (budget.max_ratio or np.inf) * (len(page.page.text) + 1)
        ), seed
        assert len(built.text.split()) <= (budget.max_words or np.inf), seed
        assert len(built.chosen) <= (budget.max_sentences or np.inf), seed

        assert list(built.chosen) == sorted(set(built.chosen)), seed
        sentences = [page.sentences[i] for i in built.chosen]
        assert len({sentence.text for sentence in sentences}) == len(sentences), seed
        for sentence in sentences:
            block = page.page.blocks[sentence.block]
            assert block.kind in ("paragraph", "item", "quote"), seed
            assert block.text.startswith(sentence.text, sentence.start), seed
        parts = [sentence.text for sentence in sentences]
        if not parts or (name == "basic" and page.page.description):
            parts.insert(0, page.page.description)
        expected = f"(?: · |{gap or ' ?'})".join(map(re.escape, parts))
        if not re.fullmatch(expected, built.text):
            assert built.text.endswith("…"), seed
            assert len(parts) == 1, seed
            assert parts[0].startswith(built.text[:-1]), seed


def check_reasons(built):
    size = len(built.document.sentences)
    assert len(built.scores) == size
    assert np.isfinite(built.scores).all()
    for reason in built.reasons():
        if isinstance(reason, Table):
            assert all(len(c) == size and np.isfinite(c).all() for c in reason.columns.values())
        elif isinstance(reason, Edges):
            assert all(0 <= i < j < size and weight > 0 for i, j, weight in reason.edges)
        else:
            assert all(
                term.lower() in built.document.page.text.lower() or "zmir" in term
                for term in reason.weights
            )
