"""A graph of a shard's keyframes, which finds those that fit a search without a scan of them all.

hnswlib builds it over short projections of the frames. Only its links are kept, since a search walks them with the
frames' own vectors. A shard never changes, so its graph is never extended.
"""

from collections.abc import Iterator
from pathlib import Path

import hnswlib
import numpy as np

from crosscut.base.graph import LINKED_BY, Graph, Links, entry_nodes, walk
from crosscut.base.hnsw_files import save_hnsw
from crosscut.base.packed import PackedMatrix
from crosscut.base.progress import Progress
from crosscut.base.ranges import expanded
from crosscut.base.vectors import Rows, Vectors, above_mean, chunks, highest
from crosscut.index.model import IndexedModel
from crosscut.store import shard
from crosscut.store.folder import Folder

_DIMENSIONS = 96
_LINKS = 12
_BUILD_BREADTH = 48
_SAMPLE = 20_000
# hnswlib holds a graph in memory, so more frames than this are divided between graphs, which are walked as one.
_BLOCK = 1_600_000


def write_frame_graph(folder: Folder, path: Path, progress: Progress) -> None:
    """Adds the graph to a shard that is not published yet, if it has enough frames to need one."""
    frames = PackedMatrix(shard.mapped(path / "frames.npy"))
    if len(frames) < shard.MANY_FRAMES:
        return
    progress.begin("indexing frames", len(frames))
    shape = (len(frames), 2 * _LINKS)
    shard.write_array(folder, path / shard.FRAME_LINKS, np.dtype("<u4"), shape, _links(folder, frames, progress))


def _links(folder: Folder, frames: PackedMatrix, progress: Progress) -> Iterator[Links]:
    """Yields the links of each block of frames in turn."""
    basis, blocks = _main_directions(frames), -(-len(frames) // _BLOCK)
    for block in chunks(len(frames), -(-len(frames) // blocks)):
        graph = hnswlib.Index(LINKED_BY, basis.shape[1])
        graph.init_index(block.stop - block.start, _LINKS, _BUILD_BREADTH)
        for part in chunks(block.stop - block.start):
            numbers = np.arange(part.start, part.stop) + block.start
            graph.add_items(frames[numbers] @ basis, numbers)
            frames.release_pages()
            progress.advance_to(block.start + part.stop)
        with folder.workspace() as workspace:
            save_hnsw(graph, workspace / "frames.hnsw")
            del graph
            yield Graph(workspace / "frames.hnsw", basis.shape[1]).links_by_label()


def _main_directions(frames: PackedMatrix) -> Vectors:
    sample, moments = np.arange(0, len(frames), max(len(frames) // _SAMPLE, 1)), np.zeros((frames.shape[1],) * 2)
    for part in chunks(len(sample), 1024):
        vectors = frames[sample[part]]
        moments += vectors.T @ vectors
        frames.release_pages()
    return np.ascontiguousarray(np.linalg.eigh(moments)[1][:, -_DIMENSIONS:], np.float32)


def rows_showing(model: IndexedModel, vector: Vectors, count: int) -> Rows:
    """Returns the rows of about `count` frames that fit a search's vector best. A shard without a graph is scanned."""
    found = []
    for one, first in zip(model.shards, model.first_frames, strict=False):
        own, scores = _best_frames(one, vector, model.space.visual_centre, count)
        visible = model.visible_frames.mask[own + first]
        found.append((own[visible] + first, scores[visible]))
    frames, scores = map(np.concatenate, zip(*found, strict=True))
    return _rows_with(model, model.visible_frames.renumbered(frames[highest(scores, count)]))


def _best_frames(one: shard.Shard, vector: Vectors, centre: Vectors, count: int) -> tuple[Rows, Vectors]:
    frames, both = one.matrices["frames"], np.array([vector, centre])

    def score(rows: Rows | None) -> Vectors:
        return above_mean(frames.dot(both, rows), centre)

    if one.frame_links is None:
        return np.arange(len(frames)), score(None)
    entries = entry_nodes(len(frames))
    return walk(one.frame_links, score, (entries, score(entries)), count)


def _rows_with(model: IndexedModel, frames: Rows) -> Rows:
    """Segments overlap, so a frame can belong to several."""

    def ordered_edges() -> tuple[Rows, Rows]:
        first, last = model.frame_ranges
        return np.minimum.accumulate(first[::-1])[::-1].copy(), np.maximum.accumulate(last)

    firsts, lasts = model.cache.get("ordered frame ranges", (), ordered_edges)
    return expanded(np.searchsorted(lasts, frames, "right"), np.searchsorted(firsts, frames, "right"))[1]
