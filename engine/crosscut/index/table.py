"""Spans that can be ranked, as arrays: a model's segments, or its shots."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from crosscut.base.cache import Cache
from crosscut.base.vectors import Mask, Rows, Vectors
from crosscut.domain.segments import Segment
from crosscut.domain.spans import Span

Moments = NDArray[np.float64]
_APART = 2**20  # seconds, which is more than any video lasts


def moments(videos: NDArray[np.integer], seconds: Moments) -> Moments:
    """Times on one line, on which each video comes long after the one before."""
    return videos * float(_APART) + seconds


class Table(ABC):
    """A video's rows are consecutive and in order of their start. `table` has the columns `start` and `end`."""

    names: list[str]
    table: NDArray[np.void]
    videos: Rows
    video_starts: Rows
    has_speech: Mask
    has_visual: Mask
    suppress_overlaps = True  # whether, of two rows that overlap, only the better is a target

    def __len__(self) -> int:
        return len(self.table)

    def span(self, row: int) -> Span:
        return Span(self.names[self.videos[row]], self.table["start"][row], self.table["end"][row])

    def spans(self, rows: Sequence[int] | Rows) -> list[Span]:
        rows = np.asarray(rows, np.intp)
        names = map(self.names.__getitem__, self.videos[rows].tolist())
        return list(map(Span, names, self.table["start"][rows].tolist(), self.table["end"][rows].tolist()))

    def rows_of_number(self, video: int) -> range:
        """The rows of the video at this position in `names`."""
        return range(int(self.video_starts[video]), int(self.video_starts[video + 1]))

    @cached_property
    def bounds(self) -> tuple[Moments, Moments]:
        return moments(self.videos, self.table["start"]), moments(self.videos, self.table["end"])

    @cached_property
    def cache(self) -> Cache:
        """For values that are worked out from these rows, and are of no use once the table is replaced."""
        return Cache()

    @cached_property
    def can_follow(self) -> Mask:
        """The rows in which a later step of a sequence may be found."""
        return np.ones(len(self), bool)

    def id(self, row: int) -> str | None:
        """What a benchmark calls the row."""
        return None

    @abstractmethod
    def segments(self, rows: Sequence[int]) -> list[Segment]: ...

    @abstractmethod
    def take(self, matrix: str, rows: Rows) -> Vectors: ...

    @abstractmethod
    def from_segments(self, values: Vectors) -> Vectors:
        """One value for each row, from one for each of the model's segments."""

    @property
    @abstractmethod
    def frame_ranges(self) -> tuple[Rows, Rows]:
        """Each row's first keyframe among all the model's, and the one after its last."""
