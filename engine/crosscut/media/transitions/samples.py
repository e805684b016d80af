"""What shot detection measures in a frame, and the ways in which it compares two frames."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Levels = NDArray[np.float32]
Mask = NDArray[np.bool_]

_BLANK_RANGE = 10  # a frame is blank if no plane's levels (0 to 255) vary by more than this
_ANALYSED_HEIGHT = 0.75  # the rest, at the bottom, is where subtitles, tickers and name captions come and go
_HALF_WIDTH, _COARSE_WIDTH = 64, 32
_MAX_BLACK = 24  # the brightest level that black bars have
_BLACK_NOISE = 2
_MIN_CONTRAST, _MAX_CONTRAST = 6.0, 50.0  # standard deviations of the luma
_PLANE_WEIGHTS = np.array([1, 2, 2], np.float32)  # the colour planes vary less than the luma does
_MIN_PICTURE_SHARE = 0.15  # a smaller lit area is something on a black background, and not a picture between bars


class Sample:
    """A frame that is shown from `start` to `end`, at three sizes.

    `planes`, with `luma` first, show text. `half` is half as wide, and `edges` has its structure. `coarse` has the
    colours, and is so small that movement changes it little. `is_disturbed` marks a flash or a dropout.
    """

    def __init__(self, start: float, end: float, downscaled: NDArray[np.uint8]) -> None:
        """`downscaled` is shaped (planes, height, width), with the luma first."""
        self.start, self.end = start, end
        # The range is tested, since a few words on a plain background would hardly affect the variance.
        self.is_blank = all(np.ptp(plane) <= _BLANK_RANGE for plane in downscaled)
        self.is_disturbed = False
        planes = downscaled[:, : int(downscaled.shape[1] * _ANALYSED_HEIGHT) // 4 * 4].astype(np.float32)
        self.planes: Levels = planes
        self.luma: Levels = planes[0]
        half = _shrunk(planes, _HALF_WIDTH)
        self.half: Levels = half[0]
        self.edges = edges_of(self.half)
        self.coarse = _shrunk(half, _COARSE_WIDTH)
        self.brightness = float(self.coarse[0].mean())


def _shrunk(planes: Levels, width: int) -> Levels:
    while planes.shape[2] > width:
        rows = planes[:, ::2] + planes[:, 1::2]
        planes = (rows[:, :, ::2] + rows[:, :, 1::2]) * np.float32(0.25)
    return planes


def edges_of(luma: Levels) -> Levels:
    """Return how much brighter each pixel's neighbours are, to the right and below, shaped (2, height, width)."""
    edges = np.empty((2, luma.shape[0] - 1, luma.shape[1] - 1), np.float32)
    np.subtract(luma[:-1, 1:], luma[:-1, :-1], out=edges[0])
    np.subtract(luma[1:, :-1], luma[:-1, :-1], out=edges[1])
    return edges


def picture_area(lumas: Sequence[Levels]) -> tuple[slice, slice]:
    """Return the rows and columns that lie between the black bars which all these frames have, if they have any."""
    brightest = np.maximum.reduce(lumas)
    lit = brightest > min(float(brightest.min()), _MAX_BLACK) + _BLACK_NOISE
    area = _lit_range(lit.sum(axis=1)), _lit_range(lit.sum(axis=0))
    return area if brightest[area].size >= _MIN_PICTURE_SHARE * brightest.size else (slice(None), slice(None))


def _lit_range(counts: NDArray[np.intp]) -> slice:
    """A line that is mostly black belongs to a bar, even if a logo lies on it. So does a line that borders on a bar."""
    (lines,) = (3 * counts >= counts.max()).nonzero()
    first, last = int(lines[0]), int(lines[-1])
    return slice(first + 1 if first else 0, last if last < len(counts) - 1 else None)


def edges_between_bars(*samples: Sample) -> list[Levels]:
    area = picture_area([sample.half for sample in samples])
    return [edges_of(sample.half[area]) for sample in samples]


def energy(levels: Levels) -> float:
    return float(np.vdot(levels, levels))


def correlation(edges: Levels, others: Levels) -> float:
    """Return about 1 for the edges of one picture in any light, and about 0 for those of unrelated pictures."""
    return float(np.vdot(edges, others) / np.sqrt(energy(edges) * energy(others) + 1))


def colour_distance(one: Sample, other: Sample) -> float:
    """Return the mean absolute difference of the coarse pictures, summed over the planes."""
    return float(np.abs(one.coarse - other.coarse).sum() / one.coarse[0].size)


def picture_change(one: Sample, other: Sample) -> float:
    """Return how much two pictures differ, in units of their contrast, so that darkness and bars do not lower it.

    It adds the difference between pixels to the difference between the sorted levels of each half of the picture.
    Movement changes the second little.
    """
    area = picture_area([one.coarse[0], other.coarse[0]])
    pair = np.stack([one.coarse[:, *area], other.coarse[:, *area]])
    contrast = min(max(float(pair[:, 0].std(axis=(1, 2)).mean()), _MIN_CONTRAST), _MAX_CONTRAST)
    difference = np.abs(pair[0] - pair[1]).sum() / 2
    middle = pair.shape[3] // 2
    for half in (pair[..., :middle], pair[..., middle:]):
        levels = np.sort(half.reshape(2, len(_PLANE_WEIGHTS), -1))
        difference += np.abs(levels[0] - levels[1]).sum(axis=1) @ _PLANE_WEIGHTS
    return float(difference / pair[0, 0].size / contrast)
