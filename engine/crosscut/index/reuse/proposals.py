"""Looks up some points in the graph, and lets their neighbours vote for a video and an offset in time."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from crosscut.index.reuse.graph import PointGraph, labels_of, numbers_of, place_of, videos_of
from crosscut.index.reuse.points import Points
from crosscut.index.reuse.verifying import SHORTEST

_ZOOMS = (1.0, 0.75, 1.33)  # for a copy that is cropped as much as this one, more, or less
_NEIGHBOURS = 10
_LEAST_COSINE = 0.5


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
    chosen = queries[order], columns[order]

    votes: dict[tuple[int, int], float] = defaultdict(float)
    best: dict[tuple[int, int], tuple[int, int]] = {}
    voted: set[tuple[int, int]] = set()
    values = (chosen[0], labels[chosen], videos_of(labels[chosen]), offsets[chosen], leads[chosen])
    for query, label, other, offset, lead in zip(*(column.tolist() for column in values), strict=True):
        if (label, offset) not in voted:
            voted.add((label, offset))
            votes[other, offset] += lead**3
            best.setdefault((other, offset), (query, label))

    for other, offset in sorted(votes, key=votes.__getitem__, reverse=True):
        if votes[other, offset] >= max(votes.get((other, offset + step), 0) for step in (-1, 1)):
            query, label = best[other, offset]
            zoom, point = divmod(query, len(points))
            row, column = points.places[point]
            yield Proposal(int(points.numbers[point]), (row, column), other, offset, place_of(label), _ZOOMS[zoom])
