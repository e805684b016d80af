"""Drafts the undoing of any step of the history. Work that was done since is kept, or the undoing is refused."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache

from crosscut.base.errors import CrosscutError
from crosscut.formats.backup import Edit, Rename, Row
from crosscut.store.user_data import UserData
from crosscut.store.user_data.changes import Change, Draft
from crosscut.store.user_data.editing import emptied_pools, removals, require_free
from crosscut.store.user_data.effects import describe_edits, describe_rows, latest_steps, listed
from crosscut.store.user_data.rows import (
    HEADER,
    QUESTION_TABLES,
    SHARES_NAMES_WITH,
    TABLES,
    edited_row,
    key_of,
    query_of,
    renamed_edit,
)

# What people choose in passing. A later choice stays, and does not stand in the way of an undo.
_LATER_VALUE_STAYS = ("marks", "model", "choices")


def undoing(user_data: UserData, change: Change) -> Draft:
    if change.undone_by:
        raise CrosscutError(
            f"change {change.id} is already undone: `crosscut undo {change.undone_by}` would make it again"
        )
    try:
        return _Undoing(user_data, change).draft()
    except CrosscutError as error:
        raise CrosscutError(f"cannot undo change {change.id} ({change.summary}): {error}") from error


def present_edits(user_data: UserData, change: Change, tables: Sequence[str]) -> list[Edit]:
    """A step's edits of some tables, with the names that things have been given since."""
    edits = user_data.changes.edits(change.id, tables)
    names = _names_since([one for one in user_data.changes.all() if one.id >= change.id], edits)
    return [renamed_edit(edit, names) for edit in edits] if names else edits


def _names_since(changes: Sequence[Change], edits: Sequence[Edit] = ()) -> dict[str, dict[str, str]]:
    """Where these steps' renames led. A name that `edits` gave up is left out: later it meant something else."""
    given_up = {_identity(edit.table, edit.before) for edit in edits if edit.before and not edit.after}
    names: dict[str, dict[str, str]] = defaultdict(dict)
    for rename in (rename for change in changes for rename in change.renames):
        own = names[rename.kind]
        own.update({first: rename.new for first, last in own.items() if last == rename.old})
        if (rename.kind, rename.old) not in given_up:
            own.setdefault(rename.old, rename.new)
    return names


def _identity(table: str, row: Row) -> tuple[str, str] | None:
    """The kind and the name of the thing that exists for as long as this row does."""
    if table in ("judgments", "marks") or (TABLES[table].split_field and row[1] != HEADER):
        return None
    return TABLES[table].names[0], row[0]


class _Undoing:
    def __init__(self, user_data: UserData, change: Change) -> None:
        self._user_data, self._change = user_data, change
        self._later = [one for one in user_data.changes.all() if one.id > change.id]
        self._present = cache(user_data.rows.by_key)
        self._kept: list[str] = []

    def draft(self) -> Draft:
        change, rows = self._change, self._user_data.rows
        recorded = present_edits(self._user_data, change, list(TABLES))
        self._check_names(recorded)
        edits = [edit for edit in map(self._reverse, recorded) if edit and edit.before != edit.after]
        edits += self._copies_of_removed_grades(edits)
        edits = self._sparing_judged_questions(edits)
        self._check_runs_and_pools(edits)
        self._check_questions_exist(edits)
        edits += emptied_pools(rows, edits)
        self._note_grades_of_corrected_questions(edits)
        renames = self._reversed_renames()
        if not edits and not renames:
            raise CrosscutError("; ".join(self._kept) or "later changes have left nothing of it")
        clauses = [*describe_edits(edits), *(f"renames {one.old} to {one.new}" for one in renames), *self._kept]
        return Draft(self._summary(), "undo", edits, renames, clauses, undoes=change.id)

    def _summary(self) -> str:
        """Undoing an undo is named after the step that it makes again."""
        changes, first, verb = {one.id: one for one in self._user_data.changes.all()}, self._change, "undo"
        while first.undoes is not None:
            first, verb = changes[first.undoes], "redo" if verb == "undo" else "undo"
        return f"{verb} ({first.summary})"

    def _reverse(self, edit: Edit) -> Edit | None:
        table, before, after = edit.table, edit.before, edit.after
        now = self._present(table).get(key_of(table, edited_row(edit)))
        if now == after:
            return Edit(table, now, before, edit.position)
        if now is None or now == before or table in _LATER_VALUE_STAYS:
            return None
        if table == "judgments":
            if before and after:
                raise CrosscutError(f"its grades have been moved to {now[5]} since")
            return Edit(table, now, None) if after else None  # the same step, under another assessor
        if table == "anchors" and now[:4] == edited_row(edit)[:4]:
            if before is None:
                self._kept.append(f"keeps the anchor {now[0]}, which has been saved or named since")
                return None
            if after is None or before[:4] != after[:4]:
                return Edit(table, now, (*before[:4], now[4] or before[4], max(now[5], before[5])))
        noun = TABLES[table].noun
        if after is None:
            raise CrosscutError(f"there is another {noun} named {now[0]} now: rename or delete that first")
        thing = f"the {noun} of {now[0]}" if TABLES[table].names[0] == "video" else f"the {noun} {now[0]}"
        raise CrosscutError(f"a later change has altered {thing}: undo that first")

    def _check_names(self, recorded: Sequence[Edit]) -> None:
        """What comes back needs its name to itself."""
        for edit in recorded:
            if edit.after or not edit.before or not _identity(edit.table, edit.before):
                continue
            name, rival = edit.before[0], SHARES_NAMES_WITH.get(edit.table)
            if rival and self._user_data.rows.named(rival, name):
                raise CrosscutError(f"{name} names a {TABLES[rival].noun} now: rename or delete that first")
            if TABLES[edit.table].split_field and self._user_data.rows.named(edit.table, name):
                raise CrosscutError(f"there is another {edit.table} named {name} now: rename or delete that first")

    def _copies_of_removed_grades(self, edits: Sequence[Edit]) -> list[Edit]:
        """An assessor who changed an imported grade and undid that has left a copy of it, which goes with it."""
        removed = [edit.before for edit in edits if edit.table == "judgments" and edit.before and not edit.after]
        if not removed:
            return []
        last = latest_steps(removed)
        steps = self._present("judgments").values()
        since = [step for step in steps if step[1:6] in last and step[9] > last[step[1:6]][9]]
        copied = {pair for pair, step in latest_steps(since).items() if step[6:9] == (*last[pair][6:8], "undo")}
        return removals({"judgments": [step for step in since if step[1:6] in copied]})

    def _sparing_judged_questions(self, edits: list[Edit]) -> list[Edit]:
        """An anchor or a topic that has been judged since stays. One that goes also leaves the pools."""
        going = {edit.before[0] for edit in edits if edit.table in QUESTION_TABLES and edit.before and not edit.after}
        if not going:
            return edits
        found, edited = self._user_data.rows.naming("query", going), {(edit.table, edit.before) for edit in edits}
        left = {table: [row for row in rows if (table, row) not in edited] for table, rows in found.items()}
        since = [step for step in left["judgments"] if step[9] > self._change.time or step[8] != "import"]
        work = {"judgments": [step for step in latest_steps(since).values() if step[6] is not None or step[7]]}
        work["marks"] = left["marks"]
        judged = {query_of(table, row) or "" for table, rows in work.items() for row in rows}
        if judged:
            cause = f"{listed(sorted(judged))} got {describe_rows(work)} since"
            if self._change.kind == "undo":
                raise CrosscutError(f"{cause}; `crosscut delete` would remove those too")
            self._kept.append(f"keeps what has been judged: {cause}")
        edits = [edit for edit in edits if edit.table not in QUESTION_TABLES or edited_row(edit)[0] not in judged]
        # Grades that were undone go too, or redoing one would give a grade to a query that is not there.
        leftovers = {"pool": left["pool"], "judgments": since}
        return edits + [edit for edit in removals(leftovers) if query_of(edit.table, edited_row(edit)) not in judged]

    def _note_grades_of_corrected_questions(self, edits: Sequence[Edit]) -> None:
        ids = set()
        for edit in edits:
            if edit.table in QUESTION_TABLES and edit.before and edit.after and edit.before[:4] != edit.after[:4]:
                ids.add(edit.before[0])
        steps = self._user_data.rows.naming("query", ids)["judgments"] if ids else []
        if work := describe_rows({"judgments": [step for step in steps if step[9] > self._change.time]}):
            self._kept.append(f"keeps {work}, given since")

    def _check_runs_and_pools(self, edits: Sequence[Edit]) -> None:
        """No targets may be left without the run or the pool that they belong to."""
        for table in {edit.table for edit in edits if TABLES[edit.table].split_field}:
            own = [edit for edit in edits if edit.table == table]
            keys = self._present(table).keys() - {edit.before[:2] for edit in own if edit.before}
            keys |= {edit.after[:2] for edit in own if edit.after}
            for name in sorted({name for name, _ in keys if (name, HEADER) not in keys}):
                happened = "has been added to" if (name, HEADER) in self._present(table) else "has been deleted"
                raise CrosscutError(f"the {table} {name} {happened} since: undo that first")

    def _check_questions_exist(self, edits: Sequence[Edit]) -> None:
        """Nothing comes back for an anchor or a topic that a later step deleted."""
        returning = [edit for edit in edits if edit.after and not edit.before]
        queries = {query_of(edit.table, edited_row(edit)) for edit in returning}
        queries -= {edited_row(edit)[0] for edit in returning if edit.table in QUESTION_TABLES}
        for change in reversed(self._later if queries else []):
            for edit in [] if change.undone_by else self._user_data.changes.edits(change.id, QUESTION_TABLES):
                if edit.before and not edit.after and edit.before[0] in queries:
                    now = self._present(edit.table).get(edit.before[:1], ())
                    if now[:4] != edit.before[:4]:
                        raise CrosscutError(f"change {change.id} has deleted {edit.before[0]}: undo that first")

    def _reversed_renames(self) -> list[Rename]:
        names, renames = _names_since(self._later), []
        for rename in reversed(self._change.renames):
            name = names[rename.kind].get(rename.new, rename.new)
            if name == rename.old:
                continue
            if not any(self._user_data.rows.naming(rename.kind, {name}).values()):
                raise CrosscutError(f"{name} has been deleted since: undo that first")
            require_free(self._user_data.rows, rename.kind, rename.old)
            renames.append(Rename(rename.kind, name, rename.old))
        return renames
