"""Pictures as block characters. Each cell gets the shape and the two colours that are closest to its pixels."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from rich.color import Color
from rich.segment import Segment
from rich.style import Style

from crosscut_tui.pictures.palette import FIRST_NUMBER, PALETTE, TO_YCC, Colours, nearest

_SIDE = 8  # A cell is compared with the shapes as 8 by 8 pixels.
_Y, _X = np.mgrid[:_SIDE, :_SIDE]
_TOP, _LEFT = _Y < _SIDE // 2, _X < _SIDE // 2
# The pixels that each character inks. Its inverse is not listed, since swapping the two colours gives that.
SHAPES: dict[str, NDArray[np.bool_]] = {
    "▀": _TOP,
    **{character: _SIDE - eighths <= _Y for eighths, character in zip((1, 2, 3, 5, 6, 7), "▁▂▃▅▆▇", strict=True)},
    **{character: eighths > _X for eighths, character in enumerate("▏▎▍▌▋▊▉", 1)},
    "▘": _TOP & _LEFT,
    "▝": _TOP & ~_LEFT,
    "▖": ~_TOP & _LEFT,
    "▗": ~_TOP & ~_LEFT,
    "▚": _TOP == _LEFT,
}
ALL_SHAPES = "".join(SHAPES)
HALF_BLOCK = "▀"
_TRUE_COLOUR_STEP = 3  # Colours this close look the same, and equal neighbours take fewer bytes to send.

# A character, its colour and its background. A colour is 0xRRGGBB in true colour, and otherwise a palette number.
Cell = tuple[str, int, int]


@dataclass(frozen=True, slots=True)
class Blocks:
    rows: list[list[Cell]]
    true_colour: bool

    def segments(self, row: int) -> list[Segment]:
        """A row for Textual to draw."""
        return [
            Segment(character, Style.from_color(self._colour(ink), self._colour(background)))
            for character, ink, background in self.rows[row]
        ]

    def escaped(self, row: int, first: int, last: int) -> str:
        """Part of a row as the terminal takes it. A colour is sent only where it changes."""
        parts = ["\x1b[m"]
        ink_in_use = background_in_use = None
        for character, ink, background in self.rows[row][first:last]:
            codes = []
            if character != " " and ink != ink_in_use:
                codes.append(f"38;{self._code(ink)}")
                ink_in_use = ink
            if background != background_in_use:
                codes.append(f"48;{self._code(background)}")
                background_in_use = background
            parts.append(f"\x1b[{';'.join(codes)}m{character}" if codes else character)
        return "".join(parts) + "\x1b[m"

    def _code(self, colour: int) -> str:
        return f"2;{colour >> 16};{colour >> 8 & 255};{colour & 255}" if self.true_colour else f"5;{colour}"

    def _colour(self, colour: int) -> Color:
        return Color.from_rgb(*(colour.to_bytes(3) if self.true_colour else PALETTE[colour - FIRST_NUMBER].tolist()))


def to_blocks(image: Image.Image, columns: int, rows: int, true_colour: bool, shapes: str = ALL_SHAPES) -> Blocks:
    pixels = np.asarray(image.resize((columns * _SIDE, rows * _SIDE), Image.Resampling.BILINEAR), np.float32)
    cells = pixels.reshape(rows, _SIDE, columns, _SIDE, 3).transpose(1, 3, 0, 2, 4).reshape(_SIDE**2, -1)
    inked = np.array([SHAPES[shape].ravel() for shape in shapes], np.float32)
    # From here the axes are: ink or background, shape, cell, and channel.
    masks = np.stack([inked, 1 - inked])
    areas = masks.sum(axis=-1, keepdims=True)
    means = (masks @ cells / areas).reshape(2, len(shapes), rows * columns, 3)
    drawn, numbers = _drawable(means, true_colour)
    # This is the squared error, less a term that is the same for every shape.
    drawn_ycc = drawn @ TO_YCC
    errors = (areas * np.einsum("...c,...c", drawn_ycc, drawn_ycc - 2 * means @ TO_YCC)).sum(axis=0)
    best = errors.argmin(axis=0)
    inks, backgrounds = numbers[:, best, np.arange(len(best))].tolist()
    chosen = [
        (" " if ink == background else shapes[shape], ink, background)
        for shape, ink, background in zip(best.tolist(), inks, backgrounds, strict=True)
    ]
    return Blocks([chosen[row * columns : (row + 1) * columns] for row in range(rows)], true_colour)


def _drawable(colours: Colours, true_colour: bool) -> tuple[Colours, NDArray[np.int32]]:
    """The nearest colours that the terminal can draw, and their numbers."""
    if true_colour:
        rounded = np.rint(colours / _TRUE_COLOUR_STEP) * _TRUE_COLOUR_STEP
        return rounded, (rounded @ np.array([1 << 16, 1 << 8, 1], np.float32)).astype(np.int32)
    positions = nearest(colours)
    return PALETTE[positions], positions.astype(np.int32) + FIRST_NUMBER
