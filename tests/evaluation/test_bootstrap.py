import numpy as np
import pytest

from gistmill.evaluation import Interval
from gistmill.evaluation.bootstrap import compute_intervals

NOISE = np.random.default_rng(2).normal(0, 5, (400, 1))


def test_the_interval_is_about_two_standard_errors_either_side():
    [interval] = compute_intervals(NOISE)
    margin = 1.96 * NOISE.std() / np.sqrt(len(NOISE))
    assert interval.mean == pytest.approx(NOISE.mean())
    assert interval.high - interval.mean == pytest.approx(margin, rel=0.1)
    assert interval.mean - interval.low == pytest.approx(margin, rel=0.1)


def test_an_interval_is_significant_if_it_excludes_0():
    intervals = compute_intervals(np.hstack([NOISE + 1, NOISE - 1, NOISE - NOISE.mean()]))
    assert [interval.is_significant for interval in intervals] == [True, True, False]


def test_the_same_scores_give_the_same_interval():
    assert compute_intervals(NOISE) == compute_intervals(NOISE)


def test_one_document_gives_no_interval():
    [interval] = compute_intervals(np.array([[2.0]]))
    assert interval == Interval(2.0, None, None)
    assert not interval.is_significant
