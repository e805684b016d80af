"""Operations on arrays of whole numbers that would otherwise need a loop."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from crosscut.base.vectors import Mask, Rows

Integers = NDArray[np.integer[Any]]


def expanded(firsts: Integers, lasts: Integers) -> tuple[Rows, Rows]:
    """Lists the members of every `range(firsts[i], lasts[i])`. Returns each member's `i`, and the member."""
    counts = np.maximum(lasts - firsts, 0)
    owners = np.repeat(np.arange(len(counts)), counts)
    return owners, np.arange(len(owners)) + (firsts - (np.cumsum(counts) - counts))[owners]


def offsets_of(counts: Integers) -> Rows:
    """Returns where each of some consecutive groups starts, and then where the last one ends."""
    return np.concatenate([[0], np.cumsum(counts, dtype=np.intp)])


def first_of_each(*keys: Integers) -> Mask:
    """Marks the first of each group of equal neighbours. With several arrays, neighbours must be equal in them all."""
    first = np.ones(len(keys[0]), bool)
    first[1:] = np.logical_or.reduce([key[1:] != key[:-1] for key in keys])
    return first


def counted_values(values: Integers) -> tuple[Integers, Rows]:
    """Returns the distinct values in order, and how often each occurs."""
    ordered = np.sort(values)
    firsts = np.flatnonzero(first_of_each(ordered))
    return ordered[firsts], np.diff(firsts, append=len(ordered))
