"""Tells the user when a search's words are on screen or in the catalogue, but its recipe does not look there."""

from collections.abc import Iterable, Iterator

import numpy as np

from crosscut.ranking.channels.base import Channel
from crosscut.ranking.filters import filtered
from crosscut.ranking.queries.search import SearchQuery
from crosscut.ranking.scope import Scope


def unweighted_notes(query: SearchQuery, scope: Scope, channels: Iterable[Channel]) -> Iterator[str]:
    """A recipe may be older than the text. One that names a channel with the weight 0 meant it, and gets no note."""
    recipe = scope.recipe
    if recipe.weights is None:
        return
    for channel in channels:
        if channel.name in recipe.weights or channel.is_hidden(query, recipe):
            continue
        shares = channel.keyword_shares(query, scope) if channel.has_data(scope.model, scope.sources) else None
        if shares is not None and filtered(scope, np.isclose(shares, 1), []).any():
            yield (
                f"the recipe gives {channel.name} no weight, but it has these words: "
                f"set {channel.name}={channel.search_weight:g} to find them"
            )
