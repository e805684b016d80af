"""Searches the file that hnswlib saved, where it lies.

hnswlib itself reads a whole index into memory before it answers, which takes longer than the rest of a command.
"""

from pathlib import Path

import numpy as np

from crosscut.base.errors import DamagedError
from crosscut.base.strings import printable
from crosscut.base.vectors import Rows, Vectors

_HEADER = 96  # bytes; it starts with the six numbers that lay out the bottom layer, which follows it
_ENTRIES = 2048  # nodes that every search is compared with first, in place of the upper layers
_STRIDE = 96  # nodes whose links are followed at once


class Graph:
    def __init__(self, path: Path, dimensions: int) -> None:
        _, _, count, size, label_at, vector_at = np.fromfile(path, "<u8", 6).tolist()
        if (label_at - vector_at, size - label_at) != (4 * dimensions, 8):
            raise DamagedError(f"{printable(path)} is not laid out as hnswlib 0.8 does it")
        # The slots past a node's count of links hold 0 or an earlier link, so following them does no harm.
        node = [("count", "<u4"), ("links", "<u4", vector_at // 4 - 1), ("vector", "<f4", dimensions), ("label", "<u8")]
        nodes = np.asarray(np.memmap(path, np.dtype(node), "r", _HEADER, (count,)))
        self._links, self._vectors, self._labels = nodes["links"], nodes["vector"], nodes["label"]
        self._entries = np.arange(0, count, max(1, count // _ENTRIES))
        self._entry_vectors = self._vectors[self._entries]

    def nearest(self, vector: Vectors, count: int) -> tuple[Rows, Vectors]:
        """The labels and scores of the best `count` nodes found. It stops once all their links have been followed."""
        nodes, scores = self._entries, self._entry_vectors @ vector
        visited, unexpanded = np.zeros(len(self._labels), bool), np.ones(len(nodes), bool)
        visited[nodes] = True
        stride = _STRIDE // 8  # the first steps are far from the goal, and need not be broad
        while True:
            if len(nodes) > count:
                best = np.argpartition(scores, -count)[-count:]
                nodes, scores, unexpanded = nodes[best], scores[best], unexpanded[best]
            if not len(followed := np.flatnonzero(unexpanded)):
                return self._labels[nodes].astype(np.intp), scores
            if len(followed) > stride:
                followed = followed[np.argpartition(scores[followed], -stride)[-stride:]]
            unexpanded[followed], stride = False, min(2 * stride, _STRIDE)
            linked = self._links[nodes[followed]].ravel().astype(np.intp)
            new = np.sort(linked[~visited[linked]])
            new = np.concatenate([new[:1], new[1:][new[1:] > new[:-1]]])
            visited[new] = True
            nodes, scores = np.concatenate([nodes, new]), np.concatenate([scores, self._vectors[new] @ vector])
            unexpanded = np.concatenate([unexpanded, np.ones(len(new), bool)])
