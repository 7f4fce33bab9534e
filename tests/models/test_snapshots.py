"""Snapshots of the tuned components' output, which detect any unintended change to them.

After an intended change, regenerate the file with GISTMILL_UPDATE_SNAPSHOTS=1 and review its diff.
"""

import json
import os
from copy import replace
from pathlib import Path

import numpy as np
import pytest

import gistmill
from gistmill.entry import Budget
from gistmill.processors.html.boilerplate import strip_boilerplate
from gistmill.processors.html.classifier.features import extract_features
from gistmill.processors.html.classifier.model import load_classifier
from gistmill.processors.html.tree import parse_html
from gistmill.summarizers import SUMMARIZERS, Document, summarize
from gistmill.summarizers.learned.features import FeatureExtractor, Shortlist, stack_columns
from gistmill.summarizers.learned.key_features import KeyFeatureExtractor
from tests.summarizers.texts import build_summarizer

DIRECTORY = Path(__file__).with_name("snapshots")
SOURCE = (DIRECTORY / "page.html").read_text("utf-8")
VARIANTS = {
    **{name: (name, {}) for name in SUMMARIZERS},
    "centroid-tf-idf": ("centroid", {"weighting": "tf-idf", "terms": 5}),
    "learned-biased": ("learned", {"lead_bias": 1, "beam": 1}),
    "graph-overlap": ("graph", {"edges": "overlap"}),
    "fuzzy-type-2": ("fuzzy", {"type": 2, "weights": "trained"}),
    "lsa-topic": ("lsa", {"selection": "topic", "weighting": "log-entropy"}),
}


def assert_matches_snapshot(name, actual):
    path = DIRECTORY / f"{name}.json"
    if os.environ.get("GISTMILL_UPDATE_SNAPSHOTS"):
        rows = (f'"{key}": {np.round(np.array(actual[key], float), 4).tolist()}' for key in actual)
        path.write_text("{\n" + ",\n".join(rows) + "\n}\n")
    expected = json.loads(path.read_text())
    assert actual.keys() == expected.keys()
    for key, values in expected.items():
        assert list(actual[key]) == pytest.approx(values, abs=5e-4), key


def test_the_classifier_matches_its_snapshot():
    layout = strip_boilerplate(parse_html(SOURCE))
    features = extract_features(layout, "The Wend flood closes the mill", "The river Wend rose")
    assert_matches_snapshot("classifier", {"probability": load_classifier().predict(features)})


def test_the_summarizers_match_their_snapshot():
    document, actual = Document(gistmill.process(SOURCE).page), {}
    for label, (name, options) in VARIANTS.items():
        summarizer = build_summarizer(name, **options)
        for max_chars in (200, 600):
            summary = summarize(document, summarizer, Budget(max_chars=max_chars))
            actual[f"{label} selection in {max_chars}"] = summary.chosen
        actual[f"{label} scores"] = summary.scores
    actual["quality"] = list(map(document.get_quality, document.sentences))
    assert_matches_snapshot("summarizers", actual)


def test_the_learned_features_match_their_snapshot():
    page = gistmill.process(SOURCE, "https://example.org/wend-flood").page
    extractor = FeatureExtractor(
        Document(replace(page, description="The mill is closed.")).get_lead()
    )
    window, scores = KeyFeatureExtractor(extractor), np.linspace(1, 0.1, extractor.size)
    shortlist = Shortlist(np.arange(6), scores, scores**4)
    stems = extractor.extract_stem_features(shortlist)
    pairs = extractor.extract_pair_features(shortlist, stems.ids, np.cos(stems.ids))
    tables = {"stem": stems.columns, "pair": pairs.columns, "key": window.extract_features()}
    actual = {"cues": [array.sum() % 1000 for array in window.extract_cues()]}
    for kind, columns in tables.items():
        table = stack_columns(columns)
        actual[kind] = np.arange(1, len(table) + 1) @ table
    assert_matches_snapshot("learned_features", actual)
