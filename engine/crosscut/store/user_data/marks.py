"""Stores relevance feedback marks."""

from crosscut.domain.judging import Question
from crosscut.domain.spans import Span
from crosscut.store.database import Database
from crosscut.store.user_data.questions import Questions


class Marks:
    """Likes and dislikes that steer a ranking. They are never counted as judgments."""

    def __init__(self, database: Database, questions: Questions) -> None:
        self._database, self._questions = database, questions

    def of(self, query: str, assessor: str) -> dict[Span, bool]:
        """Returns an assessor's marks for a query: True for a liked target, and False for a disliked one."""
        select = "SELECT video, start, end, liked FROM marks WHERE query = ? AND assessor = ?"
        return {Span(*span): bool(liked) for *span, liked in self._database.rows(select, query, assessor)}

    def set(self, question: Question, target: Span, assessor: str, liked: bool | None) -> None:
        """Stores a mark, or removes it if `liked` is None."""
        with self._database.transaction():
            values = (self._questions.keep_judged(question), target.video, target.start, target.end, assessor)
            if liked is None:
                where = "query = ? AND video = ? AND start = ? AND end = ? AND assessor = ?"
                self._database.rows(f"DELETE FROM marks WHERE {where}", *values)
            else:
                self._database.rows("REPLACE INTO marks VALUES (?, ?, ?, ?, ?, ?)", *values, liked)
