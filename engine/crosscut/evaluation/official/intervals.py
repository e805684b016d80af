"""Intervals of video in whole seconds, and sets of them that are searched by bisection."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple


class Interval(NamedTuple):
    """A graded range of one video. Unlike a Span it may have zero length, which sh_eval allows."""

    video: str
    start: int
    end: int
    grade: int = 0


class IntervalSet:
    """A set of disjoint intervals. Intervals that overlap or touch are merged, and keep the higher grade."""

    def __init__(self, intervals: Iterable[Interval] = ()) -> None:
        self._videos: defaultdict[str, list[Interval]] = defaultdict(list)
        for interval in sorted(intervals):
            self.add(interval)

    def __iter__(self) -> Iterator[Interval]:
        for intervals in self._videos.values():
            yield from intervals

    def __len__(self) -> int:
        return sum(map(len, self._videos.values()))

    def add(self, new: Interval) -> None:
        intervals, found = self._find(new)
        for old in intervals[found]:
            start, end = min(old.start, new.start), max(old.end, new.end)
            new = Interval(new.video, start, end, max(old.grade, new.grade))
        intervals[found] = [new]

    def remove(self, interval: Interval) -> None:
        """Remove an interval, which must be one of the set's merged intervals."""
        intervals, found = self._find(interval)
        del intervals[found]

    def touching(self, other: Interval) -> list[Interval]:
        """Return the intervals that overlap or touch `other`, in time order."""
        intervals, found = self._find(other)
        return intervals[found]

    def first_touching(self, other: Interval) -> Interval | None:
        intervals, found = self._find(other)
        return intervals[found.start] if found.start < found.stop else None

    def overlapping(self, other: Interval) -> list[Interval]:
        return [
            interval
            for interval in self.touching(other)
            if max(interval.start, other.start) < min(interval.end, other.end)
        ]

    def _find(self, other: Interval) -> tuple[list[Interval], slice]:
        """Return the sorted intervals of `other`'s video, and the slice of them that overlap or touch it."""
        intervals = self._videos[other.video]
        first = bisect_left(intervals, other.start, key=lambda interval: interval.end)
        return intervals, slice(first, bisect_right(intervals, other.end, key=lambda interval: interval.start))
