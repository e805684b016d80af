"""Chooses an anchor's span, by marking in and out in a video's transcript and timeline."""

from collections.abc import Callable, Iterator
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import BindingType

from crosscut import Collection, Span
from crosscut.api.videos import Video
from crosscut.domain.spans import clock
from crosscut_tui.frames import Pictures, styled_words
from crosscut_tui.keys import CLOSE, DOWN, LEFT, PAGES, RIGHT, UP, key, spare_key
from crosscut_tui.lines import Line, cell
from crosscut_tui.panes.modalities import timelines
from crosscut_tui.panes.pane import Canvas
from crosscut_tui.pictures import Frame, Picture
from crosscut_tui.screens.base import BaseScreen
from crosscut_tui.screens.viewer import ViewerScreen
from crosscut_tui.state.marking import Marking, Passage

# Takes the marked span, and returns a screen that asks for the rest. That screen calls the second argument when its
# work is done, which closes the marker. If it is cancelled, the user is back at the marker.
Accept = Callable[[Span, Callable[[], None]], BaseScreen]
_MARGIN = 11  # columns for the cursor, the mark and the time


class MarkerScreen(BaseScreen):
    BINDINGS: ClassVar[list[BindingType]] = [
        *(CLOSE, DOWN, UP, *PAGES, LEFT, RIGHT),
        spare_key("H shift+left", "second_back", "One second back", "second(-1)"),
        spare_key("L shift+right", "second_on", "One second on", "second(1)"),
        key("i", "mark_in", "Start the anchor here"),
        key("o", "mark_out", "End the anchor here"),
        spare_key("space", "preview", "Play the marked span"),
        key("enter", "open", "Keep this span"),
    ]
    DEFAULT_CSS = """
    MarkerScreen Picture { height: 45%; }
    MarkerScreen.text-only Picture { display: none; }
    """

    def __init__(
        self,
        video: Video,
        span: Span,
        pictures: Pictures,
        heading: str,
        accept: Accept,
        *,
        collection: Collection,
        at: float | None = None,
    ) -> None:
        """`span` is marked at first. The cursor starts on the word at `at`, or else at the span's start."""
        super().__init__()
        self._collection, self._video, self._pictures = collection, video, pictures
        self._heading, self._accept, self._finished = heading, accept, False
        self.marking = Marking(video, span, at)
        self._picture, self._lines = Picture(collection.videos, exact=True), Canvas(self._draw)
        self.set_class(pictures == "none", "text-only")

    def compose(self) -> ComposeResult:
        yield self._picture
        yield self._lines

    def on_mount(self) -> None:
        self.update()

    def action_move(self, rows: int) -> None:
        self.marking.move_lines(rows)

    def action_step(self, direction: int) -> None:
        self.marking.move_word(direction)

    def action_second(self, direction: int) -> None:
        self.marking.move_second(direction)

    def action_mark_in(self) -> None:
        self.marking.mark_in()

    def action_mark_out(self) -> None:
        self.marking.mark_out()

    async def action_preview(self) -> None:
        await self.app.push_screen(ViewerScreen(self._collection, self._video, self.marking.span, self._pictures, None))

    async def action_open(self) -> None:
        def finish() -> None:
            self._finished = True

        await self.app.push_screen(self._accept(self.marking.span, finish))

    def update(self) -> None:
        if self._finished:
            self._finished = False
            self.app.pop_screen()
            return
        self._picture.show(Frame.at(self._video, self.marking.time), "(no picture)")
        self._lines.redraw()

    def _draw(self, width: int, height: int) -> Iterator[Line]:
        span, time, cursor = self.marking.span, self.marking.time, self.marking.line
        heading = f" {self._heading} {span} ({span.length:.1f} s) · cursor at {self._video.clock(time)}"
        yield cell(heading, width, "reverse")
        yield from (bars := list(timelines(self._video, span, width, time)))
        room = max(height - len(bars) - 2, 1)
        rows: list[Text] = []
        cursor_row = 0
        for position in range(max(0, cursor - room), min(cursor + room, len(self.marking.passages))):
            lines = self._passage_lines(self.marking.passages[position], position == cursor, width)
            if position == cursor:
                on_word = (n for n, line in enumerate(lines) if any("reverse" in str(one.style) for one in line.spans))
                cursor_row = len(rows) + next(on_word, 0)
            rows += lines
        top = max(0, min(cursor_row - room // 2, len(rows) - room))
        yield from (shown := rows[top : top + room])
        yield from [Text()] * (room - len(shown))
        labels = {"down up": "lines", "left right": "words", "second_back second_on": "seconds", "mark_in": "in"}
        labels |= {"mark_out": "out", "preview": "play", "open": "keep", "close_screen": "cancel"}
        yield Text(" " + self.hint_text(labels), "dim")

    def _passage_lines(self, passage: Passage, has_cursor: bool, width: int) -> list[Text]:
        """Marked words are bold and the rest dim. What the cursor stands for is reversed."""
        marking = self.marking

        def style(is_marked: bool, is_under_cursor: bool) -> str:
            return ("bold" if is_marked else "dim") + (" reverse" if is_under_cursor else "")

        whole_line = has_cursor and marking.word is None
        styles = [style(marking.holds(word), whole_line or word is marking.word) for word in passage.words]
        text = styled_words(passage.words, styles) or Text.assemble(("(no speech)", style(False, whole_line)))
        is_marked = any(map(marking.holds, passage.words or (passage,)))
        lines = []
        for number, line in enumerate(self._lines.wrapped([text], width - _MARGIN - 1)):
            stamp = f"{'┃' if is_marked else ' '} {'' if number else clock(passage.start):>7} "
            lines.append(Text.assemble(">" if has_cursor else " ", (stamp, "accent" if is_marked else "dim"), line))
        return lines
