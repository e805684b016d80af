"""Picks targets from scored candidates: none overlaps another, and the recipe's rerankers have their say."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from crosscut.ranking.query import real_vectors
from crosscut.ranking.recipe import Recipe
from crosscut.ranking.scoring import summed
from crosscut.store.table import Table
from crosscut.vectors import Mask, Rows, Vectors, best_first, chunks, earliest_best, unit

_DUPLICATE = 0.9


@dataclass(frozen=True)
class Candidates:
    """Best first."""

    rows: Rows
    shares: dict[str, Vectors]


class Pick(NamedTuple):
    row: int
    score: float
    shares: dict[str, float]


def best_batches(shares: dict[str, Vectors], eligible: Mask, size: int) -> Iterator[Candidates]:
    """All the eligible rows in the end, but sorted only as far as they are asked for."""
    scores, eligible = summed(shares), eligible.copy()
    while len(rows := np.flatnonzero(eligible)):
        rows = rows[best_first(scores[rows], size)]
        yield Candidates(rows, {channel: values[rows] for channel, values in shares.items()})
        eligible[rows], size = False, size * 2


def select(model: Table, recipe: Recipe, batches: Iterable[Candidates]) -> Iterator[Pick]:
    """Lazy, so that the first k are the same however many are asked for."""
    return (_by_likeness if recipe.diversity or recipe.collapse else _in_order)(model, recipe, batches)


def _in_order(model: Table, recipe: Recipe, batches: Iterable[Candidates]) -> Iterator[Pick]:
    taken: dict[int, list[tuple[float, float]]] = defaultdict(list)
    lowest, most = np.inf, recipe.per_video or len(model)
    for batch in batches:
        spans, scores = model.table[batch.rows], np.round(summed(batch.shares).astype(float), 6)
        columns = (batch.rows, model.videos[batch.rows], spans["start"], spans["end"], scores, *batch.shares.values())
        for part in chunks(len(scores), 128):
            for row, video, start, end, score, *shares in zip(*(one[part].tolist() for one in columns), strict=True):
                own = taken[video]
                if not own or (len(own) < most and not (model.rivals and any(a < end and start < b for a, b in own))):
                    own.append((start, end))
                    lowest = min(lowest, score)
                    yield Pick(row, lowest, dict(zip(batch.shares, shares, strict=True)))


def _by_likeness(model: Table, recipe: Recipe, batches: Iterable[Candidates]) -> Iterator[Pick]:
    picked: list[int] = []
    per_video: Counter[int] = Counter()
    lowest = np.inf
    for batch in batches:
        rivals = _Rivals(model, recipe, batch)
        for row in picked:
            rivals.give_way_to(row, per_video[model.videos[row]])
        while (best := rivals.best()) is not None:
            row, plain = int(batch.rows[best]), float(rivals.plain[best])
            shares = {channel: float(values[best]) for channel, values in batch.shares.items()}
            lowest = round(min(lowest, plain - recipe.diversity * float(rivals.likeness[best])), 6)
            if recipe.diversity:
                shares["diversity"] = lowest - plain
            yield Pick(row, lowest, shares)
            picked.append(row)
            per_video[model.videos[row]] += 1
            rivals.give_way_to(row, per_video[model.videos[row]])


class _Rivals:
    """The candidates of one batch that are still in the running."""

    def __init__(self, model: Table, recipe: Recipe, batch: Candidates) -> None:
        self._model, self._recipe, self._rows = model, recipe, batch.rows
        self._videos, self._spans = model.videos[batch.rows], model.table[batch.rows]
        self._left = np.ones(len(batch.rows), bool)
        self._vectors = self._look(batch.rows)
        self.plain = summed(batch.shares)
        self.likeness = np.zeros(len(batch.rows), np.float32)  # to the most similar target so far

    def best(self) -> int | None:
        scores = np.where(self._left, self.plain - self._recipe.diversity * self.likeness, -np.inf)
        return earliest_best(scores) if self._left.any() else None

    def give_way_to(self, row: int, from_its_video: int) -> None:
        beaten = self._videos == self._model.videos[row]
        if not 0 < self._recipe.per_video <= from_its_video:
            span = self._model.table[row]
            overlapping = (self._spans["start"] < span["end"]) & (self._spans["end"] > span["start"])
            beaten &= overlapping if self._model.rivals else self._rows == row
        self._left &= ~beaten
        self.likeness = np.maximum(self.likeness, self._vectors @ self._look(np.array([row]))[0])
        if self._recipe.collapse:
            self._left &= self.likeness < _DUPLICATE

    def _look(self, rows: Rows) -> Vectors:
        return unit(np.hstack(real_vectors(self._model, rows)))
