"""Stores the grades of a qrels file as one assessor's, without mixing them up with another file's."""

from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import count
from pathlib import Path

from crosscut.base.strings import counted, printable
from crosscut.domain.judging import Anchor
from crosscut.domain.spans import Span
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
from crosscut.store.user_data.judgments import new_step_id
from crosscut.store.user_data.undoing import edits_with_current_names

# Maps a query and a target's video, start and end to a grade.
Grades = dict[Row, int]


class QrelsImport:
    """Imports one qrels file. Call `run` inside a recording. Afterwards `notes` has what the user should be told."""

    def __init__(self, user_data: UserData, path: Path, grades: Mapping[tuple[str, Span], int]) -> None:
        self._user_data, self._path = user_data, path
        self._steps = user_data.rows.all("judgments")
        self._imports = [one for one in user_data.changes.all() if one.kind == "import" and not one.undone_by]
        self._from_this_file = self._steps_from_this_file()
        ids = {query: self._stored_id(query) for query in dict.fromkeys(query for query, _ in grades)}
        self._grades = {
            (ids[query], span.video, span.start, span.end): grade for (query, span), grade in grades.items()
        }
        self.notes: list[str] = []

    def run(self, assessor: str | None, replace: bool) -> None:
        """Stores the grades. With `replace`, they take the place of all that was imported for the assessor.

        If no assessor is named, a file that grades some of the same targets as its earlier version replaces that
        version.
        """
        earlier = self._from_this_file
        if assessor is None and earlier and (replace or _grades_of(earlier).keys() & self._grades.keys()):
            main_assessor, _ = Counter(step[ASSESSOR] for step in earlier).most_common(1)[0]
            self._replace(earlier, main_assessor)
        elif replace:
            assessor = assessor or next(self._candidate_names())
            self._replace(self._imported_for(assessor), assessor)
        else:
            self._add(assessor or self._assessor_for_file())

    def _steps_from_this_file(self) -> list[Row]:
        """Returns the steps left from earlier imports of this file, for the assessor it was last imported for."""
        found: list[Row] = []
        source = source_of(self._path) if self._path.is_file() else None  # a pipe is never the same file twice
        for change in reversed([change for change in self._imports if source and change.source == source]):
            ids = {
                edit.after[0] for edit in edits_with_current_names(self._user_data, change, ["judgments"]) if edit.after
            }
            assessors = {step[ASSESSOR] for step in found}
            found += [
                step for step in self._steps if step[STEP_ID] in ids and (not assessors or step[ASSESSOR] in assessors)
            ]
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
        return new_id if new_id != id and any(step[QUERY] == new_id for step in self._from_this_file) else id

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
        return name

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
        """Adds the grades that are new.

        A grade that was imported before and then changed by hand is not imported again.
        """
        imported = _grades_of(self._imported_for(assessor))
        held = _by_target([step for step in self._steps if step[ASSESSOR] == assessor])
        times, edits, changed = count(self._user_data.judgments.next_time(assessor)), [], 0
        for target, grade in self._grades.items():
            old_grade, note = (held[target][GRADE], held[target][NOTE]) if target in held else (None, "")
            if grade not in (old_grade, imported.get(target)):
                changed += old_grade is not None
                step = (new_step_id(), *target, assessor, grade, note, "import", next(times))
                edits.append(Edit("judgments", None, step))
        self._user_data.rows.write(edits)
        if not edits:
            self.notes.append(f"nothing changed: {assessor} has these grades already")
        if changed:
            self.notes.append(f"changed {counted(changed, 'grade')} of {assessor}; `crosscut undo` takes that back")
        earlier = _grades_of([step for step in self._from_this_file if step[ASSESSOR] == assessor])
        if dropped := len(earlier.keys() - self._grades.keys()):
            self.notes.append(f"kept {counted(dropped, 'grade')} that the file had before; --replace removes such")

    def _replace(self, old_steps: list[Row], assessor: str) -> None:
        """Replaces the steps of the file's earlier version.

        A target that both versions have keeps its assessor and its time, so a grade that was given by hand since still
        holds.
        """
        old, before = _by_target(old_steps), _grades_of(old_steps)
        if before == self._grades:
            self.notes.append(f"nothing changed: {assessor} has these grades already")
            return
        times, edits = count(self._user_data.judgments.next_time(assessor)), removals({"judgments": old_steps})
        by_hand = _by_target([step for step in self._steps if step[ASSESSOR] == assessor and step[ACTION] != "import"])
        for target, grade in self._grades.items():
            if target in old:
                step = (new_step_id(), *old[target][JUDGMENT_KEY], grade, *old[target][NOTE:])
            else:
                note = by_hand[target][NOTE] if target in by_hand else ""
                step = (new_step_id(), *target, assessor, grade, note, "import", next(times))
            edits.append(Edit("judgments", None, step))
        self._user_data.rows.write(edits)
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
