"""Confidence intervals for a mean over documents, by the bootstrap."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

CONFIDENCE = 0.95
#: Enough that the ends of an interval move by about 2% of its width from one seed to another.
RESAMPLES = 2000
#: Fixed, so that the same scores always give the same interval.
SEED = 0


@dataclass(frozen=True, slots=True)
class Interval:
    """A mean and its confidence interval, which is None for a single document."""

    mean: float
    low: float | None = None
    high: float | None = None

    @property
    def is_significant(self) -> bool:
        """Whether the interval excludes 0."""
        return self.low is not None and self.high is not None and not self.low <= 0 <= self.high


def compute_intervals(values: NDArray[np.float64]) -> list[Interval]:
    """Return the percentile interval of each column's mean, given one row per document."""
    document_count, means = len(values), values.mean(axis=0).tolist()
    if document_count < 2:
        return list(map(Interval, means))
    rng = np.random.default_rng(SEED)
    draws = (
        np.bincount(rng.integers(document_count, size=document_count), minlength=document_count)
        for _ in range(RESAMPLES)
    )
    resampled = [counts @ values / document_count for counts in draws]
    tail = (1 - CONFIDENCE) / 2
    lows, highs = np.quantile(resampled, [tail, 1 - tail], axis=0).tolist()
    return list(map(Interval, means, lows, highs, strict=False))
