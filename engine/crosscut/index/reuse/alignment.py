"""Lays one video's fingerprints over another's: finds the crop, scale and offset in time at which they agree best."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from crosscut.index.reuse.resampling import ROWS_ABOVE_CAPTIONS, SIZE, Array, bar_widths, gaussian_weights
from crosscut.store.fingerprints import Fingerprints

Axes = NDArray[np.float64]  # one number for the rows, and one for the columns

_GRID = (13, 20)  # the rows and columns at which the area that both videos show is compared
_LAST = np.array([ROWS_ABOVE_CAPTIONS - 1.5, SIZE[1]])
_TIME_BLUR = 0.45  # fingerprints
_LEAST_SHARED = 0.45  # of each side of each picture
_SOFTNESS = 2.0  # the levels above which a difference counts by its root, so that a caption cannot outweigh the rest
_HOPELESS = 0.6  # a fit is given up if, after its first rounds, even the best second of motion agrees less
# Each round of a fit has a blur in pixels, and the step by which it tries to change the offset.
_ROUNDS = ((1.5, 0.6), (1.2, 0.4), (0.9, 0.3), (0.7, 0.2), (0.7, 0.15), (0.7, 0.1))
_FIRST_ROUNDS = 2
_ROWS, _COLUMNS = np.meshgrid(*(np.linspace(-1, 1, size, dtype=np.float32) for size in _GRID), indexing="ij")


@dataclass(frozen=True)
class Alignment:
    """Fingerprint n of `own` is n + `offset` of `other`, and its pixel p is `scale` * p + `shift` there.

    `own_bars` and `other_bars` are the widths of the black bars that are left out.
    """

    own: Fingerprints
    other: Fingerprints
    offset: float
    scale: Axes
    shift: Axes
    own_bars: NDArray[np.intp]
    other_bars: NDArray[np.intp]

    def shared_area(self) -> tuple[Axes, Axes]:
        """Returns the first and the last row and column of `own` that both videos show."""
        own, other = self._areas()
        return np.maximum(own[0], other[0]), np.minimum(own[1], other[1])

    def _areas(self) -> tuple[Axes, Axes]:
        """Returns the first and last row and column of each video's picture, both in the pixels of `own`."""
        own, other = (
            np.array([bars + 0.5, np.minimum(SIZE - 1.5 - bars, _LAST)]) for bars in (self.own_bars, self.other_bars)
        )
        return own, (other - self.shift) / self.scale

    def is_plausible(self) -> bool:
        first, last = self.shared_area()
        largest = np.maximum(*(high - low for low, high in self._areas()))
        return bool((last - first >= _LEAST_SHARED * largest).all())

    def pictures(
        self, first: int, stop: int, blur: float = 0.7, steps: tuple[float, ...] = (0,)
    ) -> tuple[Array, Array]:
        """Returns the shared area in these fingerprints of `own`, and in `other` for each step added to the offset."""
        own_weights, other_weights = [], []
        for axis, (low, high) in enumerate(zip(*self.shared_area(), strict=True)):
            positions, scale = np.linspace(low, high, _GRID[axis], dtype=np.float32), self.scale[axis]
            sigma = blur / min(scale, 1)  # the sharper side is blurred to match the other
            own_weights.append(gaussian_weights(positions, sigma, SIZE[axis]))
            other_weights.append(gaussian_weights(scale * positions + self.shift[axis], scale * sigma, SIZE[axis]))
        times = np.arange(2, stop - first + 2, dtype=np.float32)
        whole = round(self.offset)
        own = _resampled(self.own.read(first - 2, stop + 2), times, own_weights)
        other_times = times + np.array(steps, np.float32)[:, None] + (self.offset - whole)
        return own, _resampled(self.other.read(first - 2 + whole, stop + 2 + whole), other_times, other_weights)


def _resampled(frames: Array, times: Array, weights: list[Array]) -> Array:
    grids = (weights[0] @ frames @ weights[1].T).reshape(len(frames), -1)
    return (gaussian_weights(times, _TIME_BLUR, len(frames)) @ grids).reshape(*times.shape, *_GRID)


def bars_around(fingerprints: Fingerprints, number: int) -> NDArray[np.intp]:
    widths: NDArray[np.intp] = bar_widths(fingerprints.read(number - 1, number + 2)).min(axis=0)
    return widths


def softened(differences: Array) -> Array:
    return np.asarray(differences / np.sqrt(np.abs(differences) + _SOFTNESS), np.float32)


def motion_of(pictures: Array) -> Array:
    """Returns the change from each picture to the next."""
    return softened(pictures[..., 1:, :, :] - pictures[..., :-1, :, :])


def detail_of(pictures: Array) -> Array:
    """Returns each picture without its broad areas of light and dark, which unrelated pictures often share."""
    return softened(pictures - _BROAD[0] @ pictures @ _BROAD[1].T)


def mean_product(one: Array, other: Array) -> Array:
    """Returns one number for each pair of pictures."""
    products: Array = np.einsum("...ij,...ij->...", one, other) / (one.shape[-2] * one.shape[-1])
    return products


def normalised(pictures: Array) -> Array:
    """Scales each picture to a mean square of 1. One that is almost zero stays so."""
    scaled: Array = pictures / np.sqrt(mean_product(pictures, pictures) + 0.003)[..., None, None]
    return scaled


def fitted(alignment: Alignment, first: int, stop: int, is_rough: bool = True) -> Alignment | None:
    """Improves an alignment on these fingerprints of `own`. Returns None if they plainly show different things."""
    for number in range(0 if is_rough else _FIRST_ROUNDS + 1, len(_ROUNDS)):
        if not alignment.is_plausible():
            return None
        blur, step = _ROUNDS[number]
        steps = (0, -step, step)
        own, others = alignment.pictures(first, stop, blur, steps)
        own_motion, other_motions = normalised(motion_of(own)), normalised(motion_of(others))
        agreements = mean_product(own_motion, other_motions)
        best = int(agreements.sum(axis=1).argmax())
        if number == _FIRST_ROUNDS and np.sort(agreements[best])[-4:].mean() < _HOPELESS:
            return None
        # The pictures themselves help to place the edges, where perhaps nothing moves.
        ours = np.concatenate([own_motion, normalised(detail_of(own[::3]))])
        theirs = np.concatenate([other_motions[best], normalised(detail_of(others[best, ::3]))])
        alignment = replace(_moved_towards(alignment, ours, theirs), offset=alignment.offset + steps[best])
    return alignment if alignment.is_plausible() else None


def _moved_towards(alignment: Alignment, ours: Array, theirs: Array) -> Alignment:
    """Takes one Gauss-Newton step in scale and shift, as Lucas and Kanade do. Pictures that agree more count more."""
    weights = np.maximum(mean_product(ours, theirs), 0.1)[:, None, None]
    down, across = np.gradient((ours + theirs) * (weights / 2), axis=(1, 2))
    slopes = np.stack([down, across, down * _ROWS, across * _COLUMNS]).reshape(4, -1)
    change = np.linalg.solve(slopes @ slopes.T + np.eye(4), slopes @ ((ours - theirs) * weights).ravel())
    move, stretch = np.clip(change, -1.5, 1.5).reshape(2, 2)  # in steps of the grid, at its middle and at its edge
    first, last = alignment.shared_area()
    middle, spacing = (first + last) / 2, (last - first) / (np.array(_GRID) - 1)
    scale = alignment.scale * (1 + stretch * spacing / (last - middle))
    shift = alignment.scale * (middle + move * spacing) + alignment.shift - scale * middle
    return replace(alignment, scale=scale, shift=shift)


_BROAD = [gaussian_weights(np.arange(size, dtype=np.float32), 2.0, size) for size in _GRID]
