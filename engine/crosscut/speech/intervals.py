"""Operations on lists of time intervals. Unless a function says otherwise, a list must be sorted and disjoint."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence

from crosscut.domain.intervals import Interval


def total(intervals: Iterable[Interval]) -> float:
    """Return the sum of the intervals' lengths."""
    return sum(end - start for start, end in intervals)


def merged(intervals: Iterable[Interval], gap: float = 0.0) -> list[Interval]:
    """Sort any intervals, and merge those that overlap or are no more than `gap` apart."""
    result: list[Interval] = []
    for start, end in sorted(intervals):
        if result and start - result[-1][1] <= gap:
            result[-1] = (result[-1][0], max(end, result[-1][1]))
        else:
            result.append((start, end))
    return result


def touching(intervals: Sequence[Interval], start: float, end: float) -> Sequence[Interval]:
    """Return, whole, the intervals that overlap `start` to `end`. Sharing only an end point does not count."""
    first = bisect_right(intervals, start, key=lambda interval: interval[1])
    return intervals[first : bisect_left(intervals, end, key=lambda interval: interval[0])]


def within(intervals: Sequence[Interval], start: float, end: float) -> list[Interval]:
    """Return the parts of the intervals that lie between `start` and `end`."""
    return [(max(a, start), min(b, end)) for a, b in touching(intervals, start, end) if start < end]


def intersection(intervals: Iterable[Interval], others: Sequence[Interval]) -> list[Interval]:
    """Return the parts of the intervals that the others cover."""
    return [part for start, end in intervals for part in within(others, start, end)]


def without(intervals: Iterable[Interval], others: Sequence[Interval]) -> list[Interval]:
    """Return the parts of the intervals that the others do not cover."""
    return [part for start, end in intervals for part in between(others, start, end)]


def between(intervals: Sequence[Interval], start: float, end: float) -> list[Interval]:
    """Return the parts of `start` to `end` that no interval covers."""
    edges = [start, *(edge for interval in within(intervals, start, end) for edge in interval), end]
    return [(a, b) for a, b in zip(edges[::2], edges[1::2], strict=True) if a < b]
