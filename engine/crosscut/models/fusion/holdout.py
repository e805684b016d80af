"""Chooses the videos that training must not see. Whole videos, since segments of one overlap."""

import numpy as np

from crosscut.base.vectors import Mask, Rows

_FEW_PAIRS = 500  # below this one split says too little, so every video is held out in turn
_FOLDS = 3
_SHARE = 0.15
_MOST = 3000


def held_out_folds(videos: Rows, seed: int) -> list[Mask]:
    """One mask of rows for each trial. There must be two videos or more."""
    distinct, sizes = np.unique(videos, return_counts=True)
    order = np.random.default_rng(seed).permutation(len(distinct))
    if len(videos) < _FEW_PAIRS:
        folds = min(_FOLDS, len(distinct))
        return [np.isin(videos, distinct[order[fold::folds]]) for fold in range(folds)]
    if sizes.max() > len(videos) / 2:  # holding that one out would leave little to learn from
        order = order[order != sizes.argmax()]
    enough = np.searchsorted(sizes[order].cumsum(), min(_SHARE * len(videos), _MOST)) + 1
    return [np.isin(videos, distinct[order[: min(int(enough), len(distinct) - 1)]])]
