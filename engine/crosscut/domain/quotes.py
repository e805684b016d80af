"""Words as they were said, with their own times, and a sentence of one video that fits a frame of another."""

from collections.abc import Sequence
from dataclasses import dataclass

from crosscut.domain.spans import Span, clock
from crosscut.domain.transcripts import Word


@dataclass(frozen=True, slots=True)
class Quote:
    text: str
    start: float
    end: float

    @classmethod
    def of(cls, words: Sequence[Word]) -> "Quote":
        text = "".join(word.text for word in words).strip()
        return cls(text, round(words[0].start, 3), round(max(word.end for word in words), 3))

    @property
    def times(self) -> str:
        return f"{clock(self.start)}-{clock(self.end)}"


@dataclass(frozen=True, slots=True)
class CrossMatch:
    """`keyframe` is the frame's position among its video's keyframes. An imported row has none."""

    sentence: Quote
    frame: Span
    keyframe: int | None
    similarity: float
