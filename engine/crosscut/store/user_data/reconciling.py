"""Brings a backup's later changes to the selects, corrections and catalogue fields that a collection has already.

The two histories tell who changed what. A change that only the backup made is taken. If both made one, the
collection's value stays, and a note gives the backup's. A select's ends, name, note, bin and place count separately.
"""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from crosscut.domain.spans import Span
from crosscut.formats.backup import Edit, Row
from crosscut.store.user_data.rows import TABLES, edited_row, key_of

RECONCILED_TABLES = ("selects", "corrections", "fields")
_WHOLE = slice(None)
_BIN, _SPAN, _NAME, _NOTE, _PLACE = slice(1, 2), slice(2, 5), slice(5, 6), slice(6, 7), slice(7, 8)
_SELECT_PARTS = {"bin": _BIN, "ends": _SPAN, "name": _NAME, "note": _NOTE, "place": _PLACE}


@dataclass(slots=True)
class RowHistory:
    """The edits of one row, oldest first: all that the backup knows, those that only it knows, and those it lacks."""

    theirs: list[Edit] = field(default_factory=list)
    only_theirs: list[Edit] = field(default_factory=list)
    only_ours: list[Edit] = field(default_factory=list)

    def outcome(self, part: slice, ours: Row, theirs: Row | None) -> Literal["keep", "take", "conflict"]:
        """Decides about some columns of a row. `theirs` is None if the backup lacks the row."""
        our_value, their_value = ours[part], _value(theirs, part)
        # If nobody changed it here, the backup's earlier edits count too, since their import may have been undone.
        is_changed_here = bool(_moves(self.only_ours, part))
        moves = _moves(self.only_theirs if is_changed_here else self.theirs, part)
        if our_value == their_value or not moves or moves[-1][1] != their_value:
            return "keep"
        if is_changed_here and moves[0][0] == their_value:  # They changed it, and changed it back.
            return "keep"
        if any(before == our_value for before, _ in moves):
            return "take"
        return "conflict" if _moves(self.only_theirs, part) else "keep"


class Reconciliation:
    """`edits` are those to make here, and `notes` say what was not taken."""

    def __init__(self) -> None:
        self._histories = defaultdict[tuple[str, Row], RowHistory](RowHistory)
        self._refused: dict[tuple[str, Row], list[slice]] = defaultdict(list)
        self.edits: list[Edit] = []
        self.notes: list[str] = []

    def add_step(self, edits: Iterable[Edit], is_here: bool, is_in_backup: bool) -> None:
        """Adds the next step of either history."""
        for edit in edits:
            if edit.table in RECONCILED_TABLES:
                history = self._histories[edit.table, key_of(edit.table, edited_row(edit))]
                if is_in_backup:
                    history.theirs.append(edit)
                if is_in_backup != is_here:
                    (history.only_ours if is_here else history.only_theirs).append(edit)

    def compare(self, table: str, here: Mapping[Row, Row], incoming: Mapping[Row, Row]) -> None:
        """Works out what becomes of each row of a table that is here."""
        selects = []
        for key, ours in here.items():
            theirs = incoming.get(key)
            if theirs == ours or (table, key) not in self._histories:
                continue
            if table == "selects" and theirs:
                selects.append((ours, theirs))
                continue
            outcome = self._histories[table, key].outcome(_WHOLE, ours, theirs)
            if outcome == "take":
                self.edits.append(Edit(table, ours, theirs))
            elif outcome == "conflict":
                self._refuse(table, ours, _WHOLE, f"the file has {_texts(theirs)}" if theirs else "the file removes it")
        self._compare_selects(selects)

    def is_deleted_only_here(self, table: str, key: Row) -> bool:
        """Tells whether a row was deleted here, and the backup has no later change to it."""
        history = self._histories.get((table, key))
        return bool(history and history.only_ours and not history.only_ours[-1].after and not history.only_theirs)

    def is_refused(self, edit: Edit) -> bool:
        """Tells whether one of the backup's edits changes something that was not taken."""
        parts = self._refused.get((edit.table, key_of(edit.table, edited_row(edit))), ())
        return any(_moves([edit], part) for part in parts)

    def _compare_selects(self, pairs: Sequence[tuple[Row, Row]]) -> None:
        def outcome(part: slice, ours: Row, theirs: Row) -> str:
            return self._histories["selects", ours[:1]].outcome(part, ours, theirs)

        # Half of one order and half of another would be an order that nobody chose.
        reordered_twice = {ours[1] for ours, theirs in pairs if outcome(_PLACE, ours, theirs) == "conflict"}
        for ours, theirs in pairs:
            merged = list(ours)
            for name, part in _SELECT_PARTS.items():
                found = outcome(part, ours, theirs)
                if name == "place" and found != "keep" and ours[1] in reordered_twice:
                    self._refused["selects", ours[:1]].append(part)
                elif found == "take":
                    merged[part] = theirs[part]
                elif found == "conflict":
                    value = f"{theirs[3]:.3f}-{theirs[4]:.3f} s" if name == "ends" else repr(theirs[part][0])
                    self._refuse("selects", ours, part, f"the file has the {name} {value}")
            if tuple(merged) != ours:
                self.edits.append(Edit("selects", ours, tuple(merged)))
        for bin in sorted(reordered_twice):
            self.notes.append(f"the bin {bin} was reordered both here and in the file, and keeps the order it has here")

    def _refuse(self, table: str, ours: Row, part: slice, in_file: str) -> None:
        self._refused[table, key_of(table, ours)].append(part)
        self.notes.append(f"not taken, since {_described(table, ours)} was changed here too: {in_file}")


def _value(row: Row | None, part: slice) -> Row | None:
    return row[part] if row else None


def _moves(edits: Iterable[Edit], part: slice) -> list[tuple[Row | None, Row | None]]:
    """Returns the value of some columns before and after each edit that changed them."""
    pairs = ((_value(edit.before, part), _value(edit.after, part)) for edit in edits)
    return [(before, after) for before, after in pairs if before != after]


def _described(table: str, row: Row) -> str:
    if table == "selects":
        return f"the select {row[5] or Span(*row[_SPAN])} in the bin {row[1]}"
    return f"the {TABLES[table].noun} {row[1]} of {row[0]}"


def _texts(row: Row) -> str:
    """Shows the values of a catalogue field. No other row of a video can differ, since corrections are never edited."""
    return ", ".join(map(repr, json.loads(row[-1])))
