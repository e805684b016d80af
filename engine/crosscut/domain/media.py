"""The results of probing and decoding a media file. Times are seconds from the start of playback."""

from dataclasses import dataclass
from typing import Literal

from crosscut.domain.timecode import FrameRate, Timecode

SAMPLE_RATE = 16_000
# The "encoder" tag that marks an exported clip. An editor that saves the clip again replaces it with its own.
CLIP_ENCODER = "Crosscut"
CLOSED_CAPTIONS = "eia_608"  # the codec of the subtitle track that stands for all of a file's CEA-608 channels

# "description" is an audio description, "forced" holds only signs and foreign lines, and "effects" has no dialogue.
Role = Literal["commentary", "description", "forced", "effects", "hearing-impaired", "dub", "original"]


@dataclass(frozen=True, slots=True)
class Track:
    """An audio or text subtitle track. `number` counts tracks of that kind from 1.

    `channels` is 0 for subtitles, and where it is not known.
    """

    number: int
    codec: str
    language: str | None
    default: bool
    title: str = ""
    role: Role | None = None
    channels: int = 0

    @property
    def is_programme(self) -> bool:
        """Whether its role allows it to hold the programme's own speech."""
        return self.role not in ("commentary", "description", "forced", "effects")


@dataclass(frozen=True, slots=True)
class Feed:
    """An audio track, or only some of its `channels`. Both count from 1, and no channels means all of them."""

    track: int
    channels: tuple[int, ...] = ()


@dataclass(frozen=True, slots=True)
class VideoTrack:
    """A video track. `width` and `height` are as displayed: upright, with square pixels."""

    codec: str
    width: int
    height: int


@dataclass(frozen=True, slots=True)
class Probe:
    """A file's container format, duration and tracks."""

    container: str
    duration: float | None  # None unless the file states it; never a guess from the bit rate
    pictures: VideoTrack | None
    audio: tuple[Track, ...]
    subtitles: tuple[Track, ...]
    rough_duration: float | None = None  # `duration`, or else FFmpeg's guess; good only for showing progress
    is_exported_clip: bool = False
    frame_rate: FrameRate | None = None
    timecode: Timecode | None = None  # the source timecode of the first frame
    first_frame: float = 0.0  # when that frame is shown; the sound may begin earlier
    sound_clock: float = 0.0  # for a file with only sound, the seconds after midnight at which its timecode starts


@dataclass(frozen=True, slots=True)
class DecodeResult:
    """The time up to which a track was decoded, with messages for the user about any damage."""

    end: float
    problems: tuple[str, ...] = ()


# A time, the field (1 or 2) and the two bytes of CEA-608 data that were sent then.
CaptionPair = tuple[float, int, int]


@dataclass(frozen=True, slots=True)
class Keyframe:
    """A picture that represents `start` to `end`. Near-duplicates share one `picture` number.

    This is a keyframe in the sense of video retrieval, not a codec's I-frame.
    """

    start: float
    end: float
    picture: int


@dataclass(frozen=True, slots=True)
class Keyframes:
    """A video's keyframes and shot changes, in time order. Where the video is blank there are no keyframes."""

    frames: tuple[Keyframe, ...]
    shot_changes: tuple[float, ...]
    decoded: DecodeResult


@dataclass(frozen=True, slots=True)
class Clip:
    """A request to export a span of a file. `Decoder.clip` explains the fields."""

    start: float
    end: float
    feeds: tuple[Feed, ...]
    max_height: int | None
    quick: bool
