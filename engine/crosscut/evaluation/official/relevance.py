"""Implements sh_eval's three ways to decide which targets of a ranking are relevant: overlap, bins and tolerance."""

from collections.abc import Iterable, Sequence
from enum import Enum, auto

from crosscut.evaluation.official.intervals import Interval, IntervalSet

BIN_SECONDS = 300
TOLERANCE_SECONDS = 15


class Relevance(Enum):
    RELEVANT = auto()
    NOT_RELEVANT = auto()
    UNJUDGED = auto()


def by_overlap(ranking: Sequence[Interval], relevant: IntervalSet, rejected: IntervalSet) -> list[Relevance]:
    """Label a target as relevant if it overlaps or touches a relevant interval."""
    return [_label(relevant.first_touching(target), rejected.first_touching(target)) for target in ranking]


def by_bin(ranking: Sequence[Interval], relevant: IntervalSet, rejected: IntervalSet) -> list[Relevance]:
    """Label each fixed bin of BIN_SECONDS that the ranking covers. There is one label per bin, not per target."""
    relevant_bins, rejected_bins = bins(relevant), bins(rejected)
    return [_label(key in relevant_bins, key in rejected_bins) for key in bins(ranking)]


def by_tolerance(ranking: Sequence[Interval], relevant: IntervalSet, rejected: IntervalSet) -> list[Relevance]:
    """Label targets by tolerance to irrelevance: the viewer gives up unless something relevant starts soon.

    A target is relevant if a relevant interval overlaps its first TOLERANCE_SECONDS and no part of the target has
    been watched. The viewer then watches to the end of that interval, and for TOLERANCE_SECONDS at least.
    """
    watched = IntervalSet()
    labels = []
    for target in ranking:
        opening = target._replace(end=target.start + TOLERANCE_SECONDS)
        found = relevant.overlapping(opening)
        is_relevant = bool(found) and not watched.overlapping(target)
        if is_relevant:
            watched.add(target._replace(end=max(opening.end, found[-1].end)))
        labels.append(_label(is_relevant, found or rejected.overlapping(target)))
    return labels


def bins(intervals: Iterable[Interval]) -> dict[tuple[str, int], None]:
    """Return the (video, bin number) of each bin covered, as a set that keeps the order of first appearance."""
    return dict.fromkeys(
        (interval.video, index)
        for interval in intervals
        for index in range(interval.start // BIN_SECONDS, (interval.end - 1) // BIN_SECONDS + 1)
    )


def _label(relevant: object, judged: object) -> Relevance:
    """Turn two results of a look-up into a label. Only whether each is true or false matters."""
    if relevant:
        return Relevance.RELEVANT
    return Relevance.NOT_RELEVANT if judged else Relevance.UNJUDGED
