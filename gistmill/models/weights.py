"""Save and load weight files that record the names of their input features.

A weight file is an `.npz` archive. A model has one or more components, and each array is stored
as `COMPONENT.ARRAY`. `COMPONENT.feature_names` lists a component's input features in order.
"""

from collections.abc import Mapping, Sequence
from itertools import zip_longest
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gistmill.errors import GistmillError

#: The input feature names of each component that has features, in column order.
type FeatureNames = Mapping[str, Sequence[str]]

_FEATURE_NAMES_KEY = "feature_names"


class FeatureMismatchError(GistmillError):
    """A weight file was trained on different features than the code computes."""


def save_weights(
    path: Path, components: Mapping[str, Mapping[str, NDArray[Any]]], feature_names: FeatureNames
) -> None:
    """Write each component's arrays and feature names to `path`."""
    arrays: dict[str, Any] = {
        f"{component}.{name}": array
        for component, component_arrays in components.items()
        for name, array in component_arrays.items()
    }
    for component, names in feature_names.items():
        arrays[f"{component}.{_FEATURE_NAMES_KEY}"] = np.array(names, str)
    np.savez_compressed(path, **arrays)


def load_weights(path: Path, feature_names: FeatureNames) -> dict[str, dict[str, NDArray[Any]]]:
    """Return the arrays of each component in `path`, without the feature names.

    Raises FeatureMismatchError unless the file lists exactly `feature_names`, in the same order.
    """
    components: dict[str, dict[str, NDArray[Any]]] = {}
    stored_names: dict[str, list[str]] = {}
    with np.load(path) as archive:
        for key, array in archive.items():
            component, _, name = key.partition(".")
            if name == _FEATURE_NAMES_KEY:
                stored_names[component] = array.tolist()
            else:
                components.setdefault(component, {})[name] = array
    _check_feature_names(path, stored_names, feature_names)
    return components


def _check_feature_names(path: Path, stored: FeatureNames, expected: FeatureNames) -> None:
    for component in sorted({*stored, *expected}):
        name_pairs = zip_longest(stored.get(component, ()), expected.get(component, ()))
        for index, (stored_name, expected_name) in enumerate(name_pairs):
            if stored_name != expected_name:
                raise FeatureMismatchError(
                    f"weight file {path} has {stored_name!r} as feature {index} of {component!r};"
                    f" expected {expected_name!r}. Retrain the model after changing its features"
                )
