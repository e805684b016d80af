"""What the screens that show a video have in common: its shots and its words."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from rich.text import Text

from crosscut import Span
from crosscut.api.videos import Video
from crosscut.base.strings import printable
from crosscut.domain.corrections import CorrectedWord
from crosscut.domain.screen_text import ScreenLine
from crosscut.domain.spans import clock_range
from crosscut.domain.transcripts import Word
from crosscut_tui.terminal.abilities import Pictures

__all__ = ["Pictures", "Shot", "shots_in", "styled_words"]


@dataclass(frozen=True, slots=True)
class Shot:
    """One picture of a video, and the time that it stands for. `position` is that of its first keyframe.

    If it has a `line` of text on screen, the frame in which that was read is shown in place of the keyframe.
    """

    picture: int
    start: float
    end: float
    position: int
    line: ScreenLine | None = None

    @property
    def times(self) -> str:
        return clock_range(self.start, self.end)


def shots_in(video: Video, span: Span) -> list[Shot]:
    shots: list[Shot] = []
    for position in video.keyframes_in(span):
        keyframe = video.keyframes[position]
        start, end = max(keyframe.start, span.start), min(keyframe.end, span.end)
        if shots and shots[-1].picture == keyframe.picture and start - shots[-1].end < 0.1:
            shots[-1] = replace(shots[-1], end=end)
        else:
            shots.append(Shot(keyframe.picture, start, end, position))
    return shots


def styled_words(words: Sequence[Word], styles: Sequence[str]) -> Text:
    """Joins words, each in its style. The spaces between them have none. A corrected word is marked."""
    text = Text()
    for word, style in zip(words, styles, strict=True):
        written = printable(word.text)
        if text and written.startswith(" "):
            text.append(" ")
        start = len(text)
        text.append(written.lstrip(), style)
        if isinstance(word, CorrectedWord):
            text.stylize("corrected", start)
    return text
