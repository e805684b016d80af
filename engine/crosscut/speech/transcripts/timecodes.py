"""Turns the timecodes of broadcast formats into times of playback.

Such files seldom count from zero: their cues have the timecodes of the master, which often starts at 10:00:00:00.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace

from crosscut.domain.media import Probe
from crosscut.domain.timecode import FrameRate, Timecode
from crosscut.speech.transcripts.subtitle_cues import Subtitle

# Describes the transcript's video, or returns None if there is none. Only the formats that need it call it.
ProbeVideo = Callable[[], Probe | None]


def no_video() -> None:
    return None


def video_rate(video: Probe | None) -> FrameRate | None:
    """Return the video's frame rate. Only its timecode, if it has one, can say that frames are dropped."""
    if video is None:
        return None
    return video.timecode.rate if video.timecode else video.frame_rate


def from_video_start(
    subtitles: Sequence[Subtitle], rate: FrameRate, video: Probe | None, programme_start: Timecode | None = None
) -> list[Subtitle]:
    """Return the subtitles with times that count from the video's first frame.

    Their times must be the `seconds` of timecodes at `rate`. The first frame has the video's own timecode, or else the
    `programme_start` that the file gives. If neither fits the subtitles, they are returned as they are.
    """
    day = Timecode.of(24, 0, 0, 0, rate).seconds
    length = video.rough_duration if video else None
    fit_as_they_are = length is not None and all(subtitle.start < length for subtitle in subtitles)
    for start in (video.timecode if video else None, programme_start):
        if start is None or not start.frames:
            continue
        moved = [_moved(subtitle, _relabelled(start, rate).seconds, day) for subtitle in subtitles]
        # What comes before the first frame is not speech: by custom, the first subtitle holds the programme's title.
        moved = [subtitle for subtitle in moved if subtitle.start >= 0 or subtitle.end > 0]
        fitting = sum(length is None or subtitle.start < length for subtitle in moved)
        if fitting == len(subtitles) or (fitting and not fit_as_they_are):
            return moved
    return list(subtitles)


def _relabelled(timecode: Timecode, rate: FrameRate) -> Timecode:
    """Return the timecode that reads the same at another rate, since people line up files by what they read."""
    hours, minutes, seconds, frames = timecode.fields
    return Timecode.of(hours, minutes, seconds, frames * rate.nominal // timecode.rate.nominal, rate)


def _moved(subtitle: Subtitle, origin: float, day: float) -> Subtitle:
    """Count from `origin`. Timecodes start again at midnight, so a time is taken to be within half a day of it."""

    def since_origin(time: float) -> float:
        return round((time - origin + day / 2) % day - day / 2, 6)

    start = since_origin(subtitle.start)
    length = subtitle.end - subtitle.start
    return replace(subtitle, start=start, end=start + (length + day if length < -day / 2 else length))
