"""One span on the whole screen: its frames one by one, or playing with its words following."""

import time
from bisect import bisect_right
from collections.abc import Iterator
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import BindingType

from crosscut import Collection, CrosscutError, Span
from crosscut.api.videos import Video
from crosscut.base.strings import printable
from crosscut.domain.spans import clock
from crosscut_tui.frames import Frame, Frames, Pictures, shots_in
from crosscut_tui.keys import CLOSE, LEFT, RIGHT, key
from crosscut_tui.lines import Line, cell
from crosscut_tui.panes.pane import Canvas
from crosscut_tui.screens.base import BaseScreen

_FRAME_SECONDS = 0.2


class ViewerScreen(BaseScreen):
    """Plays the stored keyframes at once, and the video's own pictures when they have been decoded."""

    BINDINGS: ClassVar[list[BindingType]] = [CLOSE, LEFT, RIGHT, key("space", "play", "Play or pause")]

    def __init__(self, collection: Collection, video: Video, span: Span, pictures: Pictures, shot: int | None) -> None:
        """With no `shot` to show, it starts playing."""
        super().__init__()
        self._collection, self._video, self._span, self._pictures = collection, video, span, pictures
        self._shots, self._words = shots_in(video, span), video.words_in(span)
        self._frames, self._text = Frames(1, pictures), Canvas(self._draw)
        self._motion: list[tuple[float, bytes]] | None = None
        self._started: float | None = None  # while playing, the clock's reading at the video's time 0
        self._shows_motion, self._autoplay, self._remark = False, shot is None, ""
        self.playhead = self._shots[shot].start if self._shots and shot is not None else span.start
        self.set_class(pictures == "none", "text-only")

    def compose(self) -> ComposeResult:
        yield self._frames
        yield self._text

    def on_mount(self) -> None:
        self.set_interval(_FRAME_SECONDS, self._tick)
        if self._autoplay:
            self.action_play()
        self.update()

    def action_step(self, direction: int) -> None:
        if self._shots:
            here = bisect_right(self._shots, self.playhead, key=lambda shot: shot.start) - 1
            self.playhead = self._shots[max(0, min(here + direction, len(self._shots) - 1))].start
            self._started, self._shows_motion = None, False

    def action_play(self) -> None:
        if self._started is not None:
            self._started = None
            return
        self.playhead = self._span.start if self.playhead >= self._span.end else self.playhead
        self._started, self._shows_motion = time.monotonic() - self.playhead, True
        if self._motion is None and self._shots and self._pictures != "none":
            self._motion = []
            self.background.start("motion", lambda _: self._decode(), self._decoded)

    def update(self) -> None:
        shot = next((one for one in reversed(self._shots) if one.start <= self.playhead <= one.end), None)
        if self._shows_motion and self._motion:
            _, data = self._motion[max(0, bisect_right(self._motion, self.playhead, key=lambda one: one[0]) - 1)]
            self._frames.show([Frame(data, "")])
        elif shot:
            caption = f"frame {self._shots.index(shot) + 1} of {len(self._shots)}, for {shot.times}"
            self._frames.show([Frame(self._video.pictures([shot.picture])[0], caption)])
        else:
            self._frames.show([], "(no picture)")
        self._text.redraw()

    def _decode(self) -> list[tuple[float, bytes]] | str:
        try:
            return self._collection.videos.preview_frames(self._span, _FRAME_SECONDS)
        except CrosscutError as error:
            return f"keyframes only: {error}"

    def _decoded(self, result: list[tuple[float, bytes]] | str) -> None:
        self._motion, self._remark = ([], result) if isinstance(result, str) else (result, "")
        self.update()

    def _tick(self) -> None:
        if self._started is None:
            return
        self.playhead = min(time.monotonic() - self._started, self._span.end)
        self._started = None if self.playhead >= self._span.end else self._started
        try:
            self.update()
        except CrosscutError as error:
            self._started = None
            self.show_error(error)

    def _draw(self, width: int, height: int) -> Iterator[Line]:
        state = "paused" if self._started is None else "playing"
        hints = self.hint_text({"play": "play", "left right": "frames", "close_screen": "close"})
        yield cell(f" {self._span} · {state} at {clock(self.playhead)} · {self._remark or hints}", width, "reverse")
        text, spoken = Text(), 0
        for word in self._words:
            style = "dim" if word.start > self.playhead else "bold underline" if word.end > self.playhead else ""
            text.append(printable(word.text if text else word.text.lstrip()), style)
            spoken = len(text) if word.start <= self.playhead else spoken
        if not text:
            yield Text("(no speech)", "dim")
            return
        line = len(self._text.wrapped([text[:spoken]], width)) - 1
        yield from self._text.wrapped([text], width)[max(0, line - (height - 1) // 2) :]
