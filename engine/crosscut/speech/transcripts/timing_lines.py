"""Recognises the line of times that opens an SRT, VTT or SBV cue, however it was typed."""

import re
from dataclasses import dataclass

from crosscut.base.errors import TranscriptError
from crosscut.speech.transcripts.errors import quoted
from crosscut.speech.transcripts.times import clock_seconds

_TIME = r"(-?\d{1,3}(?:: ?\d{1,3}){1,3}(?:[.,] ?\d{1,9})?)(?![\d:])"
_SBV_TIME = r"(\d{1,3}:\d\d?:\d\d?(?:[.,]\d{1,3})?)"
_ARROW_LINE = re.compile(rf"(?:\d{{1,9}} )?{_TIME} ?(?:[-–—]{{1,3}} ?(?:>|&gt;)|→) ?{_TIME}(?: (.*))?", re.ASCII)
_SBV_LINE = re.compile(rf"{_SBV_TIME} ?, ?{_SBV_TIME}()", re.ASCII)
_TIME_PARTS = re.compile(r"(-?)(?:(\d+):)?([0-5]?\d):([0-5]?\d)(?:[.,](\d+)|:(\d{3}))?")
_CUE_SETTINGS = re.compile(r"(?:(?:[a-z]+|[xy][12]):\S+ ?)*", re.IGNORECASE)
# Matches a line that starts like a timing line, or that has a full time followed by an arrow or by nothing.
_DAMAGED_LINE = re.compile(r"\d:\d\d:\d\d[.,]\d+ ?(?:[-–—,>]+ ?\d+:|$)|^\d\d?:\d\d:\d\d[.,]")
_DATE = re.compile(r"\d{4}[-/.]\d\d?[-/.]\d|\d\d?[-/.]\d\d?[-/.]\d{4}")  # cameras write the date and time as text
_CLOCK = re.compile(r"\d:\d\d[:.,]\d")


@dataclass(frozen=True, slots=True)
class Timing:
    start: float
    end: float
    text: str  # any of the cue's text that was typed on the same line


def read_timing(line: str, number: int) -> Timing | None:
    """Return the times on a timing line, or None for any other line. `number` is the line's number.

    A damaged timing line is an error, because reading it as text would merge two cues.
    """
    if ":" not in line or line.startswith("NOTE "):
        return None
    line = " ".join(line.split())
    match = _ARROW_LINE.fullmatch(line) or _SBV_LINE.fullmatch(line)
    if match and ("-->" in line or _CLOCK.search(line)):  # "9:00 -> 9:30 coffee" is text
        text = match[3] or ""
        if settings := _CUE_SETTINGS.match(text):
            text = text[settings.end() :]
        return Timing(_read_time(match[1], number), _read_time(match[2], number), text)
    starts_like_times = line[0].isdigit() and not _DATE.match(line) and _DAMAGED_LINE.search(line)
    if starts_like_times or ("-->" in line and _CLOCK.search(line)):
        raise TranscriptError(f"line {number}: cannot read the times in {quoted(line)}")
    return None


def _read_time(time: str, number: int) -> float:
    parts = _TIME_PARTS.fullmatch(time.replace(" ", ""))
    if parts is None:
        raise TranscriptError(f"line {number}: {quoted(time)} is not a time such as 00:01:23.500")
    minus, hours, minutes, seconds, fraction, fraction_after_colon = parts.groups("")
    if minus:
        return 0.0
    return clock_seconds(hours, minutes, seconds, fraction or fraction_after_colon)
