"""The way into a collection that one does not know: each video's contact sheet and transcript."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import ClassVar

from textual import events
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.geometry import Region

from crosscut import Span
from crosscut_tui.frames import Pictures
from crosscut_tui.keys import CLOSE, DOWN, ENDS, KEEP, LEFT, PAGES, RIGHT, TABS, UP, ZOOM, key, spare_key
from crosscut_tui.lines import place
from crosscut_tui.panes.bars import BottomBar
from crosscut_tui.panes.fields import FieldsPane
from crosscut_tui.panes.pane import Pane
from crosscut_tui.panes.reading import ContactSheet, Transcript, VideoList
from crosscut_tui.paths import new_file
from crosscut_tui.screens.base import BaseScreen
from crosscut_tui.screens.correcting import CORRECT, Start, WordsScreen
from crosscut_tui.screens.viewer import ViewerScreen
from crosscut_tui.state.reading import Contents, Reading, read_contents
from crosscut_tui.state.session import Session

KEYS = [
    key("enter", "open", "Show the links of the segment here"),
    key("a", "make_anchor", "Make an anchor by marking in and out"),
    KEEP,
    key("J", "next_anchor", "The next video", "shift_video(1)"),
    key("K", "previous_anchor", "The video before", "shift_video(-1)"),
    key("f", "find", "Filter the videos by name or title"),
    key("v", "view", "Enlarge the frame to the whole screen", "view(False)"),
    key("space", "play", "Play from here, with the words", "view(True)"),
    CORRECT,
    key("x", "export", "Export the transcript"),
]
_HINTS = {
    "open": "links",
    "down up": "move",
    "left right": "frames",
    "next_anchor previous_anchor": "videos",
    "play": "play",
    "close_screen": "close",
    "keep": "keep",
    "make_anchor": "anchor",
    "next_pane": "panes",
    "zoom": "zoom",
    "find": "filter",
    "correct_words": "correct",
    "export": "export",
}
_PLAYED = 60.0  # seconds that are played from the cursor


@dataclass(frozen=True, slots=True)
class Exits:
    """What the main screen does with a choice. The first two get a segment, and the moment in it to come back to."""

    follow: Callable[[Span, Span], None]
    mark: Callable[[Span, Span, Callable[[], None]], Awaitable[None]]  # It calls its last argument when it is done.
    keep: Callable[[Callable[[], Span], Callable[[str], None]], None]  # It finds a span, keeps it, and says so.


class VideosScreen(BaseScreen):
    BINDINGS: ClassVar[list[BindingType]] = [
        *(*KEYS, CLOSE, DOWN, UP, *PAGES, *ENDS, LEFT, RIGHT, *TABS, ZOOM),
        key("backspace", "back", "Go back", "close"),
        spare_key("V", "videos", "Close", "close"),
    ]

    def __init__(self, session: Session, pictures: Pictures, start: Span | None, exits: Exits, resume: bool) -> None:
        """With `resume`, the cursor starts in the transcript rather than in the list."""
        super().__init__()
        self._session, self._pictures, self._exits = session, pictures, exits
        self.reading = reading = Reading(session.model, start, session.collection.fields.titles())
        self._fields, self._has_fields = FieldsPane(session, reading), bool(session.collection.fields.names())
        self._list, self._transcript = VideoList(session, reading), Transcript(session, reading)
        self._sheet, self._bar = ContactSheet(session, reading), BottomBar()
        self._focused: Pane = self._transcript if resume else self._list
        self._zoomed = self._finished = False
        self._has_sheet = pictures != "none"
        self._loading = ""  # the video that was last asked for
        self._read_at = session.collection.models.correction_digests()

    def compose(self) -> ComposeResult:
        yield from (self._list, self._sheet, self._transcript, self._fields, self._bar)

    def on_mount(self) -> None:
        self.update()

    def on_resize(self, event: events.Resize) -> None:
        self.update()

    def action_keep(self) -> None:
        """Keeps the sentence under the cursor. It keeps the shot if the cursor came by the contact sheet."""
        selects, reading = self._session.collection.selects, self.reading
        sentence = reading.contents.sentences[reading.sentence] if reading.contents else None
        if sentence and sentence.text and self._focused is not self._sheet and not reading.is_at_shot:
            said = Span(reading.name, sentence.start, max(sentence.words[-1].end, sentence.start + 0.001))
            self._exits.keep(partial(selects.sentence, said), self._bar.say)
        else:
            self._exits.keep(partial(selects.shot, reading.name, reading.time + 0.01), self._bar.say)

    def action_move(self, rows: int) -> None:
        self._focused.move(rows)

    def action_step(self, direction: int) -> None:
        self._sheet.step(direction)

    def action_shift_video(self, direction: int) -> None:
        self.reading.move_video(direction)

    def action_switch_pane(self, direction: int) -> None:
        order = [self._list, self._transcript, *([self._sheet] if self._has_sheet else [])]
        if self._has_fields:
            order.append(self._fields)
        self._focused = order[(order.index(self._focused) + direction) % len(order)]

    def action_zoom(self) -> None:
        self._zoomed = not self._zoomed

    async def action_find(self) -> None:
        question = "Videos whose name or title has" if self.reading.titles else "Videos whose name has"
        await self.ask(question, self.reading.filter_names, self.reading.name_filter)

    async def action_open(self) -> None:
        if self._focused is self._list:
            self._focused = self._transcript
            return
        self._exits.follow(self.reading.segment, self._moment())
        await self.action_close()

    async def action_make_anchor(self) -> None:
        await self._exits.mark(self.reading.segment, self._moment(), self._finish)

    async def action_correct_words(self) -> None:
        await self.app.push_screen(WordsScreen(self._session, Start(self.reading.name, self.reading.time)))

    async def action_export(self) -> None:
        name = self.reading.name

        def export(typed: str) -> None:
            path, transcripts = new_file(typed), self._session.collection.transcripts
            transcripts.format_of(path)
            self._bar.say(f"writing {path}…")
            self.background.start(f"export {path}", lambda _: transcripts.export(name, path), self._report_written, 0)

        await self.ask("Export the transcript to (.srt, .vtt, .txt or .json)", export, f"{name}.srt")

    def _report_written(self, path: Path) -> None:
        self._bar.say(f"wrote {path}")
        self._bar.redraw()

    def before_action(self) -> None:
        super().before_action()
        self._bar.message = ""

    def show_error(self, error: Exception) -> None:
        super().show_error(error)
        self._bar.message = ""  # It may say that the export which failed is under way.
        self._bar.redraw()

    async def action_view(self, playing: bool) -> None:
        reading = self.reading
        video = reading.contents.video if reading.contents else reading.model.video(reading.name)
        start = min(reading.time, video.entry.duration - 0.001)
        span = Span(reading.name, start, min(start + _PLAYED, video.entry.duration))
        await self.app.push_screen(
            ViewerScreen(self._session.collection, video, span, self._pictures, None if playing else 0)
        )

    def update(self) -> None:
        if self._finished and self.is_active:
            self.app.pop_screen()
            return
        reading, collection = self.reading, self._session.collection
        if self._read_at != (digests := collection.models.correction_digests()):
            self._read_at, self._loading, reading.contents = digests, "", None
        if not reading.contents and not (self._loading == reading.name and self.background.is_running("contents")):
            self._loading = name = reading.name
            self.background.start("contents", lambda _: self._read(name), self._show, after=0.04)
        body, bar = self.app.size.region.split_horizontal(-1)
        regions = self._arrange(body)
        for pane in (self._list, self._fields, self._sheet, self._transcript):
            pane.active = pane is self._focused
            pane.place(regions.get(pane))
            pane.sync()
        place(self._bar, bar)
        self._bar.hints = self.hints(_HINTS | ({"open": "read"} if self._focused is self._list else {}))
        self._bar.redraw()

    def _read(self, name: str) -> Contents:
        model = self.reading.model
        is_corrected = name in self._read_at or name in model.corrected_videos
        collection = self._session.collection
        video = collection.corrections.video(name) if is_corrected else model.video(name)
        return read_contents(model, video, collection.screen_text.lines(name, self._session.recipe.model))

    def _show(self, contents: Contents) -> None:
        self.reading.contents = contents
        self._has_sheet = self._pictures != "none" and bool(contents.shots)
        if self._focused is self._sheet and not self._has_sheet:
            self._focused = self._transcript
        self.update()

    def _finish(self) -> None:
        self._finished = True

    def _moment(self) -> Span:
        return Span(self.reading.name, self.reading.time, self.reading.time + 0.001)

    def _arrange(self, body: Region) -> dict[Pane, Region]:
        if self._zoomed:
            return {self._focused: body}
        videos, rest = body.split_vertical(min(max(32, body.width // 4), body.width * 3 // 10))
        rest = rest.split_vertical(1)[1]
        left: dict[Pane, Region] = {self._list: videos}
        if self._has_fields:
            left[self._list], left[self._fields] = videos.split_horizontal(videos.height // 2)
        if not self._has_sheet:
            return left | {self._transcript: rest}
        sheet, transcript = rest.split_horizontal((rest.height * 2 + 2) // 3)
        return left | {self._sheet: sheet, self._transcript: transcript}
