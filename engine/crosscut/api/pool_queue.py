"""Works out which of a pool's targets one assessor is offered, and in which order."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

import numpy as np

from crosscut.base import serial
from crosscut.domain.judging import UNSURE, Question
from crosscut.domain.spans import Span
from crosscut.evaluation.deciding import Contest, Standing
from crosscut.evaluation.grades import QueryGrades, merged_grades
from crosscut.evaluation.twins import without_twins
from crosscut.formats.backup import PooledTarget, SavedPool

if TYPE_CHECKING:
    from crosscut.api.collection import Collection


class PoolQueue:
    """One assessor's way through a pool. It reads all the grades once, and after that one query's at a time.

    `targets` has the targets to judge by each query's id, in the order in which they are offered. It leaves out
    whatever is not in the collection's videos, and the `twins` targets that inherit a grade from a nearly equal one.
    """

    def __init__(self, collection: "Collection", pool: SavedPool, assessor: str) -> None:
        self._collection, self._assessor = collection, assessor
        self._questions = {one.id: one for one in collection.queries.all() if one.id in pool.targets}
        grades, own = self._read_grades()
        pooled = self._held_targets(pool)
        offered = {
            id: without_twins(targets, grades.get(id, ()), {span for span, one in targets.items() if one.apart})
            for id, targets in pooled.items()
        }
        self.twins = sum(len(pooled[id]) - len(offered[id]) for id in pooled)
        self._contest = None
        if len(pool.deciding) == 2:
            self._contest = Contest(pool.deciding, pool.cutoff, _tops(pooled), offered, grades)

        self._order = self._in_order(offered)
        self._positions: dict[str, dict[Span, int]] = {id: {} for id in offered if offered[id]}
        for position, (id, target) in enumerate(self._order):
            self._positions[id][target] = position
        self.targets = {id: list(positions) for id, positions in self._positions.items()}
        self._waiting = np.array([(id, target) not in own for id, target in self._order], bool)

    @property
    def is_deciding(self) -> bool:
        return self._contest is not None

    def next_target(self, skipping: tuple[str, Span] | None = None) -> tuple[Question, Span] | None:
        """Returns the first target that the assessor has not graded, with its anchor or topic, or None if none is left.

        `skipping` is a query's id and a target. If that target is ungraded, the next one after it is returned.
        """
        waiting = np.flatnonzero(self._waiting)
        if not len(waiting):
            return None
        skipped = self._positions.get(skipping[0], {}).get(skipping[1]) if skipping else None
        after = np.searchsorted(waiting, skipped, "right") if skipped is not None and self._waiting[skipped] else 0
        id, target = self._order[waiting[after % len(waiting)]]
        return self._questions[id], target

    def refresh(self, query: str) -> None:
        """Reads the grades of one anchor's or topic's id again. Call it after judging."""
        grades, own = self._read_grades(query)
        for target, position in self._positions.get(query, {}).items():
            self._waiting[position] = (query, target) not in own
        if self._contest:
            self._contest.record(query, grades.get(query, {}))

    def standing(self) -> Standing | None:
        """Tells how far everybody's grades have decided between the pool's two systems. None if it decides nothing."""
        return self._contest.standing() if self._contest else None

    def _held_targets(self, pool: SavedPool) -> dict[str, dict[Span, PooledTarget]]:
        """Returns each query's targets that lie in the collection's videos."""
        pooled = {id: {target.span: target for target in pool.targets[id]} for id in self._questions}
        # Asking about each span is slow, and a video that holds its last target holds them all.
        holds = self._collection.videos.holds
        spans = sorted((span for targets in pooled.values() for span in targets), key=lambda span: span.start)
        last_of_video = {span.video: span for span in spans}
        whole = {video for video, last in last_of_video.items() if holds(last)}
        return {
            id: {span: target for span, target in targets.items() if span.video in whole or holds(span)}
            for id, targets in pooled.items()
        }

    def _read_grades(self, query: str | None = None) -> tuple[dict[str, QueryGrades], set[tuple[str, Span]]]:
        """Returns the merged grades, with UNSURE for a target that has only that, and the assessor's graded targets."""
        judgments = [one for one in self._collection.judgments(query) if one.grade is not None]
        grades = defaultdict[str, dict[Span, int]](dict)
        grades.update(merged_grades(judgments, self._collection.grading.verdicts(query)))
        for judgment in judgments:
            grades[judgment.query].setdefault(judgment.target, UNSURE)
        return dict(grades), {(one.query, one.target) for one in judgments if one.assessor == self._assessor}

    def _in_order(self, offered: Mapping[str, list[Span]]) -> list[tuple[str, Span]]:
        """The blocks that decide come first, and then each query's other targets. Each group is shuffled."""
        left, order = {id: set(targets) for id, targets in offered.items()}, []
        blocks = self._contest.blocks() if self._contest else []
        for id, targets in [*blocks, *offered.items()]:
            group = left[id].intersection(targets)
            left[id] -= group
            order += [(id, target) for target in shuffled(group, id, self._assessor)]
        return order


def shuffled(spans: Iterable[Span], anchor: str, assessor: str) -> list[Span]:
    """An order that says nothing of any ranking, and is the same each time for one assessor."""
    return sorted(spans, key=lambda span: hashlib.sha256(serial.dump([assessor, anchor, span])).digest())


def _tops(pooled: Mapping[str, Mapping[Span, PooledTarget]]) -> dict[str, tuple[list[Span], list[Span]]]:
    """Returns the two deciding systems' targets, for each query that either ranked."""
    tops = {}
    for id, targets in pooled.items():
        first, second = ([span for span, target in targets.items() if target.ranks[side]] for side in (0, 1))
        if first or second:
            tops[id] = first, second
    return tops
