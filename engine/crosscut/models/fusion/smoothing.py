"""Moves each embedding towards its neighbours in other videos, so that what they share counts for more."""

import hashlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import hnswlib
import numpy as np
from numpy.typing import NDArray

from crosscut.base.vectors import Rows, Vectors, chunks, present, unit

VideoHashes = NDArray[np.int64]

FEWEST_SEGMENTS = 200  # below these, a segment's neighbours are just the rest of the collection
FEWEST_VIDEOS = 10
_DIMENSIONS = 256
_WHITENING = 0.1  # the power by which a direction's variance is discounted; 0.5 would equalise them
_NEIGHBOURS = 20
_SHARPNESS = 4
_PULL = 2.0
_SAMPLE = 20_000
_EXACT_UP_TO = 20_000  # rows at once; comparing more with everything would take quadratic time
_SPARE = 60  # asked of the graph beyond those needed, since some are from the row's own video


def video_hashes(videos: Iterable[str]) -> VideoHashes:
    return np.frombuffer(b"".join(hashlib.sha256(video.encode()).digest()[:8] for video in videos), "<i8")


@dataclass(frozen=True)
class Smoother:
    """`reference` has the segments that were there at training, so that adding videos changes no score."""

    basis: Vectors
    reference: Vectors
    owners: VideoHashes

    @classmethod
    def learn(cls, fused: Vectors, owners: VideoHashes) -> "Smoother | None":
        real = present(fused)
        if real.sum() < FEWEST_SEGMENTS or len(np.unique(owners[real])) < FEWEST_VIDEOS:
            return None
        sample = fused[np.flatnonzero(real)[:: max(1, int(real.sum()) // _SAMPLE)]]
        variances, directions = (part[..., ::-1][..., :_DIMENSIONS] for part in np.linalg.eigh(sample.T @ sample))
        discount = np.maximum(variances, 1e-4 * variances[0]) ** -_WHITENING
        basis = np.ascontiguousarray(directions * discount, np.float32)
        return cls(basis, unit(fused @ basis)[real], owners[real])

    def smooth(self, fused: Vectors, owners: VideoHashes) -> Vectors:
        vectors = unit(fused @ self.basis)
        search = self._scanned if len(vectors) <= _EXACT_UP_TO else self._approximated
        smoothed = np.zeros_like(vectors)
        for rows, nearest, cosines in search(vectors, owners):
            weights = np.maximum(cosines, 0) ** _SHARPNESS
            weights /= np.maximum(weights.sum(axis=1, keepdims=True), np.float32(1e-12))
            smoothed[rows] = unit(vectors[rows] + _PULL * np.einsum("ik,ikd->id", weights, self.reference[nearest]))
        return smoothed

    def _scanned(self, vectors: Vectors, owners: VideoHashes) -> Iterator[tuple[slice, Rows, Vectors]]:
        for rows in chunks(len(vectors), max(1, min(1024, 2**24 // len(self.reference)))):
            cosines = vectors[rows] @ self.reference.T
            cosines[owners[rows, None] == self.owners] = 0
            yield rows, *_highest(cosines)

    def _approximated(self, vectors: Vectors, owners: VideoHashes) -> Iterator[tuple[slice, Rows, Vectors]]:
        graph = hnswlib.Index("ip", self.reference.shape[1])
        graph.init_index(len(self.reference), 12, 60)
        for rows in chunks(len(self.reference)):
            graph.add_items(self.reference[rows], np.arange(rows.start, rows.stop))
        for rows in chunks(len(vectors)):
            try:
                labels, distances = graph.knn_query(vectors[rows], _NEIGHBOURS + _SPARE)
            except RuntimeError:  # many copies of one segment can cut the graph in two
                for part, nearest, cosines in self._scanned(vectors[rows], owners[rows]):
                    yield slice(rows.start + part.start, rows.start + part.stop), nearest, cosines
                continue
            places, cosines = _highest((1 - distances) * (self.owners[labels] != owners[rows, None]))
            yield rows, np.take_along_axis(labels.astype(np.intp), places, 1), cosines


def _highest(cosines: Vectors) -> tuple[Rows, Vectors]:
    places = np.argpartition(cosines, -_NEIGHBOURS, axis=1)[:, -_NEIGHBOURS:]
    return places, np.take_along_axis(cosines, places, 1)
