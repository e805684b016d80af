"""Reads a file's frame rate and its source timecode."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

import av
from av.container import InputContainer
from av.stream import Stream

from crosscut.base.errors import CrosscutError
from crosscut.domain.timecode import FrameRate, Timecode
from crosscut.media.damage import Damage
from crosscut.media.packets import Packets
from crosscut.media.source import Source
from crosscut.media.tracks import video_stream

_RATES = (0.1, 1000)  # frames a second; anything outside this range is a time base or damage
_MAX_DRIFT = 2  # frames by which a video may stray from its rate, and still count as constant
_EXAMINED_FRAMES = 600
_REORDERED_FRAMES = 16  # the most frames that H.264 stores out of order


def frame_rate(stream: av.VideoStream) -> FrameRate | None:
    rate = stream.guessed_rate or stream.average_rate
    return FrameRate.of(rate) if rate and _RATES[0] <= rate < _RATES[1] else None


def start_timecode(container: InputContainer, stream: av.VideoStream) -> Timecode | None:
    """Return the timecode of the first frame, if the file has a valid one."""
    rate = frame_rate(stream)
    return next(_timecodes(container, stream, rate), None) if rate else None


def sound_clock(container: InputContainer, stream: av.AudioStream) -> float:
    """Return the seconds after midnight at which a sound recording's timecode starts, or 0 if it has none.

    A Broadcast Wave file gives that as a number of samples. A label does not give its rate, so a frame counts as 1/25 s
    unless the label is drop-frame or its frames go higher.
    """
    samples = container.metadata.get("time_reference", "")
    if samples.isdecimal() and len(samples) < 20 and stream.codec_context and stream.rate:
        return int(samples) / stream.rate % (24 * 3600)
    rate = FrameRate(30 if any(";" in label for label in _labels(container, stream)) else 25)
    found = (timecode for one in (rate, FrameRate(30)) for timecode in _timecodes(container, stream, one))
    return next((timecode.seconds for timecode in found), 0.0)


def has_variable_rate(source: Source) -> bool:
    """Return whether counting frames and measuring time would lead to different places in the video.

    The mean rate in the header shows that for the whole of an MP4. Other formats lack it, so the first frames are
    examined too.
    """
    stream = video_stream(source.container)
    rate = frame_rate(stream) if stream else None
    if not (stream and rate):
        return False
    if stream.average_rate and abs(rate.exact / stream.average_rate - 1) * stream.frames > _MAX_DRIFT:
        return True
    packets = Packets(source, stream, Damage("picture"))
    times = sorted(packets.seconds(packet.pts) for packet in islice(packets, _EXAMINED_FRAMES))
    # A recording that was cut from a broadcast lacks some frames at each end.
    times = times[_REORDERED_FRAMES:-_REORDERED_FRAMES]
    return any(abs((time - times[0]) * rate.exact - number) > _MAX_DRIFT for number, time in enumerate(times))


def _timecodes(container: InputContainer, stream: Stream, rate: FrameRate) -> Iterator[Timecode]:
    """Yield the file's timecodes that exist at this rate."""
    for label in _labels(container, stream):
        with suppress(CrosscutError):
            yield Timecode.parse(label, FrameRate.of(rate.exact, drop_frame=";" in label))


def _labels(container: InputContainer, stream: Stream) -> list[str]:
    """FFmpeg gives a timecode as a tag: of the file for MXF and DV, of a track for QuickTime and MP4, or of either."""
    all_tags = (stream.metadata, container.metadata, *(other.metadata for other in container.streams))
    return [label for tags in all_tags for name, label in tags.items() if name.lower() == "timecode"]
