"""Train the weights of fuzzy rules, and print their scores out of fold beside the plain rules'.

    uv run python -m training.summaries_fuzzy DATA_DIRECTORY

This writes the weights of the built-in rules. With --rules it prints that file's rules with their
weights instead, ready to paste into it.
"""

import argparse
import json
from dataclasses import replace
from pathlib import Path

import numpy as np

from gistmill.analysis.matrix import Floats
from gistmill.models.weights import save_weights
from gistmill.summarizers.fuzzy.mamdani import Mamdani, defuzzify
from gistmill.summarizers.fuzzy.rules import RuleBase, read_rule_base
from gistmill.summarizers.fuzzy.summarizer import RULE_WEIGHTS_PATH, Fuzzy
from training.summaries_data import (
    FOLDS,
    Example,
    compute_dataset_weights,
    compute_scores,
    load_examples,
    print_scores,
)

#: Each rule's weight is tried at these values in turn.
WEIGHT_LEVELS = (0.05, 0.3, 0.6, 1.0)
PASSES = 2
#: Summaries seldom come from further down, and the search costs less without those sentences.
SENTENCES = 16
#: A sentence that scores this much lower is e times less likely to be taken.
TEMPERATURE = 0.04


def train(examples: list[Example], fuzzy: Fuzzy) -> list[float]:
    """Coordinate ascent on the ROUGE of a sentence drawn by its score, which is nearly smooth."""
    base, importance = read_rule_base(fuzzy.rules), compute_dataset_weights(examples)
    strengths, rouge, priors, pages = [], [], [], []
    # The rules that need a model are left out, and keep their weight.
    trained = [
        i for i, r in enumerate(base.rules) if any(f in fuzzy.features for f, _ in r.clauses)
    ]
    system = Mamdani(base.with_weights([1] * len(base.rules)).restrict_to_features(fuzzy.features))
    for page, example in enumerate(examples):
        document = fuzzy.select_candidates(example.document, example.budget)
        if sentences := document.sentences[:SENTENCES]:
            strengths.append(
                system.compute_firing_strengths(fuzzy.extract_features(document))[:, :SENTENCES]
            )
            rouge += [
                importance[example.dataset] * example.compute_rouge(s.text) for s in sentences
            ]
            priors.append(fuzzy.compute_prior(document)[:SENTENCES])
            pages += [page] * len(sentences)
    fired, gains, prior, page_of = (
        np.hstack(strengths),
        np.array(rouge),
        np.hstack(priors),
        np.array(pages),
    )

    def expected_rouge(weights: Floats) -> float:
        shapes = system.aggregate(fired * weights[trained, None])
        odds = np.exp(defuzzify(shapes) * prior / TEMPERATURE)
        return float(gains @ (odds / np.bincount(page_of, odds)[page_of]))

    weights = np.array([rule.weight for rule in base.rules], float)
    for rule in trained * PASSES:
        trials = [
            np.where(np.arange(len(weights)) == rule, level, weights) for level in WEIGHT_LEVELS
        ]
        weights = max(reversed(trials), key=expected_rouge)
    return weights.tolist()


def train_fold_rules(examples: list[Example], fuzzy: Fuzzy) -> dict[int | None, RuleBase]:
    """Return rules trained without each fold, and under None rules trained on all."""
    select_trainable = [example for example in examples if example.fold is not None]
    base = read_rule_base(fuzzy.rules)
    return {
        fold: base.with_weights(train([e for e in select_trainable if e.fold != fold], fuzzy))
        for fold in (*range(FOLDS), None)
    }


def with_rules(fuzzy: Fuzzy, base: RuleBase) -> Fuzzy:
    changed = replace(fuzzy, weights="plain")
    vars(changed)["system"] = Mamdani(base.restrict_to_features(fuzzy.features))
    return changed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the data directory")
    parser.add_argument("--rules", default="", help="a rule file of your own")
    arguments = parser.parse_args()
    examples, plain = load_examples(arguments.data), Fuzzy(weights="plain", rules=arguments.rules)
    bases = train_fold_rules(examples, plain)
    trained = {fold: with_rules(plain, base) for fold, base in bases.items()}
    print_scores(
        {
            "plain": compute_scores(examples, lambda _: plain),
            "trained": compute_scores(examples, lambda example: trained[example.fold]),
        }
    )
    if arguments.rules:
        print("rules =", json.dumps(list(map(str, bases[None].rules)), indent=4))
    else:
        weights = np.array([rule.weight for rule in bases[None].rules])
        names = list(map(str, read_rule_base().rules))
        save_weights(RULE_WEIGHTS_PATH, {"rules": {"weights": weights}}, {"rules": names})


if __name__ == "__main__":
    main()
