"""Picks targets from scored rows: overlaps are suppressed, and the recipe can ask for variety."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

import numpy as np

from crosscut.base.vectors import Mask, Rows, Vectors, best_first, chunks, earliest_best, unit
from crosscut.domain.hits import Hit
from crosscut.domain.recipe import Recipe
from crosscut.domain.segments import Segment
from crosscut.domain.spans import Span
from crosscut.index.table import Table
from crosscut.ranking.scoring import Shares, summed
from crosscut.ranking.vectors import real_vectors

FOUND_LATE = "found_late"  # the share that lowers a row which the index missed to its place in the list
_ROUNDING = 1e-5  # scores can rise by less than this among rows that tie
_DUPLICATE = 0.9  # the cosine from which `collapse` takes two targets for copies


@dataclass(frozen=True)
class Batch:
    """Some of a table's rows, with the shares of their scores and, if that is known, which of them are strong.

    After `most` targets from this batch, the next one takes over. That may have the same rows again.
    """

    rows: Rows
    shares: Shares
    strong: Mask | None = None
    most: int | None = None


class _Pick(NamedTuple):
    row: int
    score: float
    shares: dict[str, float]
    batch: Batch
    position: int

    @property
    def is_strong(self) -> bool:
        return self.batch.strong is not None and bool(self.batch.strong[self.position])


def best_batches(shares: Shares, eligible: Mask, size: int) -> Iterator[Batch]:
    """All the eligible rows, best first, in batches that double in size. Only those that are asked for are sorted."""
    scores, left = summed(shares), eligible.copy()
    while len(rows := np.flatnonzero(left)):
        rows = rows[best_first(scores[rows], size)]
        yield Batch(rows, {name: values[rows] for name, values in shares.items()})
        left[rows], size = False, size * 2


def select(
    table: Table,
    recipe: Recipe,
    batches: Iterable[Batch],
    k: int,
    stays: Callable[[int], bool] | None = None,
    spans_only: bool = False,
) -> list[Hit]:
    """The first `k` targets. They are picked one by one, so they are the same however many are asked for.

    `stays` is given the row of each pick in turn, and can leave it out. With `spans_only`, no words are read.
    """
    pick = _by_marginal_relevance if recipe.diversity or recipe.collapse else _by_score
    kept = (one for one in pick(table, recipe, batches) if stays is None or stays(one.row))
    picks = list(islice(kept, min(k, len(table))))
    rows = [one.row for one in picks]
    segments = list(map(_without_words, table.spans(rows))) if spans_only else table.segments(rows)
    return [
        Hit(segment, rank, one.score, one.shares, table.id(one.row), "strong" if one.is_strong else "weak")
        for rank, (one, segment) in enumerate(zip(picks, segments, strict=True), 1)
    ]


def _without_words(span: Span) -> Segment:
    return Segment(span, "", "", "absent", "absent")


def _by_score(table: Table, recipe: Recipe, batches: Iterable[Batch]) -> Iterator[_Pick]:
    taken: dict[int, list[tuple[float, float]]] = defaultdict(list)  # the times of each video's targets so far
    most = recipe.per_video or len(table)
    lowest = np.inf  # a row that the index missed can come late, and scores must not rise again

    def picks_from(batch: Batch) -> Iterator[_Pick]:
        nonlocal lowest
        times, scores = table.table[batch.rows], np.round(summed(batch.shares).astype(float), 6)
        columns = (batch.rows, table.videos[batch.rows], times["start"], times["end"], scores, *batch.shares.values())
        for part in chunks(len(scores), 128):
            values = zip(*(one[part].tolist() for one in columns), strict=True)
            for position, (row, video, start, end, score, *shares) in enumerate(values, part.start):
                own = taken[video]
                if own and (len(own) >= most or (table.suppress_overlaps and _overlaps(own, start, end))):
                    continue
                own.append((start, end))
                lowest, parts = min(lowest, score), dict(zip(batch.shares, shares, strict=True))
                if score - lowest > _ROUNDING:
                    parts[FOUND_LATE] = lowest - score
                yield _Pick(row, lowest, parts, batch, position)

    for batch in batches:
        yield from islice(picks_from(batch), batch.most)


def _overlaps(taken: list[tuple[float, float]], start: float, end: float) -> bool:
    return any(other_start < end and start < other_end for other_start, other_end in taken)


def _by_marginal_relevance(table: Table, recipe: Recipe, batches: Iterable[Batch]) -> Iterator[_Pick]:
    """Each row loses a share of its cosine with the most similar target that is already picked."""
    picked: list[int] = []
    per_video: Counter[int] = Counter()
    lowest = np.inf
    for batch in batches:
        remaining = _Remaining(table, recipe, batch)
        for row in picked:
            remaining.after_picking(row, per_video[table.videos[row]])
        before = len(picked)
        while len(picked) - before != batch.most and (best := remaining.best()) is not None:
            row, score = int(batch.rows[best]), float(remaining.scores[best])
            shares = {name: float(values[best]) for name, values in batch.shares.items()}
            lowest = round(min(lowest, score - recipe.diversity * float(remaining.redundancy[best])), 6)
            if recipe.diversity or score - lowest > _ROUNDING:
                shares["diversity" if recipe.diversity else FOUND_LATE] = lowest - score
            yield _Pick(row, lowest, shares, batch, best)
            picked.append(row)
            per_video[table.videos[row]] += 1
            remaining.after_picking(row, per_video[table.videos[row]])


class _Remaining:
    """The rows of one batch that can still be picked."""

    def __init__(self, table: Table, recipe: Recipe, batch: Batch) -> None:
        self._table, self._recipe, self._rows = table, recipe, batch.rows
        self._videos, self._times = table.videos[batch.rows], table.table[batch.rows]
        self._left = np.ones(len(batch.rows), bool)
        self._vectors = self._joined_vectors(batch.rows)
        self.scores = summed(batch.shares)
        self.redundancy = np.zeros(len(batch.rows), np.float32)  # the highest cosine with a target so far

    def best(self) -> int | None:
        scores = np.where(self._left, self.scores - self._recipe.diversity * self.redundancy, -np.inf)
        return earliest_best(scores) if self._left.any() else None

    def after_picking(self, row: int, picked_from_its_video: int) -> None:
        dropped = self._videos == self._table.videos[row]
        if not 0 < self._recipe.per_video <= picked_from_its_video:
            times = self._table.table[row]
            overlapping = (self._times["start"] < times["end"]) & (self._times["end"] > times["start"])
            dropped &= overlapping if self._table.suppress_overlaps else self._rows == row
        self._left &= ~dropped
        self.redundancy = np.maximum(self.redundancy, self._vectors @ self._joined_vectors(np.array([row]))[0])
        if self._recipe.collapse:
            self._left &= self.redundancy < _DUPLICATE

    def _joined_vectors(self, rows: Rows) -> Vectors:
        return unit(np.hstack(real_vectors(self._table, rows)))
