"""Pictures as sixels. A sixel is a column of six pixels; each band of six rows is sent one colour after another."""

from functools import cache

import numpy as np
from numpy.typing import NDArray
from PIL import Image

MAX_SIDE = 1000  # pixels; xterm cuts off a larger picture
_EMPTY = ord("?")  # the sixel with no pixel set; the others follow it in ASCII


def encode(image: Image.Image) -> str:
    """`image` has a palette, and no side longer than MAX_SIDE."""
    pixels = np.asarray(image)
    percentages = np.rint(np.reshape(image.getpalette() or [], (-1, 3)) / 2.55).astype(int).tolist()
    used = np.flatnonzero(np.bincount(pixels.ravel())).tolist()
    palette = "".join("#{};2;{};{};{}".format(number, *percentages[number]) for number in used)
    # The 1 in the second place leaves alone the pixels that the last band reaches below the picture.
    return f'\x1bP0;1q"1;1;{image.width};{image.height}{palette}{_bands(pixels)}\x1b\\'


def _bands(pixels: NDArray[np.uint8]) -> str:
    band, colour, x, bits = _sixels(pixels)
    new_band = np.diff(band, prepend=0) > 0
    new_colour = new_band | (np.diff(colour, prepend=-1) != 0)
    gap = np.where(new_colour, x, np.diff(x, prepend=0) - 1)
    runs = np.flatnonzero(new_colour | (gap > 0) | (np.diff(bits, prepend=0) != 0))
    lengths = np.diff(runs, append=len(x))
    sixel = (bits[runs] + _EMPTY).astype(np.uint8)[:, None]
    # Each run becomes a row of bytes, with zeros in the places that it does not need.
    colours, gaps, repeats = _tables()
    columns = [
        np.where(new_band[runs], ord("-"), np.where(new_colour[runs], ord("$"), 0)).astype(np.uint8)[:, None],
        colours[np.where(new_colour[runs], colour[runs] + 1, 0)],
        gaps[gap[runs]],
        repeats[lengths],
        sixel,
        np.where((lengths == 2)[:, None], sixel, np.uint8(0)),
    ]
    return np.hstack(columns).tobytes().translate(None, b"\0").decode()


def _sixels(pixels: NDArray[np.uint8]) -> tuple[NDArray[np.int32], ...]:
    """The band, colour, column and bits of each sixel that is not empty, in that order."""
    height, width = pixels.shape
    padded = np.full((-(-height // 6) * 6, width), -1, np.int16)
    padded[:height] = pixels
    rows = padded.reshape(-1, 6, width)
    bits = np.zeros(rows.shape, np.uint8)
    for bit in range(6):
        bits |= (rows == rows[:, bit : bit + 1]).view(np.uint8) << bit
    # Pixels of one colour in one column make one sixel, which the topmost of them stands for.
    above = ((1 << np.arange(6, dtype=np.uint8)) - 1)[:, None]
    is_topmost = ((bits & above) == 0) & (rows >= 0)
    band, x, row = np.nonzero(is_topmost.transpose(0, 2, 1))
    colour = rows[band, row, x]
    order = np.argsort((band * 256 + colour).astype(np.uint16), kind="stable")
    return tuple(column[order].astype(np.int32) for column in (band, colour, x, bits[band, row, x]))


@cache
def _tables() -> tuple[NDArray[np.uint8], ...]:
    """The bytes that choose colour n - 1, that skip n columns, and that repeat the next sixel n times."""
    counts = range(MAX_SIDE + 1)
    colours = ["", *(f"#{number}" for number in range(256))]
    gaps = [f"!{count}?" if count > 3 else "?" * count for count in counts]
    repeats = [f"!{count}" if count > 2 else "" for count in counts]
    return tuple(np.array(texts, "S").view(np.uint8).reshape(len(texts), -1) for texts in (colours, gaps, repeats))
