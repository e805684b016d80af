"""Spans of video, and times as people type and read them."""

import math
import re
from dataclasses import dataclass

from crosscut.base import limits
from crosscut.base.errors import CrosscutError

_TIME = re.compile(r"(?:(?:(\d+):)?(\d+):)?(\d+(?:\.\d*)?|\.\d+)")


@dataclass(frozen=True, slots=True, order=True)
class Span:
    """A video's name and a range of seconds from the start of playback, kept to the millisecond."""

    video: str
    start: float
    end: float

    def __post_init__(self) -> None:
        # Rounding keeps a span equal to itself after it has been stored in SQLite or JSON, or typed again.
        object.__setattr__(self, "start", round(float(self.start), 3))
        object.__setattr__(self, "end", round(float(self.end), 3))
        if not 0 <= self.start < self.end < math.inf:
            raise CrosscutError(
                f"a span must start at 0 or later and end after it starts, not {self.start:g} to {self.end:g}"
            )

    def __str__(self) -> str:
        return f"{self.video} {self.times}"

    @property
    def length(self) -> float:
        return self.end - self.start

    @property
    def times(self) -> str:
        return clock_range(self.start, self.end)

    def overlap(self, other: "Span") -> float:
        """Returns the seconds that two spans share. Spans that only touch share none."""
        if self.video != other.video:
            return 0.0
        return max(0.0, min(self.end, other.end) - max(self.start, other.start))

    def iou(self, other: "Span") -> float:
        """Returns the intersection over union of two spans."""
        shared = self.overlap(other)
        return shared / (self.length + other.length - shared)


def whole_seconds(seconds: float) -> int:
    """Rounds to whole seconds. Halves go up, unlike round(), so shifting a span by a second keeps its length."""
    return math.floor(seconds + 0.5)


def clock(seconds: float) -> str:
    """Formats a time as `1:23` or `1:02:03`."""
    minutes, second = divmod(whole_seconds(seconds), 60)
    hour, minute = divmod(minutes, 60)
    return f"{hour}:{minute:02}:{second:02}" if hour else f"{minute}:{second:02}"


def clock_range(start: float, end: float) -> str:
    """Formats two times as `1:23-1:45`. If they round to the same second, they get decimals: `1:37.6-1:38.2`."""
    if whole_seconds(start) != whole_seconds(end):
        return f"{clock(start)}-{clock(end)}"
    digits = next((digits for digits in (1, 2) if round(start, digits) != round(end, digits)), 3)
    parts = (f"{time:.{digits}f}".split(".") for time in (start, end))
    return "-".join(f"{clock(int(whole))}.{fraction}" for whole, fraction in parts)


def parse_time(text: str) -> float:
    """Reads a time such as `83.5`, `1:23.5` or `0:01:23.5`, and returns seconds."""
    shown = repr(text if len(text) <= 60 else f"{text[:60]}...")
    if match := _TIME.fullmatch(text.strip()):
        hours, minutes, seconds = (float(part or 0) for part in match.groups())
        # Only the leading part may be 60 or more, as in `90` or `90:00`.
        if not (match[2] and seconds >= 60) and not (match[1] and minutes >= 60):
            if (total := hours * 3600 + minutes * 60 + seconds) > limits.MAX_SECONDS:
                raise CrosscutError(f"{shown} is past the limit of {limits.MAX_SECONDS // 3600} hours")
            return total
    raise CrosscutError(f"{shown} is not a time: type seconds (83.5) or a clock (1:23.5)")
