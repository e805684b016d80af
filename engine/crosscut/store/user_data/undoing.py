"""Drafts the undoing of any step of the history. Work that was done since is kept, or the undoing is refused."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache, partial

from crosscut.base.errors import CrosscutError
from crosscut.base.wording import listed_with_and
from crosscut.formats.backup import Edit, Rename, Row
from crosscut.store.user_data import UserData
from crosscut.store.user_data.changes import Change, Draft, families
from crosscut.store.user_data.columns import ACTION, ASSESSOR, GRADE, JUDGMENT_KEY, NOTE, TIME
from crosscut.store.user_data.conflicts import LaterChanges
from crosscut.store.user_data.editing import emptied_pools, given_to, removals, require_free
from crosscut.store.user_data.effects import (
    describe_edits,
    describe_rows,
    has_grade_or_note,
    latest_steps,
    standing_verdicts,
)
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

# These tables hold preferences. If one was changed again later, an undo keeps the later value and is not refused.
_LATER_VALUE_STAYS = ("marks", "model", "choices")


def undoing(user_data: UserData, change: Change) -> Draft:
    """Drafts the step that takes `change` back, or raises with the reason why that cannot be done."""
    if change.undone_by:
        raise CrosscutError(
            f"change {change.id} is already undone: `crosscut undo {change.undone_by}` would make it again"
        )
    # If the step has been undone and made again, its latest repetition knows best what it affects today.
    family = families(user_data.changes.all())[change.id]
    latest = change if change.kind in ("import", "restore") else family[family.index(change) :: 2][-1]
    try:
        return _Undoing(user_data, latest).draft()
    except CrosscutError as error:
        raise CrosscutError(f"cannot undo change {change.id} ({change.summary}): {error}") from error


def edits_with_current_names(user_data: UserData, change: Change, tables: Sequence[str]) -> list[Edit]:
    """Returns a step's edits of some tables, with the names that things have been given since."""
    return _renamed_edits(user_data, user_data.changes.all(), change, tables)


def _renamed_edits(user_data: UserData, changes: Sequence[Change], change: Change, tables: Sequence[str]) -> list[Edit]:
    if not (edits := user_data.changes.edits(change.id, tables)):
        return []
    questions = user_data.changes.edits(change.id, QUESTION_TABLES)  # these tell which ids the step deleted
    names = _names_since([one for one in changes if one.id >= change.id], [*edits, *questions])
    return [renamed_edit(edit, names) for edit in edits] if names else edits


def _names_since(changes: Sequence[Change], edits: Sequence[Edit] = ()) -> dict[str, dict[str, str]]:
    """Maps each kind and old name to the name that it has after these steps' renames.

    A name whose thing `edits` deleted is left out, since it later meant something else.
    """
    deleted = {_identity(edit.table, edit.before) for edit in edits if edit.before and not edit.after}
    names: dict[str, dict[str, str]] = defaultdict(dict)
    for rename in (rename for change in changes for rename in change.renames):
        new_names = names[rename.kind]
        new_names.update({first: rename.new for first, last in new_names.items() if last == rename.old})
        if (rename.kind, rename.old) not in deleted:
            new_names.setdefault(rename.old, rename.new)
    return names


def _identity(table: str, row: Row) -> tuple[str, str] | None:
    """Returns the kind and the name of the thing that this row defines, or None if the row only refers to one."""
    if table in ("judgments", "verdicts", "marks") or (TABLES[table].split_field and row[1] != HEADER):
        return None
    return TABLES[table].names[0], row[0]


def _refusal(cause: str, later: Change | None) -> CrosscutError:
    """Returns the error for an undo that a later step prevents. `later` is None if the history has no such step."""
    return CrosscutError(f"{cause}: undo change {later.id} ({later.summary}) first" if later else cause)


class _Undoing:
    """Works out the undoing of one step. `_kept` collects the clauses that say what is left in place."""

    def __init__(self, user_data: UserData, change: Change) -> None:
        self._user_data, self._change = user_data, change
        changes = user_data.changes.all()
        self._later = [one for one in changes if one.id > change.id]
        self._later_changes = LaterChanges(changes, change, partial(_renamed_edits, user_data, changes))
        self._current_rows = cache(user_data.rows.by_key)
        self._kept: list[str] = []

    def draft(self) -> Draft:
        change, rows = self._change, self._user_data.rows
        recorded = edits_with_current_names(self._user_data, change, list(TABLES))
        self._check_names(recorded)
        if later := self._later_changes.conflicting():
            raise _refusal("a later change concerns the same grades or targets", later)
        edits = [edit for edit in map(self._reverse, recorded) if edit and edit.before != edit.after]
        edits += self._copies_of_grades(edits)
        edits = self._keep_judged_questions(edits)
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
        """Names the new step. The undoing of an undo is named after the step that it makes again."""
        changes = {change.id: change for change in self._user_data.changes.all()}
        first, verb = self._change, "undo"
        while first.undoes is not None:
            first = changes[first.undoes]
            verb = "redo" if verb == "undo" else "undo"
        return f"{verb} ({first.summary})"

    def _reverse(self, edit: Edit) -> Edit | None:
        """Returns the edit that takes this one back, given the row as it is now, or None if the row is to stay."""
        table, before, after = edit.table, edit.before, edit.after
        now = self._current_rows(table).get(key_of(table, edited_row(edit)))
        if now == after:
            return Edit(table, now, before, edit.position)
        if now is None or now == before or table in _LATER_VALUE_STAYS:
            return None
        if table in ("judgments", "verdicts"):
            if before and after:
                raise CrosscutError(f"its grades have been moved to {now[ASSESSOR]} since")
            return Edit(table, now, None) if after else None  # the same step, under another assessor
        # An anchor's row is its id and span (four columns), its name and `made`. Here only the last two differ.
        if table == "anchors" and now[:4] == edited_row(edit)[:4]:
            if before is None:
                self._kept.append(f"keeps the anchor {now[0]}, which has been saved or named since")
                return None
            if after is None or before[:4] != after[:4]:
                return Edit(table, now, (*before[:4], now[4] or before[4], max(now[5], before[5])))
        if table == "fields":
            later = self._later_changes.that_edited([table], now[0])
            raise _refusal(f"the field {now[1]} of {now[0]} has been altered since", later)
        noun = TABLES[table].noun
        if after is None:
            raise CrosscutError(f"there is another {noun} named {now[0]} now: rename or delete that first")
        thing = f"the {noun} of {now[0]}" if TABLES[table].names[0] == "video" else f"the {noun} {now[0]}"
        raise _refusal(f"{thing} has been altered since", self._later_changes.that_edited([table], now[0]))

    def _check_names(self, recorded: Sequence[Edit]) -> None:
        """Refuses to bring back a deleted thing whose name has been taken since."""
        for edit in recorded:
            if edit.after or not edit.before or not _identity(edit.table, edit.before):
                continue
            name, other_table = edit.before[0], SHARES_NAMES_WITH.get(edit.table)
            if other_table and self._user_data.rows.named(other_table, name):
                raise CrosscutError(f"{name} names a {TABLES[other_table].noun} now: rename or delete that first")
            if TABLES[edit.table].split_field and self._user_data.rows.named(edit.table, name):
                raise CrosscutError(f"there is another {edit.table} named {name} now: rename or delete that first")

    def _copies_of_grades(self, edits: Sequence[Edit]) -> list[Edit]:
        """Returns edits that remove or move the copies of the grades that `edits` remove or move.

        An assessor who changes a grade and then undoes that, or undoes and redoes it, leaves a step that repeats it.
        """
        leaving = {edit.before: edit.after for edit in edits if edit.table == "judgments" and edit.before}
        if not leaving:
            return []
        last = latest_steps(leaving)
        steps = self._current_rows("judgments").values()
        since = [step for step in steps if step[JUDGMENT_KEY] in last and step[TIME] > last[step[JUDGMENT_KEY]][TIME]]
        copied = {
            key
            for key, step in latest_steps(since).items()
            if step[ACTION] in ("undo", "redo") and (step[GRADE], step[NOTE]) == (last[key][GRADE], last[key][NOTE])
        }
        copies = []
        for step in (step for step in since if step[JUDGMENT_KEY] in copied):
            moved = leaving[last[step[JUDGMENT_KEY]]]
            copies.append(Edit("judgments", step, moved and given_to(moved[ASSESSOR], step)))
        return copies

    def _keep_judged_questions(self, edits: list[Edit]) -> list[Edit]:
        """Adjusts the edits so that an anchor or a topic that has been judged since stays.

        One that is removed also leaves the pools.
        """
        removed_ids = {
            edit.before[0] for edit in edits if edit.table in QUESTION_TABLES and edit.before and not edit.after
        }
        if not removed_ids:
            return edits
        found, edited = self._user_data.rows.naming("query", removed_ids), {(edit.table, edit.before) for edit in edits}
        untouched = {table: [row for row in rows if (table, row) not in edited] for table, rows in found.items()}
        since = [step for step in untouched["judgments"] if step[TIME] > self._change.time or step[ACTION] != "import"]
        work = {"judgments": [step for step in latest_steps(since).values() if has_grade_or_note(step)]}
        work["verdicts"] = standing_verdicts(untouched["verdicts"])
        work["marks"] = untouched["marks"]
        judged = {query_of(table, row) or "" for table, rows in work.items() for row in rows}
        if judged:
            cause = f"{listed_with_and(sorted(judged))} got {describe_rows(work)} since"
            if self._change.kind == "undo":
                raise CrosscutError(f"{cause}; `crosscut delete` would remove those too")
            self._kept.append(f"keeps what has been judged: {cause}")
        edits = [edit for edit in edits if edit.table not in QUESTION_TABLES or edited_row(edit)[0] not in judged]
        # Grades that were undone go too, or redoing one would give a grade to a query that is not there.
        leftovers = {"pool": untouched["pool"], "judgments": since, "verdicts": untouched["verdicts"]}
        return edits + [edit for edit in removals(leftovers) if query_of(edit.table, edited_row(edit)) not in judged]

    def _note_grades_of_corrected_questions(self, edits: Sequence[Edit]) -> None:
        ids = set()
        for edit in edits:
            if edit.table in QUESTION_TABLES and edit.before and edit.after and edit.before[:4] != edit.after[:4]:
                ids.add(edit.before[0])
        steps = self._user_data.rows.naming("query", ids)["judgments"] if ids else []
        if work := describe_rows({"judgments": [step for step in steps if step[TIME] > self._change.time]}):
            self._kept.append(f"keeps {work}, given since")

    def _check_runs_and_pools(self, edits: Sequence[Edit]) -> None:
        """Refuses edits that would leave targets without the run or the pool that they belong to."""
        for table in {edit.table for edit in edits if TABLES[edit.table].split_field}:
            table_edits = [edit for edit in edits if edit.table == table]
            keys = self._current_rows(table).keys() - {edit.before[:2] for edit in table_edits if edit.before}
            keys |= {edit.after[:2] for edit in table_edits if edit.after}
            if orphans := {name for name, _ in keys if (name, HEADER) not in keys}:
                name = min(orphans)
                happened = "has been added to" if (name, HEADER) in self._current_rows(table) else "has been deleted"
                raise _refusal(f"the {table} {name} {happened} since", self._later_changes.that_edited([table], name))

    def _check_questions_exist(self, edits: Sequence[Edit]) -> None:
        """Refuses to bring back rows for an anchor or a topic that a later step deleted."""
        returning = [edit for edit in edits if edit.after and not edit.before]
        queries = {query_of(edit.table, edited_row(edit)) for edit in returning}
        queries -= {edited_row(edit)[0] for edit in returning if edit.table in QUESTION_TABLES}
        if not queries:
            return
        for change in reversed(self._later):
            if change.undone_by:
                continue
            for edit in self._user_data.changes.edits(change.id, QUESTION_TABLES):
                if edit.before and not edit.after and edit.before[0] in queries:
                    now = self._current_rows(edit.table).get(edit.before[:1], ())
                    if now[:4] != edit.before[:4]:
                        raise _refusal(f"{edit.before[0]} has been deleted since", change)

    def _reversed_renames(self) -> list[Rename]:
        names, renames = _names_since(self._later), []
        for rename in reversed(self._change.renames):
            name = names[rename.kind].get(rename.new, rename.new)
            if name == rename.old:
                continue
            if name != rename.new:
                later = self._later_changes.that_renamed(rename.kind, name)
                raise _refusal(f"{rename.new} has been renamed to {name} since", later)
            if not any(self._user_data.rows.naming(rename.kind, {name}).values()):
                tables = QUESTION_TABLES if rename.kind == "query" else [rename.kind]
                raise _refusal(f"{name} has been deleted since", self._later_changes.that_edited(tables, name))
            require_free(self._user_data.rows, rename.kind, rename.old)
            renames.append(Rename(rename.kind, name, rename.old))
        return renames
