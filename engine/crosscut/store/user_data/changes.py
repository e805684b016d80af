"""The history of changes. Each step keeps the rows that it touched, as they were before and after."""

import time
import uuid
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from crosscut.base import serial
from crosscut.base.strings import printable
from crosscut.formats.backup import Edit, Rename, Row, SavedChange
from crosscut.store.database import Database
from crosscut.store.lock import login_name
from crosscut.store.user_data.effects import describe_edits
from crosscut.store.user_data.rows import TABLES, Rows, edited_row, json_text, key_of, shelf_rows

# The kind of a step that corrects an anchor or a topic and also removes its grades.
DROPS_GRADES = "replace and drop"


@dataclass(frozen=True, slots=True)
class Change:
    """One step of the history.

    `id` is the number that people type, and `uid` identifies the step in a backup. `time` is in microseconds since
    1970. `source` is the file that an import read. `undone_by` is the id of the step that has taken this one back.
    """

    id: int
    uid: str
    time: int
    author: str
    kind: str
    summary: str
    effect: str
    source: str | None
    undoes: int | None
    renames: tuple[Rename, ...]
    undone_by: int | None

    @property
    def sentence(self) -> str:
        return sentence(self.summary, self.effect)


@dataclass(slots=True)
class Draft:
    """A step that is not yet in the history. Its edits are made first, and then its renames.

    `clauses` say what it affects, such as `removes 2 anchors`.
    """

    summary: str
    kind: str
    edits: list[Edit] = field(default_factory=list)
    renames: list[Rename] = field(default_factory=list)
    clauses: list[str] = field(default_factory=list)
    source: str | None = None
    undoes: int | None = None

    @property
    def effect(self) -> str:
        """Joins the clauses into one text."""
        return "; ".join(self.clauses)


def sentence(summary: str, effect: str) -> str:
    """Describes a change in one printable line: what was asked, and then what it affects."""
    return printable(f"{summary}: {effect}" if effect else summary)


def families(changes: Iterable[Change]) -> dict[int, list[Change]]:
    """Maps each step's id to its family: a change, and then the steps that in turn undo and redo it."""
    family_of: dict[int, list[Change]] = {}
    for change in changes:
        family_of[change.id] = [] if change.undoes is None else family_of[change.undoes]
        family_of[change.id].append(change)
    return family_of


def source_of(path: Path) -> str:
    """Returns a file's resolved path, by which a later import of the same file is recognised."""
    return printable(path.resolve())


class Changes:
    """Reads the history, and adds steps to it."""

    def __init__(self, database: Database, rows: Rows) -> None:
        self._database, self._rows = database, rows
        self._recording: Draft | None = None

    def all(self) -> list[Change]:
        """Returns every step, oldest first."""
        # Reading from the newest step shows whether an undo was itself undone, in which case it no longer counts.
        changes, undone_by = [], dict[int, int]()
        for id, uid, when, author, kind, summary, effect, source, undoes, renames in self._database.rows(
            "SELECT * FROM changes ORDER BY id DESC"
        ):
            if undoes is not None and id not in undone_by:
                undone_by.setdefault(undoes, id)
            renames = serial.load(tuple[Rename, ...], renames)
            changes.append(
                Change(id, uid, when, author, kind, summary, effect, source, undoes, renames, undone_by.get(id))
            )
        return changes[::-1]

    def renames(self) -> list[Rename]:
        """Returns the renames of all steps, oldest first."""
        texts = self._database.rows("SELECT renames FROM changes WHERE renames != '[]' ORDER BY id")
        return [rename for (text,) in texts for rename in serial.load(tuple[Rename, ...], text)]

    def latest_id(self) -> int:
        """Returns the id of the latest step, or 0 if there is none."""
        return int(self._database.value("SELECT max(id) FROM changes") or 0)

    def edits(self, id: int, tables: Iterable[str] = TABLES) -> list[Edit]:
        """Returns the edits that one step made to the given tables."""
        select = "SELECT edits FROM change_edits WHERE change = ? AND part = ?"
        texts = [self._database.value(select, id, table) for table in tables]
        return [edit for text in texts if text for edit in serial.load(list[Edit], text)]

    def commit(self, draft: Draft) -> Change:
        """Makes the draft's edits and renames, as one step."""
        with self._database.transaction():
            draft.edits = self._rows.write(draft.edits)
            for rename in draft.renames:
                self._rows.rename(rename)
            self._append(draft)
            return self.all()[-1]

    @contextmanager
    def recording(self, summary: str, kind: str = "import", source: str | None = None) -> Iterator[Draft]:
        """Whatever the block writes becomes one step that can be undone, and is one transaction.

        A block that changes nothing leaves no step. A recording inside another is part of the outer one. The names of
        videos are not recorded, since the analysis depends on them.
        """
        with self._database.transaction():
            if self._recording:
                yield self._recording
                return
            draft = self._recording = Draft(summary, kind, source=source)
            try:
                with self._database.watching(["shelf", *(name for name in TABLES if TABLES[name].columns)]) as writes:
                    yield draft
            finally:
                self._recording = None
            draft.edits += _net_edits(writes)
            if draft.edits:
                draft.clauses = draft.clauses or describe_edits(draft.edits)
                self._append(draft)

    def write_judgments(self, edits: list[Edit]) -> None:
        """Makes many edits of `judgments` quickly. A recording takes them as they are, and does not watch each row.

        So each must have its row's true state as `before`, and nothing else in the recording may touch that row.
        """
        if not self._recording:
            self._rows.write(edits)
            return
        with self._database.not_watching("judgments"):
            self._recording.edits += self._rows.write(edits)

    def importing(self, what: str, path: Path) -> AbstractContextManager[Draft]:
        """Records the import of a file. `what` is the word that follows `crosscut import`."""
        return self.recording(f"import {what} {printable(path)}", "import", source_of(path))

    def add(self, change: SavedChange) -> None:
        """Adds a step to the history without making its edits."""
        undoes = self._database.value("SELECT id FROM changes WHERE uid = ?", change.undoes)
        described = (change.author, change.kind, change.summary, change.effect, change.source)
        values = (change.uid, change.time, *described, undoes, json_text(change.renames))
        self._database.rows("INSERT INTO changes VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)", *values)
        id, by_table = self.latest_id(), defaultdict(list)
        for edit in change.edits:
            by_table[edit.table].append(edit)
        for table, edits in by_table.items():
            self._database.rows("INSERT INTO change_edits VALUES (?, ?, ?)", id, table, _edits_json(edits))

    def forget(self, table: str, names: Container[str]) -> None:
        """Erases these entries of a shelf from every step, so that no undo and no backup can bring them back."""
        with self._database.transaction():
            for (id,) in self._database.rows("SELECT change FROM change_edits WHERE part = ?", table):
                edits = self.edits(id, [table])
                kept = [edit for edit in edits if edited_row(edit)[0] not in names]
                if len(kept) < len(edits):
                    update = "UPDATE change_edits SET edits = ? WHERE change = ? AND part = ?"
                    self._database.rows(update, _edits_json(kept), id, table)
                if table == "corrections" and edits and not kept:  # Such a step's summary quotes the video's words.
                    update = "UPDATE changes SET summary = ? WHERE id = ? AND kind IN ('correct', 'undo')"
                    self._database.rows(update, "a correction of a video that was removed", id)

    def _append(self, draft: Draft) -> None:
        undoes = self._database.value("SELECT uid FROM changes WHERE id = ?", draft.undoes)
        described = (login_name(), draft.kind, printable(draft.summary), printable(draft.effect), draft.source)
        self.add(SavedChange(uuid.uuid4().hex, time.time_ns() // 1000, *described, undoes, draft.renames, draft.edits))


def _edits_json(edits: list[Edit]) -> str:
    return serial.dump_as(list[Edit], edits).decode()


def _net_edits(writes: Sequence[tuple[str, bool, Row]]) -> list[Edit]:
    """Reduces a log of writes to one edit for each row that ended up different."""
    before, after = dict[tuple[str, Row], Row | None](), dict[tuple[str, Row], Row | None]()
    positions: dict[tuple[str, Row], int] = {}
    for sql_table, added, values in writes:
        if sql_table == "shelf":
            table, rows = values[0], shelf_rows(*values)
        else:
            table, rows = sql_table, [values]
        if table not in TABLES or table == "place":
            continue  # Crosscut's own bookkeeping, which nobody would want to undo
        for position, row in enumerate(rows):
            key = table, key_of(table, row)
            if TABLES[table].split_field and not added:
                positions.setdefault(key, position)
            before.setdefault(key, None if added else row)
            after[key] = row if added else None
    return [Edit(key[0], before[key], row, positions.get(key)) for key, row in after.items() if before[key] != row]
