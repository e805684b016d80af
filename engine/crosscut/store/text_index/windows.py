"""Decides which spans of video hold which words. Segments, shots and pools all follow this one rule.

A word that has its own time belongs where its middle is. One that is timed roughly, by the row of text that it
came in, belongs to the rows that contain that time, and to any other span that overlaps it.

Times are whole half-milliseconds on one line, on which each video comes long after the one before.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from crosscut.base.ranges import Integers, expanded
from crosscut.base.vectors import Mask, Rows

_VIDEO_SHIFT = 33


def milliseconds(seconds: ArrayLike) -> NDArray[np.int32]:
    return np.rint(np.asarray(seconds, np.float64) * 1000).astype(np.int32)


def _on_line(videos: Integers, half_milliseconds: Integers) -> NDArray[np.int64]:
    return (videos.astype(np.int64) << _VIDEO_SHIFT) + half_milliseconds


@dataclass(frozen=True)
class Places:
    """Where some words are: each from `low` up to `high`."""

    low: NDArray[np.int64]
    high: NDArray[np.int64]
    is_rough: Mask

    @classmethod
    def of(cls, videos: Integers, starts: Integers, ends: Integers, is_rough: Mask) -> "Places":
        """Takes the words' times in milliseconds."""
        starts, ends = starts.astype(np.int64), ends.astype(np.int64)
        middles = starts + ends
        # A middle that is exactly on a cut must go to the side that `Video.words_in` gives it, which works in seconds.
        middles -= (starts / 1000 + ends / 1000) / 2 < middles / 2000
        low, high = np.where(is_rough, 2 * starts, middles), np.where(is_rough, 2 * ends, middles + 1)
        return cls(_on_line(videos, low), _on_line(videos, high), is_rough)


class Windows:
    """Spans in order of video and start. `are_text_rows` marks those that are themselves rows of roughly timed text."""

    def __init__(self, videos: Integers, starts: ArrayLike, ends: ArrayLike, are_text_rows: Mask) -> None:
        self._low, self._high = (_on_line(videos, 2 * milliseconds(edge).astype(np.int64)) for edge in (starts, ends))
        self._highest_so_far = np.maximum.accumulate(self._high)
        self._are_text_rows = are_text_rows

    def __len__(self) -> int:
        return len(self._low)

    def pairs(self, places: Places) -> tuple[Rows, Rows]:
        """Returns two parallel arrays, which list each word and each window that holds it."""
        first = np.searchsorted(self._highest_so_far, places.low, "right")
        words, windows = expanded(first, np.searchsorted(self._low, places.high))
        held = self.holds(windows, places, words)
        return words[held], windows[held]

    def holds(self, windows: Rows, places: Places, words: Rows) -> Mask:
        """Tells, for each of these windows, whether it holds the word at the same index of `words`."""
        low, high, word_low, word_high = self._low[windows], self._high[windows], places.low[words], places.high[words]
        overlaps = (low < word_high) & (word_low < high)
        if not places.is_rough.any():
            return overlaps
        contains = (low <= word_low) & (word_high <= high)
        return np.where(places.is_rough[words] & self._are_text_rows[windows], contains, overlaps)
