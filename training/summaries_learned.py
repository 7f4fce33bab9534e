"""Train the `learned` summarizer, print its scores out of fold, and write its weights.

uv run python -m training.summaries_learned DATA_DIRECTORY
"""

import argparse
from collections.abc import Iterable
from copy import copy
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array, vstack
from sklearn.linear_model import Ridge

from gistmill.analysis.matrix import Floats, Ints, scale_to_max
from gistmill.entry import Budget
from gistmill.models.mlp import Mlp, sigmoid
from gistmill.summarizers.lead import Lead
from gistmill.summarizers.learned.features import FeatureExtractor, Grams, Shortlist, stack_columns
from gistmill.summarizers.learned.key_features import KeyFeatureExtractor
from gistmill.summarizers.learned.key_sentence import compute_key_probabilities, select_openers
from gistmill.summarizers.learned.model import WEIGHTS_PATH, Lexicon, Model, save_model
from gistmill.summarizers.learned.summarizer import (
    Learned,
    compute_cue_scores,
    select_shortlist,
)
from training.optimization import (
    Adam,
    backpropagate,
    fold_standardization,
    get_parameters,
    initialize_mlp,
)
from training.summaries_data import (
    FOLDS,
    Example,
    compute_dataset_weights,
    compute_scores,
    print_scores,
)
from training.summaries_key import LabelledPage, fit_key_model
from training.summaries_pages import load_all_examples

HIDDEN = 40
STEPS = 5000
BATCH = 512
LEARNING_RATE = 0.01
WEIGHT_DECAY = 0.02
#: A stem on fewer pages than this gets no weight of its own.
MIN_PAGES = 8
CUE_PENALTY = 30
STEM_BIAS_PENALTY = 4
#: The sigmoid's slope at a typical score, which turns an error in score into one in logits.
TYPICAL_SLOPE = 0.15
#: Each page is seen at one of these, so that no length of shortlist is new to the networks.
BUDGETS = (150, 300, 300, 600, 1200)

#: Features (one row per sample), targets in [0, 1], and the weight of them all.
Batch = tuple[Floats, Floats, float]


def fit(batches: Iterable[Batch]) -> Mlp:
    """Minimize the cross-entropy with Adam. scikit-learn's classifier takes no soft targets."""
    features, targets, weights = zip(*batches, strict=True)
    x, y = np.vstack(features).astype("f4", order="C"), np.concatenate(targets)
    weight = np.repeat(weights, list(map(len, targets)))
    mean, std = x.mean(axis=0, dtype=float), x.std(axis=0, dtype=float) + 1e-3

    rng = np.random.default_rng(0)
    mlp = initialize_mlp(len(mean), HIDDEN, rng)
    mlp.output_bias[:] = np.log(y.mean() / (1 - y.mean()))
    optimizers = [Adam(parameter, WEIGHT_DECAY) for parameter in get_parameters(mlp)]
    for step, rows in enumerate(rng.choice(len(y), (STEPS, BATCH), p=weight / weight.sum()), 1):
        gradients, _ = backpropagate(mlp, (x[rows] - mean) / std, y[rows])
        for optimizer, gradient in zip(optimizers, gradients, strict=True):
            optimizer.apply_gradient(gradient, LEARNING_RATE * (1 - step / STEPS))
    fold_standardization(mlp, mean, std)
    return mlp


@dataclass(frozen=True)
class TrainingExample:
    """One page's features, and the targets derived from its references."""

    example: Example
    budget: Budget
    weight: float

    @cached_property
    def extractor(self) -> FeatureExtractor:
        return FeatureExtractor(self.example.document.get_lead())

    @cached_property
    def labelled_page(self) -> LabelledPage | None:
        """None if it is not labelled, or its key sentences are all outside the model's window."""
        if (key_hashes := self.example.key_hashes) is None:
            return None
        page = LabelledPage.create(self.extractor, key_hashes)
        return page if page.is_key.any() or not key_hashes else None

    @cached_property
    def sentences(self) -> Batch:
        rouge = np.array(
            [self.example.compute_rouge(s.text) for s in self.extractor.document.sentences]
        )
        return (
            stack_columns(self.extractor.extract_sentence_features()),
            scale_to_max(rouge) ** 2,
            self.weight,
        )

    @cached_property
    def _references(self) -> list[tuple[list[int], list[int]]]:
        """The ids of each reference's stems and pairs."""
        columns, actual = self.extractor.tokens.stems, []
        for reference in self.example.references:
            ids = [columns.get(s, -1) for s in self.extractor.document.locale.stems(reference)]
            actual.append((ids, [a * len(columns) + b for a, b in pairwise(ids) if min(a, b) >= 0]))
        return actual

    def compute_targets(self, grams: Grams, are_pairs: bool) -> Floats:
        """Return the fraction of the references that contain each gram."""
        return np.mean([np.isin(grams.ids, ids[are_pairs]) for ids in self._references], axis=0)


def find_common_stems(items: list[TrainingExample]) -> Ints:
    keys, pages = np.unique(np.concatenate([x.extractor.keys for x in items]), return_counts=True)
    return keys[pages >= MIN_PAGES]


def fit_cues(items: list[TrainingExample], network: Mlp) -> Lexicon:
    """Ridge regression of the network's errors within each page on the sentences' stems."""
    keys = find_common_stems(items)
    bags, errors = [], []
    for item in items:
        extractor, (features, targets, _) = item.extractor, item.sentences
        words = extractor.keys[extractor.tokens.columns]
        indices = keys[:-1].searchsorted(words)
        token_weights = extractor.compute_cue_weights() * (keys[indices] == words)
        bags.append(
            csr_array(
                (token_weights, (extractor.tokens.rows, indices)), (extractor.size, len(keys))
            )
        )
        error = targets - sigmoid(network.compute_logits(features))
        errors.append((error - error.mean()) / TYPICAL_SLOPE)
    ridge = Ridge(CUE_PENALTY, fit_intercept=False, solver="lsqr")
    return Lexicon(keys, ridge.fit(vstack(bags), np.concatenate(errors)).coef_)


def fit_stem_biases(keys: Ints, seen: Ints, logits: Floats, reference_fractions: Floats) -> Lexicon:
    """One penalized Newton step on a bias for each stem."""
    indices, probabilities = keys[:-1].searchsorted(seen), sigmoid(logits)
    is_common = keys[indices] == seen
    gradient = np.bincount(indices, (reference_fractions - probabilities) * is_common, len(keys))
    curvature = np.bincount(indices, probabilities * (1 - probabilities) * is_common, len(keys))
    return Lexicon(keys, gradient / (curvature + STEM_BIAS_PENALTY))


def train(items: list[TrainingExample]) -> Model:
    """Fit each component on the outputs of the previous ones."""
    key_sentence, key_cues = fit_key_model([x.labelled_page for x in items if x.labelled_page])
    items = [item for item in items if item.example.references]
    sentences = fit(item.sentences for item in items)
    cues = fit_cues(items, sentences)

    shortlisted, stem_batches = [], []
    for item in items:
        extractor = item.extractor
        scores = sigmoid(
            sentences.compute_logits(item.sentences[0]) + compute_cue_scores(extractor, cues)
        )
        window = KeyFeatureExtractor(extractor)
        key_probabilities = compute_key_probabilities(
            key_sentence,
            key_cues,
            window,
            item.sentences[0],
            stack_columns(window.extract_features()),
        )
        openers = select_openers(extractor.document, key_probabilities, item.budget)
        if len(top := select_shortlist(extractor.document, scores, item.budget, openers)) > 1:
            shortlist = Shortlist(top, scores, key_probabilities)
            grams = extractor.extract_stem_features(shortlist)
            shortlisted.append((item, shortlist, grams.ids))
            stem_batches.append(
                (stack_columns(grams.columns), item.compute_targets(grams, False), item.weight)
            )
    stems = fit(stem_batches)
    logits = [stems.compute_logits(features) for features, _, _ in stem_batches]
    seen = [item.extractor.keys[ids] for item, _, ids in shortlisted]
    reference_fractions = [targets for _, targets, _ in stem_batches]
    stem_biases = fit_stem_biases(
        cues.keys, *map(np.concatenate, (seen, logits, reference_fractions))
    )

    pair_batches = []
    for (item, shortlist, ids), logit, keys in zip(shortlisted, logits, seen, strict=True):
        grams = item.extractor.extract_pair_features(
            shortlist, ids, logit + stem_biases.get_biases(keys)
        )
        pair_batches.append(
            (stack_columns(grams.columns), item.compute_targets(grams, True), item.weight)
        )
    return Model(key_sentence, key_cues, sentences, cues, stems, stem_biases, fit(pair_batches))


def build_training_examples(examples: list[Example]) -> list[TrainingExample]:
    weights = compute_dataset_weights(examples)
    items = [
        TrainingExample(
            example, Budget(max_chars=BUDGETS[i % len(BUDGETS)]), weights[example.dataset]
        )
        for i, example in enumerate(examples)
        if example.fold is not None
    ]
    return [item for item in items if item.example.document.get_lead().tokens.words]


def train_fold_models(examples: list[Example]) -> dict[int | None, Model]:
    """Return a model trained without each fold, and under None one trained on all."""
    items = build_training_examples(examples)
    return {
        fold: train([item for item in items if item.example.fold != fold])
        for fold in (*range(FOLDS), None)
    }


def with_model(summarizer: Learned, model: Model) -> Learned:
    changed = copy(summarizer)
    vars(changed)["model"] = model
    return changed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the data directory")
    parser.add_argument("--output", type=Path, default=WEIGHTS_PATH)
    arguments = parser.parse_args()
    examples = load_all_examples(arguments.data)
    models = train_fold_models(examples)
    save_model(models[None], arguments.output)
    folds = {fold: with_model(Learned(), model) for fold, model in models.items()}
    print_scores(
        {
            "lead": compute_scores(examples, lambda _: Lead()),
            "learned": compute_scores(examples, lambda e: folds[e.fold]),
        }
    )


if __name__ == "__main__":
    main()
