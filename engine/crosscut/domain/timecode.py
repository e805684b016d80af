"""Frame rates and SMPTE timecodes, with exact conversions between labels, frames and seconds."""

import math
import re
from dataclasses import dataclass
from fractions import Fraction

from ttconv.time_code import SmpteTimeCode

from crosscut.base.errors import CrosscutError

TIMECODE_PATTERN = r"\d{1,2}[:;]\d\d[:;]\d\d[:;]\d{2,3}"

_TIMECODE = re.compile(TIMECODE_PATTERN, re.ASCII)
_NTSC_TOLERANCE = 0.0002  # as a share of the rate; 29.97 is 0.001 below 30
# Times are kept to the millisecond, so a frame's own start can have been rounded by half of one.
_ROUNDING = Fraction(501, 1_000_000)


@dataclass(frozen=True, slots=True)
class FrameRate:
    """`frames` frames in `seconds` seconds, such as 30000 in 1001.

    With `drop_frame`, timecodes skip a few labels in most minutes, so that they keep up with the clock.
    """

    frames: int
    seconds: int = 1
    drop_frame: bool = False

    @classmethod
    def of(cls, rate: Fraction | float, drop_frame: bool = False) -> "FrameRate":
        """Return a rate, made exact if it is a rounded one such as 29.97. Only 29.97 and its multiples drop frames."""
        nominal = max(round(rate), 1)
        ntsc = Fraction(nominal * 1000, 1001)
        drop_frame = drop_frame and nominal % 30 == 0
        is_ntsc = drop_frame or abs(float(rate) - float(ntsc)) < _NTSC_TOLERANCE * nominal
        exact = ntsc if is_ntsc else Fraction(rate).limit_denominator(1001)
        return cls(exact.numerator, exact.denominator, drop_frame)

    def __str__(self) -> str:
        return f"{round(float(self.exact), 3):g}"

    @property
    def exact(self) -> Fraction:
        return Fraction(self.frames, self.seconds)

    @property
    def nominal(self) -> int:
        """The number of frames that a timecode counts in each of its seconds."""
        return max(round(self.exact), 1)

    def frame_at(self, seconds: float) -> int:
        """Return the number of the frame that is shown this long after frame 0 begins."""
        return math.floor((Fraction(seconds) + _ROUNDING) * self.exact)

    def frames_before(self, seconds: float) -> int:
        """Return how many frames have begun before this time."""
        return math.ceil((Fraction(seconds) - _ROUNDING) * self.exact)


@dataclass(frozen=True, slots=True)
class Timecode:
    """The label of one frame, held as the number of frames since 00:00:00:00."""

    frames: int
    rate: FrameRate

    @classmethod
    def of(cls, hours: int, minutes: int, seconds: int, frames: int, rate: FrameRate) -> "Timecode":
        """Count the frames up to a label. It is not checked, because subtitle files have labels that do not exist."""
        return cls(SmpteTimeCode(hours, minutes, seconds, frames, _label_rate(rate), rate.drop_frame).to_frames(), rate)

    @classmethod
    def parse(cls, text: str, rate: FrameRate) -> "Timecode":
        """Read `HH:MM:SS:FF` or `HH:MM:SS;FF`. `rate`, and not the separator, says whether frames drop."""
        if not is_timecode(text):
            raise CrosscutError(f"{text[:60]!r} is not a timecode such as 10:00:08:12")
        fields = timecode_fields(text)
        timecode = cls.of(*fields, rate)
        if timecode.fields != fields:
            counting = " with drop-frame counting" if rate.drop_frame else ""
            raise CrosscutError(f"there is no timecode {text.strip()} at {rate} frames a second{counting}")
        return timecode

    def __str__(self) -> str:
        hours, minutes, seconds, frames = self.fields
        return f"{hours:02}:{minutes:02}:{seconds:02}{';' if self.rate.drop_frame else ':'}{frames:02}"

    @property
    def fields(self) -> tuple[int, int, int, int]:
        """The label's hours, minutes, seconds and frames. It starts again from zero at midnight."""
        frames = self.frames % _frames_per_day(self.rate)
        label = SmpteTimeCode.from_frames(frames, _label_rate(self.rate), self.rate.drop_frame)
        return label.get_hours(), label.get_minutes(), label.get_seconds(), label.get_frames()

    @property
    def seconds(self) -> float:
        """The real time since 00:00:00:00. At 23.976 frames a second, 01:00:00:00 comes after 3,603.6 s."""
        return float(self.frames / self.rate.exact)

    def after(self, seconds: float) -> "Timecode":
        """Return the timecode of the frame that is shown this much later."""
        return self.plus(self.rate.frame_at(seconds))

    def plus(self, frames: int) -> "Timecode":
        """Return the timecode that many frames later, which may be past midnight."""
        return Timecode((self.frames + frames) % _frames_per_day(self.rate), self.rate)

    def seconds_until(self, later: "Timecode") -> float:
        """Return the time to the next frame with that label, which may be past midnight. The rates must be the same."""
        return float((later.frames - self.frames) % _frames_per_day(self.rate) / self.rate.exact)


@dataclass(frozen=True, slots=True)
class FrameGrid:
    """Numbers a video's frames from 0. That frame has the timecode `start`, and is shown `delay` seconds into playback.

    A time before the first frame has a negative number.
    """

    start: Timecode
    delay: float = 0.0

    @property
    def rate(self) -> FrameRate:
        return self.start.rate

    def time_of(self, frame: int) -> float:
        """Return the playback time at which a frame begins."""
        return self.delay + float(frame / self.rate.exact)

    def nearest_frame(self, time: float) -> int:
        """Return the frame whose beginning is nearest to a time."""
        return round((time - self.delay) * self.rate.exact)

    def frames_in(self, start: float, end: float) -> range:
        """Return every frame that is shown between two times, however briefly. There is always one."""
        first = self.rate.frame_at(start - self.delay)
        return range(first, max(self.rate.frames_before(end - self.delay), first + 1))


def is_timecode(text: str) -> bool:
    return bool(_TIMECODE.fullmatch(text.strip()))


def timecode_fields(text: str) -> tuple[int, int, int, int]:
    """Return the four numbers of a text for which `is_timecode` holds."""
    hours, minutes, seconds, frames = map(int, re.split("[:;]", text))
    return hours, minutes, seconds, frames


def _label_rate(rate: FrameRate) -> Fraction:
    """Return the rate to count labels by. ttconv rounds a rate up, which would make 26 labels a second of 25.01."""
    return rate.exact if rate.drop_frame else Fraction(rate.nominal)


def _frames_per_day(rate: FrameRate) -> int:
    return Timecode.of(24, 0, 0, 0, rate).frames
