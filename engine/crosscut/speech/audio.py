"""Reads parts of a decoded audio track from disk, so that memory use does not grow with a video's length."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from crosscut.domain.media import SAMPLE_RATE


@dataclass(frozen=True, slots=True)
class Audio:
    """A raw file of 16-bit mono samples at SAMPLE_RATE. Its first sample is at time 0."""

    path: Path

    @property
    def seconds(self) -> float:
        return self.path.stat().st_size / 2 / SAMPLE_RATE

    def read(self, start: float, end: float) -> NDArray[np.float32]:
        """Return the samples from `start` to `end` seconds, scaled to between -1 and 1."""
        first, last = round(start * SAMPLE_RATE), round(end * SAMPLE_RATE)
        samples = np.fromfile(self.path, "<i2", count=last - first, offset=2 * first)
        return np.asarray(samples / 32768, np.float32)
