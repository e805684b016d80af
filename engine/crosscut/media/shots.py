"""Detects shot changes and selects keyframes, from downscaled frames. It does not depend on FFmpeg."""

import math
from collections import deque
from dataclasses import dataclass
from statistics import median_low
from typing import Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

MAX_KEYFRAME_SECONDS = 5.0  # the most seconds that one keyframe represents
MIN_SHOT_SECONDS = 0.5  # seconds

_BLANK_RANGE = 10  # a frame is blank if no plane's levels (0 to 255) vary by more than this
_CUT_THRESHOLD = 8.0  # mean absolute difference between two frames, summed over the planes
_MOTION_FACTOR = 2.0  # the threshold rises by this times the nearby motion, so that a pan is not a run of cuts
_NEIGHBOURS = 3  # frames on each side over which the nearby motion is measured
_MOTION_SECONDS = 0.2  # a change after a frame that was held longer than this counts as proportionally less motion
_CANDIDATE_SPACING = 0.5  # seconds between the frames that are kept as possible keyframes
_EPSILON = 1e-6

_T = TypeVar("_T")


@dataclass(frozen=True, slots=True)
class SelectedFrame(Generic[_T]):
    """The frame that was selected to represent `start` to `end`."""

    start: float
    end: float
    frame: _T


def is_blank(downscaled: NDArray[np.uint8]) -> bool:
    """Return whether a frame is all one colour.

    This tests the range of the levels, since a few words on a plain background would hardly affect the variance.
    """
    return bool(np.ptp(downscaled, axis=(1, 2)).max() <= _BLANK_RANGE)


@dataclass(frozen=True, slots=True)
class _Sample(Generic[_T]):
    start: float
    end: float
    frame: _T
    blank: bool
    change: float  # the difference from the previous frame
    motion: float  # `change`, reduced if the previous frame was held, since a slide show is not motion


class KeyframeSelector(Generic[_T]):
    """Splits a video into spans, at shot changes and every MAX_KEYFRAME_SECONDS, and selects the middle frame of each.

    A shot change is a cut, found by an adaptive threshold on the difference between frames, or a change to or from
    blank frames. Blank spans get no keyframe. The middle frame avoids the fades and flashes around a shot change.
    """

    def __init__(self) -> None:
        self.shot_changes: list[float] = []
        self._previous: NDArray[np.int16] | None = None
        self._lookahead: deque[_Sample[_T]] = deque()
        self._recent_motion: deque[float] = deque(maxlen=_NEIGHBOURS)
        self._span_start = 0.0
        self._end = 0.0
        self._blank = False
        self._candidates: deque[tuple[float, _T]] = deque()

    def add(self, start: float, end: float, downscaled: NDArray[np.uint8], frame: _T) -> list[SelectedFrame[_T]]:
        """Take the next frame, shown from `start` to `end`, and return the keyframes of any spans that have ended.

        `downscaled` is a small copy of the frame, shaped (planes, height, width). Results come a few frames late,
        because detecting a cut needs the frames after it.
        """
        blank = is_blank(downscaled)
        previous, self._previous = self._previous, downscaled.astype(np.int16)
        if previous is None:
            self._span_start, self._blank = start, blank
            change = motion = 0.0
        else:
            change = float(np.abs(self._previous - previous).mean()) * len(downscaled)
            motion = change * _MOTION_SECONDS / max(start - self._lookahead[-1].start, _MOTION_SECONDS)
        self._lookahead.append(_Sample(start, end, frame, blank, change, motion))
        return self._process_next() if len(self._lookahead) > _NEIGHBOURS else []

    def finish(self) -> list[SelectedFrame[_T]]:
        """Return the remaining keyframes. Call this after the last frame."""
        selected = []
        while self._lookahead:
            selected += self._process_next()
        return selected + self._end_span(self._end)

    def _process_next(self) -> list[SelectedFrame[_T]]:
        sample = self._lookahead.popleft()
        start, end = sample.start, sample.end
        earliest = self.shot_changes[-1] + MIN_SHOT_SECONDS if self.shot_changes else -math.inf
        cut = self._is_cut(sample) and start >= earliest and not sample.blank
        self._recent_motion.append(sample.motion)
        selected = []
        if cut or (sample.blank != self._blank and end > earliest):
            start = max(start, earliest)
            selected += self._end_span(start)
            self.shot_changes.append(start)
            self._blank = sample.blank
        # A frame that is held for long may cover several spans.
        while True:
            limit = self._span_start + MAX_KEYFRAME_SECONDS
            if not sample.blank and not self._blank and start < limit:
                self._add_candidate(max(start, self._span_start), min(end, limit), sample.frame)
            if end <= limit + _EPSILON:
                break
            selected += self._end_span(limit)
        self._end = end
        return selected

    def _is_cut(self, sample: _Sample[_T]) -> bool:
        # Medians are used so that one cut or flash does not hide the next.
        before = median_low(self._recent_motion or [0.0])
        after = median_low([later.motion for later in self._lookahead] or [0.0])
        return sample.change > _CUT_THRESHOLD + _MOTION_FACTOR * max(before, after)

    def _add_candidate(self, start: float, end: float, frame: _T) -> None:
        # Frames are large, so only a few are kept. The first candidate is the one at the middle of the span so far;
        # earlier ones are dropped, since the middle only moves forwards.
        if not self._candidates or end - self._candidates[-1][0] > _CANDIDATE_SPACING:
            self._candidates.append((start, frame))
        while len(self._candidates) > 1 and self._candidates[1][0] <= (self._span_start + end) / 2:
            self._candidates.popleft()

    def _end_span(self, end: float) -> list[SelectedFrame[_T]]:
        selected = []
        if self._candidates and end > self._span_start + _EPSILON:
            selected.append(SelectedFrame(self._span_start, end, self._candidates[0][1]))
        self._candidates.clear()
        self._span_start = end
        return selected
