"""Pictures as half blocks: each character is two pixels, one above the other."""

from functools import cache, lru_cache
from itertools import groupby, product

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from rich.color import Color
from rich.segment import Segment
from rich.style import Style

_CUBE = (0, 95, 135, 175, 215, 255)  # the levels of red, green and blue in a terminal's 256 colours


def fitted(size: tuple[int, int], columns: int, rows: int) -> tuple[int, int]:
    """The columns and rows that keep the picture's shape."""
    scale = min(columns / size[0], 2 * rows / size[1])
    return max(1, min(columns, round(size[0] * scale))), max(1, min(rows, round(size[1] * scale / 2)))


def half_blocks(picture: Image.Image, columns: int, rows: int, true_colour: bool) -> list[list[Segment]]:
    pixels = np.asarray(picture.convert("RGB").resize((columns, 2 * rows), Image.Resampling.LANCZOS), np.int32)
    # Five bits a channel look the same at this size, and runs of equal colours take fewer bytes to send.
    pixels = np.rint(np.rint(pixels * 31 / 255) * 255 / 31).astype(np.int32) if true_colour else _nearest_of_256(pixels)
    packed = (pixels @ np.array([1 << 16, 1 << 8, 1])).tolist()
    return [
        [Segment("▀" * len(list(run)), _style(*pair)) for pair, run in groupby(zip(upper, lower, strict=True))]
        for upper, lower in zip(packed[::2], packed[1::2], strict=True)
    ]


@lru_cache(16_384)
def _style(upper: int, lower: int) -> Style:
    return Style.from_color(_colour(upper), _colour(lower))


@cache
def _colour(packed: int) -> Color:
    return Color.from_rgb(*packed.to_bytes(3))


def _nearest_of_256(pixels: NDArray[np.int32]) -> NDArray[np.int32]:
    """The nearest colours of the terminal's palette. Rich rounds each channel alone, which tints dark greys.

    The first 16 colours are left out, because the user's theme sets them.
    """
    palette = np.array([*product(_CUBE, repeat=3), *((grey,) * 3 for grey in range(8, 239, 10))], np.int32)
    weighted = (palette * (3, 4, 2)).astype(np.float32)
    distances = (weighted * palette).sum(axis=1) - 2 * pixels.astype(np.float32) @ weighted.T
    nearest: NDArray[np.int32] = palette[distances.argmin(axis=-1)]
    return nearest
