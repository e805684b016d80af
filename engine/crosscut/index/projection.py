"""The short vectors that the vector index holds, whose products approximate the default score.

That score is the product of the anchor's joined vector with the target's. The two differ only in the crossmodal
channel, where the anchor's words face the target's pictures and the reverse. So each side has a basis of its own.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from crosscut.base.vectors import Vectors, chunks, present
from crosscut.domain.recipe import coefficients
from crosscut.index.model import IndexedModel
from crosscut.models.fusion.space import Embedded

_DIMENSIONS = 256
_CROSSMODAL_DIMENSIONS = 384  # that channel is whitened, so its score is spread over more directions
_SAMPLE = 6000
_AT_ONCE = 256  # rows of the sample; reading one brings many of its neighbours into memory too
_NEGLIGIBLE = 1e-8  # of the largest squared singular value


@dataclass(frozen=True)
class Projection:
    basis: Vectors
    anchor_basis: Vectors

    @classmethod
    def learn(cls, model: IndexedModel) -> "Projection":
        """Finds the directions that best keep the scores among a sample of the model's segments."""
        random = np.random.default_rng(model.learnt.settings.training.seed)
        rows = np.sort(random.permutation(len(model))[:_SAMPLE])
        sample = [model.embedded_once(rows[part]) for part in chunks(len(rows), _AT_ONCE)]
        targets = np.vstack([_joined(model, part) for part in sample])
        anchors = np.vstack([_joined(model, part, as_anchors=True) for part in sample])
        width = min(_CROSSMODAL_DIMENSIONS if model.space.alignment else _DIMENSIONS, *targets.shape)
        # Subspace iteration on the matrix of scores, `targets @ anchors.T`, which is too large to write out.
        directions = random.standard_normal((targets.shape[1], width), np.float32)
        for _ in range(2):
            among_targets = np.linalg.qr(targets @ directions)[0]
            directions = anchors.T @ np.linalg.qr(anchors @ (targets.T @ among_targets))[0]
        scores = (targets @ directions).astype(np.float64)
        squares, rotation = np.linalg.eigh(scores.T @ scores)
        squares = np.maximum(squares, max(_NEGLIGIBLE * squares.max(), 1e-24))
        # Each side takes the root of each singular value, so that two targets' product also tells how alike they are.
        basis = directions @ rotation * squares**-0.25
        # This is the least-squares way back from a target's projection to its joined vector.
        anchor_basis = targets.T @ (scores @ rotation * squares**-0.75).astype(np.float32)
        return cls(np.ascontiguousarray(basis, np.float32), np.ascontiguousarray(anchor_basis))

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Any]) -> "Projection":
        """An index of format 1 has one basis for both sides, since its score is a sum of cosines."""
        return cls(arrays["basis"], arrays.get("anchor_basis", arrays["basis"]))

    @property
    def width(self) -> int:
        return int(self.basis.shape[1])

    def arrays(self) -> dict[str, Any]:
        return {"basis": self.basis, "anchor_basis": self.anchor_basis}

    def of_targets(self, model: IndexedModel, vectors: Embedded) -> Vectors:
        return _joined(model, vectors) @ self.basis

    def of_anchor(self, model: IndexedModel, vectors: Embedded) -> Vectors:
        projected: Vectors = _joined(model, vectors, as_anchors=True)[0] @ self.anchor_basis
        return projected


def _joined(model: IndexedModel, vectors: Embedded, as_anchors: bool = False) -> Vectors:
    """The channels' vectors end to end. The product of an anchor's and a target's is their default score."""
    scale = coefficients(model.learnt.weights, model.learnt.spreads)
    parts = {
        "speech": vectors.speech * vectors.has_speech[:, None],
        "visual": vectors.visual * vectors.has_visual[:, None],
        "bidnn": vectors.smoothed if model.space.smoother else vectors.fused,
        "subject": vectors.subject,
    }
    if "crossmodal" in scale and as_anchors:  # the score is the mean over the ways that the anchor allows
        ways = np.maximum(present(vectors.said).astype(np.float32) + vectors.has_visual, 1)
        parts["crossmodal"] = np.divide(np.hstack([vectors.shown, vectors.said]), ways[:, None], dtype=np.float32)
    elif "crossmodal" in scale:
        parts["crossmodal"] = np.hstack([vectors.said, vectors.shown])
    scaled = [np.float32(scale[channel] ** 0.5) * part for channel, part in parts.items() if channel in scale]
    # The column of zeros gives a model with no vectors at all something to index.
    return np.hstack([*scaled, np.zeros((len(vectors.fused), 1), np.float32)])
