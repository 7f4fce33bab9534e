"""A multilayer perceptron for binary classification, in numpy."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray


def sigmoid[F: np.floating](logits: NDArray[F]) -> NDArray[F]:
    """Return 1 / (1 + e^−logits), computed with tanh, which cannot overflow."""
    probabilities: NDArray[F] = 0.5 + 0.5 * np.tanh(0.5 * logits)
    return probabilities


@dataclass(frozen=True)
class Mlp[F: np.floating]:
    """One hidden layer of ReLU units, and one output unit. Inputs have one row per sample."""

    #: Shape (input count, hidden unit count).
    weights: NDArray[F]
    #: Shape (hidden unit count,), as is `output`.
    bias: NDArray[F]
    output: NDArray[F]
    #: Shape (1,).
    output_bias: NDArray[F]

    def compute_hidden(self, inputs: NDArray[F]) -> NDArray[F]:
        """Return the hidden layer's activations, one row per sample."""
        hidden: NDArray[F] = inputs @ self.weights
        hidden += self.bias
        return np.maximum(hidden, 0, out=hidden)

    def compute_output(self, hidden: NDArray[F]) -> NDArray[F]:
        """Return the logit for each row of `hidden` activations."""
        logits: NDArray[F] = hidden @ self.output + self.output_bias
        return logits

    def compute_logits(self, inputs: NDArray[F]) -> NDArray[F]:
        """Return the logit for each row of `inputs`."""
        return self.compute_output(self.compute_hidden(inputs))
