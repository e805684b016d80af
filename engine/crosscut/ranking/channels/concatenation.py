"""The cosine between speech and visual vectors laid end to end, with zeros for what is missing."""

import numpy as np

from crosscut.ranking.channels.base import Channel
from crosscut.ranking.channels.modalities import Speech, Visual, expands
from crosscut.ranking.queries.anchor import AnchorQuery
from crosscut.ranking.scope import Scope, Similarities


class Concatenation(Channel):
    name, label = "concat", "concatenation"
    help = "The weight of speech and pictures end to end."
    kinds = ("anchor",)
    depends_on = Visual.depends_on

    def for_anchor(self, query: AnchorQuery, scope: Scope) -> Similarities | None:
        sides = [found for side in (Speech(), Visual()) if (found := side.for_anchor(query, scope)) is not None]
        if not sides:
            return None
        # Each modality's vector has unit length, so a joined vector's squared length is the number that it has.
        has_both = expands(scope) | (scope.model.has_speech & scope.model.has_visual)
        lengths = np.sqrt(len(sides) * (np.float32(1) + has_both))
        products = np.sum([side.values for side in sides], axis=0)
        return Similarities.where(np.logical_or.reduce([side.applicable for side in sides]), products / lengths)
