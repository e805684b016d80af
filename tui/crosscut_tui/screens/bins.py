"""The bins: each select with its first and last frame and its words, to trim, name, order and export."""

import glob
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import ClassVar, Protocol

from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Horizontal

from crosscut import CrosscutError, Span
from crosscut.api.selects import LogEntry
from crosscut.api.selects.bins import bin_name
from crosscut.api.selects.exporting import Handles, file_stem
from crosscut.api.selects.trimming import Edge
from crosscut.base.strings import counted, printable
from crosscut.domain.selects import Select
from crosscut.formats.edit_list_limits import EACH_RATE, NotHeldError
from crosscut_tui.background import Background
from crosscut_tui.frames import Pictures
from crosscut_tui.keys import CLOSE, DOWN, ENDS, PAGES, UP, key, spare_key
from crosscut_tui.panes.bars import BottomBar
from crosscut_tui.panes.bins import EdgeHeadings, SelectList, SelectWords
from crosscut_tui.paths import new_file, typed_path
from crosscut_tui.pictures import Frame, Picture
from crosscut_tui.screens.base import BaseScreen
from crosscut_tui.screens.help import help_screen
from crosscut_tui.screens.prompt import Prompt, RefusingPrompt
from crosscut_tui.screens.viewer import ViewerScreen
from crosscut_tui.state.bins import Bins
from crosscut_tui.state.session import Session

KEYS = [
    spare_key("i", "trim_start", "Trim the select's start", "edge('start')"),
    spare_key("o", "trim_end", "Trim its end", "edge('end')"),
    key("h left", "left", "A word earlier; in silence, a second", "word(-1)"),
    key("l right", "right", "A word later; in silence, a second", "word(1)"),
    spare_key(",", "frame_earlier", "A frame earlier", "nudge('-1f')"),
    spare_key(".", "frame_later", "A frame later", "nudge('+1f')"),
    spare_key("<", "second_earlier", "A second earlier", "nudge('-1s')"),
    spare_key(">", "second_later", "A second later", "nudge('+1s')"),
    spare_key("t", "type_edge", "Type the time or the timecode"),
    spare_key("n", "name_select", "Name the select"),
    key("c", "note", "Write a note on it"),
    spare_key("[", "select_up", "Move it up the bin", "reorder(-1)"),
    spare_key("]", "select_down", "Move it down the bin", "reorder(1)"),
    spare_key("m", "move_select", "Move it to another bin"),
    spare_key("d", "remove_select", "Remove it"),
    key("u", "undo", "Undo your latest change to a select"),
    key("U", "redo", "Redo it"),
    key("space", "play", "Play it, with its words"),
    key("b", "browser", "Watch it with sound in a browser"),
    key("J", "next_anchor", "The next bin", "shift_bin(1)"),
    key("K", "previous_anchor", "The bin before", "shift_bin(-1)"),
    spare_key("e", "choose_bin", "Name the bin that selects are kept in"),
    spare_key("N", "rename_bin", "Rename this bin"),
    spare_key("+", "handles", "Set the handles of edit lists and clips"),
    key("x", "export", "Export an edit list, a log or clips"),
]
_HINTS = {
    "help": "help",
    "close_screen": "close",
    "export": "export",
    "trim_start trim_end": "start/end",
    "left right": "trim words",
    "frame_earlier frame_later": "frames",
    "name_select": "name",
    "play": "play",
    "remove_select": "remove",
    "undo": "undo",
    "select_up select_down": "order",
    "choose_bin": "new bin",
    "note": "note",
}
_OFFERED_SUFFIXES = (".edl", ".csv", ".otio", ".xml")


class Browser(Protocol):
    """The page in the user's browser, which plays the select under the cursor while this screen is open."""

    def instructions(self) -> BaseScreen: ...

    def show_instead(self, span: Span | None) -> None: ...


class BinsScreen(BaseScreen):
    BINDINGS: ClassVar[list[BindingType]] = [
        *(*KEYS, CLOSE, DOWN, UP, *PAGES, *ENDS),
        key("?", "help", "This list of keys"),
        key("backspace", "back", "Go back", "close"),
        spare_key("L", "bins", "Close", "close"),
    ]
    DEFAULT_CSS = """
    BinsScreen { overflow: hidden hidden; }
    BinsScreen #selects { height: 30%; }
    BinsScreen #edges, BinsScreen #bottom-bar { height: 1; }
    BinsScreen Horizontal { height: 1fr; }
    BinsScreen Picture { margin: 0 1; }
    BinsScreen #words { height: 22%; }
    BinsScreen.text-only Horizontal { display: none; }
    BinsScreen.text-only #selects { height: 1fr; }
    """

    def __init__(
        self,
        session: Session,
        pictures: Pictures,
        lasting: Background,
        browser: Browser,
        keymap: Mapping[str, str],
    ) -> None:
        """`lasting` runs the work that must go on after this screen is closed."""
        super().__init__()
        self._session, self._pictures, self._lasting, self._browser = session, pictures, lasting, browser
        self._keymap = keymap
        self._refused: set[str] = set()  # names whose format could not hold a bin, which are not offered again
        self.bins = bins = Bins(session)
        self._list, self._edges, self._words = SelectList(session, bins), EdgeHeadings(bins), SelectWords(session, bins)
        self._first, self._last = (Picture(session.collection.videos, exact=True) for _ in range(2))
        self._bar = BottomBar()
        self._bar.remove_class("bar")  # which would leave its place to be set in code
        self.set_class(pictures == "none", "text-only")

    def compose(self) -> ComposeResult:
        yield from (self._list, self._edges, Horizontal(self._first, self._last), self._words, self._bar)

    def on_mount(self) -> None:
        self.update()
        self.call_after_refresh(self.update)  # Only then is it known how many rows are in view.

    def on_resize(self) -> None:
        self.call_after_refresh(self.update)

    async def action_close(self) -> None:
        self._browser.show_instead(None)
        await super().action_close()

    def before_action(self) -> None:
        super().before_action()
        self._bar.message = ""

    def update(self) -> None:
        if not self._list.is_attached:
            return
        bins = self.bins
        bins.catch_up()
        if lacking := [select for select in self._list.in_view() if select not in bins.entries]:
            self.background.start("entries", lambda _: bins.store.log(only=lacking), self._show_entries)
        self._show_frames(bins.entry)
        self._browser.show_instead(bins.entry.span if bins.entry and bins.entry.footage else None)
        self._bar.hints = self.hints(_HINTS)
        for lines in (self._list, self._edges, self._words, self._bar):
            lines.redraw()

    def action_move(self, rows: int) -> None:
        self.bins.move(rows)

    def action_shift_bin(self, direction: int) -> None:
        self.bins.shift_bin(direction)

    def action_edge(self, edge: Edge) -> None:
        self.bins.edge = edge

    def action_word(self, direction: int) -> None:
        has_words = self._session.collection.describe(self.bins.select.span).text
        self.action_nudge(f"{direction:+}{'w' if has_words else 's'}")

    def action_nudge(self, move: str) -> None:
        with self.bins.changing():
            self._trim(self.bins.select, move)

    async def action_type_edge(self) -> None:
        question = f"Its {self.bins.edge}: a time, a timecode, or a move such as +2w, -3f or +0.5s"
        await self._ask_about_select(question, self._trim)

    async def action_name_select(self) -> None:
        await self._ask_about_select("The select's name", self.bins.store.rename, lambda one: one.name)

    async def action_note(self) -> None:
        await self._ask_about_select("Your note on the select", self.bins.store.note, lambda one: one.note)

    async def action_move_select(self) -> None:
        others = [name for name in self.bins.counts if name != self.bins.bin]
        question = f"Move it to which bin? ({', '.join([*others, 'a new name'])})"
        await self._ask_about_select(question, lambda one, name: self.bins.store.move(one, bin=name))

    def action_reorder(self, direction: int) -> None:
        bins = self.bins
        if 0 <= bins.cursor + direction < len(bins.selects):
            with bins.changing():
                bins.store.move(bins.select, bins.cursor + direction + 1)

    def action_remove_select(self) -> None:
        select = self.bins.select
        with self.bins.changing():
            self.bins.store.remove(select)
        self._bar.say(f"removed {select}: {self.hint_text({'undo': 'brings it back'})}")

    def action_undo(self) -> None:
        self._bar.say(f"done: {self.bins.undo()}")

    def action_redo(self) -> None:
        self._bar.say(f"done: {self.bins.redo()}")

    async def action_play(self) -> None:
        collection, span = self._session.collection, self.bins.select.span
        await self.app.push_screen(
            ViewerScreen(collection, collection.videos.get(span.video), span, self._pictures, None)
        )

    async def action_browser(self) -> None:
        await self.app.push_screen(self._browser.instructions())

    async def action_help(self) -> None:
        await self.app.push_screen(help_screen({"In the bins": KEYS}, self._keymap))

    async def action_choose_bin(self) -> None:
        def choose(typed: str) -> None:
            self._session.kept.bin = bin_name(typed)
            self.bins.show_bin(self._session.kept.bin)
            self._bar.say(f"selects are now kept in {self.bins.bin}")

        await self.ask("Keep selects in the bin named", choose, self.bins.bin)

    async def action_rename_bin(self) -> None:
        bins, kept, old = self.bins, self._session.kept, self.bins.bin

        def rename(typed: str) -> None:
            with bins.changing():
                if bins.selects:
                    bins.store.rename_bin(old, typed)
            if kept.bin == old:
                kept.bin = bin_name(typed)
            bins.show_bin(bin_name(typed))

        await self.ask("The bin's new name", rename, old)

    async def action_handles(self) -> None:
        def choose(typed: str) -> None:
            self.bins.handles = "" if Handles.parse(typed) == Handles() else typed

        await self.ask("Handles on both sides, such as 12f or 2s; 0 for none", choose, self.bins.handles)

    async def action_export(self) -> None:
        """It offers the first name that is free, so that pressing the key twice gives an EDL and then a log."""
        if await self._refused_as_empty():
            return
        stem = file_stem(self.bins.select.bin) or "selects"
        names = (stem + suffix for suffix in _OFFERED_SUFFIXES)
        offered = next((name for name in names if not Path(name).exists() and name not in self._refused), "")
        question = "Export to (.edl, .otio, .xml; .csv: a log; FOLDER/: clips)"
        await self.app.push_screen(Prompt(question, self._export, offered))

    def _export(self, typed: str) -> Prompt | None:
        """If the format cannot hold the bin, it returns a prompt that offers one that can."""
        bins = self.bins
        if typed.endswith("/"):
            self._export_clips(typed_path(typed))
            return None
        path = new_file(typed)
        if EACH_RATE in path.name:
            for existing in path.parent.glob(glob.escape(path.name).replace(EACH_RATE, "[0-9]*")):
                new_file(str(existing))
        export = partial(bins.store.export, path, bins.bin, "" if path.suffix.lower() == ".csv" else bins.handles)
        if bins.store.has_files_to_check(bins.bin):
            app = self.app

            def report(notes: list[str]) -> None:
                app.notify(printable("; ".join([f"wrote {path}", *notes])), timeout=8, markup=False)

            self._bar.say(f"checking the videos' files, and then writing {path}…")
            self._lasting.start(f"export {path}", lambda _: export(), report)
            return None
        bins.entries.clear()  # The export looks at the files again, and the screen must agree with it.
        self.app.clear_notifications()  # The refusal of another format may still be showing.
        try:
            notes = export()
        except NotHeldError as error:
            self.show_error(error)
            return self._other_format(typed, error.able)
        self._bar.say("; ".join([f"wrote {path}", *notes]))
        return None

    def _other_format(self, refused: str, able: Sequence[str]) -> Prompt:
        self._refused.add(refused)
        stem = refused.removesuffix(Path(refused).suffix).removesuffix(f"-{EACH_RATE}")
        question = f"Export instead to ({', '.join(able)})"
        if EACH_RATE in able[0]:
            question = f"Write one EDL for each frame rate? Or end the name in {', '.join(able[1:])}"
        return Prompt(question, self._export, stem + able[0])

    def _export_clips(self, folder: Path) -> None:
        if folder.exists() and any(folder.iterdir()):
            raise CrosscutError(f"{folder} has files already: choose another folder")
        app, store, name, handles = self.app, self.bins.store, self.bins.bin, self.bins.handles

        def report(outcomes: list[tuple[LogEntry, Path | CrosscutError]]) -> None:
            failures = [f"{entry.label}: {why}" for entry, why in outcomes if isinstance(why, CrosscutError)]
            message = "; ".join([f"wrote {counted(len(outcomes) - len(failures), 'clip')} to {folder}", *failures])
            app.notify(printable(message), severity="error" if failures else "information", timeout=8, markup=False)

        self._bar.say(f"writing clips to {folder}…")
        self._lasting.start(f"clips {folder}", lambda _: store.export_clips(folder, name, handles), report)

    def _trim(self, select: Select, typed: str) -> None:
        self.bins.store.trim(select, **{self.bins.edge: typed})

    async def _ask_about_select(
        self, question: str, change: Callable[[Select, str], object], offered: Callable[[Select], str] = lambda _: ""
    ) -> None:
        if await self._refused_as_empty():
            return
        select = self.bins.select

        def accept(typed: str) -> None:
            with self.bins.changing():
                change(select, typed)

        await self.ask(question, accept, offered(select))

    async def _refused_as_empty(self) -> bool:
        """An empty bin has nothing to ask about. The answer may be on its way, and its letters must not act as keys."""
        if not self.bins.selects:
            await self.app.push_screen(RefusingPrompt("This bin is empty"))
        return not self.bins.selects

    def _show_entries(self, entries: list[LogEntry]) -> None:
        self.bins.remember(entries)
        self.update()

    def _show_frames(self, entry: LogEntry | None) -> None:
        if not (entry and entry.footage):
            self._first.show(None)
            self._last.show(None)
            return
        times = [entry.span.start, entry.span.end - 0.001]
        if entry.footage.has_frames:
            # The middle of a frame's time is within it, however the file rounds its timestamps.
            grid = entry.footage.grid()
            frames = entry.footage.frames(entry.span, grid)
            times = [(grid.time_of(frame) + grid.time_of(frame + 1)) / 2 for frame in (frames[0], frames[-1])]
        video = self._session.collection.videos.get(entry.span.video)
        for picture, time in zip((self._first, self._last), times, strict=True):
            picture.show(Frame.near(video, time), "(no picture)")
