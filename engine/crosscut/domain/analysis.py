"""What analysis stores about a video."""

from dataclasses import dataclass, field, replace
from typing import Literal, get_args

from crosscut.domain.corrections import Correction
from crosscut.domain.media import DecodeResult, Feed
from crosscut.domain.transcript_choice import TranscriptChoice
from crosscut.domain.transcripts import Cue, Word
from crosscut.domain.versions import MadeBy

Modality = Literal["speech", "visual"]
State = Literal["present", "absent", "failed"]


@dataclass(frozen=True, slots=True)
class VoicePart:
    """Sound that is recognised by itself, such as one speaker's track, and where speech is heard in it."""

    feeds: tuple[Feed, ...]
    speech: tuple[tuple[float, float], ...]


@dataclass(frozen=True, slots=True)
class Voice:
    """The sound in use, and where speech is heard in it. Results of version 1 have only the first three fields."""

    track: int  # the first of the tracks in use
    speech: tuple[tuple[float, float], ...]
    decoded: DecodeResult
    reason: str = ""  # says in sentences which sound was chosen, and why
    feeds: tuple[Feed, ...] = ()
    parts: tuple[VoicePart, ...] = ()  # empty if what is played is also what is recognised, as one part
    quiet: tuple[tuple[float, float], ...] = ()  # the speech that was found only by raising quiet stretches

    @property
    def played(self) -> tuple[Feed, ...]:
        """The tracks and channels that a clip mixes."""
        return self.feeds or (Feed(self.track),)


@dataclass(frozen=True, slots=True)
class Written:
    """A transcript that came with the video. `origin` is `transcript` or `subtitles`, if embedded.

    An embedded one has the number of its `track`, and closed captions have a `channel` too.
    """

    origin: str
    language: str | None
    cues: tuple[Cue, ...]
    track: int | None = None
    channel: str = ""


@dataclass(frozen=True, slots=True)
class Passage:
    """Words in reading order, all from one origin."""

    origin: str
    words: tuple[Word, ...]


@dataclass(frozen=True, slots=True)
class Words:
    """What was said. A translation is kept apart, and is never embedded or quoted as speech."""

    passages: tuple[Passage, ...]
    language: str | None
    translation: Written | None
    transcript: int | None  # which of the video's transcripts was used
    problems: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Imported:
    """The rows of a features file for one video, in order of time."""

    times: tuple[tuple[float, float], ...]
    texts: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Coverage:
    """How much of one modality could be read: to `end`, and `failure` says what stopped it there."""

    has_track: bool = False
    end: float = 0.0
    failure: str | None = None


@dataclass(frozen=True, slots=True)
class VideoEntry:
    """A video's current analysis. `stages` names the stored result of each stage.

    `made_by` leaves out the stages of version 1 that have no recorded model, which includes all those of format 1.
    `audio` says which sound was chosen and why, and `transcripts` what became of each. Format 1 recorded neither.

    `corrections` lie over the stored words. A writer takes them from people.sqlite, so the catalog's entry has none.
    """

    name: str
    content: str
    duration: float
    stages: dict[str, str]
    speech: Coverage = Coverage()
    visual: Coverage = Coverage()
    language: str | None = None
    words: int = 0
    pictures: int = 0
    problems: tuple[str, ...] = ()
    made_by: dict[str, MadeBy] = field(default_factory=dict)
    audio: str = ""
    transcripts: tuple[TranscriptChoice, ...] = ()
    passed_over: tuple[str, ...] = ()  # why each file that looks like its transcript is not read
    timecode: str | None = None  # that of its first frame
    screen_failure: str = ""  # why some or all of its text on screen could not be read
    corrections: tuple[Correction, ...] = ()

    @property
    def uncorrected(self) -> "VideoEntry":
        return replace(self, corrections=()) if self.corrections else self

    def maker_of(self, stage: str) -> MadeBy:
        return self.made_by.get(stage, MadeBy())

    @property
    def imported(self) -> bool:
        return "imported" in self.stages

    @property
    def has_media(self) -> bool:
        """False for a video that is known only by its features or by its transcript."""
        return "probe" in self.stages


STATES: tuple[State, ...] = get_args(State)
MODALITIES: tuple[Modality, ...] = get_args(Modality)
RECOGNISED_BY = "recognised by "  # begins the origin of recognised words
