"""Finds the very frame of a cut. Shot detection looks at about ten frames a second, so its times are only near it."""

from collections.abc import Callable
from contextlib import ExitStack
from itertools import pairwise
from pathlib import Path

import numpy as np

from crosscut.media.clip_frames import open_clip_frames

_REACH = 0.35  # seconds on each side of a detected shot change in which its cut is looked for
_STANDS_OUT = 3  # a cut changes the picture this many times as much as the frames around it do


def exact_cut(path: Path, time: float, report: Callable[[float], None]) -> float:
    """Return when the first frame after the cut near `time` is shown. For a dissolve or a fade, return `time`."""
    start = max(time - _REACH, 0.0)
    with ExitStack() as stack:
        frames = open_clip_frames(path, start, time + _REACH, stack, report)
        pictures = [(start + offset, frames.renderer.downscaled(still).astype(np.int16)) for offset, still in frames]
    changes = {when: float(np.abs(after - before).mean()) for (_, before), (when, after) in pairwise(pictures)}
    if not changes:
        return time
    *smaller, largest = sorted(changes.values())
    usual = float(np.median(smaller)) if smaller else 0.0
    cuts = [when for when, change in changes.items() if change > max(largest / 2, _STANDS_OUT * usual)]
    return min(cuts, key=lambda when: abs(when - time), default=time)
