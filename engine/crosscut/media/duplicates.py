"""Detects near-duplicate pictures, so that each distinct picture is stored and encoded once."""

from collections import OrderedDict

import numpy as np
from numpy.typing import NDArray

LOOK_BACK = 64  # how many distinct pictures are remembered

_MAX_MEAN_DIFFERENCE = 3.0  # in levels of 0 to 255
_VISIBLE_DIFFERENCE = 40  # a value has changed visibly if it differs by more levels than this
_MAX_CHANGED_SHARE = 0.004  # visibly changed values, as a share of the picture's edges

Picture = NDArray[np.uint8]


class DuplicateIndex:
    """Numbers RGB pictures from 0. A near-duplicate of a recently seen picture gets that picture's number."""

    def __init__(self) -> None:
        self.count = 0
        self._recent: OrderedDict[int, Picture] = OrderedDict()

    def number(self, picture: Picture) -> int:
        max_changed = _max_changed(picture)
        for number, known in reversed(self._recent.items()):
            if _is_duplicate(picture, known, max_changed):
                self._recent.move_to_end(number)
                return number
        self._recent[self.count] = picture
        if len(self._recent) > LOOK_BACK:
            self._recent.popitem(last=False)
        self.count += 1
        return self.count - 1


def is_near_duplicate(one: Picture, other: Picture, leeway: float) -> bool:
    """Compare two pictures with the usual limits, multiplied by `leeway`."""
    return _is_duplicate(one, other, leeway * _max_changed(one), leeway * _MAX_MEAN_DIFFERENCE)


def _max_changed(picture: Picture) -> float:
    """The limit depends on the amount of detail (edges between neighbouring pixels), not on the area.

    A mouse pointer on a full page does not make a new picture, but one digit on an empty slide does.
    """
    return _MAX_CHANGED_SHARE * _count_visible(_difference(picture[:, 1:], picture[:, :-1]))


def _is_duplicate(one: Picture, other: Picture, max_changed: float, max_mean: float = _MAX_MEAN_DIFFERENCE) -> bool:
    return (
        one.shape == other.shape
        and _difference(one[::7], other[::7]).mean() <= max_mean  # a quick test on every 7th row
        and _count_visible(_difference(one, other)) <= max_changed
    )


def _difference(one: Picture, other: Picture) -> Picture:
    """Return the absolute difference. Plain subtraction would wrap round in uint8."""
    return np.maximum(one, other) - np.minimum(one, other)


def _count_visible(difference: Picture) -> int:
    return int(np.count_nonzero(difference > _VISIBLE_DIFFERENCE))
