"""The multilayer perceptron, and the code that trains it."""

from math import log

import numpy as np
import pytest
from pytest import approx

from gistmill.models.mlp import Mlp, sigmoid
from training.optimization import Adam, backpropagate, fold_standardization, get_parameters


def build_random_mlp(rng):
    return Mlp(*(rng.normal(size=shape) for shape in [(3, 4), 4, 4, 1]))


@pytest.mark.filterwarnings("error")
def test_sigmoid_is_the_logistic_function_and_does_not_overflow():
    assert sigmoid(np.array([-1e6, 0, log(3), 1e6])) == approx([0, 0.5, 0.75, 1])


def test_negative_pre_activations_do_not_reach_the_output():
    mlp = Mlp(np.array([[1.0, -1]]), np.array([1.0, 0]), np.array([2.0, 3]), np.array([0.5]))
    inputs = np.array([[2.0], [-4]])
    assert mlp.compute_hidden(inputs).tolist() == [[3, 0], [0, 4]]
    assert mlp.compute_logits(inputs).tolist() == [6.5, 12.5]


def test_backpropagation_matches_finite_differences():
    rng = np.random.default_rng(0)
    mlp, inputs, targets = build_random_mlp(rng), rng.normal(size=(5, 3)), rng.random(5)
    dropout_mask = 2.0 * rng.integers(2, size=(5, 4))

    def compute_loss():
        p = sigmoid(mlp.compute_output(mlp.compute_hidden(inputs) * dropout_mask))
        return -np.mean(targets * np.log(p) + (1 - targets) * np.log(1 - p))

    gradients, hidden_gradient = backpropagate(mlp, inputs, targets, dropout_mask)
    gradients.append(hidden_gradient @ mlp.weights.T)
    for array, gradient in zip([*get_parameters(mlp), inputs], gradients, strict=True):
        for index in np.ndindex(array.shape):
            initial_loss = compute_loss()
            array[index] += 1e-7
            assert (compute_loss() - initial_loss) / 1e-7 == approx(gradient[index], abs=1e-4)


def test_adam_steps_by_the_learning_rate_under_a_constant_gradient():
    parameter = np.zeros(2)
    optimizer = Adam(parameter, weight_decay=0)
    for _ in range(3):
        optimizer.apply_gradient(np.array([100, -0.01]), learning_rate=0.1)
    assert parameter == approx([-0.3, 0.3], abs=1e-5)


def test_weight_decay_is_independent_of_the_gradient():
    parameter = np.array([2.0])
    Adam(parameter, weight_decay=0.5).apply_gradient(np.zeros(1), learning_rate=0.1)
    assert parameter == approx([1.9])


def test_folding_standardization_preserves_the_logits():
    rng = np.random.default_rng(0)
    mlp, inputs = build_random_mlp(rng), rng.normal(size=(5, 3))
    expected = mlp.compute_logits((inputs - [1, 2, 0]) / [3, 4, 1])
    fold_standardization(mlp, np.array([1.0, 2]), np.array([3.0, 4]))
    assert mlp.compute_logits(inputs) == approx(expected)
