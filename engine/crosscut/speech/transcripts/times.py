"""Checks the times that a file gives. `where` opens each message, as in "line 12"."""

import math

from crosscut.base import limits
from crosscut.base.errors import TranscriptError
from crosscut.speech.transcripts.errors import quoted


def seconds(value: object, where: str) -> float:
    """A number, or text that spells one with a decimal point or comma."""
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


def span(start: float, end: float, where: str) -> tuple[float, float]:
    """Shifted files start before zero and edited ones end before they start; their words still count."""
    if max(start, end) > limits.MAX_SECONDS:
        raise TranscriptError(f"{where}: a time is past the limit of {limits.MAX_SECONDS / 3600:g} hours")
    start = max(0.0, start)
    return round(start, 3), round(max(start, end), 3)
