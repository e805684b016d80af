"""Converts and checks the times that a transcript gives. `where` starts each error message, as in "line 12"."""

import math

from crosscut.base import limits
from crosscut.base.errors import TranscriptError
from crosscut.speech.transcripts.errors import quoted
from crosscut.speech.transcripts.markup import UNSPACED

_CHARACTERS_PER_SECOND = 14  # of ordinary speech
_SLOWEST_SPEECH = 4  # how many times as long as ordinary speech a cue is taken to last at most


def read_seconds(value: object, where: str) -> float:
    """Return the seconds in a number, or in text that spells one with a decimal point or comma."""
    if value is None:
        raise TranscriptError(f"{where}: a time is missing")
    try:
        number = float(str(value).replace(",", "."))
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise TranscriptError(f"{where}: {quoted(value)} is not a time in seconds")
    return number


def clock_seconds(hours: str, minutes: str, seconds: str, fraction: str) -> float:
    """Convert the digits of a time such as 1:02:03.5 to seconds, cut to whole milliseconds. Any part may be empty."""
    whole_seconds = int(hours or 0) * 3600 + int(minutes or 0) * 60 + int(seconds or 0)
    milliseconds = int(fraction[:3].ljust(3, "0"))
    return (whole_seconds * 1000 + milliseconds) / 1000


def speaking_seconds(text: str) -> float:
    """Estimate how long the text takes to say."""
    syllables = len(UNSPACED.findall(text))  # these characters take about three times as long as letters
    return 1 + (len(text) + 2 * syllables) / _CHARACTERS_PER_SECOND


def open_end(start: float, text: str, next_start: float | None) -> float:
    """Return the end of a cue that has none of its own. It lasts until the next, unless that is far too long."""
    if next_start is None:
        return start + speaking_seconds(text)
    return min(next_start, start + _SLOWEST_SPEECH * speaking_seconds(text))


def checked_times(start: float, end: float, where: str) -> tuple[float, float]:
    """Round the times to milliseconds, and return a start of 0 or more and an end that is not before it.

    Shifted files start before zero, and edited cues can end before they start. Such times are corrected and not
    refused, so that the words are kept.
    """
    if max(start, end) > limits.MAX_SECONDS:
        raise TranscriptError(f"{where}: a time is past the limit of {limits.MAX_SECONDS / 3600:g} hours")
    start = max(0.0, start)
    return round(start, 3), round(max(start, end), 3)
