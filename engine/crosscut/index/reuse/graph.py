"""The hnswlib graph of the points of every video that has been compared. It is a cache, made from the fingerprints."""

from collections.abc import Collection
from pathlib import Path
from typing import Any

import hnswlib
import numpy as np
from numpy.typing import NDArray

from crosscut.base.hnsw_files import load_hnsw, save_hnsw
from crosscut.base.vectors import unit
from crosscut.index.reuse.points import WIDTH, Points
from crosscut.index.reuse.resampling import Array

Labels = NDArray[np.int64]

_LINKS = 12
_BUILD_BREADTH, _SEARCH_BREADTH = 64, 32
_VIDEO_SHIFT, _NUMBER_SHIFT, _ROW_SHIFT = 36, 12, 6  # a label packs a point's video, number, row and column


def labels_of(video: int, points: Points) -> Labels:
    rows, columns = points.places.T
    labels: Labels = video << _VIDEO_SHIFT | points.numbers << _NUMBER_SHIFT | rows << _ROW_SHIFT | columns
    return labels


def videos_of(labels: Labels) -> Labels:
    return labels >> _VIDEO_SHIFT


def numbers_of(labels: Labels) -> Labels:
    return labels % (1 << _VIDEO_SHIFT) >> _NUMBER_SHIFT


def place_of(label: int) -> tuple[int, int]:
    return divmod(label % (1 << _NUMBER_SHIFT), 1 << _ROW_SHIFT)


class PointGraph:
    """It works on one thread, since the graph would otherwise differ from run to run, and so might the results."""

    def __init__(self, path: Path | None = None) -> None:
        self._graph: Any = hnswlib.Index("ip", WIDTH)
        if path:
            load_hnsw(self._graph, path)
        else:
            self._graph.init_index(1024, _LINKS, _BUILD_BREADTH)
        self._graph.set_ef(_SEARCH_BREADTH)
        self._graph.set_num_threads(1)

    def __len__(self) -> int:
        return int(self._graph.element_count)

    def add(self, labels: Labels, vectors: Array) -> None:
        if (needed := len(self) + len(labels)) > self._graph.max_elements:
            self._graph.resize_index(needed + needed // 8)
        if len(labels):
            self._graph.add_items(vectors, labels)

    def nearest(self, vectors: Array, count: int) -> tuple[Labels, Array]:
        """Returns the labels of up to `count` points near each vector, and their cosines."""
        count = min(count, len(self))
        while count:
            try:
                labels, distances = self._graph.knn_query(vectors, count)
                return labels.astype(np.int64), 1 - distances
            except RuntimeError:  # hnswlib raises it if a search reaches fewer points than were asked for
                count //= 2
        return np.zeros((len(vectors), 0), np.int64), np.zeros((len(vectors), 0), np.float32)

    def erase(self, videos: Collection[int]) -> None:
        """Hides the points of these videos. hnswlib would keep their vectors, so they are first replaced by noise."""
        labels = np.array(self._graph.get_ids_list(), np.int64)
        labels = np.sort(labels[np.isin(videos_of(labels), list(videos))])
        if len(labels):
            noise = np.random.default_rng(0).standard_normal((len(labels), WIDTH), np.float32)
            self._graph.add_items(unit(noise), labels)
        for label in labels.tolist():
            self._graph.mark_deleted(label)

    def save(self, path: Path) -> None:
        save_hnsw(self._graph, path)
