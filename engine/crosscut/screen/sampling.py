"""Takes a few frames a second from a span of a video, at their own size."""

import math
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from crosscut.media.clip_frames import ClipFrames, open_clip_frames
from crosscut.media.pictures import Still
from crosscut.screen.ocr import Pixels

_SAMPLE_SECONDS = 0.25


@dataclass(frozen=True)
class Sample:
    """A frame, and the times between which it is on screen. `colour` is blue, green and red."""

    start: float
    end: float
    colour: Pixels
    grey: Pixels


def samples(path: Path, start: float, end: float, report: Callable[[float], None]) -> Iterator[Sample]:
    """Yields the frame that is on screen at each tick. One that stays for several ticks is yielded once."""
    with ExitStack() as stack:
        frames, tick = open_clip_frames(path, start, end, stack, report), 0.0
        for since, until, still in _with_ends(frames):
            if until > max(tick, since):
                tick = math.ceil(until / _SAMPLE_SECONDS) * _SAMPLE_SECONDS
                picture = np.asarray(frames.renderer.picture(still, full_size=True))
                colour = np.asarray(cv2.cvtColor(picture, cv2.COLOR_RGB2BGR), np.uint8)
                grey = np.asarray(cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY), np.uint8)
                yield Sample(start + since, start + until, colour, grey)


def _with_ends(frames: ClipFrames) -> Iterator[tuple[float, float, Still]]:
    timed = iter(frames)
    since, shown = next(timed)
    for time, still in timed:
        yield since, time, shown
        since, shown = time, still
    yield since, frames.length, shown
