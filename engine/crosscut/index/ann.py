"""An HNSW index that proposes candidates for the default recipe. It is a cache: the exact score decides.

The default score is one inner product between joined vectors. The index holds their `Projection`, which is much
smaller and still finds the same neighbours.

hnswlib can only save a whole graph, so rows that were added since are kept in a small file of their own, and a search
scans those. They join the graph when there are many.
"""

from pathlib import Path
from typing import Any

import hnswlib
import numpy as np
from safetensors.numpy import load, save

from crosscut.base.graph import LINKED_BY, Graph, Score
from crosscut.base.hnsw_files import load_hnsw, save_hnsw
from crosscut.base.progress import Progress
from crosscut.base.vectors import Rows, Vectors, chunks, highest
from crosscut.index.model import INDEX_PREFIX, IndexedModel
from crosscut.index.projection import Projection
from crosscut.models.fusion.space import Embedded
from crosscut.store.folder import Folder, new_id

_LINKS = 16
_BUILD_BREADTH = 100
_RECENT = ".recent"  # the suffix of the file of rows that are not in the graph


class AnnBuilder:
    """The index, opened to be built or extended."""

    def __init__(self, model: IndexedModel, projection: Projection, graph: Any) -> None:
        self._model, self._projection, self._graph = model, projection, graph

    @classmethod
    def load(cls, model: IndexedModel) -> "AnnBuilder":
        """hnswlib trusts its file, so the file is checked first."""
        name, projection = model.record.index, _projection(model)
        graph = hnswlib.Index(LINKED_BY, projection.width)
        load_hnsw(graph, model.checked(f"{name}.hnsw"))
        return cls(model, projection, graph)

    @classmethod
    def empty(cls, model: IndexedModel) -> "AnnBuilder":
        projection = Projection.learn(model)
        graph = hnswlib.Index(LINKED_BY, projection.width)
        graph.init_index(len(model), _LINKS, _BUILD_BREADTH, model.learnt.settings.training.seed)
        return cls(model, projection, graph)

    def extend(self, progress: Progress, first: int = 0) -> None:
        """Adds the visible rows from the stored row `first` on. A node's label is its stored row."""
        rows = _rows_from(self._model, first)
        progress.begin("indexing", len(rows))
        self._graph.resize_index(self._graph.element_count + len(rows))
        for chunk in chunks(len(rows)):
            labels = self._model.visible_rows.original(rows[chunk])
            self._graph.add_items(_projected(self._model, rows[chunk], self._projection), labels)
            progress.advance_to(chunk.stop)

    def save(self, folder: Folder) -> tuple[str, list[Path]]:
        name = INDEX_PREFIX + new_id()
        basis, graph = (self._model.path / f"{name}.{suffix}" for suffix in ("safetensors", "hnsw"))
        with folder.publishing(basis) as draft:
            draft.write_bytes(save(self._projection.arrays()))
        with folder.publishing(graph) as draft:
            save_hnsw(self._graph, draft)
        return name, [basis, graph]


class AnnSearcher:
    """The index, opened to be searched."""

    def __init__(self, model: IndexedModel) -> None:
        self._model, self._projection = model, _projection(model)
        self._graph = Graph(model.checked(f"{model.record.index}.hnsw"), self._projection.width)
        self._scanned = [(recent["rows"], recent["vectors"])] if (recent := _read_recent(model)) else []
        if len(unpublished := _rows_from(model, model.first_rows[len(model.record.shards)])):
            stored = model.visible_rows.original(unpublished)
            self._scanned.append((stored, _projected(model, unpublished, self._projection)))

    def nearest(self, vectors: Embedded, count: int) -> Rows:
        """About `count` visible rows for an anchor, in the order of the table."""
        query = self._projection.of_anchor(self._model, vectors)
        found = [(rows, projected @ query) for rows, projected in self._scanned]
        return self._best_visible([self._graph.nearest(query, self._with_hidden(count)), *found], count)

    def best(self, score: Score, count: int, rivals: Vectors) -> Rows:
        """The same by any score on which similar segments tend to agree. `walk` explains the `rivals`."""
        visible = self._model.visible_rows

        def of_stored(rows: Rows) -> Vectors:
            scores, shown = np.full(len(rows), -np.inf, np.float32), visible.mask[rows]
            scores[shown] = score(visible.renumbered(rows[shown]))
            return scores

        found = [(rows, of_stored(rows)) for rows, _ in self._scanned]
        return self._best_visible([self._graph.best(of_stored, self._with_hidden(count), rivals), *found], count)

    def _with_hidden(self, count: int) -> int:
        return count * len(self._model.visible_rows.mask) // len(self._model)

    def _best_visible(self, found: list[tuple[Rows, Vectors]], count: int) -> Rows:
        """`found` has lists of stored rows, with their scores."""
        (stored, scores), visible = map(np.concatenate, zip(*found, strict=True)), self._model.visible_rows
        stored, scores = stored[visible.mask[stored]], scores[visible.mask[stored]]
        return np.sort(visible.renumbered(stored[highest(scores, count)]))


def rows_in_graph(model: IndexedModel) -> int:
    """How many stored rows the graph covers. They are the first ones."""
    recent = _read_recent(model)
    return int(recent["first"][0]) if recent else model.first_rows[-1]


def write_recent(model: IndexedModel, first: int, folder: Folder) -> Path:
    """Indexes the visible rows from the stored row `first` on, without touching the graph."""
    rows = _rows_from(model, first)
    arrays = {
        "first": np.array([first]),
        "rows": model.visible_rows.original(rows),
        "vectors": _projected(model, rows, _projection(model)),
    }
    with folder.publishing(path := model.path / f"{INDEX_PREFIX}{new_id()}{_RECENT}") as draft:
        draft.write_bytes(save(arrays))
    return path


def _read_recent(model: IndexedModel) -> dict[str, Any] | None:
    name = next((name for name in model.record.checksums if name.endswith(_RECENT)), None)
    return load(model.checked(name).read_bytes()) if name else None


def _rows_from(model: IndexedModel, first: int) -> Rows:
    return np.arange(np.count_nonzero(model.visible_rows.mask[:first]), len(model))


def _projected(model: IndexedModel, rows: Rows, projection: Projection) -> Vectors:
    return projection.of_targets(model, model.embedded_once(rows))


def _projection(model: IndexedModel) -> Projection:
    return Projection.from_arrays(load(model.checked(f"{model.record.index}.safetensors").read_bytes()))
