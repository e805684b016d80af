"""Compares one video with itself and with every video in the graph, and adds its points to the graph."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from crosscut.domain.reuse import FINGERPRINT_RATE, MOST_PARTNERS, Match
from crosscut.index.reuse.alignment import Alignment, bars_around
from crosscut.index.reuse.graph import PointGraph, labels_of
from crosscut.index.reuse.points import REACH, Points, points_of
from crosscut.index.reuse.proposals import Proposal, proposals
from crosscut.index.reuse.resampling import SIZE
from crosscut.index.reuse.verifying import Verified, verified
from crosscut.store.fingerprints import Fingerprints

_BLOCK = 15 * FINGERPRINT_RATE  # fingerprints that are looked up together
# Wrong proposals after which a block is left, so that its cost does not grow with the collection.
_FAILURES, _FAILURES_IN_A_SECOND = 12, 2
_SAME_OFFSET = 2.5  # fingerprints
_GAP = FINGERPRINT_RATE  # fingerprints between two matches that are joined
_LONG = 30 * FINGERPRINT_RATE  # fingerprints; a match this long is not followed again at another offset


def add_video(graph: PointGraph, video: int, fingerprints: Fingerprints, matches: list[Match]) -> None:
    """Adds the points of a video that has been compared before, and whose `matches` are known."""
    for _, points in _blocks(fingerprints):
        _add_points(graph, video, points, matches)


def _blocks(fingerprints: Fingerprints) -> Iterator[tuple[int, Points]]:
    """Yields the number at which each block ends, and its points."""
    for first in range(0, len(fingerprints), _BLOCK):
        stop = min(first + _BLOCK, len(fingerprints))
        if len(points := points_of(fingerprints, first, stop)):
            yield stop, points


def _add_points(graph: PointGraph, video: int, points: Points, matches: list[Match]) -> None:
    """Footage that has all its partners stays out, so that an ident in a thousand videos costs each the same."""
    points = points.for_graph()
    points = points.where(_partners(points.numbers, matches) < MOST_PARTNERS)
    graph.add(labels_of(video, points), points.vectors())


def _partners(numbers: NDArray[np.intp], matches: Iterable[Match]) -> NDArray[np.intp]:
    """Counts, for each of these fingerprints, the matches that a point there would describe some of."""
    firsts, lasts = np.array([(match.first, match.last) for match in matches], int).reshape(-1, 2).T
    counts: NDArray[np.intp] = ((numbers[:, None] >= firsts - REACH) & (numbers[:, None] <= lasts + REACH)).sum(axis=1)
    return counts


def _are_rivals(one: Match, other: Match) -> bool:
    """Tells whether two matches are one at two offsets, as happens when the motion is steady or repeats."""
    here = min(one.last, other.last) - max(one.first, other.first)
    there = min(one.other_last, other.other_last) - max(one.other_first, other.other_first)
    return one.video == other.video and min(here, there) > min(one.length, other.length) / 4


def _joined(one: Verified, other: Verified) -> Verified | None:
    """Returns two matches as one, if the later carries on where the earlier ends."""
    early, late = sorted((one.match, other.match), key=lambda match: match.first)
    carries_on = early.first + _GAP < late.first <= early.last + _GAP < late.last
    if not carries_on or early.video != late.video:
        return None
    if abs(early.offset_at(late.first) - late.offset_at(late.first)) > _SAME_OFFSET:
        return None
    score = (early.score * early.length + late.score * late.length) / (early.length + late.length)
    return Verified(
        replace(early, last=late.last, other_last=late.other_last, score=score), one.support + other.support
    )


class Matcher:
    """`fingerprints_of` gives those of any other video in the graph, or None if they are lost."""

    def __init__(
        self, graph: PointGraph, video: int, own: Fingerprints, fingerprints_of: Callable[[int], Fingerprints | None]
    ) -> None:
        self._graph, self._video, self._own, self._fingerprints_of = graph, video, own, fingerprints_of
        self._found: list[Verified] = []

    @property
    def _matches(self) -> list[Match]:
        return [found.match for found in self._found]

    def run(self, on_progress: Callable[[float], None]) -> list[Match]:
        """`on_progress` is given the seconds that are done."""
        for stop, points in _blocks(self._own):
            self._match_block(points)
            _add_points(self._graph, self._video, points, self._matches)
            on_progress(stop / FINGERPRINT_RATE)
        return self._matches

    def _match_block(self, points: Points) -> None:
        failures: Counter[int] = Counter()
        near = self._matches_from(int(points.numbers[0]))
        for proposal in proposals(self._graph, self._video, points):
            second = proposal.seed // FINGERPRINT_RATE
            if failures[second] == _FAILURES_IN_A_SECOND or _is_settled(proposal, near):
                continue
            other = self._own if proposal.video == self._video else self._fingerprints_of(proposal.video)
            found = verified(self._alignment(proposal, other), proposal.seed, proposal.video) if other else None
            if found and self._keep(found):
                near = self._matches_from(int(points.numbers[0]))
                continue
            failures[second] += 1
            if failures.total() == _FAILURES:
                return

    def _matches_from(self, first: int) -> list[Match]:
        return [match for match in self._matches if match.last + REACH >= first]

    def _keep(self, found: Verified) -> bool:
        """Keeps a match in place of its rivals, unless one of them is better."""
        for other in self._found:
            joined = _joined(other, found)
            if joined and not (joined.match.video == self._video and joined.match.other_last > joined.match.first):
                self._found = [kept for kept in self._found if kept is not other]
                found = joined
        rivals = [other for other in self._found if _are_rivals(other.match, found.match)]
        if any(rival.support >= found.support for rival in rivals):
            return False
        self._found = [*(other for other in self._found if other not in rivals), found]
        return True

    def _alignment(self, proposal: Proposal, other: Fingerprints) -> Alignment:
        """Returns the rough alignment that lays the proposal's two points over each other."""
        own_bars, other_bars = (
            bars_around(self._own, proposal.seed),
            bars_around(other, proposal.seed + proposal.offset),
        )
        scale = (SIZE - 2 * other_bars) / (SIZE - 2 * own_bars) / proposal.zoom
        shift = np.array(proposal.other_place) - scale * proposal.place
        return Alignment(self._own, other, proposal.offset, scale, shift, own_bars, other_bars)


def _is_settled(proposal: Proposal, matches: list[Match]) -> bool:
    """Tells whether the matches so far leave nothing for this proposal to find."""
    seed = proposal.seed
    covering = [match for match in matches if match.first - REACH <= seed <= match.last + REACH]
    for match in covering:
        is_same = abs(match.offset_at(seed) - proposal.offset) <= _SAME_OFFSET
        is_inside = match.other_first <= seed + proposal.offset <= match.other_last
        if match.video == proposal.video and (is_same or (is_inside and match.length >= _LONG)):
            return True
    return len(covering) >= MOST_PARTNERS
