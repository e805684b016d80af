"""What decoding a media file yields. Times are seconds from the start of playback."""

from dataclasses import dataclass

SAMPLE_RATE = 16_000
CLIP_ENCODER = "Crosscut"  # the "encoder" tag of exported clips. An editor that saves one again puts its own there.


@dataclass(frozen=True, slots=True)
class Track:
    """An audio or text subtitle track. `number` counts tracks of that kind from 1."""

    number: int
    codec: str
    language: str | None
    default: bool


@dataclass(frozen=True, slots=True)
class PictureTrack:
    """`width` and `height` are as displayed: upright, with square pixels."""

    codec: str
    width: int
    height: int


@dataclass(frozen=True, slots=True)
class Probe:
    container: str
    duration: float | None  # None unless the file states it; never a guess from the bit rate
    pictures: PictureTrack | None
    audio: tuple[Track, ...]
    subtitles: tuple[Track, ...]
    rough_duration: float | None = None  # `duration`, or else FFmpeg's guess; good only for showing progress
    is_exported_clip: bool = False


@dataclass(frozen=True, slots=True)
class Decoded:
    """How far a track decoded, and in plain words what was lost on the way."""

    end: float
    problems: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Keyframe:
    """A picture that stands for `start` to `end`. Near-duplicates share one `picture` number."""

    start: float
    end: float
    picture: int


@dataclass(frozen=True, slots=True)
class Keyframes:
    """Keyframes in time order. Blank stretches have none."""

    frames: tuple[Keyframe, ...]
    shot_changes: tuple[float, ...]
    decoded: Decoded


@dataclass(frozen=True, slots=True)
class Clip:
    """What to cut from a file, and how: see `Decoder.clip`."""

    start: float
    end: float
    audio_track: int | None
    max_height: int | None
    quick: bool
