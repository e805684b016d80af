"""Stores the grades of a qrels file as one assessor's, without mixing them up with another file's."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import chain, count
from pathlib import Path

from crosscut.base.strings import counted, printable
from crosscut.domain.judging import Anchor
from crosscut.formats.backup import Edit, Row
from crosscut.store.user_data import UserData
from crosscut.store.user_data.changes import source_of
from crosscut.store.user_data.columns import (
    ACTION,
    ASSESSOR,
    GRADE,
    JUDGMENT_KEY,
    NOTE,
    QUERY,
    QUERY_AND_TARGET,
    STEP_ID,
)
from crosscut.store.user_data.editing import removals
from crosscut.store.user_data.effects import latest_steps
from crosscut.store.user_data.judgments import new_step_ids

# Maps a query and a target's video, start and end to a grade.
Grades = dict[Row, int]


class QrelsImport:
    """Imports one qrels file. Call `run` inside a recording. Afterwards `notes` has what the user should be told."""

    def __init__(self, user_data: UserData, path: Path, grades: Grades) -> None:
        self._user_data, self._path = user_data, path
        self._steps = user_data.rows.all("judgments")
        self._imports = [one for one in user_data.changes.all() if one.kind == "import" and not one.undone_by]
        self._versions = self._earlier_imports_of_path()
        ids = {query: self._stored_id(query) for query in dict.fromkeys(target[0] for target in grades)}
        self._grades = grades
        if any(given != stored for given, stored in ids.items()):
            self._grades = {(ids[query], *span): grade for (query, *span), grade in grades.items()}
        self._ids = new_step_ids()
        self.notes: list[str] = []

    def run(self, assessor: str | None, replace: bool) -> str:
        """Stores the grades, and returns their assessor's name.

        A file replaces its earlier version, which is one from the same path that shares a query with it. With
        `replace`, it takes the place of all that was imported from that path, or else for the named assessor.
        """
        earlier = self._earlier_version(assessor, any_queries=replace)
        if replace and (assessor or not earlier):
            assessor = assessor or next(self._candidate_names())
            self._replace(self._imported_for(assessor), assessor)
        elif earlier:
            assessor, _ = Counter(step[ASSESSOR] for step in earlier).most_common(1)[0]
            self._replace(earlier, assessor)
        else:
            assessor = assessor or self._assessor_for_file()
            self._add(assessor)
        return assessor

    def _earlier_imports_of_path(self) -> list[list[Row]]:
        """Returns the steps that are left of each earlier import from this path, newest import first."""
        if not self._path.is_file():
            return []  # a pipe is never the same file twice
        source, versions = source_of(self._path), []
        for change in reversed([change for change in self._imports if change.source == source]):
            ids = {
                edit.after[STEP_ID] for edit in self._user_data.changes.edits(change.id, ["judgments"]) if edit.after
            }
            versions.append([step for step in self._steps if step[STEP_ID] in ids])
        return versions

    def _earlier_version(self, assessor: str | None, any_queries: bool) -> list[Row]:
        """Returns the steps of the file's earlier version, for this assessor or the one it was last imported for."""
        queries = {target[0] for target in self._grades}
        found: list[Row] = []
        for steps in self._versions:
            assessors = {assessor} if assessor else {step[ASSESSOR] for step in found}
            own = [step for step in steps if not assessors or step[ASSESSOR] in assessors]
            if any_queries or any(step[QUERY] in queries for step in own):
                found += own
        return found

    def _stored_id(self, id: str) -> str:
        """Returns the id under which a query's grades are stored.

        An id that Crosscut made contains its span, so qrels from another collection bring their anchors with them.
        """
        questions = self._user_data.questions
        if questions.stored(id):
            return id
        if anchor := Anchor.from_id(id):
            return questions.keep_judged(anchor)
        new_id = questions.id_after_renames(id)
        return new_id if new_id != id and any(step[QUERY] == new_id for step in chain(*self._versions)) else id

    def _candidate_names(self) -> Iterator[str]:
        """Yields names for the file's assessor: the file's name, then with its folder, then with a number too.

        They are cut to fit the limit of 100 characters on an assessor's name.
        """
        path = self._path.absolute()
        yield printable(path.name).strip()[-100:]
        name = printable(f"{path.resolve().parent.name}/{path.name}").strip()[-90:]
        yield from (name if number == 1 else f"{name}-{number}" for number in count(1))

    def _assessor_for_file(self) -> str:
        """Returns an unused assessor's name, or the one under which this very file was imported before it was moved."""
        taken, names = set(self._user_data.judgments.assessors()), self._candidate_names()
        name = first = next(names)
        while name in taken:
            steps = self._imported_for(name)
            if _grades_of(steps) == self._grades and not self._came_from_another_file(steps):
                return name
            name = next(names)
        if name != first:
            self.notes.append(f"the assessor {first} is another file's, so these grades are by {name}")
        if twin := self._assessor_with_same_grades():
            self.notes.append(
                f"{twin} has exactly the same grades: if this file is a copy, `crosscut undo` takes it back, "
                "so that they do not count twice"
            )
        return name

    def _assessor_with_same_grades(self) -> str | None:
        imported = defaultdict(list)
        for step in self._steps:
            if step[ACTION] == "import":
                imported[step[ASSESSOR]].append(step)
        return next((name for name, steps in imported.items() if _grades_of(steps) == self._grades), None)

    def _came_from_another_file(self, steps: list[Row]) -> bool:
        """Tells whether these steps came from another file that still exists.

        Two people may hand in the same grades.
        """
        ids = {step[STEP_ID] for step in steps}
        for change in self._imports:
            if change.source and change.source != source_of(self._path) and Path(change.source).is_file():
                edits = self._user_data.changes.edits(change.id, ["judgments"])
                if any(edit.after and edit.after[0] in ids for edit in edits):
                    return True
        return False

    def _imported_for(self, assessor: str) -> list[Row]:
        return [step for step in self._steps if step[ASSESSOR] == assessor and step[ACTION] == "import"]

    def _add(self, assessor: str) -> None:
        """Adds the grades, unless none is new.

        A grade that the assessor already has is stored too, so that it stays if the earlier import is withdrawn. One
        that was imported before and then changed by hand is not imported again.
        """
        imported = _grades_of(self._imported_for(assessor))
        held = _by_target([step for step in self._steps if step[ASSESSOR] == assessor])
        times, edits, added, changed = count(self._user_data.judgments.next_time(assessor)), [], 0, 0
        for target, grade in self._grades.items():
            old_grade, note = (held[target][GRADE], held[target][NOTE]) if target in held else (None, "")
            if grade == imported.get(target) and grade != old_grade:
                continue
            added += old_grade is None
            changed += old_grade not in (None, grade)
            edits.append(
                Edit("judgments", None, (next(self._ids), *target, assessor, grade, note, "import", next(times)))
            )
        if added or changed:
            self._user_data.changes.write_judgments(edits)
        if changed:
            self.notes.append(f"changed {counted(changed, 'grade')} of {assessor}; `crosscut undo` takes that back")

    def _replace(self, old_steps: list[Row], assessor: str) -> None:
        """Replaces the steps of the file's earlier version.

        A target that both versions have keeps its assessor and its time, so a grade that was given by hand since still
        holds.
        """
        old, before = _by_target(old_steps), _grades_of(old_steps)
        if before == self._grades:
            return
        times, edits = count(self._user_data.judgments.next_time(assessor)), removals({"judgments": old_steps})
        by_hand = _by_target([step for step in self._steps if step[ASSESSOR] == assessor and step[ACTION] != "import"])
        for target, grade in self._grades.items():
            if target in old:
                step = (next(self._ids), *old[target][JUDGMENT_KEY], grade, *old[target][NOTE:])
            else:
                note = by_hand[target][NOTE] if target in by_hand else ""
                step = (next(self._ids), *target, assessor, grade, note, "import", next(times))
            edits.append(Edit("judgments", None, step))
        self._user_data.changes.write_judgments(edits)
        changed = sum(before[target] != grade for target, grade in self._grades.items() if target in before)
        added, removed = len(self._grades.keys() - before.keys()), len(before.keys() - self._grades.keys())
        self.notes.append(
            f"replaced the earlier version of the grades of {assessor}: {changed:,} changed, {added:,} added and "
            f"{removed:,} removed; `crosscut undo` takes that back"
        )


def _by_target(steps: list[Row]) -> dict[Row, Row]:
    return {step[QUERY_AND_TARGET]: step for step in latest_steps(steps).values()}


def _grades_of(steps: list[Row]) -> Grades:
    return {target: step[GRADE] for target, step in _by_target(steps).items()}
