"""What a transcript holds, whichever file or model it came from. Times are seconds of playback."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Word:
    """One timed word. `text` includes any space before it, so that scripts without spaces join correctly."""

    start: float
    end: float
    text: str


@dataclass(frozen=True, slots=True)
class Cue:
    """One timed piece of speech. `words` is empty unless the source times every word of `text`.

    `text` is empty for a cue that only describes a sound: its author heard no speech there.
    """

    start: float
    end: float
    text: str
    words: tuple[Word, ...] = ()


@dataclass(frozen=True, slots=True)
class Transcript:
    format: str
    cues: tuple[Cue, ...]
    language: str | None = None  # ISO 639-1, where the file declares one

    @property
    def text(self) -> str:
        return " ".join(cue.text for cue in self.cues if cue.text)
