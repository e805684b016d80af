"""Decides which channels of a clip's sound go to the left and which to the right, and joins the two sides."""

from collections.abc import Sequence
from typing import IO

import numpy as np

from crosscut.domain.media import Feed, Track

# The channels of 5.1 and 7.1 sound are left, right, centre and bass, followed by pairs of left and right.
_SURROUND_CHANNELS = (6, 8)
_MIDDLE_CHANNELS = (3, 4)
_SILENT_PEAK = 32  # of 32,768, which is 60 dB below full scale
_BLOCK_BYTES = 2**20


def sides_of(feed: Feed, track: Track) -> list[Sequence[int]]:
    """Return the channels of the left and the right side, or one list of channels if the feed is mono.

    Odd channels are on the left and even ones on the right, as on a broadcast master. PCM is always taken for that,
    since its layout is seldom labelled truly.
    """
    channels = feed.channels or range(1, track.channels + 1)
    is_surround = track.channels in _SURROUND_CHANNELS and not track.codec.startswith("pcm")
    middle = _MIDDLE_CHANNELS if is_surround else ()
    left = [number for number in channels if number % 2 == 1 or number in middle]
    right = [number for number in channels if number % 2 == 0 or number in middle]
    return [left, right] if left and right else [feed.channels]


def is_silent(samples: IO[bytes]) -> bool:
    """Return whether a file of s16le holds nothing that can be heard."""
    samples.seek(0)
    while data := samples.read(_BLOCK_BYTES):
        if np.abs(np.frombuffer(data, "<i2").astype(np.int32)).max() > _SILENT_PEAK:
            return False
    return True
