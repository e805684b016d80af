"""One person's judging."""

from crosscut.errors import CrosscutError
from crosscut.judging import GRADES, Judgment, Question
from crosscut.spans import Span
from crosscut.store.people import People
from crosscut.text import printable


def checked_name(name: str) -> str:
    if not name.strip() or name != printable(name) or len(name) > 100:
        raise CrosscutError(f"{name[:100]!r} cannot be an assessor's name")
    return name.strip()


class Assessor:
    """Every change is on disk when its method returns."""

    def __init__(self, people: People, name: str) -> None:
        self._people, self.name = people, checked_name(name)

    def judge(self, anchor: Question | Span, target: Span, grade: int) -> Judgment:
        if grade not in GRADES:
            raise CrosscutError(f"a grade is 0, 1, 2 or -1 for unsure, not {grade}")
        return self._people.judgments.record(self._anchor(anchor), target, self.name, grade=grade)

    def note(self, anchor: Question | Span, target: Span, text: str) -> Judgment:
        return self._people.judgments.record(self._anchor(anchor), target, self.name, note=printable(text).strip())

    def undo(self) -> Judgment | None:
        """Takes back this assessor's latest grade or note, and returns what holds in its place."""
        return self._people.judgments.undo(self.name)

    def redo(self) -> Judgment | None:
        return self._people.judgments.redo(self.name)

    def mark(self, anchor: Question | Span, target: Span, liked: bool | None) -> None:
        self._people.marks.set(self._anchor(anchor), target, self.name, liked)

    def marks(self, anchor: Question | Span) -> dict[Span, bool]:
        return self._people.marks.of(self._people.questions.present_id(self._anchor(anchor)), self.name)

    @property
    def place(self) -> str | None:
        """Where a front end left off, in its own words."""
        return self._people.places.get(self.name)

    @place.setter
    def place(self, place: str) -> None:
        self._people.places.put(self.name, place)

    def _anchor(self, anchor: Question | Span) -> Question:
        return self._people.anchors.at(anchor) if isinstance(anchor, Span) else anchor
