"""Defines the data that a fusion network is trained on, and what its training reports."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from crosscut.base.vectors import Matrix, Rows, Vectors
from crosscut.models.fusion.translation_accuracy import TranslationAccuracy

FEWEST_PAIRS = 6


@dataclass(frozen=True)
class Pairs:
    """The segments that have both modalities. `times` holds each one's start and end."""

    speech: Matrix
    visual: Matrix
    videos: Rows
    times: NDArray[np.float64]


@dataclass(frozen=True)
class SelectedRows:
    """A `Matrix` of some of another's rows, which are read only when they are asked for."""

    matrix: Matrix
    rows: Rows

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.rows), self.matrix.shape[1]

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, rows: slice | Rows) -> Vectors:
        return self.matrix[self.rows[rows]]


def apart(rows: Rows, videos: NDArray[np.int64], times: NDArray[np.float64]) -> Rows:
    """Greedily picks, from these rows, ones that do not overlap in time. A video's rows must be in time order."""
    kept: list[int] = []
    ends: dict[int, float] = {}
    for row in rows:
        if times[row, 0] >= ends.get(videos[row], 0):
            ends[videos[row]] = times[row, 1]
            kept.append(row)
    return np.array(kept, np.intp)


def why_untrainable(paired_videos: Rows) -> str | None:
    """Returns why training is impossible, or None.

    `paired_videos` has the video of each segment with both modalities.
    """
    if not len(paired_videos):
        return "no segment has both speech and pictures"
    if paired_videos.min() == paired_videos.max():
        return "only one video has both speech and pictures, so none can be held out"
    if len(paired_videos) < FEWEST_PAIRS:
        return f"fewer than {FEWEST_PAIRS} segments have both speech and pictures"
    return None


@dataclass(frozen=True, slots=True)
class Fit:
    """Reports on a training.

    `held_out_loss` has one value for each epoch of the first trial. `trust` is how accurate the translations were on
    held-out videos.

    The BiDNN that builds on the pretrained alignment is solved in one step, so it has no epochs. Only it has a `gain`:
    the share of a translation that it learnt from the collection, which is 0 if held-out videos were no better for it.
    """

    epochs: int
    device: str
    held_out_loss: tuple[float, ...]
    trust: TranslationAccuracy | None
    gain: float | None = None
