"""Backpropagation and the Adam optimizer for `gistmill.models.mlp.Mlp`."""

import numpy as np

from gistmill.models.mlp import Mlp, sigmoid

#: The decay rates of Adam's moving averages of the gradient and of its square.
BETA_1 = 0.9
BETA_2 = 0.99


class Adam:
    """Adam with decoupled weight decay (Loshchilov and Hutter 2019), for one parameter array."""

    def __init__(self, parameter: np.ndarray, weight_decay: float, epsilon: float = 1e-8) -> None:
        self._parameter = parameter
        self._weight_decay = weight_decay
        self._epsilon = epsilon
        self._step_count = 0
        self._first_moment = np.zeros_like(parameter)
        self._second_moment = np.zeros_like(parameter)

    def apply_gradient(self, gradient: np.ndarray, learning_rate: float) -> None:
        """Update the parameter array in place."""
        self._step_count += 1
        self._first_moment += (1 - BETA_1) * (gradient - self._first_moment)
        self._second_moment += (1 - BETA_2) * (gradient**2 - self._second_moment)
        mean = self._first_moment / (1 - BETA_1**self._step_count)
        rms = np.sqrt(self._second_moment / (1 - BETA_2**self._step_count)) + self._epsilon
        self._parameter -= learning_rate * (mean / rms + self._weight_decay * self._parameter)


def initialize_mlp(input_count: int, hidden_count: int, rng: np.random.Generator) -> Mlp:
    return Mlp(
        rng.normal(0, input_count**-0.5, (input_count, hidden_count)),
        np.zeros(hidden_count),
        rng.normal(0, 0.1, hidden_count),
        np.zeros(1),
    )


def get_parameters(mlp: Mlp) -> list[np.ndarray]:
    """Return the parameter arrays of `mlp`, in the order of the gradients of `backpropagate`."""
    return [mlp.weights, mlp.bias, mlp.output, mlp.output_bias]


def backpropagate(
    mlp: Mlp, inputs: np.ndarray, targets: np.ndarray, dropout_mask: np.ndarray | float = 1
) -> tuple[list[np.ndarray], np.ndarray]:
    """Return the gradients of the mean cross-entropy between the predictions and `targets`.

    The first result has one gradient per parameter array. The second is the gradient of the
    hidden layer's pre-activations; multiplied by `mlp.weights.T`, it is the gradient of `inputs`.
    The hidden activations are multiplied by `dropout_mask`.
    """
    hidden = mlp.compute_hidden(inputs) * dropout_mask
    logit_gradient = (sigmoid(mlp.compute_output(hidden)) - targets) / len(targets)
    return backpropagate_logits(mlp, inputs, hidden, logit_gradient, dropout_mask)


def backpropagate_logits(
    mlp: Mlp,
    inputs: np.ndarray,
    hidden: np.ndarray,
    logit_gradient: np.ndarray,
    dropout_mask: np.ndarray | float,
) -> tuple[list[np.ndarray], np.ndarray]:
    """As `backpropagate`, for any loss whose gradient with respect to the logits is given."""
    hidden_gradient = np.outer(logit_gradient, mlp.output) * dropout_mask * (hidden > 0)
    parameter_gradients = [
        inputs.T @ hidden_gradient,
        hidden_gradient.sum(axis=0),
        logit_gradient @ hidden,
        logit_gradient.sum(keepdims=True),
    ]
    return parameter_gradients, hidden_gradient


def fold_standardization(mlp: Mlp, mean: np.ndarray, std: np.ndarray) -> None:
    """Update `mlp` in place to take x where it was trained on (x − mean) / std.

    Only the first `len(mean)` inputs are affected.
    """
    weights = mlp.weights[: len(mean)]
    weights /= std[:, None]
    mlp.bias[:] -= mean @ weights
