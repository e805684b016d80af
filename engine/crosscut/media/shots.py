"""Divides a video at its shot changes and selects keyframes, from downscaled frames. It does not depend on FFmpeg."""

import math
from collections import deque
from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from crosscut.media.transitions.detector import ShotDetector
from crosscut.media.transitions.samples import Sample

MAX_KEYFRAME_SECONDS = 5.0  # the most seconds that one keyframe represents
MIN_SHOT_SECONDS = 0.5  # seconds

_CANDIDATE_SPACING = 0.5  # seconds between the frames that are kept as possible keyframes
_EPSILON = 1e-6

_T = TypeVar("_T")


@dataclass(frozen=True, slots=True)
class SelectedFrame(Generic[_T]):
    """The frame that was selected to represent `start` to `end`."""

    start: float
    end: float
    frame: _T


class KeyframeSelector(Generic[_T]):
    """Splits a video into spans, at shot changes and every MAX_KEYFRAME_SECONDS, and selects a frame for each.

    A shot change is one that `ShotDetector` finds, or a change to or from blank frames. Blank spans get no keyframe.
    The keyframe is the middle one of a span's clean frames, which are those outside dissolves and flashes. A span that
    has none repeats the keyframe before it in the same shot.
    """

    def __init__(self) -> None:
        self.shot_changes: list[float] = []
        self._detector = ShotDetector()
        # Frames are large, so most samples wait without theirs.
        self._waiting: deque[tuple[Sample, _T | None]] = deque()
        self._last_kept = -math.inf
        self._newest: _T | None = None
        self._first_start = 0.0
        self._span_start = 0.0
        self._end = 0.0
        self._blank = False
        self._clean_since = 0.0
        self._candidates: deque[tuple[float, _T]] = deque()
        self._stand_in: _T | None = None  # for a span with no clean frame

    def add(self, start: float, end: float, downscaled: NDArray[np.uint8], frame: _T) -> list[SelectedFrame[_T]]:
        """Take the next frame, shown from `start` to `end`, and return the keyframes of any spans that have ended.

        `downscaled` is a small copy of the frame, shaped (planes, height, width). Results come a few seconds late,
        because detecting a dissolve needs the frames after it.
        """
        sample = Sample(start, end, downscaled)
        if self._newest is None:
            self._first_start, self._span_start, self._blank = start, start, sample.is_blank
        self._newest = frame
        if is_kept := not sample.is_blank and end - self._last_kept > _CANDIDATE_SPACING:
            self._last_kept = start
        self._waiting.append((sample, frame if is_kept else None))
        self._detector.add(sample)
        selected = []
        while self._detector.is_settled(self._waiting[0][0]):
            selected += self._process(*self._waiting.popleft())
        return selected

    def finish(self) -> list[SelectedFrame[_T]]:
        """Return the remaining keyframes. Call this after the last frame."""
        self._detector.finish()
        selected = []
        while self._waiting:
            sample, frame = self._waiting.popleft()
            selected += self._process(sample, frame if self._waiting else self._newest)
        return selected + self._end_span(self._end)

    def _process(self, sample: Sample, frame: _T | None) -> list[SelectedFrame[_T]]:
        start, end = sample.start, sample.end
        earliest = self.shot_changes[-1] + MIN_SHOT_SECONDS if self.shot_changes else -math.inf
        blank = sample.is_blank and not sample.is_disturbed
        is_long_enough = start > max(earliest, self._first_start + MIN_SHOT_SECONDS) + _EPSILON
        cut = self._detector.begins_shot(sample) and is_long_enough and not blank
        selected = []
        if cut or (blank != self._blank and end > earliest):
            start = max(start, earliest)
            selected += self._end_span(start)
            self.shot_changes.append(start)
            self._blank, self._stand_in = blank, None
        # A frame that is held for long may cover several spans.
        while True:
            limit = self._span_start + MAX_KEYFRAME_SECONDS
            if frame is not None and not sample.is_blank and not self._blank and start < limit:
                if self._detector.is_clean(sample):
                    self._add_candidate(max(start, self._span_start), min(end, limit), frame)
                elif self._stand_in is None:
                    self._stand_in = frame
            if end <= limit + _EPSILON:
                break
            selected += self._end_span(limit)
        self._end = end
        return selected

    def _add_candidate(self, start: float, end: float, frame: _T) -> None:
        # The first candidate is the one at the middle so far. Earlier ones are dropped, since the middle only moves on.
        if not self._candidates:
            self._clean_since = start
        self._candidates.append((start, frame))
        while len(self._candidates) > 1 and self._candidates[1][0] <= (self._clean_since + end) / 2:
            self._candidates.popleft()

    def _end_span(self, end: float) -> list[SelectedFrame[_T]]:
        if self._candidates:
            self._stand_in = self._candidates[0][1]
        selected = []
        if self._stand_in is not None and end > self._span_start + _EPSILON:
            selected.append(SelectedFrame(self._span_start, end, self._stand_in))
        self._candidates.clear()
        self._span_start = end
        return selected
