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
_STEP = 8  # the width of a bin in the table of nearest colours


def nearest(colours: Colours) -> NDArray[np.uint8]:
    """The position in PALETTE of the colour nearest to each. Rich rounds each channel alone, which tints greys."""
    red, green, blue = np.moveaxis(np.clip(colours, 0, 255).astype(np.intp) // _STEP, -1, 0)
    positions: NDArray[np.uint8] = _nearest_table()[red, green, blue]
    return positions


@cache
def _nearest_table() -> NDArray[np.uint8]:
    levels = np.arange(_STEP / 2, 256, _STEP, dtype=np.float32)
    bins = np.stack(np.meshgrid(levels, levels, levels, indexing="ij"), axis=-1) @ TO_YCC
    palette = PALETTE @ TO_YCC
    lengths = (palette**2).sum(axis=1)
    return np.array([(lengths - 2 * plane @ palette.T).argmin(axis=-1) for plane in bins], np.uint8)
