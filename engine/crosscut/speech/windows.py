"""Packs detected speech into the 30-second windows that Whisper takes as input, leaving out what is not speech."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from crosscut.domain.intervals import Interval
from crosscut.speech.intervals import merged, total

PADDING = 0.25  # seconds; Silero's intervals start and end a little inside the first and last syllable
_MAX_SECONDS = 29.5
_MAX_KEPT_PAUSE = 1.0  # seconds; pauses up to this long are kept, because Whisper punctuates by them
_MIN_SECONDS = 15.0  # a window of this length may end before it is full, in order to end at a longer pause
_LONG_PAUSE = 0.5  # seconds; all pauses of this length or more are equally good places to end a window


@dataclass(frozen=True, slots=True)
class Window:
    """The intervals of a video's audio that are concatenated into one input for Whisper."""

    pieces: tuple[Interval, ...]

    @property
    def seconds(self) -> float:
        return total(self.pieces)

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
    spans = [part for span in speech for part in _split_to_fit(*span)]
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


def _split_to_fit(start: float, end: float) -> list[Interval]:
    """Split an interval into equal parts that each fit into a window with their padding."""
    count = math.ceil((end - start) / (_MAX_SECONDS - 2 * PADDING))
    edges = [start + (end - start) * i / count for i in range(count)]
    return list(zip(edges, [*edges[1:], end], strict=True))


def _window(spans: Sequence[Interval], first: int, last: int, duration: float) -> Window:
    """Make a window from `spans[first:last]`."""
    # Padding stops halfway to a neighbouring window, so that no audio is transcribed twice.
    earliest = (spans[first - 1][1] + spans[first][0]) / 2 if first else 0.0
    latest = (spans[last - 1][1] + spans[last][0]) / 2 if last < len(spans) else duration
    joined = merged(spans[first:last], _MAX_KEPT_PAUSE)
    return Window(tuple((max(a - PADDING, earliest), min(b + PADDING, latest)) for a, b in joined))
