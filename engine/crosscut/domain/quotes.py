"""Words as they were said or written, with their own times, and a sentence that fits a frame of another video."""

from collections.abc import Sequence
from dataclasses import dataclass

from crosscut.domain.mentions import source_label
from crosscut.domain.spans import Span, clock
from crosscut.domain.transcripts import Word


@dataclass(frozen=True, slots=True)
class Quote:
    """Words that were said. Text from any other source is a `WrittenText`."""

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
class WrittenText:
    """Text that nobody said, such as a name on screen. It is always shown with its `label`.

    The times are those for which it holds. `field` names the catalogue's field, if it is from one.
    """

    source: str
    text: str
    start: float
    end: float
    field: str = ""

    @property
    def label(self) -> str:
        return source_label(self.source, self.field)


@dataclass(frozen=True, slots=True)
class CrossMatch:
    """`keyframe` is the frame's position among its video's keyframes. An imported row has none."""

    sentence: Quote
    frame: Span
    keyframe: int | None
    similarity: float
