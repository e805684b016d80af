"""Moves each embedding towards its neighbours in other videos, so that what they share counts for more."""

import hashlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import hnswlib
import numpy as np
from numpy.typing import NDArray

from crosscut.base.graph import Graph, Links, entry_nodes, walk
from crosscut.base.hnsw_files import save_hnsw
from crosscut.base.vectors import Matrix, Rows, Vectors, chunks, present_rows, unit
from crosscut.models.fusion.fit import SelectedRows

VideoHashes = NDArray[np.int64]
_Neighbours = tuple[slice | Rows, Rows, Vectors]  # some rows, each one's nearest references, and their cosines

FEWEST_SEGMENTS = 200  # below these, a segment's neighbours are just the rest of the collection
FEWEST_VIDEOS = 10
_DIMENSIONS = 256
_WHITENING = 0.1  # the power by which a direction's variance is discounted; 0.5 would equalise them
_NEIGHBOURS = 20
_COSINE_POWER = 4  # a neighbour's weight is its cosine to this power
_NEIGHBOUR_WEIGHT = 2.0  # how much the neighbours' mean counts, where the row itself counts 1
_SAMPLE = 20_000  # about this many rows are used to find the principal directions
_EXACT_UP_TO = 20_000  # more rows than this use an approximate search, since an exact one takes quadratic time
_LINKS = 16
_BUILD_BREADTH = 100
# How many rows to fetch from the graph. If too few of them are from other videos, the next number is tried.
_BREADTHS = (40, 160, 640)
# A search can get stuck in the wrong cluster. So this share, whose neighbours are the least alike, is tried again too.
_DOUBTED = 0.15
_ANCHOR_BREADTH = 160  # rows that a walk keeps for an anchor, besides as many as its own video has


def video_hashes(videos: Iterable[str]) -> VideoHashes:
    """Returns a 64-bit hash of each video's name, by which rows of the same video are recognised."""
    return np.frombuffer(b"".join(hashlib.sha256(video.encode()).digest()[:8] for video in videos), "<i8")


@dataclass(frozen=True)
class Smoother:
    """Projects embeddings with `basis`, a partly whitened PCA, and adds a weighted mean of their neighbours.

    The neighbours come from `reference`, the segments that were there at training, so adding videos changes no score.
    `owners` has the video of each of those. `links` is their graph, if they are too many to scan for each anchor.
    """

    basis: Vectors
    reference: Vectors
    owners: VideoHashes
    links: Links | None = None

    @classmethod
    def learn(cls, fused: Matrix, owners: VideoHashes) -> "Smoother | None":
        """Returns a smoother for these embeddings, or None if the collection is too small for one."""
        real = present_rows(fused)
        if real.sum() < FEWEST_SEGMENTS or len(np.unique(owners[real])) < FEWEST_VIDEOS:
            return None
        sample = fused[np.flatnonzero(real)[:: max(1, int(real.sum()) // _SAMPLE)]]
        variances, directions = np.linalg.eigh(sample.T @ sample)  # in rising order of variance
        variances, directions = variances[::-1][:_DIMENSIONS], directions[:, ::-1][:, :_DIMENSIONS]
        discount = np.maximum(variances, 1e-4 * variances[0]) ** -_WHITENING
        basis = np.ascontiguousarray(directions * discount, np.float32)
        return cls(basis, _projected(SelectedRows(fused, np.flatnonzero(real)), basis), owners[real])

    def smooth(self, fused: Matrix, owners: VideoHashes) -> Vectors:
        vectors = _projected(fused, self.basis)
        if len(vectors) <= _EXACT_UP_TO:
            return self._moved(vectors, self._exact_neighbours(vectors, owners))
        return self._moved(vectors, self._approximate_neighbours(vectors, owners, self._graph()))

    def smooth_and_link(self, fused: Matrix, owners: VideoHashes, workspace: Path) -> tuple[Vectors, "Smoother"]:
        """Smooths the rows that it learnt from. Also returns itself, with the `links` of any graph that this took."""
        if len(self.reference) <= _EXACT_UP_TO:
            return self.smooth(fused, owners), self
        graph, vectors = self._graph(), _projected(fused, self.basis)
        smoothed = self._moved(vectors, self._approximate_neighbours(vectors, owners, graph))
        save_hnsw(graph, path := workspace / "reference.hnsw")
        del graph
        return smoothed, replace(self, links=Graph(path, self.reference.shape[1]).links_by_label())

    def smooth_anchor(self, fused: Vectors, owner: VideoHashes) -> Vectors:
        """Smooths one row that somebody is waiting for. With `links`, it reads only a little of the reference."""
        if self.links is None:
            return self.smooth(fused, owner)
        vectors, entries = _projected(fused, self.basis), entry_nodes(len(self.reference))

        def score(rows: Rows) -> Vectors:
            cosines: Vectors = self.reference.take(rows, axis=0) @ vectors[0]
            return cosines

        breadth = _ANCHOR_BREADTH + int(np.count_nonzero(self.owners == owner))
        rows, cosines = walk(self.links, score, (entries, score(entries)), breadth)
        places, cosines = _top_neighbours((cosines * (self.owners[rows] != owner))[None])
        return self._moved(vectors, [(slice(1), rows[places], cosines)])

    def _moved(self, vectors: Vectors, neighbours: Iterable[_Neighbours]) -> Vectors:
        for rows, nearest, cosines in neighbours:  # the search is done with these rows, which can be overwritten
            weights = np.maximum(cosines, 0) ** _COSINE_POWER
            weights /= np.maximum(weights.sum(axis=1, keepdims=True), np.float32(1e-12))
            means = (weights[:, None] @ self.reference.take(nearest, axis=0))[:, 0]
            vectors[rows] = unit(vectors[rows] + _NEIGHBOUR_WEIGHT * means)
        return vectors

    def _exact_neighbours(self, vectors: Vectors, owners: VideoHashes) -> Iterator[_Neighbours]:
        """Yields chunks of rows, with each row's nearest references in other videos and their cosines."""
        for rows in chunks(len(vectors), max(1, min(1024, 2**24 // len(self.reference)))):  # at most 64 MiB of cosines
            cosines = vectors[rows] @ self.reference.T
            cosines[owners[rows, None] == self.owners] = 0
            yield rows, *_top_neighbours(cosines)

    def _graph(self) -> Any:
        graph = hnswlib.Index("ip", self.reference.shape[1])
        graph.init_index(len(self.reference), _LINKS, _BUILD_BREADTH)
        for rows in chunks(len(self.reference)):
            graph.add_items(self.reference[rows], np.arange(rows.start, rows.stop))
        return graph

    def _approximate_neighbours(self, vectors: Vectors, owners: VideoHashes, graph: Any) -> Iterator[_Neighbours]:
        for rows in chunks(len(vectors), 1024):
            left = np.arange(rows.start, rows.stop)
            for breadth in _BREADTHS:
                try:
                    labels, distances = graph.knn_query(vectors[left], breadth)
                except RuntimeError:  # many copies of one segment can cut the graph in two
                    break
                foreign = self.owners[labels] != owners[left, None]
                places, cosines = _top_neighbours((1 - distances) * foreign)
                likeness = cosines.sum(axis=1)
                enough = (foreign.sum(axis=1) >= _NEIGHBOURS) & (likeness >= np.quantile(likeness, _DOUBTED))
                yield left[enough], np.take_along_axis(labels.astype(np.intp), places, 1)[enough], cosines[enough]
                if not len(left := left[~enough]):
                    break
            for part, nearest, cosines in self._exact_neighbours(vectors[left], owners[left]):
                yield left[part], nearest, cosines


def _projected(fused: Matrix, basis: Vectors) -> Vectors:
    projected = np.empty((len(fused), basis.shape[1]), np.float32)
    for rows in chunks(len(fused)):
        projected[rows] = unit(fused[rows] @ basis)
    return projected


def _top_neighbours(cosines: Vectors) -> tuple[Rows, Vectors]:
    places = np.argpartition(cosines, -_NEIGHBOURS, axis=1)[:, -_NEIGHBOURS:]
    return places, np.take_along_axis(cosines, places, 1)
