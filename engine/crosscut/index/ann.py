"""An HNSW index that proposes candidates for the default recipe. It is a cache: the exact score decides.

The default score is one inner product between joined vectors. The index holds their projection on the
directions in which they vary most, which is much smaller and still finds the same neighbours.
"""

from pathlib import Path
from typing import Any

import hnswlib
import numpy as np
from safetensors.numpy import load, save

from crosscut.base.errors import CrosscutError
from crosscut.base.progress import Progress
from crosscut.base.vectors import Rows, Vectors, chunks
from crosscut.domain.recipe import coefficients
from crosscut.index.graph import Graph
from crosscut.index.model import INDEX_PREFIX, IndexedModel
from crosscut.models.fusion.space import Embedded
from crosscut.store.folder import Folder, new_id

_DIMENSIONS = 256
_SAMPLE = 10_000
_LINKS = 16
_BUILD_BREADTH = 100


class AnnBuilder:
    """The index, opened to be built or extended."""

    def __init__(self, model: IndexedModel, basis: Vectors, graph: Any) -> None:
        self._model, self._basis, self._graph = model, basis, graph

    @classmethod
    def load(cls, model: IndexedModel) -> "AnnBuilder":
        """hnswlib trusts its file, so the file is checked first."""
        name, basis = model.record.index, _basis(model)
        graph = hnswlib.Index("ip", basis.shape[1])
        with model.checked(f"{name}.hnsw").open("rb") as file:
            graph.load_index(_by_descriptor(file.fileno()))
        return cls(model, basis, graph)

    @classmethod
    def empty(cls, model: IndexedModel) -> "AnnBuilder":
        seed = model.learnt.settings.training.seed
        random = np.random.default_rng(seed)
        sample = _joined(model, model.embedded(np.sort(random.permutation(len(model))[:_SAMPLE])))
        basis = random.standard_normal((sample.shape[1], min(_DIMENSIONS, sample.shape[1])), np.float32)
        for _ in range(3):
            basis = np.linalg.qr(sample.T @ (sample @ basis))[0]
        graph = hnswlib.Index("ip", basis.shape[1])
        graph.init_index(len(model), _LINKS, _BUILD_BREADTH, seed)
        return cls(model, np.ascontiguousarray(basis, np.float32), graph)

    def extend(self, progress: Progress) -> None:
        """Adds the model's rows that the index does not have yet."""
        first, count = self._graph.element_count, len(self._model)
        progress.begin("indexing", count - first)
        self._graph.resize_index(count)
        for chunk in chunks(count - first):
            rows = np.arange(first + chunk.start, first + chunk.stop)
            self._graph.add_items(_joined(self._model, self._model.embedded(rows)) @ self._basis, rows)
            progress.advance_to(chunk.stop)

    def save(self, folder: Folder) -> tuple[str, list[Path]]:
        name = INDEX_PREFIX + new_id()
        basis, graph = (self._model.path / f"{name}.{suffix}" for suffix in ("safetensors", "hnsw"))
        with folder.publishing(basis) as draft:
            draft.write_bytes(save({"basis": self._basis}))
        with folder.publishing(graph) as draft, draft.open("wb") as file:
            self._graph.save_index(_by_descriptor(file.fileno()))
            if draft.stat().st_size != self._graph.index_file_size():  # hnswlib ignores failed writes
                raise CrosscutError("cannot write the index: the disk is full")
        return name, [basis, graph]


class AnnSearcher:
    """The index, opened to be searched."""

    def __init__(self, model: IndexedModel) -> None:
        self._model, self._basis = model, _basis(model)
        self._graph = Graph(model.checked(f"{model.record.index}.hnsw"), self._basis.shape[1])

    def nearest(self, vectors: Embedded, count: int) -> Rows:
        stored = self._graph.nearest(_joined(self._model, vectors)[0] @ self._basis, count)
        visible = self._model.visible_rows
        return np.sort(visible.renumbered(stored[visible.mask[stored]]))


def _basis(model: IndexedModel) -> Vectors:
    basis: Vectors = load(model.checked(f"{model.record.index}.safetensors").read_bytes())["basis"]
    return basis


def _by_descriptor(descriptor: int) -> str:
    """hnswlib takes only names that are UTF-8, and a collection may lie anywhere."""
    return f"/dev/fd/{descriptor}"


def _joined(model: IndexedModel, vectors: Embedded) -> Vectors:
    scale = coefficients(model.learnt.weights, model.learnt.spreads)
    parts = {
        "speech": vectors.speech * vectors.has_speech[:, None],
        "visual": vectors.visual * vectors.has_visual[:, None],
        "bidnn": vectors.smoothed if model.space.smoother else vectors.fused,
    }
    scaled = [np.float32(scale[channel] ** 0.5) * part for channel, part in parts.items() if channel in scale]
    # The column of zeros gives a model with no vectors at all something to index.
    return np.hstack([*scaled, np.zeros((len(vectors.fused), 1), np.float32)])
