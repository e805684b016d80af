"""Finds nDCG's ideal: the best list that a ranking could be, given that its targets may not overlap."""

import math
from bisect import bisect_right
from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby

from crosscut.domain.spans import Span

SHARED_FRAME = 0.1  # seconds; neighbouring shots of a reference may share a frame, which is not taken for an overlap
_MOST_LISTS = 200  # a bound on the search, which only a scale of many grades can reach

Gains = tuple[int, ...]  # the grades of a list's targets, highest first


def dcg(gains: Iterable[int]) -> float:
    """Returns the discounted cumulative gain of gains that are in rank order."""
    return sum(gain / math.log2(rank + 1) for rank, gain in enumerate(gains, 1))


def highest(gains: Iterable[int], depth: int) -> Gains:
    return tuple(sorted(gains, reverse=True)[:depth])


def best_without_overlaps(relevant: Mapping[Span, int], depth: int) -> Gains:
    """Returns the gains of the list with the highest DCG in which no two spans overlap.

    Taking the best span first is not enough, since it may stand in the way of two that are worth more together.
    """
    upper_bound = highest(relevant.values(), depth)
    if _picked_greedily(relevant, depth) == upper_bound:
        return upper_bound
    lists: list[Gains] = [()]
    for _, spans in groupby(sorted(relevant, key=lambda span: (span.video, span.end)), lambda span: span.video):
        lists = _extended(lists, list(spans), relevant, depth)
    return max(lists, key=dcg)


def _picked_greedily(relevant: Mapping[Span, int], depth: int) -> Gains:
    picked: list[Span] = []
    for span in sorted(relevant, key=lambda span: (-relevant[span], span.end)):
        if all(span.overlap(other) <= SHARED_FRAME for other in picked):
            picked.append(span)
            if len(picked) == depth:
                break
    return tuple(relevant[span] for span in picked)


def _extended(lists: list[Gains], spans: Sequence[Span], relevant: Mapping[Span, int], depth: int) -> list[Gains]:
    """Adds one video's spans, which are in order of their ends, to the lists that are best so far.

    This is weighted interval scheduling. What a span adds depends on the rank that it ends up at, so each step keeps
    every list that no other beats at all ranks.
    """
    ends = [span.end for span in spans]
    using_first = [lists]  # at position n, the best lists that draw on the first n spans
    for count, span in enumerate(spans):
        before = using_first[bisect_right(ends, span.start + SHARED_FRAME, hi=count)]
        with_span = [highest((*gains, relevant[span]), depth) for gains in before]
        using_first.append(_unbeaten([*using_first[-1], *with_span]))
    return using_first[-1]


def _unbeaten(lists: Iterable[Gains]) -> list[Gains]:
    kept: list[Gains] = []
    for gains in sorted(set(lists), key=dcg, reverse=True):
        if not any(len(other) >= len(gains) and all(map(int.__ge__, other, gains)) for other in kept):
            kept.append(gains)
    return kept[:_MOST_LISTS]
