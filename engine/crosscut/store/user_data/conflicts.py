"""Finds the later step that must be undone before an earlier one can be.

An undo must give the state in which its step was never made and all later steps were. Reversing the step's edits gives
that only if no later step would have treated those grades or targets differently. So two steps that concern the same
grades are undone newest first. The one exception is the withdrawal of an import that only added rows, since those can
be found again by their ids.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

from crosscut.formats.backup import Edit
from crosscut.store.user_data.changes import DROPS_GRADES, Change, families
from crosscut.store.user_data.columns import ASSESSOR, MARK_ASSESSOR, STEP_ID
from crosscut.store.user_data.rows import QUESTION_TABLES, edited_row, query_of

_OWNED_TABLES = ("judgments", "verdicts", "marks", "run")
ReadEdits = Callable[[Change, Sequence[str]], list[Edit]]


@dataclass(slots=True)
class _Reach:
    """What a change concerns. An owner is an assessor or a run, given as its kind and its name.

    `owners`, `queries` and `step_ids` describe the rows that the change edited. A change that deletes anchors or topics
    applies to every row of its `whole_queries`. Any other applies to every row of its owners.
    """

    owners: set[tuple[str, str]] = field(default_factory=set)
    queries: set[str | None] = field(default_factory=set)
    step_ids: set[str] = field(default_factory=set)
    whole_queries: set[str] = field(default_factory=set)

    def applies_to(self, other: "_Reach") -> bool:
        if self.whole_queries:
            return not self.whole_queries.isdisjoint(other.queries | other.whole_queries)
        return bool(self.owners & other.owners or self.step_ids & other.step_ids)


class LaterChanges:
    """The steps after `change`. `read_edits` returns a step's edits of some tables, with today's names."""

    def __init__(self, changes: Sequence[Change], change: Change, read_edits: ReadEdits) -> None:
        self._change, self._read_edits = change, read_edits
        self._family_of, later = families(changes), defaultdict(list)
        for one in changes:
            family = self._family_of[one.id]
            if one.id > change.id and family is not self._family_of[change.id]:
                later[family[0].id].append(one)
        # Within a family, each two steps cancel out.
        standing = [steps[-1] for steps in later.values() if len(steps) % 2]
        self.standing = sorted(standing, key=lambda one: one.id, reverse=True)

    def conflicting(self) -> Change | None:
        """Returns the newest standing step that must be undone first, if there is one."""
        if not self.standing:
            return None
        own = self._reach(self._change)
        if not (own.owners or own.whole_queries):
            return None
        if self._is_plain_import():
            return next((one for one in self.standing if self._chose_among(one, own.step_ids)), None)
        for one in self.standing:
            other = self._reach(one)
            if own.applies_to(other) or other.applies_to(own):
                return one
        return None

    def that_edited(self, tables: Iterable[str], name: str) -> Change | None:
        """Returns the newest standing step that edited the thing with this name."""
        for one in self.standing:
            if any(edited_row(edit)[0] == name for edit in self._read_edits(one, list(tables))):
                return one
        return None

    def that_renamed(self, kind: str, name: str) -> Change | None:
        """Returns the newest standing step that gave something this name."""
        renaming = (one for one in self.standing if any((kind, name) == (r.kind, r.new) for r in one.renames))
        return next(renaming, None)

    def _is_plain_import(self) -> bool:
        edits = self._read_edits(self._change, _OWNED_TABLES)
        return self._change.kind in ("import", "restore") and not any(edit.before for edit in edits)

    def _chose_among(self, change: Change, step_ids: set[str]) -> bool:
        """Tells whether a merge of assessors or a corrected import chose between these grades and others."""
        if self._family_of[change.id][0].kind in ("delete", DROPS_GRADES):
            return False
        edits = self._read_edits(change, ["judgments"])
        return any(not edit.after for edit in edits) and any(edited_row(edit)[STEP_ID] in step_ids for edit in edits)

    def _reach(self, change: Change) -> _Reach:
        """Covers the whole family, since an undo concerns all that its change did, even rows that were gone by then."""
        reach, family = _Reach(), self._family_of[change.id]
        if family[0].kind in ("delete", DROPS_GRADES):
            reach.whole_queries = {edited_row(edit)[0] for edit in self._read_edits(family[0], QUESTION_TABLES)}
        for edit in (edit for one in family for edit in self._read_edits(one, _OWNED_TABLES)):
            for row in filter(None, (edit.before, edit.after)):
                reach.queries.add(query_of(edit.table, row))
                if edit.table == "run":
                    reach.owners.add(("run", row[0]))
                elif edit.table == "marks":
                    reach.owners.add(("assessor", row[MARK_ASSESSOR]))
                else:
                    reach.owners.add(("assessor", row[ASSESSOR]))
                    reach.step_ids.add(row[STEP_ID])
        return reach
