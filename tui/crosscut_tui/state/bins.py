"""What the bins screen shows: one bin, the select under the cursor, and the end of it that is being trimmed."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from crosscut import CrosscutError
from crosscut.api.selects import LogEntry
from crosscut.api.selects.trimming import Edge
from crosscut.domain.selects import Select
from crosscut_tui.state.session import Session


class Bins:
    """`entries` has the words and timecodes of those selects for which they have been read."""

    def __init__(self, session: Session) -> None:
        self._session, self._history = session, session.collection.history
        self.store = session.collection.selects
        self.bin, self.cursor, self.handles = session.kept.bin, 0, ""
        self.edge: Edge = "start"
        self.counts: dict[str, int] = {}
        self.selects: list[Select] = []
        self.entries: dict[Select, LogEntry] = {}
        self._version, self._all = -1, list[Select]()
        self._files_version: object = None
        self._undone: list[int] = []  # the steps of the history by which this screen undid others
        self.catch_up()
        self.cursor = max(len(self.selects) - 1, 0)

    @property
    def select(self) -> Select:
        if not self.selects:
            raise CrosscutError(f"the bin {self.bin} is empty")
        return self.selects[self.cursor]

    @property
    def entry(self) -> LogEntry | None:
        return self.entries.get(self.select) if self.selects else None

    def catch_up(self) -> None:
        """Follows what was changed in another terminal, where a correction may have altered the words too."""
        files_version = self.store.files_version
        if self._version != self._history.version or self._files_version != files_version:
            self._files_version = files_version
            self.entries.clear()
            self._reload()

    def remember(self, entries: Sequence[LogEntry]) -> None:
        self.entries |= {entry.select: entry for entry in entries}

    def move(self, rows: int) -> None:
        self.cursor = max(0, min(self.cursor + rows, len(self.selects) - 1))

    def show_bin(self, name: str) -> None:
        self.bin, self.cursor, self.selects = name, 0, []
        self._reload()

    def shift_bin(self, direction: int) -> None:
        names = list(self.counts)
        self.show_bin(names[(names.index(self.bin) + direction) % len(names)])

    @contextmanager
    def changing(self) -> Iterator[None]:
        """The block changes selects. The cursor stays on its select, if that is still in the bin."""
        with self._session.undoable():
            yield
        self._undone.clear()
        self._reload()
        if self.selects and not self.entry:
            self.remember(self.store.log(self.bin, [self.select], wait=False))

    def undo(self) -> str:
        """Takes back this user's latest change to a select, even one of an earlier visit, and returns its summary."""
        step = self.store.latest_change()
        if step is None:
            raise CrosscutError("there is no change to a select to undo")
        change = self._history.undo(step.id)
        self._session.actions.forget(step.id)
        self._undone.append(change.id)
        self._show_what_changed()
        return change.summary

    def redo(self) -> str:
        if not self._undone:
            raise CrosscutError("there is nothing to redo")
        change = self._history.undo(self._undone.pop())
        self._show_what_changed()
        return change.summary

    def _show_what_changed(self) -> None:
        """Moves the cursor to a select that came back or was altered, so that the user sees it."""
        before = set(self._all)
        self._reload()
        if changed := [select for select in self._all if select not in before]:
            chosen = next((one for one in changed if self.selects and one.id == self.select.id), changed[0])
            self.show_bin(chosen.bin)
            self.cursor = self.selects.index(chosen)

    def _reload(self) -> None:
        under_cursor = self.select.id if self.selects else None
        self._version, self._all = self._history.version, self.store.all()
        self.counts = dict(sorted(({self._session.kept.bin: 0, self.bin: 0} | self.store.bins()).items()))
        self.selects = [select for select in self._all if select.bin == self.bin]
        self.cursor = next((row for row, one in enumerate(self.selects) if one.id == under_cursor), self.cursor)
        self.move(0)
