"""The cosine between the query and each row's nearest caption."""

from collections.abc import Hashable

from crosscut.base.vectors import unit
from crosscut.domain.recipe import Recipe
from crosscut.ranking.channels.base import Channel, by_text_encoder
from crosscut.ranking.queries.anchor import AnchorQuery
from crosscut.ranking.queries.search import SearchQuery
from crosscut.ranking.scope import Scope, Similarities, Sources


class Captions(Channel):
    name = label = "captions"
    help = "The weight of the nearest caption."
    modality = "visual"
    search_spread = 0.15

    def for_anchor(self, query: AnchorQuery, scope: Scope) -> Similarities | None:
        """An anchor is the mean of its own captions."""
        captions = scope.sources.captions()
        _, own = captions.required().vectors(query.anchor.span)
        if not len(own):
            return None
        similarities = Similarities.of(captions.best(scope.table, unit(own.sum(axis=0))))
        return similarities if similarities.applicable.any() else None

    def for_search(self, query: SearchQuery, scope: Scope) -> Similarities | None:
        captions = scope.sources.captions()
        encoder = captions.required().encoder_id("text")
        return by_text_encoder(query, scope, encoder, lambda vector: captions.best(scope.table, vector))

    def version(self, recipe: Recipe, sources: Sources) -> Hashable:
        return sources.captions().required().version
