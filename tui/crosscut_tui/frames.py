"""What the screens that show a video have in common: its shots and its words."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical

from crosscut import Span
from crosscut.api.videos import Video
from crosscut.base.strings import printable
from crosscut.domain.spans import clock
from crosscut.domain.transcripts import Word
from crosscut_tui import pictures
from crosscut_tui.lines import Line, Lines, cell
from crosscut_tui.terminal.abilities import Pictures

__all__ = ["Frame", "Frames", "Pictures", "Shot", "shots_in", "styled_words"]


@dataclass(frozen=True, slots=True)
class Shot:
    """One picture of a video, and the time that it stands for. `position` is that of its first keyframe."""

    picture: int
    start: float
    end: float
    position: int

    @property
    def times(self) -> str:
        return f"{clock(self.start)}-{clock(self.end)}"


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
    """Joins words, each in its style. The spaces between them have none."""
    text = Text()
    for word, style in zip(words, styles, strict=True):
        written = printable(word.text)
        if text and written.startswith(" "):
            text.append(" ")
        text.append(written.lstrip(), style)
    return text


@dataclass(frozen=True, slots=True)
class Frame:
    """`data` is an image file."""

    data: bytes
    caption: str


class Frames(Vertical):
    """Shows up to `slots` frames side by side. When pictures are off, only the captions are drawn."""

    def __init__(self, slots: int, _: Pictures) -> None:
        super().__init__()
        self.slots, self._strip = slots, _Strip(slots)
        self._pictures = [pictures.Picture() for _ in range(slots)]

    def compose(self) -> ComposeResult:
        yield Horizontal(*self._pictures, classes="sharp-row")
        yield self._strip

    def show(self, frames: Sequence[Frame], placeholder: str = "") -> None:
        self._strip.frames, self._strip.placeholder = frames, placeholder
        self._strip.redraw()
        for slot, picture in enumerate(self._pictures):
            picture.show(pictures.Frame.of_file(frames[slot].data) if slot < len(frames) else None)


class _Strip(Lines):
    def __init__(self, slots: int) -> None:
        super().__init__(classes="captions")
        self._slots = slots
        self.frames: Sequence[Frame] = []
        self.placeholder = ""

    def draw(self, width: int, height: int) -> Iterator[Line]:
        captions = (cell(frame.caption, (width + 1) // self._slots - 1, "dim") for frame in self.frames)
        yield Text(" ").join(captions) if self.frames else cell(self.placeholder, width, "dim")
