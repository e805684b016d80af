"""Packs detected speech into the 30-second windows that Whisper takes as input, leaving out what is not speech."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from crosscut.domain.intervals import Interval
from crosscut.speech.audio import Audio
from crosscut.speech.intervals import merged, total, within
from crosscut.speech.loudness import FRAME_SECONDS, Samples, decibels, levelled

PADDING = 0.25  # seconds; Silero's intervals start and end a little inside the first and last syllable
_MAX_SECONDS = 29.5
_MAX_KEPT_PAUSE = 1.0  # seconds; pauses up to this long are kept, because Whisper punctuates by them
_MIN_SECONDS = 15.0  # a window of this length may end before it is full, in order to end at a longer pause
_LONG_PAUSE = 0.5  # seconds; all pauses of this length or more are equally good places to end a window
_LULL_FRAMES = 8
_MIN_REST = 3.0  # seconds of an interval that are left after it is split


@dataclass(frozen=True, slots=True)
class Window:
    """The intervals of a video's audio that are concatenated into one input for Whisper."""

    pieces: tuple[Interval, ...]

    @property
    def seconds(self) -> float:
        return total(self.pieces)

    def samples(self, audio: Audio) -> Samples:
        return levelled(np.concatenate([audio.read(start, end) for start, end in self.pieces]))

    def to_window_time(self, intervals: Sequence[Interval]) -> list[Interval]:
        """Return the parts of the video's intervals that are in the window, at their times in it."""
        converted: list[Interval] = []
        offset = 0.0
        for first, last in self.pieces:
            converted += ((a - first + offset, b - first + offset) for a, b in within(intervals, first, last))
            offset += last - first
        return converted

    def to_video_time(self, start: float, end: float) -> Interval:
        """Convert times in the window to times in the video, clipped to the piece that they overlap most."""
        best, best_overlap, offset = self.pieces[-1], -math.inf, 0.0
        for first, last in self.pieces:
            a, b = max(start - offset, 0.0), min(end - offset, last - first)
            if b - a > best_overlap:
                best, best_overlap = (min(first + a, last), max(first + b, first)), b - a
            offset += last - first
        return best


def windows(speech: Sequence[Interval], duration: float) -> Iterator[Window]:
    """Yield windows that cover all of `speech`, in order. `duration` is the length of the audio."""
    spans = [part for span in speech for part in split_evenly(*span, _MAX_SECONDS - 2 * PADDING)]
    first = 0
    while first < len(spans):
        last = _best_end(spans, first, duration)
        yield _window(spans, first, last, duration)
        first = last


def _best_end(spans: Sequence[Interval], first: int, duration: float) -> int:
    """Return the index after the last span of the window that starts with `spans[first]`.

    The window takes all the remaining spans if they fit. Otherwise it ends at the longest pause after _MIN_SECONDS,
    and at the latest of equally good ones.
    """
    best, best_pause = first + 1, -math.inf
    for last in range(first + 1, len(spans) + 1):
        seconds = _window(spans, first, last, duration).seconds
        if seconds > _MAX_SECONDS and last > first + 1:
            break
        if last == len(spans):
            return last
        # An end that leaves the window short ranks below any pause.
        pause = min(spans[last][0] - spans[last - 1][1], _LONG_PAUSE) if seconds >= _MIN_SECONDS else -1
        if pause >= best_pause:
            best, best_pause = last, pause
    return best


def split_at_lulls(audio: Audio, speech: Sequence[Interval]) -> list[Interval]:
    """Split each interval that is too long for a window where it is quietest, so that no word is cut in two."""
    parts: list[Interval] = []
    longest = _MAX_SECONDS - 2 * PADDING
    for start, end in speech:
        while end - start > longest:
            levels = decibels(audio.read(start + _MIN_SECONDS, min(start + longest, end - _MIN_REST)))
            quietest = np.convolve(levels, np.ones(_LULL_FRAMES), "valid").argmin() + _LULL_FRAMES / 2
            lull = start + _MIN_SECONDS + float(quietest) * FRAME_SECONDS
            parts.append((start, lull))
            start = lull
        parts.append((start, end))
    return parts


def split_evenly(start: float, end: float, longest: float) -> list[Interval]:
    """Split an interval into the fewest equal parts that are no longer than `longest`."""
    count = math.ceil((end - start) / longest)
    edges = [start + (end - start) * i / count for i in range(count)]
    return list(zip(edges, [*edges[1:], end], strict=True))


def _window(spans: Sequence[Interval], first: int, last: int, duration: float) -> Window:
    """Make a window from `spans[first:last]`."""
    # Padding stops halfway to a neighbouring window, so that no audio is transcribed twice.
    earliest = (spans[first - 1][1] + spans[first][0]) / 2 if first else 0.0
    latest = (spans[last - 1][1] + spans[last][0]) / 2 if last < len(spans) else duration
    joined = merged(spans[first:last], _MAX_KEPT_PAUSE)
    return Window(tuple((max(a - PADDING, earliest), min(b + PADDING, latest)) for a, b in joined))
