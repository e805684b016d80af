"""Reads a video's frame rate and its source timecode."""

from contextlib import suppress

import av
from av.container import InputContainer

from crosscut.base.errors import CrosscutError
from crosscut.domain.timecode import FrameRate, Timecode

_RATES = (0.1, 1000)  # frames a second; anything outside this range is a time base or damage


def frame_rate(stream: av.VideoStream) -> FrameRate | None:
    rate = stream.guessed_rate or stream.average_rate
    return FrameRate.of(rate) if rate and _RATES[0] <= rate < _RATES[1] else None


def start_timecode(container: InputContainer, stream: av.VideoStream) -> Timecode | None:
    """Return the timecode of the first frame, if the file has a valid one.

    FFmpeg gives it as a tag: of the file for MXF and DV, and of a track for QuickTime and MP4. Matroska has either.
    """
    rate = frame_rate(stream)
    if rate is None:
        return None
    for tags in (stream.metadata, container.metadata, *(other.metadata for other in container.streams)):
        for name, label in tags.items():
            if name.lower() == "timecode":
                with suppress(CrosscutError):
                    return Timecode.parse(label, FrameRate.of(rate.exact, drop_frame=";" in label))
    return None
