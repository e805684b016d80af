"""The cosine between the BiDNN's joint embeddings, or between one half of each."""

import numpy as np

from crosscut.base.vectors import (
    Vectors,
    chunks,
    unit,
)
from crosscut.domain.analysis import Modality
from crosscut.domain.recipe import Recipe
from crosscut.index.model import IndexedModel
from crosscut.models.fusion.space import without_translation
from crosscut.ranking.channels.base import Channel
from crosscut.ranking.channels.modalities import applicable_rows
from crosscut.ranking.queries.anchor import AnchorQuery
from crosscut.ranking.scope import Scope, Similarities


class Bidnn(Channel):
    name, label = "bidnn", "BiDNN"
    help = "The weight of the joint embedding."
    kinds = ("anchor",)
    depends_on = ("missing", "smooth")
    indexed = True
    always_fitted = True

    def for_anchor(self, query: AnchorQuery, scope: Scope) -> Similarities | None:
        model = scope.model
        if (applicable := applicable_rows(query, scope, "speech", translated=True)) is None:
            return None
        if model.space.has_halves and not _translates(scope.recipe):
            return Similarities.where(applicable, _without_translations(query, model, scope.recipe.missing == "double"))
        matrix = "smoothed" if scope.recipe.smooth and model.space.smoother else "fused"
        return Similarities.where(applicable, model.dot(matrix, getattr(query.vectors, matrix)[0], scope.rows))


class BidnnHalf(Channel):
    kinds = ("anchor",)
    depends_on = ("missing",)

    def __init__(self, half: Modality) -> None:
        self._half = half
        self.name, self.label = f"bidnn_{half}", f" {half} half"
        self.help = f"The weight of the BiDNN's {half} half."

    def for_anchor(self, query: AnchorQuery, scope: Scope) -> Similarities | None:
        model, fused = scope.model, query.vectors.fused[0]
        applicable = applicable_rows(query, scope, self._half, translated=_translates(scope.recipe))
        if applicable is None or not model.space.has_halves:
            return None
        if self._half == "speech":
            columns, lengths = slice(0, len(fused) // 2), model.speech_half_lengths
        else:  # a whole vector has unit length
            columns, lengths = slice(len(fused) // 2, None), np.sqrt(np.maximum(1 - model.speech_half_lengths**2, 0))
        half = np.zeros_like(fused)
        half[columns] = unit(fused[columns])
        products = model.dot("fused", half)
        return Similarities.where(applicable, np.asarray(products / np.maximum(lengths, 1e-6), np.float32))


def _translates(recipe: Recipe) -> bool:
    return recipe.missing in ("translate", "expand")


def _without_translations(query: AnchorQuery, model: IndexedModel, double: bool) -> Vectors:
    """Stored embeddings have a missing modality translated, so the rows that lack one are embedded again."""
    own = query.vectors
    vector = without_translation(own.fused, own.has_speech, own.has_visual, double)[0]
    cosines, incomplete = model.dot("fused", vector), np.flatnonzero(model.has_speech != model.has_visual)
    for rows in (incomplete[chunk] for chunk in chunks(len(incomplete))):
        fused = without_translation(model.take("fused", rows), model.has_speech[rows], model.has_visual[rows], double)
        cosines[rows] = fused @ vector
    return cosines
