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
from crosscut.store.user_data.editing import removals
from crosscut.store.user_data.effects import latest_steps
from crosscut.store.user_data.judgments import new_step_id
from crosscut.store.user_data.undoing import present_edits

# By query, video, start and end.
Grades = dict[Row, int]


class QrelsImport:
    """Call `run` inside a recording. Afterwards `notes` has what the user should be told."""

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
        """With `replace`, the file takes the place of all that was imported for the assessor."""
        earlier = self._from_this_file
        if assessor is None and earlier and (replace or _grades_of(earlier).keys() & self._grades.keys()):
            self._replace(earlier, Counter(step[5] for step in earlier).most_common(1)[0][0])
        elif replace:
            assessor = assessor or next(self._names())
            self._replace(self._imported_for(assessor), assessor)
        else:
            self._add(assessor or self._own_assessor())

    def _steps_from_this_file(self) -> list[Row]:
        """Those that are still here, of the assessor that the file was last imported for."""
        found: list[Row] = []
        source = source_of(self._path) if self._path.is_file() else None  # a pipe is never the same file twice
        for change in reversed([change for change in self._imports if source and change.source == source]):
            ids = {edit.after[0] for edit in present_edits(self._user_data, change, ["judgments"]) if edit.after}
            assessors = {step[5] for step in found}
            found += [step for step in self._steps if step[0] in ids and (not assessors or step[5] in assessors)]
        return found

    def _stored_id(self, id: str) -> str:
        """An id that Crosscut made tells its own span, so qrels from another collection bring their anchors."""
        questions = self._user_data.questions
        if questions.stored(id):
            return id
        if anchor := Anchor.from_id(id):
            return questions.keep_judged(anchor)
        new_id = questions.id_after_renames(id)
        return new_id if new_id != id and any(step[1] == new_id for step in self._from_this_file) else id

    def _names(self) -> Iterator[str]:
        path = self._path.absolute()
        yield printable(path.name).strip()[-100:]
        name = printable(f"{path.resolve().parent.name}/{path.name}").strip()[-90:]
        yield from (name if number == 1 else f"{name}-{number}" for number in count(1))

    def _own_assessor(self) -> str:
        """A name that nobody has, unless this very file was imported under it before it was moved."""
        taken, names = set(self._user_data.judgments.assessors()), self._names()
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
        """Two people may hand in the same grades. Their files are two as long as both exist."""
        ids = {step[0] for step in steps}
        for change in self._imports:
            if change.source and change.source != source_of(self._path) and Path(change.source).is_file():
                edits = self._user_data.changes.edits(change.id, ["judgments"])
                if any(edit.after and edit.after[0] in ids for edit in edits):
                    return True
        return False

    def _imported_for(self, assessor: str) -> list[Row]:
        return [step for step in self._steps if step[5] == assessor and step[8] == "import"]

    def _add(self, assessor: str) -> None:
        imported = _grades_of(self._imported_for(assessor))
        held = _by_target([step for step in self._steps if step[5] == assessor])
        times, edits, changed = count(self._user_data.judgments.next_time(assessor)), [], 0
        for target, grade in self._grades.items():
            old_grade, note = held[target][6:8] if target in held else (None, "")
            if grade not in (old_grade, imported.get(target)):
                changed += old_grade is not None
                step = (new_step_id(), *target, assessor, grade, note, "import", next(times))
                edits.append(Edit("judgments", None, step))
        self._user_data.rows.write(edits)
        if not edits:
            self.notes.append(f"nothing changed: {assessor} has these grades already")
        if changed:
            self.notes.append(f"changed {counted(changed, 'grade')} of {assessor}; `crosscut undo` takes that back")
        earlier = _grades_of([step for step in self._from_this_file if step[5] == assessor])
        if dropped := len(earlier.keys() - self._grades.keys()):
            self.notes.append(f"kept {counted(dropped, 'grade')} that the file had before; --replace removes such")

    def _replace(self, old_steps: list[Row], assessor: str) -> None:
        """A target that the old version had keeps its assessor and its time, so a grade given by hand since holds."""
        old, before = _by_target(old_steps), _grades_of(old_steps)
        if before == self._grades:
            self.notes.append(f"nothing changed: {assessor} has these grades already")
            return
        times, edits = count(self._user_data.judgments.next_time(assessor)), removals({"judgments": old_steps})
        by_hand = _by_target([step for step in self._steps if step[5] == assessor and step[8] != "import"])
        for target, grade in self._grades.items():
            if target in old:
                step = (new_step_id(), *old[target][1:6], grade, *old[target][7:])
            else:
                note = by_hand[target][7] if target in by_hand else ""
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
    return {step[1:5]: step for step in latest_steps(steps).values()}


def _grades_of(steps: list[Row]) -> Grades:
    return {target: step[6] for target, step in _by_target(steps).items()}
