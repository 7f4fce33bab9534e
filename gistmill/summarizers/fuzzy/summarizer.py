"""Score sentences with fuzzy rules over eight features, each scaled to [0, 1]."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Annotated, Literal

import numpy as np
from msgspec import Meta
from numpy.typing import ArrayLike

from gistmill.analysis.document import Document
from gistmill.analysis.idf import DocumentFrequencies
from gistmill.analysis.matrix import Floats, Mask, Matrix, safe_divide, scale_to_max, sum_by_group
from gistmill.analysis.tagger import DEFAULT_TAGGER, Tagger
from gistmill.embeddings.glove import Glove
from gistmill.embeddings.onnx_model import EmbeddingModel
from gistmill.entry import Budget
from gistmill.errors import ConfigError
from gistmill.models.weights import load_weights
from gistmill.summarizers.base import LeadBias, Ranking, Reason, SamplingSummarizer, Table
from gistmill.summarizers.fuzzy.mamdani import Mamdani
from gistmill.summarizers.fuzzy.rules import Feature, read_rule_base

RULE_WEIGHTS_PATH = Path(__file__).with_name("fuzzy_weights.npz")
#: The `position` of the last sentence. A conclusion counts, but less than an introduction.
END_POSITION = 0.4
FEATURE_LABELS = {
    "tfidf": "weight of its terms",
    "position": "closeness to the start or end",
    "length": "number of words",
    "centrality": "similarity to other sentences",
    "tfidf_pivot": "distance from the average sentence",
    "numbers": "count of numbers",
    "nouns": "count of nouns",
    "semantic_pivot": "distance from the average meaning",
}


@dataclass(frozen=True)
class Fuzzy(SamplingSummarizer):
    features: tuple[Feature, ...] = (
        "tfidf",
        "position",
        "length",
        "centrality",
        "tfidf_pivot",
        "numbers",
    )
    type: Literal[1, 2] = 1
    #: For type 2, the relative uncertainty of an input set's width.
    uncertainty: Annotated[float, Meta(ge=0, lt=1)] = 0.25
    #: Whether the built-in rules have their trained weights. A rule file gives its own.
    weights: Literal["plain", "trained"] = "plain"
    rules: str = field(default="", metadata={"path": True})
    #: Document frequencies for tf-idf, in place of the page's own sentence frequencies.
    idf: str = field(default="", metadata={"path": True})
    #: For `semantic_pivot`: a GloVe text file, or else an embedding model.
    glove: str = field(default="", metadata={"path": True})
    model: str = field(default="", metadata={"path": True})
    #: For `nouns`: a spaCy model.
    tagger: str = field(default=DEFAULT_TAGGER, metadata={"path": True})
    lead_bias: LeadBias = field(default=0.15, kw_only=True)

    def __post_init__(self) -> None:
        _ = self.system, self._document_frequencies
        if "semantic_pivot" in self.features:
            _ = self._vectors
        elif self.glove or self.model:
            raise ConfigError("`glove` and `model` require semantic_pivot in `features`")
        if "nouns" in self.features:
            _ = self._tagger

    @cached_property
    def system(self) -> Mamdani:
        base = read_rule_base(self.rules)
        if self.weights == "trained" and not self.rules:
            arrays = load_weights(RULE_WEIGHTS_PATH, {"rules": list(map(str, base.rules))})
            base = base.with_weights(arrays["rules"]["weights"].tolist())
        base = base.restrict_to_features(self.features)
        if not base.rules:
            raise ConfigError(f"no fuzzy rule uses any of the features {list(self.features)}")
        return Mamdani(base)

    @cached_property
    def _document_frequencies(self) -> DocumentFrequencies | None:
        return DocumentFrequencies.read(self.idf) if self.idf else None

    @cached_property
    def _tagger(self) -> Tagger:
        return Tagger(self.tagger)

    @cached_property
    def _vectors(self) -> Glove | EmbeddingModel:
        if bool(self.glove) == bool(self.model):
            raise ConfigError(
                "semantic_pivot needs either `glove`, a GloVe text file, or `model`, an embedding"
                ' model, for which you run pip install ".[semantic]" in a clone'
            )
        return Glove(self.glove) if self.glove else EmbeddingModel(self.model)

    def rank(self, document: Document, budget: Budget) -> Ranking:
        features, system = self.extract_features(document), self.system

        def list_reasons() -> list[Reason]:
            firing = zip(
                system.rules, system.compute_firing_strengths(features).tolist(), strict=True
            )
            return [
                Table(
                    "Features, from 0 to 1",
                    {f"{name}: {FEATURE_LABELS[name]}": v.tolist() for name, v in features.items()},
                ),
                Table(
                    "How strongly each rule fired, from 0 to 1",
                    {str(rule): strengths for rule, strengths in firing},
                ),
            ]

        def describe_score(index: int) -> str:
            rule = system.rules[int(system.compute_firing_strengths(features)[:, index].argmax())]
            return f"best matches the rule “{rule}”"

        scores = (
            system.infer_type_2(features, self.uncertainty)
            if self.type == 2
            else system.infer_type_1(features)
        )
        return Ranking(scores, reasons=list_reasons, describe_score=describe_score)

    def extract_features(self, document: Document) -> dict[str, Floats]:
        """Return each configured feature of each sentence, scaled to [0, 1]."""
        counts = document.matrix
        idf = (
            self._document_frequencies.compute_idf(document.tokens.stems)
            if self._document_frequencies
            else counts.compute_idf()
        )
        tf_idf = counts.compute_tf_idf(idf)
        # A term's weight on the page, since within one sentence nearly every count is 1.
        page_tf_idf = tf_idf.sum_columns()
        terms = counts.sum_rows()
        formulas: dict[str, Callable[[], ArrayLike]] = {
            "tfidf": lambda: safe_divide(counts.dot(page_tf_idf), terms),
            "semantic_pivot": lambda: compute_pivot_distance(self._vectors.embed(document)),
            "position": lambda: score_positions(len(terms)),
            "length": lambda: np.bincount(document.tokens.rows, minlength=len(terms)),
            "nouns": lambda: list(map(len, self._tagger.find_nouns(document))),
            "centrality": lambda: compute_centrality(tf_idf.normalize_rows()),
            "tfidf_pivot": lambda: compute_sparse_pivot_distance(tf_idf, terms),
            "numbers": lambda: count_numbers(document),
        }
        return {name: scale_to_max(np.asarray(formulas[name](), float)) for name in self.features}


def score_positions(count: int) -> Floats:
    """1 / √(1 + i), or END_POSITION / (1 + sentences still to come) where that is higher."""
    ordinal: Floats = np.arange(1.0, count + 1)
    scores: Floats = np.maximum(ordinal**-0.5, END_POSITION / ordinal[::-1])
    return scores


def compute_centrality(x: Matrix) -> Floats:
    """Σ_j cos(x_i, x_j) over the other sentences j, which is x_i · (Σ_j x_j − x_i)."""
    return x.sum_rows(x.values * (x.sum_columns()[x.columns] - x.values))


def compute_pivot_distance(vectors: Floats) -> Floats:
    """Return ‖v_i − mean(v)‖. A sentence with no vector gets the maximum distance."""
    is_known = np.count_nonzero(vectors, axis=1) > 0
    pivot = safe_divide(vectors.sum(axis=0), is_known.sum())
    return _subtract_minimum(np.linalg.norm(vectors - pivot, axis=1), is_known)


def compute_sparse_pivot_distance(tf_idf: Matrix, terms: Floats) -> Floats:
    """Return the pivot distance of tf-idf vectors divided by their term counts."""
    v = tf_idf.with_values(tf_idf.values / terms[tf_idf.rows])
    pivot = safe_divide(v.sum_columns(), np.count_nonzero(terms))
    squares = v.sum_rows(v.values**2) - 2 * v.dot(pivot) + pivot @ pivot
    return _subtract_minimum(np.sqrt(squares.clip(0)), terms > 0)


def _subtract_minimum(distances: Floats, is_known: Mask) -> Floats:
    # High-dimensional distances are all similar, so only the excess over the minimum discriminates.
    distances = np.where(is_known, distances, distances.max())
    return np.asarray(distances - distances.min()).round(9)


def count_numbers(document: Document) -> Floats:
    """Return the number of words in each sentence that start with a digit."""
    tokens = document.tokens
    is_number = np.array([stem[:1].isdigit() for stem in tokens.stems], float)
    return sum_by_group(tokens.rows, is_number[tokens.columns], len(document.sentences))
