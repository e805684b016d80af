"""Stores judgments as an append-only log of steps. An undo is one more step, which restores the earlier state."""

import secrets
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from itertools import count
from typing import Any

from crosscut.domain.judging import Action, Judgment, Question
from crosscut.domain.spans import Span
from crosscut.store.database import Database
from crosscut.store.user_data.questions import Questions

_KEY = "query, video, start, end, assessor"
_SAME_KEY = "query = ? AND video = ? AND start = ? AND end = ? AND assessor = ?"
_STEPS_PER_READ = 200
_END_OF_TIME = 2**62  # later than any step


class Judgments:
    def __init__(self, database: Database, questions: Questions) -> None:
        self._database, self._questions = database, questions

    def history(self) -> list[Judgment]:
        """Returns every step, oldest first."""
        return self._select("SELECT * FROM judgments ORDER BY time, id")

    def current(self, query: str | None = None) -> list[Judgment]:
        """Returns the grades and notes that hold now, for one query or for all."""
        where, values = ("WHERE query = ?", [query]) if query is not None else ("", [])
        # SQLite takes the other columns from the row that max() picks.
        latest = f"SELECT *, max(time) FROM judgments {where} GROUP BY {_KEY}"
        return [step for step in self._select(latest, *values) if step.grade is not None or step.note]

    def targets(self) -> list[Span]:
        """Returns each span that has a grade or a note now, for any query."""
        latest = f"SELECT video, start, end, grade, note, max(time) FROM judgments GROUP BY {_KEY}"
        judged = f"SELECT DISTINCT video, start, end FROM ({latest}) WHERE grade NOT NULL OR note != ''"
        return [Span(*row) for row in self._database.rows(judged)]

    def grade_counts(self) -> list[tuple[str, str, int]]:
        """Returns each query and assessor, with the number of targets that have a grade now."""
        latest = f"SELECT query, assessor, grade, max(time) FROM judgments GROUP BY {_KEY}"
        return self._database.rows(
            f"SELECT query, assessor, count(*) FROM ({latest}) WHERE grade NOT NULL GROUP BY 1, 2"
        )

    def assessors(self) -> list[str]:
        """Returns everybody who has judged or marked anything, or has given a verdict."""
        everybody = " UNION ".join(f"SELECT assessor FROM {table}" for table in ("judgments", "marks", "verdicts"))
        return [name for (name,) in self._database.rows(f"{everybody} ORDER BY 1")]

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
            before = self._state_before(Judgment("", query, target, assessor, None, "", action, _END_OF_TIME))
            after = replace(
                before,
                grade=before.grade if grade is None else grade,
                note=before.note if note is None else note,
            )
            # Giving an imported grade by hand makes it the assessor's own, so that it outlasts a withdrawal.
            confirms_import = grade is not None and before.action == "import" and action != "import"
            return self._append(after, action) if after != before or confirms_import else before

    def undo(self, assessor: str) -> Judgment | None:
        """Takes back the assessor's latest step that still stands, and returns what holds instead."""
        return self._revert(assessor, "undo")

    def redo(self, assessor: str) -> Judgment | None:
        """Takes back the assessor's latest undo, unless they have judged since."""
        return self._revert(assessor, "redo")

    def next_time(self, assessor: str) -> int:
        """Returns the time for the assessor's next step, in microseconds since 1970.

        It is later than all their steps, even if the clock was set back or is another machine's.
        """
        latest: int = self._database.value("SELECT max(time) FROM judgments WHERE assessor = ?", assessor) or 0
        return max(time.time_ns() // 1000, latest + 1)

    def _revert(self, assessor: str, action: Action) -> Judgment | None:
        """Walks back through the assessor's steps, and reverses the first that no later step has cancelled."""
        with self._database.transaction():
            # Counted for each target, since steps that were moved here from another assessor lie among the others.
            cancelled, until = Counter[tuple[object, ...]](), _END_OF_TIME
            page = "SELECT * FROM judgments WHERE assessor = ? AND time < ? AND action != 'import'"
            while steps := self._select(f"{page} ORDER BY time DESC LIMIT {_STEPS_PER_READ}", assessor, until):
                for step in steps:
                    if action == "redo" and step.action == "judge":
                        return None
                    cancelled[_key(step)] += 1 if step.action == action else -1
                    if cancelled[_key(step)] < 0:
                        return self._append(self._state_before(step), action)
                until = steps[-1].time
        return None

    def _state_before(self, step: Judgment) -> Judgment:
        """Returns what held for the same query, target and assessor just before this step."""
        earlier = f"SELECT * FROM judgments WHERE {_SAME_KEY} AND time < ? ORDER BY time DESC LIMIT 1"
        return next(iter(self._select(earlier, *_key(step), step.time)), replace(step, grade=None, note=""))

    def _append(self, state: Judgment, action: Action) -> Judgment:
        step = replace(state, id=new_step_id(), action=action, time=self.next_time(state.assessor))
        self._database.rows("INSERT INTO judgments VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", *judgment_row(step))
        return step

    def _select(self, query: str, *values: object) -> list[Judgment]:
        span = cache(Span)  # many queries share their targets
        return [
            Judgment(row[0], row[1], span(row[2], row[3], row[4]), *row[5:10])
            for row in self._database.rows(query, *values)
        ]


def new_step_id() -> str:
    return next(new_step_ids())


def new_step_ids() -> Iterator[str]:
    """Yields ids that no other collection has. Ids rise with time, which keeps inserting many of them quick."""
    unique = secrets.token_hex(8)
    return (f"{nanoseconds:016x}{unique}" for nanoseconds in count(time.time_ns()))


def judgment_row(step: Judgment) -> tuple[Any, ...]:
    return step.id, *_key(step), step.grade, step.note, step.action, step.time


def _key(step: Judgment) -> tuple[object, ...]:
    return step.query, step.target.video, step.target.start, step.target.end, step.assessor
