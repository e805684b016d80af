"""A model's shots. They have no vectors of their own, but point at its keyframes and segments."""

from collections.abc import Mapping, Sequence

import numpy as np

from crosscut.base.vectors import Rows, Vectors, range_max
from crosscut.domain.segments import Segment
from crosscut.index.describing import describe_spans
from crosscut.index.model import IndexedModel
from crosscut.index.table import Table
from crosscut.store.shard import TIMES

Reference = Mapping[str, Sequence[tuple[float, float]]]
_INSIDE = 0.0005  # times are whole milliseconds


def shot_id(video: str, number: int) -> str:
    return f"shot{video}_{number}"


class Shots(Table):
    """A video that `reference` has takes its shots from there, and the others have the detected ones."""

    suppress_overlaps = False  # a reference's shots may share a frame, and each must be ranked

    def __init__(self, model: IndexedModel, reference: Reference) -> None:
        self._model, self.names = model, model.names
        given = {number: reference[name] for number, name in enumerate(model.names) if name in reference}
        detected = model.times("shots")
        imported = np.fromiter(((number, *times) for number, shots in given.items() for times in shots), TIMES)
        table = np.concatenate([detected[~np.isin(detected["video"], list(given))], imported])
        table = table[np.argsort(table["video"], kind="stable")]
        # A reference holds the place of a number that it skips with a shot of no length, which is not ranked.
        exists = table["end"] > table["start"]
        self._numbers = (np.arange(len(table)) - np.searchsorted(table["video"], table["video"]) + 1)[exists]
        self.table = table[exists]
        self.videos = self.table["video"].astype(np.intp)
        self.video_starts = np.searchsorted(self.videos, np.arange(len(self.names) + 1))
        self._segments, self._frames = self._overlapping_segments(), self._own_frames()
        self.has_speech, self.has_visual = (
            self.from_segments(has.astype(np.float32)) > 0 for has in (model.has_speech, model.has_visual)
        )
        if model.has_frames:
            self.has_visual = self._frames[0] < self._frames[1]

    def id(self, row: int) -> str:
        return shot_id(self.names[self.videos[row]], self._numbers[row])

    def segments(self, rows: Sequence[int]) -> list[Segment]:
        return describe_spans(self._model, self.spans(rows))

    def take(self, matrix: str, rows: Rows) -> Vectors:
        return self._model.take(matrix, np.minimum(self._segments[0][rows], len(self._model) - 1))

    def from_segments(self, values: Vectors) -> Vectors:
        return range_max(values, *self._segments)

    @property
    def frame_ranges(self) -> tuple[Rows, Rows]:
        return self._frames

    def _overlapping_segments(self) -> tuple[Rows, Rows]:
        """Each shot's first segment, and the one after its last.

        Segments overlap each other, so several may cover the shot's start. Only the latest of those is taken.
        """
        (starts, ends), (our_starts, our_ends) = self._model.bounds, self.bounds
        after = np.searchsorted(starts, our_starts + _INSIDE)
        reaches = (after > 0) & (ends[after - 1] > our_starts + _INSIDE)
        return after - reaches, np.searchsorted(starts, our_ends - _INSIDE)

    def _own_frames(self) -> tuple[Rows, Rows]:
        """Those that were taken inside the shot, or else the one that stands for its middle."""
        (frame_starts, frame_ends), (starts, ends) = self._model.frame_bounds, self.bounds
        first, last = np.searchsorted((frame_starts + frame_ends) / 2, (starts, ends))
        middles, none = (starts + ends) / 2, first == last
        first[none] = np.searchsorted(frame_ends, middles[none], "right")
        last[none] = np.maximum(first[none], np.searchsorted(frame_starts, middles[none], "right"))
        return first, last
