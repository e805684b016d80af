"""A row of pictures, each with a caption."""

import io
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from PIL import Image
from rich.segment import Segment
from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.strip import Strip

from crosscut import Span
from crosscut.api.videos import Video
from crosscut.domain.spans import clock
from crosscut_tui.blocks import fitted, half_blocks
from crosscut_tui.lines import Line, Lines, cell

Pictures = Literal["blocks", "sharp", "none"]


@dataclass(frozen=True, slots=True)
class Shot:
    """One picture of a video, and the time that it stands for."""

    picture: int
    start: float
    end: float

    @property
    def times(self) -> str:
        return f"{clock(self.start)}-{clock(self.end)}"


@dataclass(frozen=True, slots=True)
class Frame:
    """`data` is an image file."""

    data: bytes
    caption: str


def shots_in(video: Video, span: Span) -> list[Shot]:
    shots: list[Shot] = []
    for keyframe in (video.keyframes[position] for position in video.keyframes_in(span)):
        start = max(keyframe.start, span.start)
        if shots and shots[-1].picture == keyframe.picture and start - shots[-1].end < 0.1:
            start = shots.pop().start
        shots.append(Shot(keyframe.picture, start, min(keyframe.end, span.end)))
    return shots


class Frames(Vertical):
    """Shows up to `slots` frames side by side. When pictures are off, only the captions are drawn."""

    def __init__(self, slots: int, pictures: Pictures) -> None:
        super().__init__()
        self.slots, self._sharp = slots, pictures == "sharp"
        self._strip = _Strip(slots, draws_pictures=not self._sharp)
        self._images: list[Any] = []

    def compose(self) -> ComposeResult:
        if self._sharp:
            from textual_image.widget import Image as SharpImage

            self._images = [SharpImage(classes="sharp-image") for _ in range(self.slots)]
            yield Horizontal(*(Vertical(image) for image in self._images), classes="sharp-row")
            self._strip.add_class("captions")
        yield self._strip

    def show(self, frames: Sequence[Frame], placeholder: str = "") -> None:
        if (frames, placeholder) == (self._strip.frames, self._strip.placeholder):
            return
        self._strip.frames, self._strip.placeholder = frames, placeholder
        self._strip.redraw()
        for slot, image in enumerate(self._images):
            image.image = Image.open(io.BytesIO(frames[slot].data)) if slot < len(frames) else None


class _Strip(Lines):
    def __init__(self, slots: int, draws_pictures: bool) -> None:
        super().__init__(classes="strip")
        self._slots, self._draws_pictures = slots, draws_pictures
        self.frames: Sequence[Frame] = []
        self.placeholder = ""

    def draw(self, width: int, height: int) -> Iterator[Line]:
        if not self.frames:
            yield from [Text()] * ((height - 1) // 2)
            yield cell(self.placeholder, width, "dim")
            return
        slot = (width + 1) // self._slots
        if self._draws_pictures and height > 1:
            pictures = [self._picture(frame, max(slot - 1, 1), height - 1, slot) for frame in self.frames]
            yield from (Strip([segment for line in row for segment in line]) for row in zip(*pictures, strict=True))
        yield Text(" ").join(cell(frame.caption, slot - 1, "dim") for frame in self.frames)

    def _picture(self, frame: Frame, columns: int, rows: int, slot: int) -> list[list[Segment]]:
        picture = Image.open(io.BytesIO(frame.data))
        width, height = fitted(picture.size, columns, rows)
        lines = half_blocks(picture, width, height, self.app.console.color_system == "truecolor")
        blank = [[Segment(" " * slot, self.rich_style)]] * (rows - height)
        return blank + [[*line, Segment(" " * (slot - width), self.rich_style)] for line in lines]
