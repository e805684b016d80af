"""Fits channel weights so that, for each anchor, better grades score higher."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Numbers = NDArray[np.float64]

FEWEST_QUERIES = 3
_FOLDS = 5
_MOST_PAIRS = 2000  # pairs of targets that are sampled for one anchor
_PRIOR_STRENGTH = 2.0  # the starting weights count as much as this many anchors (an L2 penalty on leaving them)


@dataclass(frozen=True)
class Example:
    """One anchor's judged targets: a row of scaled similarities and a grade for each.

    `found` says which channels find each target. Only those that a channel with a weight finds are ranked.
    """

    similarities: Numbers
    grades: NDArray[np.int_]
    found: NDArray[np.bool_]

    def ndcg(self, weights: Numbers) -> float:
        """Returns nDCG@10 of the targets when they are ranked with these weights."""
        gains = np.maximum(self.grades, 0)
        discounts = 1 / np.log2(np.arange(2, 2 + min(len(gains), 10)))
        order = np.argsort(-self.similarities @ weights, kind="stable")
        ranked = gains[order[self.found[order][:, weights > 0].any(axis=1)]][:10]
        return float(ranked @ discounts[: len(ranked)] / (np.sort(gains)[::-1][:10] @ discounts))


def fit_weights(examples: Sequence[Example], start: Numbers) -> Numbers:
    """Fits weights by logistic regression on pairs of a better and a worse target.

    Every anchor counts equally. The weights are 0 or more, and have the same sum as `start`.
    """
    from scipy.optimize import minimize
    from scipy.special import expit

    differences, anchor_pair_weights = [], []
    for example in examples:
        better, worse = np.nonzero(example.grades[:, None] > example.grades)
        kept = np.random.default_rng(0).permutation(len(better))[:_MOST_PAIRS]
        differences.append(example.similarities[better[kept]] - example.similarities[worse[kept]])
        anchor_pair_weights.append(np.full(len(kept), 1 / len(kept)))
    pairs, pair_weights, prior = np.concatenate(differences), np.concatenate(anchor_pair_weights), start / start.sum()

    def cost(weights: Numbers) -> tuple[float, Numbers]:
        """Returns the loss and its gradient."""
        margins, drift = pairs @ weights, weights - prior
        loss = pair_weights @ np.logaddexp(0, -margins) + _PRIOR_STRENGTH / 8 * drift @ drift
        return loss, _PRIOR_STRENGTH / 4 * drift - (pair_weights * expit(-margins)) @ pairs

    fitted: Numbers = minimize(cost, prior, jac=True, bounds=[(0, None)] * len(prior)).x
    return np.round(fitted * start.sum() / fitted.sum(), 2) if fitted.any() else start


def folds_of(groups: Sequence[str]) -> list[int]:
    """Returns each query's fold. Queries of one group, such as a video, share a fold if there are several groups."""
    numbers = np.unique(groups, return_inverse=True)[1] if len(set(groups)) > 1 else np.arange(len(groups))
    folds: list[int] = (numbers % _FOLDS).tolist()
    return folds


def held_out_weights(examples: Sequence[Example], folds: Sequence[int], start: Numbers) -> dict[int, Numbers]:
    """Returns, for each fold, the weights that are fitted to the examples of the other folds."""
    return {
        fold: fit_weights([example for example, own in zip(examples, folds, strict=True) if own != fold], start)
        for fold in sorted(set(folds))
    }
