"""Train the main-content classifier, and print its scores on sites that it has not seen.

    uv run --group training python -m training.content DATA

DATA holds a directory for each data set that docs/pages.md lists.
"""

import argparse
import zlib
from dataclasses import asdict
from itertools import compress
from pathlib import Path
from statistics import mean

from gistmill.models.weights import save_weights
from gistmill.processors.html.classifier.model import WEIGHTS_PATH, Classifier, get_feature_names
from gistmill.processors.html.classifier.selection import select_main_content
from training.content_data import Example, compute_word_f1, load_examples, score_dataset
from training.content_fit import fit

TRAINED_ON = ("wcxb", "zyte", "snippets")
#: Its licence keeps it out of the weights.
MEASURED_ONLY = ("daniel",)


def predict_out_of_fold(examples: list[Example], folds: int) -> list[str]:
    """Return each page's main text, from a classifier trained without its site."""
    example_folds = [zlib.crc32(example.site.encode()) % folds for example in examples]
    models = [
        fit(select_trainable(list(compress(examples, [other != fold for other in example_folds]))))
        for fold in range(folds)
    ]
    return [
        extract_text(example, models[fold])
        for example, fold in zip(examples, example_folds, strict=True)
    ]


def select_trainable(examples: list[Example]) -> list[Example]:
    return [example for example in examples if example.dataset in TRAINED_ON]


def extract_text(example: Example, model: Classifier) -> str:
    if example.features is None:
        return ""
    return "\n\n".join(compress(example.texts, select_main_content(example.features, model)))


def print_report(examples: list[Example], texts: list[str]) -> None:
    scores = []
    for name in TRAINED_ON + MEASURED_ONLY:
        chosen = [example.dataset == name for example in examples]
        scores.append(
            score_dataset(list(compress(examples, chosen)), list(compress(texts, chosen)))
        )
        print(f"{name:20}{sum(chosen):6} pages{scores[-1]:8.3f}")
    print(f"{'mean':32}{mean(scores):8.3f}")
    by_type: dict[str, list[float]] = {}
    for example, text in zip(examples, texts, strict=True):
        if kind := example.truth.get("type"):
            by_type.setdefault(kind, []).append(compute_word_f1(text, example.truth["text"]))
    for kind, values in sorted(by_type.items()):
        print(f"{'wcxb ' + kind:20}{len(values):6} pages{mean(values):8.3f}")


def save_classifier(model: Classifier, path: Path) -> None:
    save_weights(path, asdict(model), get_feature_names())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("data", type=Path, help="the directory of data sets")
    parser.add_argument("--folds", type=int, default=5, help="0 skips the scores")
    parser.add_argument("--output", type=Path, default=WEIGHTS_PATH, help="where the weights go")
    arguments = parser.parse_args()
    names = TRAINED_ON + MEASURED_ONLY
    examples = [example for name in names for example in load_examples(arguments.data / name)]
    if arguments.folds:
        print_report(examples, predict_out_of_fold(examples, arguments.folds))
    save_classifier(fit(select_trainable(examples)), arguments.output)


if __name__ == "__main__":
    main()
