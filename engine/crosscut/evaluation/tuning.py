"""Chooses the best of several settings for each query, without looking at that query."""

from collections.abc import Mapping, Sequence

import numpy as np


def best_setting(scores: Sequence[Sequence[float]]) -> int:
    """Returns the position of the setting with the best mean over its queries. Of equals, the first wins."""
    return int(np.argmax(np.round(np.mean(scores, axis=1), 10)))


def held_out_choices(scores: Sequence[Mapping[str, float]], folds: Mapping[str, int]) -> dict[str, int]:
    """Returns, for each query, the position of the setting that is best on the queries of the other folds.

    `scores` has each setting's score by query id, and `folds` has each query's fold. There must be two folds.
    """
    chosen = {}
    for fold in set(folds.values()):
        others = [id for id, own in folds.items() if own != fold]
        chosen[fold] = best_setting([[setting[id] for id in others] for setting in scores])
    return {id: chosen[fold] for id, fold in folds.items()}
