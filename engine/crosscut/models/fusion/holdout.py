"""Chooses the validation rows. It holds out whole videos, since the segments of one video overlap."""

import numpy as np

from crosscut.base.vectors import Mask, Rows

_FEW_PAIRS = 500  # with fewer pairs, one split is too noisy, so cross-validation is used
_FOLDS = 3
_HELD_OUT_SHARE = 0.15
MOST_HELD_OUT = 3000


def held_out_folds(videos: Rows, seed: int) -> list[Mask]:
    """Returns a mask of the held-out rows for each trial. There must be two videos or more."""
    if len(videos) < _FEW_PAIRS:
        return every_fold(videos, _FOLDS, seed)
    distinct, sizes = np.unique(videos, return_counts=True)
    order = np.random.default_rng(seed).permutation(len(distinct))
    if sizes.max() > len(videos) / 2:  # holding that one out would leave little to learn from
        order = order[order != sizes.argmax()]
    enough = np.searchsorted(sizes[order].cumsum(), min(_HELD_OUT_SHARE * len(videos), MOST_HELD_OUT)) + 1
    return [np.isin(videos, distinct[order[: min(int(enough), len(distinct) - 1)]])]


def every_fold(videos: Rows, most: int, seed: int) -> list[Mask]:
    """Deals the videos into folds, and returns a mask of each fold's rows. One video alone gives no fold."""
    distinct = np.unique(videos)
    order = np.random.default_rng(seed).permutation(len(distinct))
    folds = min(most, len(distinct)) if len(distinct) > 1 else 0
    return [np.isin(videos, distinct[order[fold::folds]]) for fold in range(folds)]
