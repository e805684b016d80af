"""One span on the whole screen: its frames one by one, or playing with its words following."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace
from time import monotonic
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import BindingType

from crosscut import Collection, CrosscutError, Span
from crosscut.api.videos import Video
from crosscut.domain.transcripts import Word
from crosscut_tui.frames import Pictures, Shot, shots_in, styled_words
from crosscut_tui.keys import CLOSE, LEFT, RIGHT, key
from crosscut_tui.lines import Line, cell
from crosscut_tui.panes.pane import Canvas
from crosscut_tui.pictures import Frame, Picture
from crosscut_tui.screens.base import BaseScreen

_TICK_SECONDS = 0.05
_FRAME_SECONDS = 0.12


class ViewerScreen(BaseScreen):
    """Plays the stored keyframes at once, and the video's own pictures when they have been decoded."""

    BINDINGS: ClassVar[list[BindingType]] = [CLOSE, LEFT, RIGHT, key("space", "play", "Play or pause")]
    DEFAULT_CSS = """
    ViewerScreen Canvas.canvas { height: 5; }
    ViewerScreen.text-only Canvas.canvas { height: 1fr; }
    ViewerScreen.text-only Picture { display: none; }
    """

    def __init__(
        self,
        collection: Collection,
        video: Video,
        span: Span,
        pictures: Pictures,
        shot: int | None,
        jump_in: float | None = None,
        shots: Sequence[Shot] = (),
    ) -> None:
        """With no `shot` to show, it starts playing: at `jump_in`, or else at the span's start.

        `shots` are the span's, if the caller has chosen other pictures for them.
        """
        super().__init__()
        self._collection, self._video, self._span, self._pictures = collection, video, span, pictures
        self._shots, self._words = shots or shots_in(video, span), video.words_in(span)
        self._picture, self._text = Picture(collection.videos, exact=True), Canvas(self._draw)
        self._motion: list[tuple[float, bytes]] | None = None
        self._started: float | None = None  # while playing, the clock's reading at the video's time 0
        self._autoplay, self._remark = shot is None, ""
        self._shot: int | None = None  # the shot that is shown, unless the video has been played since
        self.playhead = span.start if jump_in is None else min(max(jump_in, span.start), span.end)
        if shot is not None and self._shots:
            self._go_to_shot(shot)
        self.set_class(pictures == "none", "text-only")

    def compose(self) -> ComposeResult:
        yield self._picture
        yield self._text

    def on_mount(self) -> None:
        self.set_interval(_TICK_SECONDS, self._tick)
        if self._autoplay:
            self.action_play()
        self.update()

    def action_step(self, direction: int) -> None:
        if self._shots:
            self._go_to_shot(bisect_right(self._shots, self.playhead, key=lambda shot: shot.start) - 1 + direction)

    def action_play(self) -> None:
        if self._started is not None:
            self._started = None
            return
        if self.playhead >= self._span.end:
            self.playhead = self._span.start
        self._started, self._shot = monotonic() - self.playhead, None
        if self._motion is None and self._shots and self._pictures != "none":
            self._motion = []
            self.background.start("motion", lambda _: self._decode(), self._decoded)

    def update(self) -> None:
        # Frames are skipped while the last is still on its way, so a slow link shows fewer and never falls behind.
        if self._started is None or not self._picture.is_busy:
            self._picture.show(self._frame(), "(no picture)")
        self._text.redraw()

    def _go_to_shot(self, number: int) -> None:
        self._shot = max(0, min(number, len(self._shots) - 1))
        self.playhead, self._started = self._shots[self._shot].start, None

    def _frame(self) -> Frame | None:
        if self._shot is not None:
            shot = self._shots[self._shot]
            if shot.line:
                return Frame.of_line(self._video, shot.line)
            keyframe = Frame.of_keyframe(self._video, shot.position)
            return replace(keyframe, time=min(max(keyframe.moment, shot.start), shot.end - 0.001))
        if self._started is None:
            return Frame.at(self._video, min(self.playhead, self._span.end - 0.001))
        if self._motion:
            position = bisect_right(self._motion, self.playhead, key=lambda one: one[0]) - 1
            return Frame.of_file(self._motion[max(0, position)][1])
        stored = Frame.at(self._video, self.playhead)
        return stored and replace(stored, time=None, is_final=True)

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
        self.playhead = min(monotonic() - self._started, self._span.end)
        if self.playhead >= self._span.end:
            self._started = None
        self.update()

    def _status(self) -> str:
        if self._shot is not None:
            return f"frame {self._shot + 1} of {len(self._shots)}, for {self._shots[self._shot].times}"
        where = self._video.clock(self.playhead)
        return f"paused at {where}" if self._started is None else f"playing at {where}"

    def _draw(self, width: int, height: int) -> Iterator[Line]:
        hints = self.hint_text({"play": "play", "left right": "frames", "close_screen": "close"})
        remark = self._remark if self._started is not None else ""
        yield cell(f" {self._span} · {self._status()} · {remark or hints}", width, "reverse")
        if not self._words:
            yield Text("(no speech)", "dim")
            return
        styles = [self._style(word) for word in self._words]
        text = styled_words(self._words, styles)
        spoken = max((part.end for part in text.spans if part.style != "dim"), default=0)
        line = len(self._text.wrapped([text[:spoken]], width)) - 1
        yield from self._text.wrapped([text], width)[max(0, line - (height - 2) // 2) :]

    def _style(self, word: Word) -> str:
        if word.start > self.playhead:
            return "dim"
        return "bold reverse" if word.end > self.playhead else "none"
