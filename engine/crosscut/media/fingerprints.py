"""Makes a video's fingerprints: tiny grey pictures, a few a second, from which reused footage is found."""

from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from crosscut.domain.reuse import FINGERPRINT_HEIGHT, FINGERPRINT_RATE, FINGERPRINT_WIDTH
from crosscut.media.pictures import Still, orientation_steps

_TICKS = 4  # how many times the picture is read between two fingerprints


class FingerprintWriter:
    """Writes fingerprints end to end to a file, as one byte for each pixel.

    Each is a weighted mean of the pictures up to one interval before and after its time. That blur lets two copies be
    compared whatever their frame rates, and wherever their fingerprints happen to fall.
    """

    def __init__(self, path: Path) -> None:
        self._file = path.open("wb")
        self._tick = 0
        # Row 0 sums the fingerprint before the present tick, and row 1 the one after it.
        self._sums = np.zeros((2, FINGERPRINT_HEIGHT, FINGERPRINT_WIDTH), np.float32)
        self._weights = [0.0, 0.0]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._file:
            if self._weights[0]:
                self._write_next()

    def add(self, end: float, luma: NDArray[np.uint8], still: Still) -> None:
        """Adds the frame that is shown from the end of the previous one until `end`. `luma` is a small copy of it."""
        image = Image.fromarray(luma)
        for step in orientation_steps(still.frame):
            image = image.transpose(step)
        pixels = np.asarray(image.resize((FINGERPRINT_WIDTH, FINGERPRINT_HEIGHT), Image.Resampling.BOX), np.float32)
        while self._tick + 0.5 < end * FINGERPRINT_RATE * _TICKS:
            later = (self._tick % _TICKS + 0.5) / _TICKS
            for row, weight in enumerate((1 - later, later)):
                self._sums[row] += weight * pixels
                self._weights[row] += weight
            self._tick += 1
            if self._tick % _TICKS == 0:
                self._write_next()

    def _write_next(self) -> None:
        self._file.write(np.rint(self._sums[0] / self._weights[0]).astype(np.uint8).tobytes())
        self._sums[0], self._sums[1] = self._sums[1], 0
        self._weights = [self._weights[1], 0.0]
