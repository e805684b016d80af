"""The fixed colours of a 256-colour terminal. The first 16 are left out, because the user's theme sets them."""

from functools import cache
from itertools import product

import numpy as np
from numpy.typing import NDArray

Colours = NDArray[np.float32]  # the last axis holds red, green and blue, from 0 to 255

FIRST_NUMBER = 16
_CUBE_LEVELS = (0, 95, 135, 175, 215, 255)
PALETTE = np.array([*product(_CUBE_LEVELS, repeat=3), *((grey,) * 3 for grey in range(8, 239, 10))], np.float32)

# From RGB to brightness and two colour differences, as in JPEG. Distances there are closer to what the eye sees.
TO_YCC = np.array([[0.299, 0.587, 0.114], [-0.169, -0.331, 0.5], [0.5, -0.419, -0.081]], np.float32).T
_HUE_WEIGHT, _SATURATION_WEIGHT = 3.0, 0.8  # against 1 for brightness
_STEP = 8  # the width of a bin in the table of nearest colours


def nearest(colours: Colours) -> NDArray[np.uint8]:
    """The position in PALETTE of the colour nearest to each. Rich rounds each channel alone, which tints greys."""
    red, green, blue = np.moveaxis(np.clip(colours, 0, 255).astype(np.intp) // _STEP, -1, 0)
    positions: NDArray[np.uint8] = _nearest_table()[red, green, blue]
    return positions


@cache
def _nearest_table() -> NDArray[np.uint8]:
    """The palette is coarse. A wrong hue, such as pink or green for beige, disturbs more than a paler colour does."""
    levels = np.arange(_STEP / 2, 256, _STEP, dtype=np.float32)
    bins = _perceived(np.stack(np.meshgrid(levels, levels, levels, indexing="ij"), axis=-1))
    palette = _perceived(PALETTE)
    # The squared difference in hue is that in the two colour differences, less that in saturation.
    weights = np.array([1, _HUE_WEIGHT, _HUE_WEIGHT, _SATURATION_WEIGHT - _HUE_WEIGHT], np.float32)
    lengths, weighted = palette**2 @ weights, (palette * weights).T
    return np.array([(lengths - 2 * plane @ weighted).argmin(axis=-1) for plane in bins], np.uint8)


def _perceived(colours: Colours) -> NDArray[np.float32]:
    """Brightness, the two colour differences, and saturation."""
    ycc = colours @ TO_YCC
    return np.concatenate([ycc, np.linalg.norm(ycc[..., 1:], axis=-1, keepdims=True)], axis=-1)
