"""Judgments as a history that is only ever added to. Undoing is one more step of it."""

import time
import uuid
from collections import Counter
from dataclasses import replace
from typing import Any

from crosscut.domain.judging import Action, Judgment, Question
from crosscut.domain.spans import Span
from crosscut.store.database import Database
from crosscut.store.user_data.questions import Questions

_SAME_PAIR = "query = ? AND video = ? AND start = ? AND end = ? AND assessor = ?"
_PAGE = 200


class Judgments:
    def __init__(self, database: Database, questions: Questions) -> None:
        self._database, self._questions = database, questions

    def history(self) -> list[Judgment]:
        return self._select("SELECT * FROM judgments ORDER BY time, id")

    def current(self, query: str | None = None) -> list[Judgment]:
        """What holds now, for one query or for all."""
        where, values = ("WHERE query = ?", [query]) if query is not None else ("", [])
        # SQLite takes the other columns from the row that max() picks.
        latest = f"SELECT *, max(time) FROM judgments {where} GROUP BY query, video, start, end, assessor"
        return [step for step in self._select(latest, *values) if step.grade is not None or step.note]

    def grade_counts(self) -> list[tuple[str, str, int]]:
        """Each query and assessor, with the number of targets that have a grade now."""
        latest = "SELECT query, assessor, grade, max(time) FROM judgments GROUP BY query, video, start, end, assessor"
        return self._database.rows(
            f"SELECT query, assessor, count(*) FROM ({latest}) WHERE grade NOT NULL GROUP BY 1, 2"
        )

    def assessors(self) -> list[str]:
        """Everybody who has judged or marked anything."""
        both = "SELECT assessor FROM judgments UNION SELECT assessor FROM marks ORDER BY 1"
        return [name for (name,) in self._database.rows(both)]

    def record(
        self,
        query: Question | str,
        target: Span,
        assessor: str,
        grade: int | None = None,
        note: str | None = None,
        action: Action = "judge",
    ) -> Judgment:
        """Sets the grade, the note or both; None leaves one as it is. A `str` query is a stored id."""
        with self._database.transaction():
            if not isinstance(query, str):
                query = self._questions.keep_judged(query)
            before = self._before(Judgment("", query, target, assessor, None, "", action, 2**62))
            after = replace(
                before,
                grade=before.grade if grade is None else grade,
                note=before.note if note is None else note,
            )
            return before if after == before else self._append(after, action)

    def undo(self, assessor: str) -> Judgment | None:
        """Takes back the assessor's latest step that still stands, and returns what holds instead."""
        return self._revert(assessor, "undo")

    def redo(self, assessor: str) -> Judgment | None:
        return self._revert(assessor, "redo")

    def next_time(self, assessor: str) -> int:
        """A clock that is set back, or another machine's, must not put a new step before an old one."""
        latest: int = self._database.value("SELECT max(time) FROM judgments WHERE assessor = ?", assessor) or 0
        return max(time.time_ns() // 1000, latest + 1)

    def _revert(self, assessor: str, action: Action) -> Judgment | None:
        with self._database.transaction():
            # Counted for each target, since steps that were moved here from another assessor lie among the others.
            cancelled, until = Counter[tuple[object, ...]](), 2**62
            page = "SELECT * FROM judgments WHERE assessor = ? AND time < ? AND action != 'import'"
            while steps := self._select(f"{page} ORDER BY time DESC LIMIT {_PAGE}", assessor, until):
                for step in steps:
                    if action == "redo" and step.action == "judge":
                        return None
                    cancelled[_pair(step)] += 1 if step.action == action else -1
                    if cancelled[_pair(step)] < 0:
                        return self._append(self._before(step), action)
                until = steps[-1].time
        return None

    def _before(self, step: Judgment) -> Judgment:
        earlier = f"SELECT * FROM judgments WHERE {_SAME_PAIR} AND time < ? ORDER BY time DESC LIMIT 1"
        return next(iter(self._select(earlier, *_pair(step), step.time)), replace(step, grade=None, note=""))

    def _append(self, state: Judgment, action: Action) -> Judgment:
        step = replace(state, id=new_step_id(), action=action, time=self.next_time(state.assessor))
        self._database.rows("INSERT INTO judgments VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", *judgment_row(step))
        return step

    def _select(self, query: str, *values: object) -> list[Judgment]:
        return [_judgment(row) for row in self._database.rows(query, *values)]


def new_step_id() -> str:
    return uuid.uuid4().hex


def judgment_row(step: Judgment) -> tuple[Any, ...]:
    return step.id, *_pair(step), step.grade, step.note, step.action, step.time


def _pair(step: Judgment) -> tuple[object, ...]:
    return step.query, step.target.video, step.target.start, step.target.end, step.assessor


def _judgment(row: Any) -> Judgment:
    id, query, video, start, end, assessor, grade, note, action, when = row[:10]
    return Judgment(id, query, Span(video, start, end), assessor, grade, note, action, when)
