"""Reads the time expressions of a TTML document."""

import re
from collections.abc import Mapping
from fractions import Fraction

from crosscut.base.errors import TranscriptError
from crosscut.domain.timecode import FrameRate, Timecode, is_timecode, timecode_fields
from crosscut.speech.transcripts.errors import quoted
from crosscut.speech.transcripts.times import clock_seconds

_NUMBER = r"\d{1,18}(?:\.\d{1,18})?"
# Old files give seconds with no unit, and clock times with no hours.
_OFFSET = re.compile(rf"({_NUMBER}) ?(h|m|s|ms|f|t|)", re.ASCII)
_CLOCK = re.compile(r"(?:(\d{1,3}):)?(\d\d?):([0-5]?\d)(?:[.,](\d{1,18}))?", re.ASCII)
_SUBFRAMES = re.compile(r"\.\d{1,9}$")
_UNIT_SECONDS = {"h": 3600, "m": 60, "s": 1, "": 1, "ms": 0.001}
_DEFAULT_RATE = FrameRate(30)
_MAX_RATE = 1000


def counts_frames(expression: str) -> bool:
    return expression.endswith("f") or is_timecode(_SUBFRAMES.sub("", expression))


class Clock:
    """Converts times by the parameters on a document's root. `video_rate` is used if they give no frame rate.

    With `is_timecode`, the times are labels of the video's frames and not seconds since its start.
    """

    def __init__(self, parameters: Mapping[str, str], video_rate: FrameRate | None) -> None:
        self.is_timecode = parameters.get("timebase") == "smpte"
        drop_frame = parameters.get("dropmode") == "dropNTSC"
        if "framerate" in parameters:
            multiplier = re.split("[ :/]+", parameters.get("frameratemultiplier", "1 1"), maxsplit=1)
            rate = _positive(parameters["framerate"]) * _positive(multiplier[0]) / _positive(multiplier[-1])
            if not 1 <= rate < _MAX_RATE:
                raise TranscriptError(f"{float(rate):g} frames a second is not a frame rate")
            self.rate = FrameRate.of(rate, drop_frame)
        else:
            self.rate = video_rate or _DEFAULT_RATE
            if drop_frame:
                self.rate = FrameRate.of(self.rate.exact, drop_frame)
        default_ticks = self.rate.exact if "framerate" in parameters else 1
        self._ticks = _positive(parameters["tickrate"]) if "tickrate" in parameters else default_ticks

    def seconds(self, expression: str, where: str) -> float:
        if offset := _OFFSET.fullmatch(expression):
            units = _UNIT_SECONDS | {"f": float(1 / self.rate.exact), "t": float(1 / self._ticks)}
            return float(offset[1]) * units[offset[2]]
        if clock := _CLOCK.fullmatch(expression):
            return self._from_clock(clock_seconds(*clock.groups("")))
        label = _SUBFRAMES.sub("", expression)
        if not is_timecode(label):
            raise TranscriptError(f"{where}: {quoted(expression)} is not a time such as 00:01:23.500")
        hours, minutes, seconds, frames = timecode_fields(label)
        whole = self._from_clock(hours * 3600 + minutes * 60 + seconds)
        if len(label.rpartition(":")[2]) == 3 and self.rate.nominal <= 100:  # milliseconds after a colon
            return whole + frames / 1000
        return whole + float(frames / self.rate.exact)

    def _from_clock(self, seconds: float) -> float:
        if not self.is_timecode:
            return seconds
        minutes, second = divmod(int(seconds), 60)
        return Timecode.of(minutes // 60, minutes % 60, second, 0, self.rate).seconds + seconds % 1


def _positive(text: str) -> Fraction:
    if not re.fullmatch(_NUMBER, text, re.ASCII) or not Fraction(text):
        raise TranscriptError(f"{quoted(text)} is not a rate of frames or ticks")
    return Fraction(text)
