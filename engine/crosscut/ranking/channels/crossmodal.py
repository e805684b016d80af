"""What one side says against what the other shows, both ways."""

import numpy as np

from crosscut.base.errors import CrosscutError
from crosscut.base.vectors import Rows, Vectors
from crosscut.index.model import IndexedModel
from crosscut.models.fusion.alignment import split_said
from crosscut.ranking.channels.base import Channel
from crosscut.ranking.crossmodal_notes import why_unaligned
from crosscut.ranking.queries.anchor import AnchorQuery
from crosscut.ranking.scope import Scope, Similarities


class Crossmodal(Channel):
    """The mean over the ways that the anchor allows. A way for which the target lacks the modality counts as 0."""

    name = label = "crossmodal"
    help = "The weight of what one side says against what the other shows."
    kinds = ("anchor",)
    indexed = True
    always_fitted = True

    def for_anchor(self, query: AnchorQuery, scope: Scope) -> Similarities | None:
        model, own = scope.model, query.vectors
        if not model.space.alignment:
            if [name for name, weight in (scope.recipe.weights or {}).items() if weight] == [self.name]:
                raise CrosscutError(why_unaligned(model))
            return None
        ways, applicable = [], np.zeros(len(scope), bool)
        if own.said.any():
            ways.append(against_pictures(model, own.said[0], scope.rows))
            applicable |= scope.of(model.has_visual)
        if own.has_visual[0]:
            ways.append(against_speech(model, own.shown[0], scope.rows))
            applicable |= scope.of(model.has_speech)
        return Similarities.where(applicable, np.mean(ways, axis=0)) if ways else None


def against_pictures(model: IndexedModel, said: Vectors, rows: Rows | None = None) -> Vectors:
    """Returns the score of some words against each row's pictures, which is 0 where it has none."""
    for_picture, for_terms = split_said(said)
    terms = model.take("picture_terms", np.arange(len(model)) if rows is None else rows)
    return model.dot("visual", for_picture, rows) * terms[:, 0] + terms[:, 1:] @ for_terms


def against_speech(model: IndexedModel, shown: Vectors, rows: Rows | None = None) -> Vectors:
    """Returns the score of a picture against each row's words, which is 0 where it has none."""
    return model.dot("said", shown, rows)
