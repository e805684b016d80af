"""What was decided about each transcript that came with a video."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from crosscut.domain.spans import clock

# A `spare` transcript could have been used, but another was better.
Use = Literal["used", "moved", "translation", "spare", "set aside"]
# The user's say over the check: `always` takes a transcript as it is, `never` takes none, and `auto` lets it decide.
UseTranscript = Literal["auto", "always", "never"]


@dataclass(frozen=True, slots=True)
class Retiming:
    """Turns a time in a transcript into a time in the video: `(time - origin) * rate + offset`.

    `frame_rates` explains a `rate` other than 1: the transcript was made for the first, and the video has the second.
    """

    origin: float = 0.0
    rate: float = 1.0
    offset: float = 0.0
    frame_rates: tuple[float, float] | None = None

    def __call__(self, time: float) -> float:
        return (time - self.origin) * self.rate + self.offset

    def undo(self, time: float) -> float:
        """Return the transcript's time for a time in the video."""
        return (time - self.offset) / self.rate + self.origin

    def __str__(self) -> str:
        parts = []
        if self.origin:
            parts.append(f"its times count from {clock(self.origin)}")
        if self.frame_rates:
            made_for, played_at = self.frame_rates
            parts.append(f"its times are scaled by {self.rate:.4f}, from {made_for:g} to {played_at:g} frames a second")
        if self.offset:
            parts.append(f"it is moved {abs(self.offset):.1f} s {'later' if self.offset > 0 else 'earlier'}")
        return ", and ".join(parts)


@dataclass(frozen=True, slots=True)
class TranscriptChoice:
    """How one transcript is used, and why.

    `source` is a file's name, or names a subtitle track. It is left out of comparisons, so that renaming a file does
    not change its video. `checked` says whether the sound confirmed the transcript.
    """

    source: str = field(compare=False)
    use: Use
    reason: str
    retiming: Retiming = Retiming()
    checked: bool = False

    @property
    def is_chosen(self) -> bool:
        return self.use in ("used", "moved")

    def __str__(self) -> str:
        outcome = {"translation": "kept as a translation", "spare": "not used", "moved": "used"}.get(self.use, self.use)
        return f"{self.source} {outcome}: {self.reason}"


def source_lines(audio: str | None, transcripts: Sequence[TranscriptChoice]) -> list[str]:
    """Say where a video's words came from: its sound, the transcript in use, and then the others."""
    lines = [str(choice) for choice in sorted(transcripts, key=lambda choice: not choice.is_chosen)]
    return [audio, *lines] if audio else lines
