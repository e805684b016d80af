"""Chooses the few rows of a large collection that are worth an exact score, where the recipe allows that."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from crosscut.base.errors import DamagedError
from crosscut.base.ranges import counted_values
from crosscut.base.vectors import Rows, Vectors, highest
from crosscut.domain.recipe import Recipe, coefficients
from crosscut.index.ann import AnnSearcher
from crosscut.index.model import IndexedModel
from crosscut.ranking.filters import FILTERS, filtered
from crosscut.ranking.queries.anchor import AnchorQuery
from crosscut.ranking.queries.base import Query
from crosscut.ranking.queries.search import SearchQuery
from crosscut.ranking.registry import Registry
from crosscut.ranking.scoring import Scorer

CANDIDATES = 400  # rows that the index proposes for an anchor, and the most that any ranking takes from it
_SCAN_UP_TO = 10  # times the candidates; on a smaller collection, a scan is quicker than the index

# These are multiples of the candidates too. A text lies outside the cloud of segments, so its walk must be broader.
_SEARCH_SCANS_UP_TO = 25
_SEARCH_BREADTH = 4
_SEARCH_PROPOSALS = 3

NO_ROWS = np.zeros(0, np.intp)


@dataclass(frozen=True)
class Proposal:
    """Rows to score, in the table's order. Only the best `trusted` of them are likely to be the best of all.

    `trusted` is None if no other row could be a target.
    """

    rows: Rows
    trusted: int | None


class Candidates:
    def __init__(self, model: IndexedModel, registry: Registry, count: int) -> None:
        self._model, self._registry, self._count = model, registry, count

    def propose(self, scorer: Scorer, notes: list[str]) -> Proposal | None:
        """Returns None if every row must be scanned. The scorer has no rows yet, and gives the channels' weights."""
        if scorer.provisional or not any(channel.indexed for channel in scorer.channels):
            return None
        if isinstance(self._index, DamagedError):
            notes.append(f"scanned every segment, because {self._index}")
            return None
        if isinstance(scorer.query, AnchorQuery):
            return self._for_anchor(scorer.query, scorer, self._index)
        assert isinstance(scorer.query, SearchQuery)
        return self._for_search(scorer.query, scorer, self._index)

    def can_serve(self, query: Query, recipe: Recipe) -> bool:
        """Tells whether every part of the recipe allows the index, and the collection is large enough to need it."""
        registry, weights = self._registry, self._registry.weights(recipe, query.kind, self._model)
        controls = registry.changed_controls(recipe)
        if isinstance(query, AnchorQuery):  # the graph's own vectors hold the score for the usual weights only
            suits = recipe.weights is None or weights == registry.usual_weights(query.kind, self._model)
            suits &= len(self._model) > _SCAN_UP_TO * self._count_for(query)
        else:
            suits = not query.is_sequence and len(self._model) > _SEARCH_SCANS_UP_TO * self._count
            controls = [control for control in controls if not any(control in one.controls for one in FILTERS)]
        return (
            suits
            and all(registry.channels[name].indexed or registry.channels[name].proposes for name in weights)
            and all(control.allows_index(recipe.value(control)) for control in controls)
            and all(reranker.indexed for reranker in registry.rerankers_of(recipe, query.kind))
        )

    def _count_for(self, query: AnchorQuery) -> int:
        own = self._model.rows_of(query.anchor.span.video)
        return int(self._count + own.stop - own.start)  # the anchor's own video is likely to come first

    def _for_anchor(self, query: AnchorQuery, scorer: Scorer, index: AnnSearcher) -> Proposal:
        count = self._count_for(query)
        found = [index.nearest(query.vectors, count)]
        if (known := _known_shares(scorer)) is not None:
            found.append(highest(known, count, above=0))
        return Proposal(_united(found), self._count)

    def _for_search(self, query: SearchQuery, scorer: Scorer, index: AnnSearcher) -> Proposal | None:
        """The graph is walked by an estimate of the search's own score, so any weights will do."""
        if not any(channel.slow_to_scan for channel in scorer.channels):
            return None
        scope, count = scorer.scope.only(None), self._count
        allowed = filtered(scope, query.eligible(scope, np.ones(len(scope), bool), []), [])
        if (left := int(np.count_nonzero(allowed))) <= _SEARCH_SCANS_UP_TO * count:
            return Proposal(np.flatnonzero(allowed), None)
        if 2 * left < len(scope):  # a walk would meet too few of them
            return None
        count = count * len(scope) // left
        factors, known = coefficients(scorer.weights, scorer.spreads), _known_shares(scorer)
        indexed = [channel for channel in scorer.channels if channel.indexed]

        listed = NO_ROWS if known is None else highest(known, _SEARCH_PROPOSALS * count, above=0)

        def estimate(rows: Rows) -> Vectors:
            scores = np.zeros(len(rows), np.float32) if known is None else known[rows]
            for channel in indexed:
                scores += np.float32(factors[channel.name]) * channel.estimate(query, scope.only(rows))
            return scores

        rivals = estimate(listed)
        if known is not None:
            known[listed] = 0  # or the walk would spend its breadth on finding these again
        walked = index.best(estimate, _SEARCH_BREADTH * count, rivals)
        # Where the words decide, the walk is short, and few frames can matter either.
        found = [walked, listed[highest(rivals, count)]]
        found += [channel.underestimated(query, scope, len(walked)) for channel in indexed]
        return Proposal(_united(found), self._count)

    @cached_property
    def _index(self) -> AnnSearcher | DamagedError:
        try:
            return AnnSearcher(self._model)
        except DamagedError as error:
            return error


def _known_shares(scorer: Scorer) -> Vectors | None:
    """The part of every row's score that comes from the channels which score them all, such as the keywords."""
    factors, total = coefficients(scorer.weights, scorer.spreads), None
    for channel in scorer.channels:
        if not channel.indexed and (similarities := scorer.of_every_row(channel)):
            share = np.float32(factors[channel.name]) * similarities.values
            total = share if total is None else total + share
    return total


def _united(lists: list[Rows]) -> Rows:
    return counted_values(np.concatenate(lists))[0].astype(np.intp)
