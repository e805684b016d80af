"""Lists what people made and how it was changed, with keys to take any of it back."""

from collections.abc import Callable, Iterator
from typing import ClassVar

from rich.cells import cell_len
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import BindingType

from crosscut import CrosscutError
from crosscut_tui.frames import Pictures
from crosscut_tui.keys import CLOSE, DOWN, PAGES, UP, spare_key
from crosscut_tui.lines import Line, cell, name_cell, plain
from crosscut_tui.panes.pane import Canvas, cursor_line
from crosscut_tui.screens.base import BaseScreen
from crosscut_tui.screens.editing import IMPORT_JOB, Editor
from crosscut_tui.state.changes import kind_of
from crosscut_tui.state.inventory import CHANGES, TABS, VideoEntry, entries
from crosscut_tui.state.session import Session

KEYS = [
    spare_key("l right tab", "next_list", "The next list", "switch_list(1)"),
    spare_key("h left shift+tab", "previous_list", "The list before", "switch_list(-1)"),
    spare_key("d", "delete_item", "Delete it, or withdraw the import"),
    spare_key("r", "rename_item", "Rename it"),
    spare_key("c", "correct_item", "Replace it with a corrected version"),
    spare_key("m", "move_grades", "Move its grades to another assessor"),
    spare_key("u", "undo_change", "Undo the selected or the latest change"),
    spare_key("f", "filter_items", "Filter the list"),
]
_DESCRIPTION_LINES = 3
_HINTS = {
    "delete_item": ("delete", {"anchor", "topic", "run", "pool", "import", "assessor", "recipe"}),
    "rename_item": ("rename", {"anchor", "topic", "run", "pool", "assessor", "recipe"}),
    "correct_item": ("correct", {"anchor", "topic", "run", "import"}),
    "move_grades": ("move grades", {"anchor", "topic", "import", "assessor"}),
    "undo_change": ("undo", set(TABS)),
    "filter_items": ("filter", set(TABS)),
}


class HistoryScreen(BaseScreen):
    BINDINGS: ClassVar[list[BindingType]] = [CLOSE, DOWN, UP, *PAGES, *KEYS]

    def __init__(self, session: Session, pictures: Pictures, changed: Callable[[], object]) -> None:
        """It opens at the session's anchor or topic. `changed` is called after each change that it makes."""
        super().__init__()
        self._collection, self._pictures, self._changed = session.collection, pictures, changed
        self._editor = Editor(session, self, self._say, self._report)
        self._canvas = Canvas(self._draw).add_class("framed")
        self._kind, self._filter, self._message = kind_of(session.anchor), "", ""
        self._entries: list[VideoEntry] = []
        self._cursor = 0
        self._loaded_for: object = None
        self._load(select=session.anchor.id)

    def compose(self) -> ComposeResult:
        yield self._canvas

    def on_mount(self) -> None:
        self._canvas.border_title = "People's work"
        lists = {"previous_list next_list": "lists", "down up": "rows", "close_screen": "close"}
        self._canvas.border_subtitle = plain(self.hint_text(lists))
        self.set_interval(1, self._poll)

    def before_action(self) -> None:
        self._message = ""

    def show_error(self, error: Exception) -> None:
        super().show_error(error)
        self._say("")  # It may say that the work which failed is under way.

    def update(self) -> None:
        self._load(select=self._entries[self._cursor].name if self._entries else None)
        self._canvas.redraw()

    async def action_close(self) -> None:
        if self.background.is_running(IMPORT_JOB):  # Closing would hide whether the import succeeds.
            self._message = "the file is still being imported…"
        else:
            await super().action_close()

    def action_move(self, rows: int) -> None:
        self._cursor = max(0, min(self._cursor + rows, len(self._entries) - 1))

    def action_switch_list(self, direction: int) -> None:
        kinds = list(TABS)
        self._kind = kinds[(kinds.index(self._kind) + direction) % len(kinds)]
        self._entries, self._cursor, self._filter = [], 0, ""

    async def action_filter_items(self) -> None:
        def apply(text: str) -> None:
            self._filter = text

        await self.ask("Only rows that have", apply, self._filter)

    async def action_delete_item(self) -> None:
        await self.app.push_screen(self._editor.delete(self._kind, self._selected_item()))

    async def action_rename_item(self) -> None:
        await self.app.push_screen(self._editor.rename(self._kind, self._selected_item()))

    async def action_correct_item(self) -> None:
        await self.app.push_screen(self._editor.correct(self._kind, self._selected_item(), self._pictures))

    async def action_move_grades(self) -> None:
        await self.app.push_screen(self._editor.move_grades(self._kind, self._selected_item()))

    async def action_undo_change(self) -> None:
        selected = int(self._entries[self._cursor].name) if self._kind == CHANGES and self._entries else None
        await self.app.push_screen(self._editor.undo(selected))

    def _selected_item(self) -> str:
        if self._kind == CHANGES:
            raise CrosscutError(
                f"a step of the history can only be undone: {self.hint_text({'undo_change': 'does that'})}"
            )
        if not self._entries:
            raise CrosscutError("this list is empty")
        return self._entries[self._cursor].name

    def _load(self, select: str | None) -> None:
        """Reads the list if it may have changed. The cursor goes to the entry named `select`, or keeps its row."""
        wanted = (self._kind, self._filter, self._collection.history.version)
        if wanted != self._loaded_for:
            self._entries, self._loaded_for = entries(self._collection, self._kind, self._filter), wanted
            names = [entry.name for entry in self._entries]
            self._cursor = names.index(select) if select in names else max(0, min(self._cursor, len(names) - 1))

    def _poll(self) -> None:
        try:
            self.update()
        except CrosscutError as error:
            self._say(str(error))

    def _say(self, message: str) -> None:
        self._message = message
        self._canvas.redraw()

    def _report(self, summary: str) -> None:
        self._changed()
        self._message = f"done: {summary}"
        self.update()

    def _draw(self, width: int, height: int) -> Iterator[Line]:
        yield Text.assemble(
            *((f"[{label}]", "reverse bold") if kind == self._kind else f" {label} " for kind, label in TABS.items())
        )
        room = max(height - _DESCRIPTION_LINES - 4, 2)
        table = list(self._table(width, room))
        yield from table + [Text()] * (room - len(table))
        yield Text("─" * width, "dim")
        description = self._entries[self._cursor].description if self._entries else ""
        lines = self._canvas.wrapped([plain(description)], width)
        if len(lines) > _DESCRIPTION_LINES:
            last = cell(" ".join(line.plain.strip() for line in lines[_DESCRIPTION_LINES - 1 :]), width)
            lines = [*lines[: _DESCRIPTION_LINES - 1], last]
        yield from lines + [Text()] * (_DESCRIPTION_LINES - len(lines))
        yield cell(self._message, width, "bold")
        hints = {id: label for id, (label, kinds) in _HINTS.items() if self._kind in kinds}
        if self._kind == "import":
            hints["delete_item"] = "withdraw"
        elif self._kind != CHANGES:
            hints["undo_change"] = "undo last"
        yield Text("  ").join(Text.assemble((keys, "bold cyan"), f" {label}") for keys, label in self.hints(hints))

    def _table(self, width: int, height: int) -> Iterator[Text]:
        filtered = f" with {self._filter}" if self._filter else ""
        if not self._entries:
            yield cell(f" There are no {self._kind}s{filtered}.", width, "dim")
            return
        columns = {label: max(len(label), 7) for label in self._entries[0].counts}
        headings = "".join(f" {label:>{size}}" for label, size in columns.items())
        left = width - 1 - len(headings)
        name_width = min(max(cell_len(entry.name) for entry in self._entries), left * 3 // 5)
        yield Text.assemble(
            cell(f" {self._cursor + 1:,} of {len(self._entries):,}{filtered}", left + 1), headings, style="dim"
        )
        for position in self._canvas.window(self._cursor, len(self._entries), height - 1):
            entry = self._entries[position]
            counts = "".join(f" {entry.counts[label]:>{size},}" for label, size in columns.items())
            detail = cell(entry.detail, max(left - name_width - 2, 0))
            line = Text.assemble(name_cell(entry.name, name_width), "  ", detail, counts)
            yield cursor_line(line, position == self._cursor, True, width)
