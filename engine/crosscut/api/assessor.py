"""Records one assessor's grades, notes, verdicts and feedback marks."""

from crosscut.base.errors import CrosscutError
from crosscut.base.strings import printable
from crosscut.domain.judging import FINAL_GRADES, GRADES, Judgment, Question, Verdict
from crosscut.domain.spans import Span
from crosscut.store.lock import login_name
from crosscut.store.user_data import UserData


def checked_name(name: str) -> str:
    """Returns an assessor's name without surrounding spaces. It refuses one that is empty, unprintable or too long."""
    if not name.strip() or name != printable(name) or len(name) > 100:
        raise CrosscutError(f"{name[:100]!r} cannot be an assessor's name")
    return name.strip()


class Assessor:
    """Judges as one person. Every change is on disk when its method returns."""

    def __init__(self, user_data: UserData, name: str | None) -> None:
        """If `name` is None, the login name is used."""
        self._user_data, self.name = user_data, checked_name(login_name() if name is None else name)

    def judge(self, anchor: Question | Span, target: Span, grade: int) -> Judgment:
        """Grades a target: 0 is not relevant, 1 relevant, 2 highly relevant and -1 unsure."""
        if grade not in GRADES:
            raise CrosscutError(f"a grade is 0, 1, 2 or -1 for unsure, not {grade}")
        return self._user_data.judgments.record(self._anchor(anchor), target, self.name, grade=grade)

    def note(self, anchor: Question | Span, target: Span, text: str) -> Judgment:
        return self._user_data.judgments.record(self._anchor(anchor), target, self.name, note=printable(text).strip())

    def undo(self) -> Judgment | None:
        """Takes back this assessor's latest grade or note, and returns what holds in its place."""
        return self._user_data.judgments.undo(self.name)

    def redo(self) -> Judgment | None:
        return self._user_data.judgments.redo(self.name)

    def give_verdict(self, anchor: Question | Span | str, target: Span, grade: int) -> Verdict:
        """Settles a target's grade as 0, 1 or 2, whatever the assessors gave. It replaces anybody's earlier verdict.

        A `str` is the id of an anchor or a topic. A verdict is a step of the history, so `collection.history.undo`
        takes it back.
        """
        if grade not in FINAL_GRADES:
            raise CrosscutError(f"a verdict is 0, 1 or 2, not {grade}")
        return self._record_verdict(anchor, target, grade)

    def withdraw_verdict(self, anchor: Question | Span | str, target: Span) -> None:
        """Withdraws a target's verdict, whoever gave it, so that the assessors' grades count again."""
        self._record_verdict(anchor, target, None)

    def mark(self, anchor: Question | Span, target: Span, liked: bool | None) -> None:
        """Likes or dislikes a target, for relevance feedback. None removes the mark."""
        self._user_data.marks.set(self._anchor(anchor), target, self.name, liked)

    def marks(self, anchor: Question | Span) -> dict[Span, bool]:
        return self._user_data.marks.of(self._user_data.questions.current_id(self._anchor(anchor)), self.name)

    @property
    def place(self) -> str | None:
        """Where this assessor left off in a front end, in a format that the front end chooses."""
        return self._user_data.places.get(self.name)

    @place.setter
    def place(self, place: str) -> None:
        self._user_data.places.put(self.name, place)

    def _record_verdict(self, anchor: Question | Span | str, target: Span, grade: int | None) -> Verdict:
        question = anchor if isinstance(anchor, str) else self._anchor(anchor)
        return self._user_data.verdicts.record(question, target, self.name, grade)

    def _anchor(self, anchor: Question | Span) -> Question:
        return self._user_data.anchors.at(anchor) if isinstance(anchor, Span) else anchor
