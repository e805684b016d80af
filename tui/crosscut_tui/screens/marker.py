"""Chooses an anchor's span, by marking in and out in a video's transcript and timeline."""

from bisect import bisect_right
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from math import ceil
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import BindingType

from crosscut import Span
from crosscut.api.videos import Video
from crosscut.domain.spans import clock
from crosscut.text.sentences import sentence_starts
from crosscut_tui.frames import Frame, Frames, Pictures
from crosscut_tui.keys import CLOSE, DOWN, LEFT, PAGES, RIGHT, UP, key
from crosscut_tui.lines import Line, cell, plain
from crosscut_tui.panes.modalities import timelines
from crosscut_tui.panes.pane import Canvas, cursor_line
from crosscut_tui.screens.base import BaseScreen

# Takes the marked span, and returns a screen that asks for the rest. That screen calls the second argument when its
# work is done, which closes the marker. If it is cancelled, the user is back at the marker.
Accept = Callable[[Span, Callable[[], None]], BaseScreen]
_SILENCE = 5.0  # seconds without words that get a line of their own


@dataclass(frozen=True, slots=True)
class _Passage:
    start: float
    end: float
    text: str


class MarkerScreen(BaseScreen):
    BINDINGS: ClassVar[list[BindingType]] = [
        *(CLOSE, DOWN, UP, *PAGES, LEFT, RIGHT),
        key("i", "mark_in", "Start the anchor here"),
        key("o", "mark_out", "End the anchor here"),
        key("enter", "open", "Keep this span"),
    ]

    def __init__(self, video: Video, span: Span, pictures: Pictures, heading: str, accept: Accept) -> None:
        super().__init__()
        self._video, self._heading, self._accept, self._passages = video, heading, accept, _passages(video)
        self.span, self._time = Span(span.video, span.start, min(span.end, video.entry.duration)), span.start
        self._on_line = False  # whether the cursor stands for a whole line, or for one moment
        self._frames, self._lines, self._finished = Frames(1, pictures), Canvas(self._draw), False
        self.set_class(pictures == "none", "text-only")

    def compose(self) -> ComposeResult:
        yield self._frames
        yield self._lines

    def on_mount(self) -> None:
        self.update()

    @property
    def _cursor(self) -> int:
        return max(0, bisect_right(self._passages, self._time, key=lambda passage: passage.start) - 1)

    def action_move(self, rows: int) -> None:
        self._time, self._on_line = (
            self._passages[max(0, min(self._cursor + rows, len(self._passages) - 1))].start,
            True,
        )

    def action_step(self, direction: int) -> None:
        self._time, self._on_line = max(0, min(round(self._time) + direction, self._video.entry.duration)), False

    def action_mark_in(self) -> None:
        end = self.span.end if self.span.end > self._time else self._passages[self._cursor].end
        self.span = Span(self.span.video, self._time, end if end > self._time else self._video.entry.duration)

    def action_mark_out(self) -> None:
        self.span = Span(
            self.span.video, self.span.start, self._passages[self._cursor].end if self._on_line else self._time
        )

    async def action_open(self) -> None:
        def finish() -> None:
            self._finished = True

        await self.app.push_screen(self._accept(self.span, finish))

    def update(self) -> None:
        if self._finished:
            self._finished = False
            self.app.pop_screen()
            return
        keyframe = next((one for one in self._video.keyframes if one.start <= self._time < one.end), None)
        self._frames.show([Frame(self._video.pictures([keyframe.picture])[0], "")] if keyframe else [], "(no picture)")
        self._lines.redraw()

    def _draw(self, width: int, height: int) -> Iterator[Line]:
        yield cell(
            f" {self._heading} {self.span} ({self.span.length:.0f} s) · cursor at {clock(self._time)}", width, "reverse"
        )
        yield from timelines(self._video, self.span, width, self._time)
        rows, cursor_row = [], 0
        first = max(0, self._cursor - height)
        for position, passage in enumerate(self._passages[first : self._cursor + height], first):
            inside = self.span.start <= (passage.start + passage.end) / 2 < self.span.end
            words = self._lines.wrapped(
                [plain(passage.text or "(no speech)", "" if passage.text else "dim")], width - 12
            )
            for number, line in enumerate(words):
                stamp = Text(
                    f"{'┃' if inside else ' '} {'' if number else clock(passage.start):>7} ",
                    "yellow" if inside else "dim",
                )
                rows.append(cursor_line(Text.assemble(stamp, line), position == self._cursor, True, width))
                cursor_row = len(rows) - 1 if position == self._cursor else cursor_row
        room = max(height - 5, 1)
        top = max(0, min(cursor_row - room // 2, len(rows) - room))
        yield from (shown := rows[top : top + room])
        yield from [Text()] * (room - len(shown))
        labels = {
            "down up": "lines",
            "left right": "seconds",
            "mark_in": "in",
            "mark_out": "out",
            "open": "keep",
        }
        yield Text(" " + self.hint_text(labels | {"close_screen": "cancel"}), "dim")


def _passages(video: Video) -> list[_Passage]:
    """The whole video in order: stretches of speech, and the silences between them."""
    duration = video.entry.duration
    words = video.words_in(Span(video.entry.name, 0, duration))
    passages: list[_Passage] = []

    def silence_until(end: float) -> None:
        start = passages[-1].end if passages else 0.0
        count = ceil((end - start) / _SILENCE) if end - start >= _SILENCE or not words else 0
        edges = [round(start + (end - start) * i / count, 3) for i in range(count + 1)] if count else []
        passages.extend(_Passage(a, b, "") for a, b in pairwise(edges))

    for first, last in pairwise([*sentence_starts(words), len(words)]):
        said = words[first:last]
        silence_until(said[0].start)
        start = max(said[0].start, passages[-1].start + 0.001 if passages else 0)
        passages.append(_Passage(start, max(said[-1].end, start + 0.001), "".join(word.text for word in said).strip()))
    silence_until(duration)
    return passages
