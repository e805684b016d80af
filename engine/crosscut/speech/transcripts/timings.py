"""Recognises the line of times that opens an SRT, VTT or SBV cue, however it was typed."""

import re
from dataclasses import dataclass

from crosscut.base.errors import TranscriptError
from crosscut.speech.transcripts.errors import quoted

_TIME = r"(-?\d{1,3}(?:: ?\d{1,3}){1,3}(?:[.,] ?\d{1,9})?)(?![\d:])"
_SBV_TIME = r"(\d{1,3}:\d\d?:\d\d?(?:[.,]\d{1,3})?)"
_ARROW = re.compile(rf"(?:\d{{1,9}} )?{_TIME} ?(?:[-–—]{{1,3}} ?(?:>|&gt;)|→) ?{_TIME}(?: (.*))?", re.ASCII)
_COMMA = re.compile(rf"{_SBV_TIME} ?, ?{_SBV_TIME}()", re.ASCII)
_PARTS = re.compile(r"(-?)(?:(\d+):)?([0-5]?\d):([0-5]?\d)(?:[.,](\d+)|:(\d{3}))?")
_SETTINGS = re.compile(r"(?:(?:[a-z]+|[xy][12]):\S+ ?)*", re.IGNORECASE)
_DAMAGED = re.compile(r"\d:\d\d:\d\d[.,]\d+ ?(?:[-–—,>]+ ?\d+:|$)|^\d\d?:\d\d:\d\d[.,]")
_CLOCK = re.compile(r"\d:\d\d[:.,]\d")


@dataclass(frozen=True, slots=True)
class Timing:
    start: str  # hh:mm:ss.mmm, which both libraries read
    end: str
    text: str  # typed on the same line


def read_timing(line: str, number: int) -> Timing | None:
    """None for other lines. Damaged times are refused: as text they would merge two cues."""
    if ":" not in line or line.startswith("NOTE "):
        return None
    line = " ".join(line.split())
    match = _ARROW.fullmatch(line) or _COMMA.fullmatch(line)
    if match and ("-->" in line or _CLOCK.search(line)):  # "9:00 -> 9:30 coffee" is text
        rest = match[3] or ""
        settings = _SETTINGS.match(rest)
        return Timing(_clock(match[1], number), _clock(match[2], number), rest[settings.end() if settings else 0 :])
    if ("-->" in line and _CLOCK.search(line)) or (line[0].isdigit() and _DAMAGED.search(line)):
        raise TranscriptError(f"line {number}: cannot read the times in {quoted(line)}")
    return None


def _clock(time: str, number: int) -> str:
    parts = _PARTS.fullmatch(time.replace(" ", ""))
    if parts is None:
        raise TranscriptError(f"line {number}: {quoted(time)} is not a time such as 00:01:23.500")
    if parts[1]:
        return "00:00:00.000"
    hours, minutes, seconds = (int(part or 0) for part in parts.group(2, 3, 4))
    fraction = parts[5] or parts[6] or ""
    # pysubs2 reads two digits of hours, and 99 is as far past the limit as 100.
    return f"{min(hours, 99):02}:{minutes:02}:{seconds:02}.{fraction:0<3.3}"
