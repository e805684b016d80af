"""Tells where two aligned pictures that look alike show something else, such as other words on one slide template."""

import numpy as np
from numpy.typing import NDArray

from crosscut.index.reuse.resampling import Array

_LOGO_COLUMNS = 3  # on each side of the compared area. A logo is usually there, so they are left out.
_LEAST_DIFFERENCE = 12  # levels
_TIMES_THE_NOISE = 2.3


def unexplained(own: Array, other: Array) -> Array:
    """Returns, for each pair of pictures, by how many levels each pixel differs for a reason other than copying.

    A copy can have other levels and another sharpness, and is never aligned exactly. All that is fitted and taken out.
    """
    levels = other / 128 - 1
    down, across = np.gradient(levels, axis=(1, 2))
    rows, columns = np.meshgrid(*(np.linspace(-1, 1, size) for size in own.shape[1:]), indexing="ij")
    tones = [levels**power for power in range(4)]
    misalignments = [down, across, down * rows, across * columns]
    blurs = [np.gradient(down, axis=1), np.gradient(across, axis=2)]
    middle = slice(_LOGO_COLUMNS, -_LOGO_COLUMNS)
    causes = np.stack([*tones, *misalignments, *blurs], axis=-1)[:, :, middle]
    causes, wanted = causes.reshape(len(own), -1, causes.shape[-1]), own[:, :, middle].reshape(len(own), -1, 1)
    left: Array = np.abs(wanted - causes @ (np.linalg.pinv(causes) @ wanted))[..., 0].astype(np.float32)
    return left


def show_something_else(doubtful: Array, shared: Array) -> NDArray[np.bool_]:
    """Tells which of the `doubtful` pictures differ in a way that the `shared` footage next to them does not.

    Both come from `unexplained`. A difference must stand out from the noise of the copy, which is taken from the rest
    of the same picture or from the shared footage, whichever has less.
    """
    new = (doubtful - np.quantile(shared, 0.25, axis=0)).max(axis=1)
    noise = np.minimum(2 * np.quantile(doubtful, 0.75, axis=1), np.quantile(shared.max(axis=1), 0.25))
    differ: NDArray[np.bool_] = new > np.maximum(_TIMES_THE_NOISE * noise, _LEAST_DIFFERENCE)
    return differ
