"""Looks up some points in the graph, and lets their neighbours vote for a video and an offset in time."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from crosscut.base.vectors import Rows
from crosscut.index.reuse.graph import Labels, PointGraph, labels_of, numbers_of, place_of, videos_of
from crosscut.index.reuse.points import Points
from crosscut.index.reuse.resampling import Array
from crosscut.index.reuse.verifying import SHORTEST

_ZOOMS = (1.0, 0.75, 1.33)  # for a copy that is cropped as much as this one, more, or less
_NEIGHBOURS = 10
_LEAST_COSINE = 0.5
_OFFSETS = 2**26  # more than the offsets between any two videos, so that a video and an offset make one number


@dataclass(frozen=True)
class Proposal:
    """What is at `place` in the fingerprint `seed` may be at `other_place` in `video`, `offset` fingerprints later.

    It would be `zoom` times smaller there.
    """

    seed: int
    place: tuple[int, int]
    video: int
    offset: int
    other_place: tuple[int, int]
    zoom: float


def proposals(graph: PointGraph, video: int, points: Points) -> Iterator[Proposal]:
    """Yields one proposal for each video and offset, the likeliest first. The `points` are those of `video`."""
    vectors = np.concatenate([points.vectors(zoom) for zoom in _ZOOMS])
    labels, cosines = graph.nearest(vectors, _NEIGHBOURS)
    # These points are not in the graph yet, and footage can be repeated at once.
    own = points.for_graph()
    labels = np.hstack([labels, np.tile(labels_of(video, own), (len(vectors), 1))])
    cosines = np.hstack([cosines, vectors @ own.vectors().T])
    offsets = numbers_of(labels) - np.tile(points.numbers, len(_ZOOMS))[:, None]
    cosines[(videos_of(labels) == video) & (offsets > -SHORTEST)] = 0

    # A point that is near many others says little, so a neighbour counts by its lead over the last one.
    floors = np.sort(np.pad(cosines, ((0, 0), (0, _NEIGHBOURS)), constant_values=_LEAST_COSINE))[:, -_NEIGHBOURS, None]
    leads = (cosines - floors) / (1.02 - floors)
    queries, columns = (leads > 0).nonzero()
    order = np.argsort(-leads[queries, columns], kind="stable")
    queries, columns = queries[order], columns[order]
    labels, offsets, leads = labels[queries, columns], offsets[queries, columns], leads[queries, columns]

    for best in _elected(labels, offsets, leads):
        zoom, point = divmod(int(queries[best]), len(points))
        row, column = points.places[point]
        other, other_place = int(videos_of(labels[best])), place_of(int(labels[best]))
        yield Proposal(int(points.numbers[point]), (row, column), other, int(offsets[best]), other_place, _ZOOMS[zoom])


def _elected(labels: Labels, offsets: Labels, leads: Array) -> Rows:
    """Returns the position of the best neighbour of each video and offset, those with the most votes first.

    The neighbours come best first. An offset is passed over if the next one has more votes, since a fit covers both.
    """
    if not len(labels):
        return np.zeros(0, np.intp)
    choices, bests, chosen = np.unique(videos_of(labels) * _OFFSETS + offsets, return_index=True, return_inverse=True)
    _, points = np.unique(labels, return_inverse=True)
    _, voters = np.unique(points * len(choices) + chosen, return_index=True)  # A point votes once for an offset.
    votes = np.bincount(chosen[voters], leads[voters] ** 3)
    are_adjacent, is_beaten = np.diff(choices) == 1, np.zeros(len(choices), bool)
    is_beaten[:-1] |= are_adjacent & (votes[:-1] < votes[1:])
    is_beaten[1:] |= are_adjacent & (votes[1:] < votes[:-1])
    elected: Rows = bests[~is_beaten][np.argsort(-votes[~is_beaten], kind="stable")]
    return elected
