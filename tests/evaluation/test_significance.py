"""The tests of significance, against SciPy's."""

import numpy as np
import pytest
from scipy import stats

from crosscut.evaluation.significance import holm, margin_of_error, randomisation_p


def by_scipy(differences, resamples):
    return stats.permutation_test(
        (differences,), np.sum, permutation_type="samples", n_resamples=resamples, vectorized=True, random_state=0
    ).pvalue


@pytest.mark.parametrize("seed", range(8))
def test_few_queries_get_the_exact_p(seed):
    random = np.random.default_rng(seed)
    differences = random.integers(-2, 5, size=(2, 4 + seed)) / 8
    assert randomisation_p(differences) == pytest.approx([by_scipy(row, np.inf) for row in differences])


def test_many_queries_get_scipys_estimate_and_always_the_same_one():
    differences = np.random.default_rng(0).normal([[0], [0.1], [0.2], [0.3]], size=(4, 70))
    found = randomisation_p(differences)
    assert found == pytest.approx([by_scipy(row, 40_000) for row in differences], abs=0.015)
    assert found[1:2] == randomisation_p(differences[1:2])


def test_tenths_that_cancel_are_ties_and_equal_rankings_do_not_differ():
    assert randomisation_p(np.array([[0.1, 0.2, -0.3], [0, 0, 0]])) == [1, 1]
    assert 0 < randomisation_p(np.ones((1, 200)))[0] < 0.0001


def test_holms_correction_keeps_the_order_and_stops_at_1():
    assert holm([0.01, 0.04, 0.03, 0.005]) == pytest.approx([0.03, 0.06, 0.06, 0.02])
    assert holm([0.6, 0.7]) == [1, 1]


def test_the_margin_is_half_of_students_interval():
    values = np.random.default_rng(0).random(12)
    low, high = stats.ttest_1samp(values, 0).confidence_interval(0.95)
    assert margin_of_error(list(values)) == pytest.approx((high - low) / 2) and margin_of_error([0.5]) is None
