"""Searches the file that hnswlib saved, where it lies.

hnswlib itself reads a whole index into memory before it answers, which takes longer than the rest of a command.
"""

from collections.abc import Callable
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from crosscut.base.errors import DamagedError
from crosscut.base.ranges import first_of_each
from crosscut.base.strings import printable
from crosscut.base.vectors import Rows, Vectors, chunks, highest

# Nodes are linked by their distance, although a walk scores them by products. Linked by products, short vectors get
# hardly any links, and are missed.
LINKED_BY = "l2"

_HEADER = 96  # bytes; it starts with the six numbers that lay out the bottom layer, which follows it
_ENTRIES = 2048  # nodes that every search is compared with first, in place of the upper layers
_STRIDE = 96  # nodes whose links are followed at once
_VERY_BEST = 16  # one in this many of the nodes that a walk keeps
_NARROWEST = 16  # a walk always keeps one in this many

Links = NDArray[np.uint32]  # each node's neighbours
Score = Callable[[Rows], Vectors]  # gives the score of each of some nodes or rows


class Graph:
    """The bottom layer of hnswlib's graph. `links` and `labels` have one row for each node."""

    def __init__(self, path: Path, dimensions: int) -> None:
        _, _, count, size, label_at, vector_at = np.fromfile(path, "<u8", 6).tolist()
        if (label_at - vector_at, size - label_at) != (4 * dimensions, 8):
            raise DamagedError(f"{printable(path)} is not laid out as hnswlib 0.8 does it")
        # The slots past a node's count of links hold 0 or an earlier link, so following them does no harm.
        node = [("count", "<u4"), ("links", "<u4", vector_at // 4 - 1), ("vector", "<f4", dimensions), ("label", "<u8")]
        nodes = np.asarray(np.memmap(path, np.dtype(node), "r", _HEADER, (count,)))
        self.links, self._vectors, self.labels = nodes["links"], nodes["vector"], nodes["label"]
        self._entries = entry_nodes(count)

    @cached_property
    def _entry_vectors(self) -> Vectors:
        vectors: Vectors = self._vectors[self._entries]
        return vectors

    def nearest(self, vector: Vectors, count: int) -> tuple[Rows, Vectors]:
        """The labels and scores of the best `count` nodes found, by their own vectors' products with one."""
        entries = self._entries, self._entry_vectors @ vector
        nodes, scores = walk(self.links, lambda nodes: self._vectors[nodes] @ vector, entries, count)
        return self.labels[nodes].astype(np.intp), scores

    def best(self, score: Score, count: int, rivals: Vectors) -> tuple[Rows, Vectors]:
        """The same by any score of labels. It must be one on which nodes that are linked tend to agree."""

        def of_nodes(nodes: Rows) -> Vectors:
            return score(self.labels[nodes].astype(np.intp))

        nodes, scores = walk(self.links, of_nodes, (self._entries, of_nodes(self._entries)), count, rivals)
        return self.labels[nodes].astype(np.intp), scores

    def links_by_label(self) -> Links:
        """The links between labels, in their order. With several threads, hnswlib numbers its nodes in another."""
        labels, links = self.labels.astype(np.uint32), np.empty(self.links.shape, np.uint32)
        first = labels.min()
        for part in chunks(len(labels)):
            links[labels[part] - first] = labels[self.links[part]]
        return links


def entry_nodes(count: int) -> Rows:
    """The nodes that every search starts from, in a graph of `count`."""
    return np.arange(0, count, max(1, count // _ENTRIES))


def walk(
    links: Links, score: Score, entries: tuple[Rows, Vectors], count: int, rivals: Vectors | None = None
) -> tuple[Rows, Vectors]:
    """Returns the best `count` nodes found from some scored ones. It stops once all their links have been followed.

    `rivals` are the scores of rows that were found in another way. The more of the very best they are, the fewer nodes
    can matter, and the narrower the walk becomes.
    """
    nodes, scores = entries
    visited, unexpanded = np.zeros(len(links), bool), np.ones(len(nodes), bool)
    visited[nodes] = True
    stride = _STRIDE // 8  # the first steps are far from the goal, and need not be broad
    while True:
        kept = count
        if rivals is not None:
            very_best = highest(np.concatenate([scores, rivals]), count // _VERY_BEST)
            kept = max(_VERY_BEST * int(np.count_nonzero(very_best < len(nodes))), count // _NARROWEST)
        if len(nodes) > kept:
            best = np.argpartition(scores, -kept)[-kept:]
            nodes, scores, unexpanded = nodes[best], scores[best], unexpanded[best]
        if not len(followed := np.flatnonzero(unexpanded)):
            return nodes, scores
        if len(followed) > stride:
            followed = followed[np.argpartition(scores[followed], -stride)[-stride:]]
        unexpanded[followed], stride = False, min(2 * stride, max(_STRIDE, kept // 4))
        linked = links[nodes[followed]].ravel().astype(np.intp)
        new = np.sort(linked[~visited[linked]])
        new = new[first_of_each(new)]
        visited[new] = True
        nodes, scores = np.concatenate([nodes, new]), np.concatenate([scores, score(new)])
        unexpanded = np.concatenate([unexpanded, np.ones(len(new), bool)])
