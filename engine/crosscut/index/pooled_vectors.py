"""Gives any spans a vector from imported ones, whose own spans need not be the same."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from crosscut.base.vectors import Mask, Rows, Vectors, chunks, unit
from crosscut.domain.spans import Span
from crosscut.index.table import Table
from crosscut.store.vector_store import StoredVectors

Milliseconds = NDArray[np.int64]
_APART = 2**30  # milliseconds, which is more than any video lasts
_BATCH = 512  # vectors, which fit in the processor's cache
_SHORTEST = 1e-6  # a shorter mean comes from vectors that cancel each other, and has no direction


class SpanVectors:
    """One channel's stored vectors, with the means to find those of a video."""

    def __init__(self, stored: StoredVectors) -> None:
        self.stored = stored
        self._numbers = {name: number for number, name in enumerate(stored.videos)}
        videos, starts, ends = stored.spans.T
        self._bounds = videos * _APART + starts, videos * _APART + ends

    def for_table(self, table: Table) -> "Pooled":
        videos = np.array([self._numbers.get(name, -1) for name in table.names], np.int64)[table.videos]
        return self._pooled(videos, table.table["start"], table.table["end"])

    def for_spans(self, spans: Sequence[Span]) -> "Pooled":
        videos = np.array([self._numbers.get(span.video, -1) for span in spans], np.int64)
        return self._pooled(videos, np.array([span.start for span in spans]), np.array([span.end for span in spans]))

    def _pooled(self, videos: Milliseconds, start_seconds: NDArray[Any], end_seconds: NDArray[Any]) -> "Pooled":
        starts, ends = (videos * _APART + in_milliseconds(seconds) for seconds in (start_seconds, end_seconds))
        video_starts = np.unique(videos) * _APART
        _, nearby = _ranges(*np.searchsorted(self._bounds[0], (video_starts, video_starts + _APART)))
        their_starts, their_ends = (bound[nearby] for bound in self._bounds)
        rows, sources = _overlapping(starts, ends, their_starts, their_ends)
        shared = np.minimum(ends[rows], their_ends[sources]) - np.maximum(starts[rows], their_starts[sources])
        is_same = (starts[rows] == their_starts[sources]) & (ends[rows] == their_ends[sources])
        # Segments overlap each other, so a file that has a vector for each must not have its neighbours mixed in.
        kept = is_same | ~np.isin(rows, rows[is_same])
        return Pooled(self.stored.vectors, len(starts), rows[kept], nearby[sources[kept]], shared[kept])


class Pooled:
    """A vector for each of `count` spans. `covered` tells which have one.

    A span that the file has takes that vector. Any other takes the mean of those that overlap it, weighted by the time
    shared, at unit length. The means are not kept: a cosine with one is a weighted sum of cosines with stored vectors.
    """

    def __init__(self, stored: Vectors, count: int, rows: Rows, sources: Rows, shared: Milliseconds) -> None:
        self._stored, self._count = stored, count
        order = np.lexsort((sources, rows))
        self._rows, self._sources = rows[order], sources[order]
        totals = np.bincount(rows, shared, count)
        self._weights = (shared[order] / totals[self._rows]).astype(np.float32)
        self._firsts = np.searchsorted(self._rows, np.arange(count + 1))
        self.covered: Mask = totals > 0

    def cosines(self, vector: Vectors) -> Vectors:
        """Returns each span's cosine with a vector of unit length, and 0 for a span that is not covered."""
        if len(self._sources) < len(self._stored) // 4:
            products = self._stored[self._sources] @ vector
        else:
            products = (self._stored @ vector)[self._sources]
        sums = np.bincount(self._rows, products * self._weights, self._count)
        cosines: Vectors = (sums / self._lengths).astype(np.float32)
        return cosines

    def vectors(self, rows: Rows | None = None) -> Vectors:
        """Returns the vectors of these spans, or of all. One that is not covered has zeros."""
        rows = np.arange(self._count) if rows is None else rows
        found = np.empty((len(rows), self._stored.shape[1]), np.float32)
        for chunk in chunks(len(rows)):
            found[chunk] = unit(self._means(rows[chunk]))
        return found

    @cached_property
    def _lengths(self) -> Vectors:
        """The length of each mean. It is 1 where there is only one vector."""
        lengths, mixed = np.ones(self._count, np.float32), np.flatnonzero(np.diff(self._firsts) > 1)
        for chunk in chunks(len(mixed)):
            means = self._means(mixed[chunk])
            lengths[mixed[chunk]] = np.sqrt(np.einsum("ij,ij->i", means, means))
        return np.where(lengths < _SHORTEST, np.float32("inf"), lengths)

    def _means(self, rows: Rows) -> Vectors:
        """Spans with the same number of vectors are averaged together, in batches of a bounded size."""
        counts = self._firsts[rows + 1] - self._firsts[rows]
        means = np.zeros((len(rows), self._stored.shape[1]), np.float32)
        for count in np.unique(counts[counts > 0]).tolist():
            alike = np.flatnonzero(counts == count)
            for chunk in chunks(len(alike), _BATCH // count + 1):
                pairs = self._firsts[rows[alike[chunk]], None] + np.arange(count)
                means[alike[chunk]] = (self._weights[pairs][:, None] @ self._stored[self._sources[pairs]])[:, 0]
        return means


def in_milliseconds(seconds: NDArray[Any]) -> Milliseconds:
    milliseconds: Milliseconds = np.rint(seconds * 1000).astype(np.int64)
    return milliseconds


def _overlapping(
    starts: Milliseconds, ends: Milliseconds, their_starts: Milliseconds, their_ends: Milliseconds
) -> tuple[Rows, Rows]:
    """Returns the positions of every pair of spans, one from each list, that overlap. `their_starts` must be sorted.

    Of two spans that overlap, one starts inside the other. So each list is searched for starts inside the other's.
    """
    ours, theirs = _ranges(*np.searchsorted(their_starts, (starts, ends)))
    order = np.argsort(starts, kind="stable")
    earlier, later = _ranges(
        np.searchsorted(starts[order], their_starts, "right"), np.searchsorted(starts[order], their_ends)
    )
    return np.concatenate([ours, order[later]]), np.concatenate([theirs, earlier])


def _ranges(first: Rows, last: Rows) -> tuple[Rows, Rows]:
    """Returns every pair of a position `i` and a number from `first[i]` up to, but not including, `last[i]`."""
    counts = last - first
    positions = np.repeat(np.arange(len(counts)), counts)
    return positions, np.arange(len(positions)) + (first - (np.cumsum(counts) - counts))[positions]
