"""A sparse sentence-by-term matrix in coordinate format, using only numpy."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]
Mask = NDArray[np.bool_]


def safe_divide(numerator: ArrayLike, denominator: ArrayLike) -> Floats:
    """Divide elementwise, returning 0 where `denominator` is 0."""
    quotient: Floats = np.divide(numerator, np.where(denominator, denominator, np.inf))
    return quotient


def sum_by_group(groups: Ints, values: NDArray[Any] | Sequence[float], size: int) -> Floats:
    """Return the sum of `values` for each of `size` groups."""
    return np.asarray(np.bincount(groups, values, size), np.float64)


def scale_to_max(values: Floats) -> Floats:
    """Return `values` divided by their maximum."""
    return values / (values.max(initial=0) or 1)


def argsort_descending(scores: Floats) -> Ints:
    """Return indices by descending score. Ties within rounding error keep their order."""
    return np.argsort(-scale_to_max(scores).round(9), kind="stable")


@dataclass(frozen=True, slots=True)
class Matrix:
    """The non-zero cells, sorted by row. A row is a sentence and a column is a term."""

    rows: Ints
    columns: Ints
    values: Floats
    shape: tuple[int, int]

    @classmethod
    def from_coordinates(cls, rows: Ints, columns: Ints, shape: tuple[int, int]) -> Matrix:
        """Return the matrix that counts the occurrences of each (row, column) pair."""
        cells, counts = np.unique(rows * shape[1] + columns, return_counts=True)
        rows, columns = np.divmod(cells, shape[1] or 1)
        return cls(rows, columns, counts.astype(float), shape)

    def with_values(self, values: ArrayLike) -> Matrix:
        """Return a matrix with the same cells and new `values`."""
        return Matrix(self.rows, self.columns, np.asarray(values, float), self.shape)

    def sum_rows(self, values: Floats | None = None) -> Floats:
        """Return the sum of each row, using `values` for the cells if given."""
        return sum_by_group(self.rows, self.values if values is None else values, self.shape[0])

    def sum_columns(self, values: Floats | None = None) -> Floats:
        """Return the sum of each column, using `values` for the cells if given."""
        return sum_by_group(self.columns, self.values if values is None else values, self.shape[1])

    def dot(self, term_weights: Floats) -> Floats:
        """Return the dot product of each row with `term_weights`."""
        return self.sum_rows(self.values * term_weights[self.columns])

    def compute_weighted_sum(self, sentence_weights: Floats) -> Floats:
        """Return the sum of the rows, weighted by `sentence_weights`."""
        return self.sum_columns(self.values * sentence_weights[self.rows])

    def count_sentences_per_term(self) -> Ints:
        """Return the number of sentences that contain each term."""
        return np.bincount(self.columns, minlength=self.shape[1])

    def compute_idf(self) -> Floats:
        """Return log((N + 1) / n), so that a term in all N sentences keeps a positive weight."""
        return np.log((self.shape[0] + 1) / np.maximum(self.count_sentences_per_term(), 1))

    def compute_tf_idf(self, idf: Floats | None = None) -> Matrix:
        return self.with_values(
            self.values * (self.compute_idf() if idf is None else idf)[self.columns]
        )

    def binarize(self) -> Matrix:
        return self.with_values(self.values != 0)

    def normalize_rows(self) -> Matrix:
        """Return the matrix with each row scaled to unit length."""
        return self.with_values(
            safe_divide(self.values, np.sqrt(self.sum_rows(self.values**2))[self.rows])
        )

    def compute_gram_matrix(self, other: Matrix | None = None) -> Floats:
        """Return the dot product of each row with each row of `other`, which has the same cells."""
        # Most terms are in one sentence only, and add to nothing but the diagonal.
        is_shared = self.count_sentences_per_term() > 1
        cells = is_shared[self.columns]
        coordinates = self.rows[cells], (is_shared.cumsum() - 1)[self.columns[cells]]
        left = right = np.zeros((self.shape[0], np.count_nonzero(is_shared)))
        left[coordinates] = self.values[cells]
        if other:
            right = np.zeros_like(left)
            right[coordinates] = other.values[cells]
        products: Floats = left @ right.T
        np.fill_diagonal(products, self.sum_rows(self.values * (other or self).values))
        return products
