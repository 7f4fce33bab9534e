"""Train the part of the `learned` summarizer that finds a page's key sentence."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, vstack

from gistmill.analysis.matrix import Floats, Ints, Mask
from gistmill.models.mlp import Mlp
from gistmill.summarizers.learned.features import FeatureExtractor, stack_columns
from gistmill.summarizers.learned.key_features import WINDOW_SIZE, KeyFeatureExtractor
from gistmill.summarizers.learned.model import Lexicon
from training.optimization import (
    Adam,
    backpropagate_logits,
    fold_standardization,
    get_parameters,
    initialize_mlp,
)
from training.summaries_data import hash_sentence

HIDDEN_COUNT, DROPOUT_RATE = 48, 0.5
STEP_COUNT, PAGES_PER_STEP = 700, 128
LEARNING_RATE, WEIGHT_DECAY = 0.01, 1.0
CUE_PENALTY = 0.7
#: A cue on fewer pages than this gets no weight.
MIN_CUE_PAGES = 4


@dataclass(frozen=True)
class LabelledPage:
    """Each array has one row per sentence of the window."""

    features: Floats
    may_open: Mask
    is_key: Mask
    cues: tuple[Ints, Ints, Floats]

    @staticmethod
    def create(extractor: FeatureExtractor, key_hashes: frozenset[str]) -> LabelledPage:
        window = KeyFeatureExtractor(extractor)
        table = stack_columns(extractor.extract_sentence_features())[: window.size]
        is_key = np.array([hash_sentence(s.text) in key_hashes for s in window.sentences])
        return LabelledPage(
            np.hstack([table, stack_columns(window.extract_features())]),
            window.may_open,
            is_key & window.may_open,
            window.extract_cues(),
        )

    def build_cue_matrix(self, keys: Ints) -> csr_array:
        rows, hashes, weights = self.cues
        indices = keys[:-1].searchsorted(hashes)
        values = weights * (keys[indices] == hashes)
        return csr_array((values, (rows, indices)), (WINDOW_SIZE, len(keys)))


def fit_key_model(pages: list[LabelledPage]) -> tuple[Mlp, Lexicon]:
    """Minimize the cross-entropy of a softmax over each page's sentences and "no key sentence"."""
    keys, page_counts = np.unique(
        np.concatenate([np.unique(page.cues[1]) for page in pages]), return_counts=True
    )
    keys = keys[page_counts >= MIN_CUE_PAGES]
    cues = vstack([page.build_cue_matrix(keys) for page in pages], "csr")
    stacked = np.vstack([page.features for page in pages])
    mean, std = stacked.mean(axis=0), stacked.std(axis=0) + 1e-3
    features = _pad_to_window([(page.features - mean) / std for page in pages])
    may_open = _pad_to_window([page.may_open for page in pages])
    is_key = _pad_to_window([page.is_key for page in pages])

    rng = np.random.default_rng(0)
    mlp, cue_weights = initialize_mlp(len(mean), HIDDEN_COUNT, rng), np.zeros(len(keys))
    optimizers = [Adam(parameter, WEIGHT_DECAY) for parameter in get_parameters(mlp)]
    optimizers.append(Adam(cue_weights, 0))
    for step, batch in enumerate(rng.integers(len(pages), size=(STEP_COUNT, PAGES_PER_STEP)), 1):
        inputs = features[batch].reshape(-1, len(mean))
        batch_cues = cues[(batch[:, None] * WINDOW_SIZE + np.arange(WINDOW_SIZE)).ravel()]
        dropout_mask = (rng.random((len(inputs), HIDDEN_COUNT)) > DROPOUT_RATE) / (1 - DROPOUT_RATE)
        hidden = mlp.compute_hidden(inputs) * dropout_mask
        logits = (mlp.compute_output(hidden) + batch_cues @ cue_weights).reshape(-1, WINDOW_SIZE)
        logit_gradient = _compute_logit_gradient(logits, may_open[batch], is_key[batch]).ravel()
        gradients, _ = backpropagate_logits(mlp, inputs, hidden, logit_gradient, dropout_mask)
        gradients.append(batch_cues.T @ logit_gradient + CUE_PENALTY * cue_weights / len(pages))
        for optimizer, gradient in zip(optimizers, gradients, strict=True):
            optimizer.apply_gradient(gradient, LEARNING_RATE * (1 - step / STEP_COUNT))
    fold_standardization(mlp, mean, std)
    return mlp, Lexicon(keys, cue_weights)


def _compute_logit_gradient(logits: Floats, may_open: Mask, is_key: Mask) -> Floats:
    """Half of the target is spread evenly over the key sentences, and half by their odds."""
    odds = np.exp(logits.clip(-30, 30)) * may_open
    targets = (_normalize_rows(is_key * 1.0) + _normalize_rows(is_key * odds)) / 2
    return (odds / (1 + odds.sum(axis=1, keepdims=True)) - targets) / len(logits)


def _normalize_rows(values: Floats) -> Floats:
    return values / values.sum(axis=1, keepdims=True).clip(1e-30)


def _pad_to_window(arrays: list[np.ndarray]) -> np.ndarray:
    padded = np.zeros((len(arrays), WINDOW_SIZE, *arrays[0].shape[1:]), arrays[0].dtype)
    for row, array in zip(padded, arrays, strict=True):
        row[: len(array)] = array
    return padded
