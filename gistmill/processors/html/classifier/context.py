"""Second-pass features, which aggregate the first pass's probabilities around each block."""

import numpy as np

from gistmill.processors.html.classifier.container_tree import ANCESTOR_COUNT, Floats
from gistmill.processors.html.classifier.features import Columns, Features

#: The sizes, in blocks, of the windows before and after a block.
_WINDOW_SIZES = (1, 3, 10)
_RANGE_NAMES = (
    *(f"{side} {size}" for side in ("previous", "next") for size in _WINDOW_SIZES),
    *(f"ancestor {n}" for n in range(ANCESTOR_COUNT)),
)


def find_main_group(features: Features, probability: Floats) -> int:
    """Return the group whose text has the highest expected F1 as the main content."""
    values = np.array([probability * features.size, features.size]).T
    expected_size, size = features.tree.sum_by_group(values).T
    return int(np.argmax(expected_size / (size + expected_size[0])))


def extract_context_features(features: Features, probability: Floats) -> Columns:
    """Return features computed from each block's `probability` of being main content."""
    tree, size, template = features.tree, features.size, features.template
    mass = probability * size
    total = mass.sum() + 1
    index = np.arange(len(size))
    cumulative_mass, cumulative_size = np.zeros((2, len(size) + 1))
    np.cumsum(mass, out=cumulative_mass[1:])
    np.cumsum(size, out=cumulative_size[1:])

    # One row of block ranges for each of _RANGE_NAMES.
    windows, ancestors = np.array(_WINDOW_SIZES)[:, None], tree.ancestors.T
    indices = np.broadcast_to(index, (len(_WINDOW_SIZES), len(size)))
    starts = np.vstack([np.maximum(index - windows, 0), indices + 1, tree.start[ancestors]])
    ends = np.vstack([indices, np.minimum(index + 1 + windows, len(size)), tree.end[ancestors]])
    masses = cumulative_mass[ends] - cumulative_mass[starts]
    means = masses / (cumulative_size[ends] - cumulative_size[starts] + 1)

    template_mass = np.bincount(template, mass)[template]
    main = find_main_group(features, probability)
    main_mass = cumulative_mass[tree.end[main]] - cumulative_mass[tree.start[main]]
    return {
        "probability": probability,
        "relative probability": probability - probability.max(),
        **{f"{name} mean": mean for name, mean in zip(_RANGE_NAMES, means, strict=True)},
        **{f"ancestor {n} mass": row for n, row in enumerate(masses[-ANCESTOR_COUNT:] / total)},
        "template mean": template_mass / np.bincount(template, size)[template],
        "template mass": template_mass / total,
        "log template blocks": np.minimum(np.log(np.bincount(template)[template]) / 3, 1.5),
        "mass before": cumulative_mass[:-1] / total,
        "mass after": 1 - cumulative_mass[1:] / total,
        "maximum before": np.maximum.accumulate(probability),
        "maximum after": np.maximum.accumulate(probability[::-1])[::-1],
        "is before main group": index < tree.start[main],
        "is after main group": index >= tree.end[main],
        "main group mass": np.full(len(size), main_mass / total),
        "log page mass": np.full(len(size), min(np.log(total) / 3 - 2.5, 0.6)),
    }
