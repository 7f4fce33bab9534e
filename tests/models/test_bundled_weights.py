"""The bundled weights are tied to their features, and to the entries that they produce."""

import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import gistmill
from gistmill.models.weights import FeatureMismatchError
from gistmill.processors.html.classifier import model as classifier
from gistmill.summarizers.learned import model as learned


@pytest.mark.parametrize(
    ("module", "load", "component"),
    [
        *((classifier, classifier.load_classifier, name) for name in ("first", "second")),
        *((learned, learned.load_model, name) for name in ("sentences", "stems", "pairs")),
    ],
)
def test_weights_with_two_features_swapped_are_rejected(module, load, component, tmp_path):
    with np.load(module.WEIGHTS_PATH) as archive:
        arrays = dict(archive)
    names = arrays[f"{component}.feature_names"]
    names[[0, 1]] = names[[1, 0]]
    np.savez(tmp_path / "swapped.npz", **arrays)
    with pytest.raises(FeatureMismatchError, match=f"feature 0 of '{component}'"):
        load(tmp_path / "swapped.npz")


def test_the_fingerprint_changes_with_each_weight_and_rule_file(tmp_path):
    package = shutil.copytree(Path(gistmill.__file__).parent, tmp_path / "gistmill")
    program = (
        "from gistmill.config import Config; from gistmill.pipeline import Pipeline;"
        "print(Pipeline(Config()).get_fingerprint('https://example.org/'))"
    )

    def compute_fingerprint():
        return subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path)

    fingerprints = [compute_fingerprint()]
    for name in ("weights.npz", "learned.npz", "fuzzy.toml", "cues.toml"):
        with next(package.rglob(name)).open("ab") as file:
            file.write(b"\n")
        fingerprints.append(compute_fingerprint())
    assert len(set(fingerprints)) == 5
