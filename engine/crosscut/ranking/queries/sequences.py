"""Scores a search of several steps, such as `a door opens -> a dog runs out`."""

from collections.abc import Sequence

import numpy as np

from crosscut.base.vectors import Vectors, highest_in
from crosscut.index.table import Moments

LONGEST_GAP = 30.0  # seconds from the end of one step to the start of the next


def sequence_scores(
    steps: Sequence[Vectors | None], bounds: tuple[Moments, Moments], *, same_row: bool = True
) -> Vectors | None:
    """Each row's value for the first step, averaged with the best values that follow it for the later steps.

    `steps` has one value a row for each step, with NaN where there is none. `bounds` are the rows' starts and ends.
    With `same_row`, one row can serve two steps, since a segment is long enough to hold both.
    """
    if len(steps) == 1 or all(values is None for values in steps):
        return steps[0]
    starts, ends = bounds
    first, last = np.arange(len(starts)) + (0 if same_row else 1), np.searchsorted(starts, ends + LONGEST_GAP)
    *earlier, total = (np.full(len(starts), np.nan, np.float32) if values is None else values for values in steps)
    for values in reversed(earlier):
        later = highest_in(total, first, last)
        total = np.where(np.isnan(values) & np.isnan(later), values, np.nan_to_num(values) + np.nan_to_num(later))
    return total / np.float32(len(steps))
