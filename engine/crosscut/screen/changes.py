"""Tells, without any network, where grey pictures differ and whether one still shows a line."""

import cv2
import numpy as np
from numpy.typing import NDArray

from crosscut.screen.ocr import Pixels

_CHANGE = 24  # grey levels; compression and grain change a pixel by less
_STEADY = 10  # grey levels by which a pixel of a caption may flicker
_EDGE = 40  # grey levels between neighbouring pixels at the edge of a letter
_CELL = 8  # pixels
_CHANGED_SHARE = 0.12  # of a cell's pixels
_EDGE_SHARE = 0.15
_FEWEST_EDGE_CELLS = 4  # side by side, as in a short word


def changed_rows(before: Pixels, after: Pixels) -> range:
    """Returns the rows from the first that has changed to the last. It is empty if none has."""
    rows = np.flatnonzero((_cell_shares(cv2.absdiff(before, after) > _CHANGE) > _CHANGED_SHARE).any(axis=1))
    return range(rows[0] * _CELL, (rows[-1] + 1) * _CELL) if len(rows) else range(0)


def has_new_steady_edges(earlier: Pixels, previous: Pixels, present: Pixels) -> bool:
    """Whether something sharp has appeared since `earlier` and has not moved since `previous`, as a caption does."""
    is_sharp = cv2.morphologyEx(present, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)) > _EDGE
    is_new, is_steady = cv2.absdiff(earlier, present) > _CHANGE, cv2.absdiff(previous, present) < _STEADY
    cells = _cell_shares(is_sharp & is_new & is_steady) > _EDGE_SHARE
    return bool(cells.sum(axis=1).max() >= _FEWEST_EDGE_CELLS)


def detail(patch: Pixels) -> NDArray[np.float32]:
    """The fine detail of a line's patch, in which letters count for much more than what lies behind them."""
    values = patch.astype(np.float32)
    size = max(len(patch) // 4, 1) * 2 + 1
    return np.asarray(values - cv2.blur(values, (size, size)), np.float32)


def likeness(first: NDArray[np.float32], second: NDArray[np.float32]) -> float:
    """Compares two patches' detail. It is 1 if they are the same, and about 0 if they are unrelated."""
    return 2 * float(np.vdot(first, second)) / (float(np.vdot(first, first) + np.vdot(second, second)) or 1.0)


def _cell_shares(mask: NDArray[np.bool_]) -> NDArray[np.float32]:
    size = -(-mask.shape[1] // _CELL), -(-mask.shape[0] // _CELL)
    padded = np.pad(mask, ((0, size[1] * _CELL - mask.shape[0]), (0, size[0] * _CELL - mask.shape[1])))
    shares = cv2.resize(padded.view(np.uint8) * np.uint8(255), size, interpolation=cv2.INTER_AREA)
    return np.asarray(shares / 255, np.float32)
