"""What training takes in, and what it reports."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from crosscut.base.vectors import Rows, Vectors
from crosscut.models.fusion.translation_accuracy import TranslationAccuracy

FEWEST_PAIRS = 6


@dataclass(frozen=True)
class Pairs:
    """The segments that have both modalities. `times` holds each one's start and end."""

    speech: Vectors
    visual: Vectors
    videos: Rows
    times: NDArray[np.float64]

    def apart(self, rows: Rows) -> list[int]:
        """As many of these rows as share no moment. A video's rows are in order of time."""
        kept: list[int] = []
        ends: dict[int, float] = {}
        for row in rows:
            if self.times[row, 0] >= ends.get(self.videos[row], 0):
                ends[self.videos[row]] = self.times[row, 1]
                kept.append(row)
        return kept


def why_untrainable(paired_videos: Rows) -> str | None:
    """`paired_videos` has the video of each segment with both modalities."""
    if not len(paired_videos):
        return "no segment has both speech and pictures"
    if paired_videos.min() == paired_videos.max():
        return "only one video has both speech and pictures, so none can be held out"
    if len(paired_videos) < FEWEST_PAIRS:
        return f"fewer than {FEWEST_PAIRS} segments have both speech and pictures"
    return None


@dataclass(frozen=True, slots=True)
class Fit:
    """`held_out_loss` has one value an epoch, from the first trial."""

    epochs: int
    device: str
    held_out_loss: tuple[float, ...]
    trust: TranslationAccuracy | None
