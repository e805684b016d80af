"""Stores final verdicts as an append-only log. Of the entries for one query and target, the latest holds.

A withdrawal is an entry with no grade, so that merging two people's files cannot bring a withdrawn verdict back.
"""

import time
from collections.abc import Iterable

from crosscut.base.errors import CrosscutError
from crosscut.domain.judging import GRADES, Question, Verdict
from crosscut.domain.spans import Span
from crosscut.formats.backup import Row
from crosscut.store.database import Database
from crosscut.store.user_data.changes import Changes
from crosscut.store.user_data.judgments import new_step_id
from crosscut.store.user_data.questions import Questions


class Verdicts:
    def __init__(self, database: Database, questions: Questions, changes: Changes) -> None:
        self._database, self._questions, self._changes = database, questions, changes

    def history(self, query: str | None = None) -> list[Verdict]:
        """Returns every entry, oldest first, for one query or for all."""
        where, values = ("WHERE query = ?", [query]) if query is not None else ("", [])
        rows = self._database.rows(f"SELECT * FROM verdicts {where} ORDER BY time, id", *values)
        return [Verdict(id, query, Span(video, start, end), *rest) for id, query, video, start, end, *rest in rows]

    def current(self, query: str | None = None) -> list[Verdict]:
        """Returns the verdicts that hold now, for one query or for all."""
        return [verdict for verdict in _latest(self.history(query)).values() if verdict.grade is not None]

    def record(self, question: Question | str, target: Span, assessor: str, grade: int | None) -> Verdict:
        """Gives a verdict, or withdraws one if `grade` is None, as a step of the history. A `str` is a stored id."""
        with self._database.transaction():
            query = question if isinstance(question, str) else self._questions.current_id(question)
            before = _latest(self.history(query)).get((query, target))
            if grade is None and (before is None or before.grade is None):
                raise CrosscutError(f"there is no verdict on {target} for {query}")
            if before and (before.assessor, before.grade) == (assessor, grade):
                return before
            # The entry that it replaces may have come from a machine whose clock is ahead.
            when = max(time.time_ns() // 1000, before.time + 1 if before else 0)
            verdict = Verdict(new_step_id(), query, target, assessor, grade, when)
            action = "withdraw the verdict" if grade is None else f'give the verdict "{GRADES[grade]}"'
            with self._changes.recording(f"{action} on {target} for {query}", "verdict"):
                if not isinstance(question, str):
                    self._questions.keep_judged(question)
                self._database.rows("INSERT INTO verdicts VALUES (?, ?, ?, ?, ?, ?, ?, ?)", *verdict_row(verdict))
        return verdict


def verdict_row(verdict: Verdict) -> Row:
    span = verdict.target
    return verdict.id, verdict.query, span.video, span.start, span.end, verdict.assessor, verdict.grade, verdict.time


def _latest(oldest_first: Iterable[Verdict]) -> dict[tuple[str, Span], Verdict]:
    return {(verdict.query, verdict.target): verdict for verdict in oldest_first}
