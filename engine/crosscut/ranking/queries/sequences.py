"""Scores a search of several steps, such as `a door opens -> a dog runs out`."""

from collections.abc import Callable, Sequence

import numpy as np

from crosscut.base.vectors import Vectors, range_max
from crosscut.index.model import IndexedModel
from crosscut.index.table import Moments, Table

LONGEST_GAP = 30.0  # seconds from the end of one step to the start of the next


def sequence_scores(steps: Sequence[Vectors | None], table: Table) -> Vectors | None:
    """Each row's value for the first step, averaged with the best values that follow it for the later steps.

    `steps` has one value a row for each step, with NaN where there is none. A row is long enough to serve two steps.
    Among a pool's rows, only the collection's own segments follow others, so one span never changes another's score.
    """
    if len(steps) == 1:
        return steps[0]
    starts, ends = table.bounds
    following = _following(starts, ends)
    return _chained(steps, lambda later: np.fmax(later, following(np.where(table.can_follow, later, np.nan))))


def frame_sequence_scores(steps: Sequence[Vectors | None], model: IndexedModel) -> Vectors | None:
    """The same for keyframes, each of which serves only one step."""
    return steps[0] if len(steps) == 1 else _chained(steps, _following(*model.frame_bounds))


def _following(starts: Moments, ends: Moments) -> Callable[[Vectors], Vectors]:
    """Gives each row the highest value among the later rows that start soon enough after it."""
    first, last = np.arange(len(starts)) + 1, np.searchsorted(starts, ends + LONGEST_GAP)
    return lambda values: range_max(values, first, last)


def _chained(steps: Sequence[Vectors | None], best_later: Callable[[Vectors], Vectors]) -> Vectors | None:
    if not (known := [values for values in steps if values is not None]):
        return None
    *earlier, total = (np.full_like(known[0], np.nan) if values is None else values for values in steps)
    for values in reversed(earlier):
        later = best_later(total)
        total = np.where(np.isnan(values) & np.isnan(later), values, np.nan_to_num(values) + np.nan_to_num(later))
    return total / np.float32(len(steps))
