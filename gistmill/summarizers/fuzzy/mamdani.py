"""Fuzzy inference (Mamdani and Assilian 1975), on all sentences at once."""

from collections.abc import Mapping

import numpy as np

from gistmill.analysis.matrix import Floats, safe_divide
from gistmill.summarizers.fuzzy.rules import RuleBase, Triangle

#: The output is sampled at these points. A finer grid changes no ranking that we measured.
GRID = np.linspace(0, 1, 41)


class Mamdani:
    """Gaussian input sets, min for "and", max to aggregate, and the centroid to defuzzify."""

    def __init__(self, base: RuleBase) -> None:
        self.rules = base.rules
        self._clauses = sorted({clause for rule in base.rules for clause in rule.clauses})
        gaussians = np.array([base.inputs[feature][name] for feature, name in self._clauses])
        self._centres, self._widths = gaussians[:, :1], gaussians[:, 1:]
        # Repeating a clause leaves the minimum as it is, and makes all rules equally long.
        longest = max(len(rule.clauses) for rule in base.rules)
        self._antecedents = np.array(
            [np.resize(list(map(self._clauses.index, r.clauses)), longest) for r in base.rules]
        )
        self._weights = np.array([[rule.weight] for rule in base.rules])
        self._concludes = np.array(
            [[r.output == name for r in base.rules] for name in base.outputs]
        )
        self._triangles = np.array([_sample_triangle(corners) for corners in base.outputs.values()])

    def compute_firing_strengths(
        self, features: Mapping[str, Floats], width_scale: float = 1
    ) -> Floats:
        """The strength of each rule (row) for each sentence (column)."""
        x = np.array([features[feature] for feature, _ in self._clauses])
        membership = np.exp(-0.5 * ((x - self._centres) / (self._widths * width_scale)) ** 2)
        strengths: Floats = membership[self._antecedents].min(axis=1) * self._weights
        return strengths

    def aggregate(self, strengths: Floats) -> Floats:
        """Clip each output set at its strongest rule, and join them: sentences by GRID."""
        heights = (self._concludes[:, :, None] * strengths).max(axis=1)
        shapes: Floats = np.minimum(heights[:, :, None], self._triangles[:, None]).max(axis=0)
        return shapes

    def infer_type_1(self, features: Mapping[str, Floats]) -> Floats:
        return defuzzify(self.aggregate(self.compute_firing_strengths(features)))

    def infer_type_2(self, features: Mapping[str, Floats], uncertainty: float) -> Floats:
        """Interval type-2 sets, whose widths are known only to within ± `uncertainty`."""
        lower = self.aggregate(self.compute_firing_strengths(features, 1 - uncertainty))
        upper = self.aggregate(self.compute_firing_strengths(features, 1 + uncertainty))
        left, right = reduce_type(lower, upper)
        return (left + right) / 2


def _sample_triangle(triangle: Triangle) -> Floats:
    left, peak, right = triangle
    rising = (GRID - left) / (peak - left) if left < peak else 1.0 * (left <= GRID)
    falling = (right - GRID) / (right - peak) if peak < right else 1.0 * (right >= GRID)
    return np.asarray(np.minimum(rising, falling).clip(0, 1), float)


def defuzzify(shapes: Floats, grid: Floats = GRID) -> Floats:
    """The centroid of each row, or 0 if no rule fired."""
    return safe_divide(shapes @ grid, shapes.sum(axis=1))


def reduce_type(lower: Floats, upper: Floats, grid: Floats = GRID) -> tuple[Floats, Floats]:
    """The least and greatest centroid of any shape between the two (Karnik and Mendel 2001).

    The least has `upper` left of a switch point and `lower` right of it, and the greatest the
    reverse. Running sums try every switch point at once, in place of the paper's iteration.
    """

    def compute_centroids(before: Floats, after: Floats, if_empty: float) -> Floats:
        def sum_at_switch_points(weight: Floats | float) -> Floats:
            left, right = np.zeros((2, len(before), len(grid) + 1))
            left[:, 1:] = (before * weight).cumsum(axis=1)
            right[:, -2::-1] = (after * weight)[:, ::-1].cumsum(axis=1)
            return np.asarray(left + right)

        area = sum_at_switch_points(1)
        return np.where(area > 0, safe_divide(sum_at_switch_points(grid), area), if_empty)

    maximum = compute_centroids(lower, upper, 0).max(axis=1)
    return np.minimum(compute_centroids(upper, lower, 1).min(axis=1), maximum), maximum
