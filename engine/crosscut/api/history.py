"""Deletes, renames, corrects and moves what users made, and undoes such changes."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import PurePath
from typing import TYPE_CHECKING

from crosscut.api.assessor import checked_name
from crosscut.api.inventory import Item, active_imports, list_items, parse_kind, plural
from crosscut.api.unpooling import Unpooling
from crosscut.base.collector import without_collecting
from crosscut.base.errors import CrosscutError
from crosscut.base.strings import printable
from crosscut.base.wording import listed_with_and, nearest_name
from crosscut.domain.judging import Anchor, Question, Topic
from crosscut.domain.recipe import require_name
from crosscut.domain.spans import Span, clock
from crosscut.formats.backup import Edit, Rename, Row
from crosscut.formats.fields import query_id
from crosscut.store.user_data import editing
from crosscut.store.user_data.changes import Change, Draft, sentence
from crosscut.store.user_data.columns import ASSESSOR, MARK_ASSESSOR, STEP_ID
from crosscut.store.user_data.rows import query_of
from crosscut.store.user_data.undoing import edits_with_current_names, undoing

if TYPE_CHECKING:
    from crosscut.api.collection import Collection

__all__ = ["Change", "History", "Item", "Plan"]


@dataclass(frozen=True, slots=True)
class Plan:
    """A change that has not been made. `summary` says what was asked, and `effect` what that will affect."""

    summary: str
    effect: str
    _draft: Draft = field(repr=False, compare=False)
    _draft_again: Callable[[], Draft] = field(repr=False, compare=False)
    _database_version: object = field(repr=False, compare=False)

    @property
    def sentence(self) -> str:
        return sentence(self.summary, self.effect)


class History:
    """Plans and makes changes to user data.

    The `plan_` methods change nothing. `apply` makes a plan one step of the history, which can be undone.
    """

    def __init__(self, collection: "Collection") -> None:
        self._collection = collection
        self._user_data = collection.storage.user_data
        self._rows = self._user_data.rows

    def items(self, kind: str) -> list[Item]:
        """Lists the things of one kind. `kind` is anchor, topic, run, pool, import, assessor or recipe."""
        with self._user_data.database.snapshot():
            return list_items(self._user_data, parse_kind(kind))

    def changes(self) -> list[Change]:
        """Returns the steps of the history, oldest first."""
        return self._user_data.changes.all()

    @property
    def version(self) -> int:
        """A number that grows with every change that anybody makes. It is cheap to read, so a front end may poll it."""
        return self._user_data.changes.latest_id()

    def receiver(self, change: Change, assessor: str) -> str | None:
        """Returns the assessor to whom a step moved grades of this one, or None if it moved none."""
        edits = self._user_data.changes.edits(change.id, ["judgments"])
        if not any(edit.before and edit.before[ASSESSOR] == assessor for edit in edits):
            return None
        # A merge records the receiver's grades too, so this holds even if none of the moved ones was kept.
        receivers = (edit.after[ASSESSOR] for edit in edits if edit.before and edit.after)
        return next((name for name in receivers if name != assessor), None)

    def plan_delete(self, kind: str, *names: str) -> Plan:
        """Plans a deletion. An anchor or a topic takes its grades, its marks and its targets in runs and pools with it.

        An import is named by its id or its file, and is withdrawn one at a time.
        """
        return self._plan(lambda: self._delete(parse_kind(kind), names))

    def plan_rename(self, kind: str, old: str, new: str) -> Plan:
        """Plans a rename.

        An anchor that is given by its id gets a new id, and one that is given by its name a new name.
        """
        if parse_kind(kind) == "assessor":
            return self.plan_move(old, new)
        return self._plan(lambda: self._rename(parse_kind(kind), old, new))

    def plan_replace(self, name: str, corrected: Span | str, drop_grades: bool = False) -> Plan:
        """Plans to give an anchor another span, or a topic another text. Grades and marks stay unless `drop_grades`."""
        return self._plan(lambda: self._replace(name, corrected, drop_grades))

    def plan_move(self, old: str, new: str, *, query: str | None = None, imported: int | str | None = None) -> Plan:
        """Plans to give one assessor's grades and marks to another: all, those of one query, or those of one import."""
        return self._plan(lambda: self._move(old, checked_name(new), query, imported))

    def plan_undo(self, id: int | None = None) -> Plan:
        """Plans to undo the change with this id, or else the latest."""
        change = self._find_change(id)
        return self._plan(lambda: undoing(self._user_data, self._find_change(change.id)))

    @without_collecting()
    def apply(self, plan: Plan) -> Change:
        """Makes a planned change. It refuses if others' work since has altered what the change would affect."""
        with self._user_data.database.transaction():
            draft = plan._draft
            if plan._database_version != self._user_data.database.version:
                draft = plan._draft_again()
            if (now := sentence(draft.summary, draft.effect)) != plan.sentence:
                raise CrosscutError(f"nothing was changed, since somebody has worked meanwhile. It would now {now}")
            change = self._user_data.changes.commit(draft)
        if any(edit.table == "corrections" for edit in draft.edits):
            self._collection.corrections.finish_if_possible()
        return change

    def undo(self, id: int | None = None) -> Change:
        return self.apply(self.plan_undo(id))

    @without_collecting()
    def _plan(self, make_draft: Callable[[], Draft]) -> Plan:
        unpooling, version = Unpooling(self._collection), self._user_data.database.version

        def whole_draft() -> Draft:
            with self._user_data.database.snapshot():
                draft = make_draft()
            unpooling.extend(draft)  # outside the snapshot, since it may rank, and others would wait to save a grade
            return draft

        draft = whole_draft()
        return Plan(draft.summary, draft.effect, draft, whole_draft, version)

    def _delete(self, kind: str, given: Sequence[str]) -> Draft:
        if not given:
            raise CrosscutError(f"name the {kind} to delete")
        if kind == "import":
            if len(given) > 1:
                raise CrosscutError("withdraw one import at a time")
            return undoing(self._user_data, self._find_import(given[0]))
        names = list(dict.fromkeys(self._find(kind, name) for name in given))
        if kind == "assessor":
            found = self._work_of(names)
        else:
            found = self._rows.naming("query" if kind in ("anchor", "topic") else kind, set(names))
        noun = plural(kind) if len(names) > 1 else kind
        return editing.deletion(self._rows, f"delete the {noun} {listed_with_and(names)}", found)

    def _rename(self, kind: str, given: str, new: str) -> Draft:
        if kind == "import":
            raise CrosscutError("an import has no name to change")
        old, summary = self._find(kind, given), f"rename the {kind} {given} to {new}"
        if kind == "anchor" and old != printable(given):
            # It was given by its name, so the name changes and the id stays. Naming an anchor also marks it as `made`.
            (row,) = self._rows.named("anchors", old)
            return Draft(summary, "rename", [Edit("anchors", row, (*row[:4], printable(new).strip(), 1))])
        if kind in ("anchor", "topic"):
            implied, anchor = Anchor.from_id(query_id(new, f"{kind}'s id")), self._user_data.anchors.by_id(old)
            if implied and (anchor is None or implied.span != anchor.span):
                raise CrosscutError(f"{new} is the id of the span {implied.span}: choose another")
            return editing.renaming(self._rows, summary, Rename("query", old, new))
        if kind == "channel":
            self._collection.registry.added.require_free(new)
        require_name(kind, new)
        if kind in ("run", "recipe") and self._collection.recipes.is_taken(new):
            raise CrosscutError(f"a recipe is already named {new}")
        return editing.renaming(self._rows, summary, Rename(kind, old, new))

    def _replace(self, name: str, corrected: Span | str, drop_grades: bool) -> Draft:
        question: Question
        if isinstance(corrected, Span):
            id = self._find("anchor", name)
            (anchor,) = (anchor for anchor in self._user_data.anchors.all() if anchor.id == id)
            if self._collection.models.manifest().models:
                self._collection.describe(corrected)  # refuses a video that is not here
            length = self._user_data.identities.duration(corrected.video)
            if length and corrected.end > length + 1:  # lengths are shown to the second
                raise CrosscutError(f"{corrected.video} ends at {clock(length)}")
            question, unchanged = replace(anchor, span=corrected), anchor.span == corrected
            summary = f"replace the anchor {id}, {anchor.span}, with {corrected}"
        else:
            from crosscut.text.query_syntax import parse

            parse(corrected)
            question = Topic(self._find("topic", name), Topic.of(corrected).text)
            text = self._user_data.topics.get(question.id)
            unchanged = text == question.text
            summary = f"replace the topic {question.id}, {text!r}, with {question.text!r}"
        if unchanged:
            raise CrosscutError(f"{question.id} is that already")
        return editing.correction(self._rows, summary, [question], drop_grades)

    def _move(self, given: str, new: str, query: str | None, imported: int | str | None) -> Draft:
        old = self._find("assessor", given)
        if old == new:
            raise CrosscutError(f"those grades are by {new} already")
        work, which = self._work_of([old]), ""
        if query is not None:
            judged = {query_of(table, row) for table, rows in work.items() for row in rows}
            id = query if query in judged else self._find("anchor or topic", query)
            work = {table: [row for row in rows if query_of(table, row) == id] for table, rows in work.items()}
            which += f" for {id}"
        if imported is not None:
            change = self._find_import(str(imported))
            added = {edit.after for edit in edits_with_current_names(self._user_data, change, list(work)) if edit.after}
            ids = {row[0] for row in added}
            work["judgments"] = [step for step in work["judgments"] if step[STEP_ID] in ids]
            work["verdicts"] = [row for row in work["verdicts"] if row[STEP_ID] in ids]
            work["marks"] = [mark for mark in work["marks"] if mark in added]
            which += f" from import {change.id}"
        if not any(work.values()):
            raise CrosscutError(f"{old} has no grades{which}")
        return editing.move(self._rows, f"move the grades of {old}{which} to {new}", work, new)

    def _work_of(self, assessors: Sequence[str]) -> dict[str, list[Row]]:
        """Returns these assessors' rows of `judgments`, `verdicts` and `marks`."""
        return {
            "judgments": [step for step in self._rows.all("judgments") if step[ASSESSOR] in assessors],
            "verdicts": [row for row in self._rows.all("verdicts") if row[ASSESSOR] in assessors],
            "marks": [mark for mark in self._rows.all("marks") if mark[MARK_ASSESSOR] in assessors],
        }

    def _find(self, kind: str, given: str) -> str:
        """Returns the stored name or id for what the user typed.

        An anchor is also found by its name, and a topic by its text.
        """
        user_data, name = self._user_data, printable(given)
        labels: dict[str, str] = {}
        if "anchor" in kind:
            labels |= {row[0]: row[4] for row in self._rows.all("anchors")}
        if "topic" in kind:
            labels |= user_data.topics.all()
        if kind == "assessor":
            labels = dict.fromkeys(user_data.judgments.assessors(), "")
        shelves = {"run": user_data.runs, "pool": user_data.pools, "recipe": user_data.recipes}
        shelves |= {"study": user_data.studies, "channel": user_data.channels, "labels": user_data.labels}
        if shelf := shelves.get(kind):
            labels = dict.fromkeys(shelf.names(), "")
        matches = [name] if name in labels else [id for id, label in labels.items() if label and label == name]
        if len(matches) > 1:
            raise CrosscutError(f"{name!r} could be {listed_with_and(matches)}: give one of those ids")
        if not matches:
            raise _unknown_name_error("saved recipe" if kind == "recipe" else kind, name, [*labels, *labels.values()])
        return matches[0]

    def _find_import(self, given: str) -> Change:
        """Finds an import that has not been withdrawn, by its id or by the end of its file's path."""
        imports = active_imports(self._user_data)
        files = {change.id: PurePath(change.source) for change in imports if change.source}
        parts = PurePath(given).parts
        matches = [change for change in imports if str(change.id) == given]
        if not matches:
            ids_by_path = {id for id, file in files.items() if file.parts[-len(parts) :] == parts}
            matches = [change for change in imports if change.id in ids_by_path]
        if len(matches) > 1:
            ids = listed_with_and([str(change.id) for change in matches])
            raise CrosscutError(f"the imports {ids} all read {given}: give one of those ids")
        if not matches:
            raise _unknown_name_error("import", given, [file.name for file in files.values()])
        return matches[0]

    def _find_change(self, id: int | None) -> Change:
        changes = self.changes()
        if not changes:
            raise CrosscutError("there is no change to undo")
        for change in reversed(changes):
            if id in (None, change.id):
                return change
        raise CrosscutError(f"there is no change {id}: `crosscut history` lists them")


def _unknown_name_error(kind: str, name: str, known: Iterable[str]) -> CrosscutError:
    nearest = nearest_name(name, known, cutoff=0.5)
    hint = f"did you mean {nearest}?" if nearest else f"`crosscut list {plural(kind.split()[-1])}` lists them"
    return CrosscutError(f"there is no {kind} {name!r}: {hint}")
