"""The one exact score that a recipe gives each row: a weighted mean of its channels' similarities."""

from collections.abc import Hashable, Mapping
from dataclasses import replace
from functools import cached_property

import numpy as np

from crosscut.base.vectors import Mask, Rows, Vectors
from crosscut.domain.recipe import coefficients
from crosscut.index.model import IndexedModel
from crosscut.index.table import Table
from crosscut.ranking.channels.base import Channel
from crosscut.ranking.queries.anchor import AnchorQuery
from crosscut.ranking.queries.base import Query
from crosscut.ranking.queries.search import SearchQuery
from crosscut.ranking.scope import Scope, Similarities

LEFT_OUT = " is left out: "
_SAMPLE = 4096  # rows, or up to twice as many, on which the spread of vectors' similarities is measured
Shares = dict[str, Vectors]  # what each channel or reranker adds to each row's score


class Scorer:
    """Scores the rows in scope for one query.

    With `wait=False`, a channel that would be slow and is not cached is left out, and `provisional` says so.
    """

    def __init__(self, query: Query, scope: Scope, wanted: Mapping[Channel, float], wait: bool = True) -> None:
        self.query, self.scope, self._wait = query, scope, wait
        self.provisional = False
        self.channels: dict[Channel, Similarities] = {}
        self.notes: list[str] = []
        for channel in (one for one in wanted if not one.is_hidden(query, scope.recipe)):
            if similarities := self.similarities(channel):
                self.channels[channel] = similarities
            elif not self.provisional and (cause := channel.why_left_out(query, scope)):
                self.notes.append(left_out_note(channel.name, cause))
        self.weights = {channel.name: wanted[channel] for channel in self.channels}
        self.spreads = {channel.name: self._spread(channel) for channel in self.channels}

    @property
    def deviation_in_score(self) -> float:
        """What one standard deviation adds to a score, in a channel of weight 1."""
        return 1 / sum(weight / self.spreads[name] for name, weight in self.weights.items())

    def may_wait(self) -> bool:
        """Asked before slow work. If the answer is no, the ranking is marked as provisional."""
        self.provisional |= not self._wait
        return self._wait

    def similarities(self, channel: Channel) -> Similarities | None:
        """Those of any channel, with a weight or without. None if it does not apply, or is not ready yet."""
        query, scope = self.query, self.scope
        if query.kind not in channel.kinds:
            return None
        if scope.rows is None:
            return self.of_every_row(channel)
        if channel.indexed:
            return self._compute(channel, scope) if channel.is_quick(query, scope) or self.may_wait() else None
        whole = self.of_every_row(channel)
        return whole and whole.at(scope.rows)

    def of_every_row(self, channel: Channel) -> Similarities | None:
        """The same for the whole table, whichever rows are in scope. The query keeps them."""
        query, scope = self.query, self.scope.only(None)
        (name, version), scans = self._cache_key(channel), query.scans(scope.table)
        if not (scans.has(name, version) or channel.is_quick(query, scope) or self.may_wait()):
            return None
        return scans.get(name, version, lambda: self._compute(channel, scope))

    @cached_property
    def found(self) -> Mask:
        """The rows that some channel found."""
        mask = np.zeros(len(self.scope), bool)
        for similarities in self.channels.values():
            mask |= similarities.found
        return mask

    def shares(self) -> Shares:
        factors, shares = coefficients(self.weights, self.spreads), {}
        for channel, similarities in self.channels.items():
            values = _in_context(self.scope.table, similarities, self.scope.recipe.context)
            shares[channel.name] = np.float32(factors[channel.name]) * values
        return shares

    def _spread(self, channel: Channel) -> float:
        """A standardised channel's is measured for this query over the whole collection, whatever rows are in scope."""
        query, model = self.query, self.query.model
        least = channel.spread(query, self.scope)
        if query.kind not in channel.standardised:
            return least
        table = self.scope.table if self.scope.model is model else model

        def measure() -> float:
            spoken = table.cache.get("spoken rows", (), lambda: _spoken_rows(table, model))
            # A sample does for vectors, which the index would otherwise have to scan. Words are too rare for one.
            is_sampled = channel.indexed and table is model and not query.is_sequence
            sample = spoken[:: max(len(spoken) // _SAMPLE, 1)] if is_sampled else None
            scope = replace(self.scope, model=model, table=table, rows=sample)
            if len(spoken) < 2 or not (similarities := Scorer(query, scope, {}).similarities(channel)):
                return 0.0
            values = similarities.values
            return float((values if len(values) <= len(spoken) else values[spoken]).std())

        name, version = self._cache_key(channel)
        return max(least, query.scans(table).get(("spread", name), version, measure))

    def _cache_key(self, channel: Channel) -> tuple[Hashable, Hashable]:
        """The channel with the settings that it depends on, and the version of its data."""
        recipe = self.scope.recipe
        settings = [getattr(recipe, name, recipe.extra.get(name)) for name in channel.depends_on]
        settings += [recipe.value(control) for control in channel.controls]
        return (channel.name, *settings), channel.version(recipe, self.scope.sources)

    def _compute(self, channel: Channel, scope: Scope) -> Similarities | None:
        if isinstance(self.query, AnchorQuery):
            return channel.for_anchor(self.query, scope)
        assert isinstance(self.query, SearchQuery)
        return channel.for_search(self.query, scope)


def _spoken_rows(table: Table, model: IndexedModel) -> Rows:
    return np.flatnonzero(table.has_speech | (model.text.lengths > 0 if table is model else False))


def left_out_note(name: str, cause: str) -> str:
    """For a channel that has a weight, and that cannot serve this query."""
    return f"{name}{LEFT_OUT}{cause}"


def summed(shares: Mapping[str, Vectors]) -> Vectors:
    """The scores, to the six decimals that are printed."""
    first, *rest = shares.values()
    return np.round(sum(rest, first), 6)


def _in_context(table: Table, similarities: Similarities, share: float) -> Vectors:
    """Mixes each row's value with the mean of its video's rows."""
    if not share:
        return similarities.values
    starts = table.video_starts[:-1]
    counts = np.add.reduceat(similarities.applicable, starts, dtype=np.float32)
    means = np.add.reduceat(similarities.values, starts) / np.maximum(counts, 1)
    mixed: Vectors = (1 - share) * similarities.values + share * means[table.videos]
    return mixed
