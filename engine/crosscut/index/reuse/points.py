"""Chooses the points of a video at which something moves, and describes the motion around each as a short vector.

A point follows the motion wherever a crop has put it. Whatever stands still, such as a room or a logo, adds nothing to
its vector, so two talks in one room are no nearer than any two videos.
"""

from dataclasses import dataclass, fields

import numpy as np
from numpy.typing import NDArray

from crosscut.base.vectors import unit
from crosscut.domain.reuse import FINGERPRINT_RATE, FINGERPRINT_WIDTH
from crosscut.index.reuse.resampling import ROWS_ABOVE_CAPTIONS, SIZE, Array, bar_widths, gaussian_weights
from crosscut.store.fingerprints import Fingerprints

REACH = 3  # fingerprints on each side of a point that its vector describes
_WAVES = 4  # the slowest cosines that describe how a pixel changes over that time
_GRID = 4  # the motion is read at 4 x 4 places around the point
_SPACING = 0.12  # between those places, as a share of the picture's side
_BLUR = 0.45  # of that spacing
_PEAK_BLUR = 1.3  # pixels
_PEAKS, _PEAKS_IN_GRAPH = 3, 2  # in each fingerprint
_LEAST_MOTION = 0.5  # in levels of 0 to 255
WIDTH = _WAVES * _GRID * _GRID

_orders, _steps = np.arange(1, _WAVES + 1)[:, None], np.arange(2 * REACH + 1)
_COSINES = (np.cos(np.pi * _orders * (_steps + 0.5) / len(_steps)) / REACH).astype(np.float32)
_ROW_BLUR, _COLUMN_BLUR = (gaussian_weights(np.arange(size, dtype=np.float32), _PEAK_BLUR, size) for size in SIZE)


@dataclass(frozen=True)
class Points:
    """Each point has its fingerprint's number, its row and column, and the height and width between any black bars."""

    numbers: NDArray[np.intp]
    ranks: NDArray[np.intp]  # 0 for the point with the most motion in its fingerprint
    places: NDArray[np.intp]
    sizes: NDArray[np.intp]
    changes: Array  # how the whole picture changes around that time, shaped (points, waves, height, width)

    def __len__(self) -> int:
        return len(self.numbers)

    def where(self, chosen: NDArray[np.bool_]) -> "Points":
        return Points(*(getattr(self, field.name)[chosen] for field in fields(self)))

    def for_graph(self) -> "Points":
        """Every point is looked up, so the graph needs only the best of one fingerprint a second."""
        return self.where((self.numbers % FINGERPRINT_RATE == 0) & (self.ranks < _PEAKS_IN_GRAPH))

    def vectors(self, zoom: float = 1.0) -> Array:
        """Returns unit vectors. With a `zoom`, they are those of a copy that shows all so many times smaller."""
        steps = np.arange(_GRID) - (_GRID - 1) / 2
        weights = []
        for axis, size in enumerate(SIZE):
            spacing = (self.sizes[:, axis, None] * _SPACING * zoom).astype(np.float32)
            positions = (self.places[:, axis, None] + spacing * steps).astype(np.float32)
            weights.append(gaussian_weights(positions, _BLUR * spacing[..., None], size)[:, None])
        grids = (weights[0] @ self.changes @ weights[1].swapaxes(2, 3)).reshape(len(self), _WAVES, _GRID * _GRID)
        # Every cut and fade changes all the places alike and in one step. Such common patterns are weakened, first
        # across the places and then across time, so that what is particular to this footage counts for more.
        grids -= 0.7 * grids.mean(axis=2, keepdims=True)
        energies, patterns = np.linalg.eigh(grids @ grids.swapaxes(1, 2))
        factors = (np.maximum(energies, 0) + 0.01 * energies[:, -1:] + 1e-6) ** -0.4
        whitened = ((patterns * factors[:, None]) @ patterns.swapaxes(1, 2) @ grids).reshape(len(self), WIDTH)
        return unit(whitened)


def points_of(fingerprints: Fingerprints, first: int, stop: int) -> Points:
    """Returns the points of the fingerprints from `first` up to `stop`, in order of time."""
    frames = fingerprints.read(first - REACH, stop + REACH)
    windows = np.lib.stride_tricks.sliding_window_view(frames.reshape(len(frames), -1), 2 * REACH + 1, axis=0)
    changes = (_COSINES @ windows.swapaxes(1, 2)).reshape(-1, _WAVES, *SIZE)
    strength = _ROW_BLUR @ np.sqrt(np.square(changes).sum(axis=1)) @ _COLUMN_BLUR.T
    is_peak = (strength == _highest_nearby(strength)) & (strength >= _LEAST_MOTION)
    is_peak[:, ROWS_ABOVE_CAPTIONS:] = False
    peaks = np.where(is_peak, strength, 0).reshape(len(strength), -1)
    best = np.argsort(-peaks, axis=1, kind="stable")[:, :_PEAKS]
    times, ranks = np.take_along_axis(peaks, best, axis=1).nonzero()
    places = np.stack(np.divmod(best[times, ranks], FINGERPRINT_WIDTH), axis=1)
    sizes = SIZE - 2 * bar_widths(frames[REACH:-REACH])
    return Points(first + times, ranks, places, sizes[times], changes[times])


def _highest_nearby(pictures: Array) -> Array:
    """Returns the highest value within two pixels of each pixel."""
    padded = np.pad(pictures, ((0, 0), (2, 2), (2, 2)))
    rows = np.maximum.reduce([padded[:, step : step + SIZE[0]] for step in range(5)])
    highest: Array = np.maximum.reduce([rows[:, :, step : step + SIZE[1]] for step in range(5)])
    return highest
