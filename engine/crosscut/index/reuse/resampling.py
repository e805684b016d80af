"""Reads fingerprints between their pixels, and finds the picture between black bars."""

import numpy as np
from numpy.typing import NDArray

from crosscut.domain.reuse import FINGERPRINT_HEIGHT, FINGERPRINT_WIDTH

Array = NDArray[np.float32]

SIZE = np.array([FINGERPRINT_HEIGHT, FINGERPRINT_WIDTH])

ROWS_ABOVE_CAPTIONS = 19  # Subtitles, straps and tickers lie below these, and say nothing about the footage.

_BLACK = 19  # the brightest level of a black bar
_BAR_SHARE = 0.6  # of a line that must be black. The rest may be a logo or a caption.
_LEAST_PICTURE = 0.28  # of a side. An upright phone video between wide bars has a little more.


def gaussian_weights(positions: Array, sigma: Array | float, size: int) -> Array:
    """Returns, along a new last axis, the weights that blur a line of `size` pixels and read it at each position."""
    inside = np.clip(positions, 0, size - 1)[..., None]
    distances = ((np.arange(size, dtype=np.float32) - inside) / sigma).astype(np.float32)
    # Without the bound, far pixels would get subnormal weights, which are very slow to multiply.
    weights: Array = np.exp(-0.5 * np.minimum(distances * distances, 40))
    weights /= weights.sum(axis=-1, keepdims=True)
    return weights


def bar_widths(pictures: Array) -> NDArray[np.intp]:
    """Returns the height of each picture's bars above and below, and the width of those at its sides, in pixels."""
    is_black = pictures <= _BLACK
    widths = []
    for share_black in (is_black.mean(axis=2), is_black.mean(axis=1)):
        is_bar = share_black >= _BAR_SHARE
        # Only the first bar is measured, since a caption may cover much of the lower one.
        width = np.where(is_bar[:, -1], is_bar.argmin(axis=1), 0)
        size = is_bar.shape[1]
        widths.append(np.where(size - 2 * width >= _LEAST_PICTURE * size, width, 0))
    return np.stack(widths, axis=1)
