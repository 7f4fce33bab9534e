import numpy as np
import pytest

from gistmill.models.weights import FeatureMismatchError, load_weights, save_weights

FEATURE_NAMES = {"first": ["length", "position"]}


@pytest.fixture
def weight_file(tmp_path):
    path = tmp_path / "weights.npz"
    components = {"first": {"weights": np.float32([1, 2])}, "lexicon": {"keys": np.uint32([7])}}
    save_weights(path, components, FEATURE_NAMES)
    return path


def test_arrays_round_trip_with_their_dtypes(weight_file):
    components = load_weights(weight_file, FEATURE_NAMES)
    assert {name: list(arrays) for name, arrays in components.items()} == {
        "first": ["weights"],
        "lexicon": ["keys"],
    }
    np.testing.assert_array_equal(components["first"]["weights"], np.float32([1, 2]), strict=True)
    np.testing.assert_array_equal(components["lexicon"]["keys"], np.uint32([7]), strict=True)


@pytest.mark.parametrize(
    ("feature_names", "message"),
    [
        (
            {"first": ["position", "length"]},
            "'length' as feature 0 of 'first'; expected 'position'",
        ),
        ({"first": ["length", "depth"]}, "'position' as feature 1 of 'first'; expected 'depth'"),
        ({"first": ["length"]}, "'position' as feature 1 of 'first'; expected None"),
        ({"first": ["length", "position", "depth"]}, "None as feature 2 of 'first'"),
        (FEATURE_NAMES | {"second": ["depth"]}, "None as feature 0 of 'second'"),
        ({}, "'length' as feature 0 of 'first'; expected None"),
    ],
)
def test_loading_rejects_different_feature_names(weight_file, feature_names, message):
    with pytest.raises(FeatureMismatchError, match=message) as error:
        load_weights(weight_file, feature_names)
    assert str(weight_file) in str(error.value)
