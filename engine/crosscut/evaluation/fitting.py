"""Fits channel weights so that, for each anchor, better grades score higher."""

import statistics
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Numbers = NDArray[np.float64]

FEWEST_QUERIES = 3
_FOLDS = 5
_MOST_PAIRS = 2000  # of one anchor
_CAUTION = 2.0  # the starting weights count as much as this many anchors


@dataclass(frozen=True)
class Example:
    """One anchor's judged targets: a row of scaled similarities and a grade for each."""

    similarities: Numbers
    grades: NDArray[np.int_]

    def ndcg(self, weights: Numbers) -> float:
        gains = np.maximum(self.grades, 0)
        discounts = 1 / np.log2(np.arange(2, 2 + min(len(gains), 10)))
        ranked = gains[np.argsort(-self.similarities @ weights, kind="stable")]
        return float(ranked[:10] @ discounts / (np.sort(gains)[::-1][:10] @ discounts))


def fit_weights(examples: Sequence[Example], start: Numbers) -> Numbers:
    """Logistic regression on pairs of targets, with weights of 0 or more that sum to what `start` does."""
    from scipy.optimize import minimize
    from scipy.special import expit

    differences, says = [], []
    for example in examples:
        better, worse = np.nonzero(example.grades[:, None] > example.grades)
        kept = np.random.default_rng(0).permutation(len(better))[:_MOST_PAIRS]
        differences.append(example.similarities[better[kept]] - example.similarities[worse[kept]])
        says.append(np.full(len(kept), 1 / len(kept)))
    pairs, say, prior = np.concatenate(differences), np.concatenate(says), start / start.sum()

    def cost(weights: Numbers) -> tuple[float, Numbers]:
        margins, drift = pairs @ weights, weights - prior
        loss = say @ np.logaddexp(0, -margins) + _CAUTION / 8 * drift @ drift
        return loss, _CAUTION / 4 * drift - (say * expit(-margins)) @ pairs

    fitted: Numbers = minimize(cost, prior, jac=True, bounds=[(0, None)] * len(prior)).x
    return np.round(fitted * start.sum() / fitted.sum(), 2) if fitted.any() else start


def held_out_ndcg(examples: Sequence[Example], groups: Sequence[str], start: Numbers) -> tuple[float, float]:
    """Before and after fitting, each anchor scored by weights that were fitted without it.

    Anchors of one group, which is their video, are left out together wherever there are several groups.
    """
    numbers = np.unique(groups, return_inverse=True)[1] if len(set(groups)) > 1 else np.arange(len(examples))
    after = []
    for fold in np.unique(folds := numbers % _FOLDS):
        weights = fit_weights([one for one, its in zip(examples, folds, strict=True) if its != fold], start)
        after += [one.ndcg(weights) for one, its in zip(examples, folds, strict=True) if its == fold]
    return statistics.fmean(one.ndcg(start) for one in examples), statistics.fmean(after)
