"""Tests whether a difference between two rankings' scores, on the same queries, could be chance."""

import math
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

CONFIDENCE = 0.95
RESAMPLES = 20_000
_EXACT_UP_TO = 16  # with this many queries that differ, every assignment of signs is tried
_SIGNS_AT_ONCE = 2_000_000
_ROUNDING = 1e-9  # sums that differ by less are equal

Numbers = NDArray[np.float64]


def paired_p(differences: Sequence[float]) -> float | None:
    """Returns the two-sided p-value of Student's paired t-test, or None if the differences are all equal."""
    from scipy.special import stdtr

    if len(set(differences)) < 2:
        return None
    return float(2 * stdtr(len(differences) - 1, -abs(np.mean(differences)) / _standard_error(differences)))


def margin_of_error(values: Sequence[float]) -> float | None:
    """Returns half the width of Student's confidence interval for the mean, or None for a single value."""
    from scipy.special import stdtrit

    if len(values) < 2:
        return None
    return float(stdtrit(len(values) - 1, (1 + CONFIDENCE) / 2) * _standard_error(values))


def _standard_error(values: Sequence[float]) -> float:
    return float(np.std(values, ddof=1)) / math.sqrt(len(values))


def randomisation_p(differences: Numbers) -> list[float]:
    """Returns the two-sided p-value of Fisher's paired randomisation test for each row, which has a value a query.

    It is the share of random signs that give a sum at least as far from 0. The signs are the same in every run. All
    rows share them, so that many tests cost little more than one.
    """
    observed = np.abs(differences.sum(axis=1)) - _ROUNDING
    as_extreme = np.zeros(len(differences))
    for signs in _random_signs(differences.shape[1]):
        as_extreme += (np.abs(signs @ differences.T) >= observed).sum(axis=0)
    estimates = (as_extreme + 1) / (RESAMPLES + 1)  # the observed signs count too, so p is never 0
    return [
        _exact_p(row[row != 0]) if np.count_nonzero(row) <= _EXACT_UP_TO else float(estimate)
        for row, estimate in zip(differences, estimates, strict=True)
    ]


def _exact_p(differences: Numbers) -> float:
    sums = np.zeros(1)
    for difference in differences:
        sums = np.concatenate([sums + difference, sums - difference])
    return float(np.mean(np.abs(sums) >= abs(differences.sum()) - _ROUNDING))


def _random_signs(queries: int) -> Iterator[Numbers]:
    """Yields `RESAMPLES` rows of 1 and -1, in parts. NumPy keeps a bit generator's output the same across versions."""
    generator, words = np.random.PCG64(0), math.ceil(queries / 64)
    step = max(_SIGNS_AT_ONCE // queries, 1)
    for done in range(0, RESAMPLES, step):
        raw = generator.random_raw((min(step, RESAMPLES - done), words)).astype("<u8")
        yield np.unpackbits(raw.view(np.uint8), axis=1, count=queries) * 2.0 - 1


def holm(p_values: Sequence[float]) -> list[float]:
    """Corrects p-values for the number of tests, by Holm's step-down method."""
    corrected, so_far = [1.0] * len(p_values), 0.0
    for position, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        so_far = max(so_far, min((len(p_values) - position) * p_values[index], 1.0))
        corrected[index] = so_far
    return corrected
