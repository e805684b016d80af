"""Presents a user's plug-in to the ranker as one of its own channels or rerankers."""

from collections.abc import Hashable
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from crosscut.base.errors import CrosscutError
from crosscut.base.vectors import TIE, Vectors
from crosscut.domain.additions import Addition
from crosscut.domain.controls import Control
from crosscut.domain.recipe import USUAL_SPREAD, Recipe
from crosscut.ranking.channels.base import Channel
from crosscut.ranking.plugins import inputs, interface
from crosscut.ranking.plugins.calling import PluginMethod
from crosscut.ranking.queries.base import Query
from crosscut.ranking.rerankers.base import Reranker, Top
from crosscut.ranking.scope import Scope, Similarities, Sources
from crosscut.ranking.scoring import left_out_note

Numbers = NDArray[np.float64]
_DEPTHS = (2, 5, 10, 20, 50, 100, 200, 500, 1000)
_GAP = 3 * TIE  # between two scores that must not tie, even after rounding


def adapted(plugin: object, imported: inputs.FindImported) -> "PluginChannel | PluginReranker":
    if isinstance(plugin, interface.Channel):
        return PluginChannel(plugin, imported)
    if isinstance(plugin, interface.Reranker):
        return PluginReranker(plugin, imported)
    if isinstance(plugin, type) and issubclass(plugin, interface.Plugin):
        raise CrosscutError(f"{plugin.__name__} is a class: give a plug-in as {plugin.__name__}()")
    raise CrosscutError(f"a plug-in must derive from crosscut.Channel or crosscut.Reranker, unlike {type(plugin)}")


class PluginChannel(Channel):
    """A plug-in's scores may have any scale, so they are standardised over the whole collection for each query."""

    def __init__(self, plugin: interface.Channel, imported: inputs.FindImported) -> None:
        self._score, self._imported = PluginMethod(plugin, plugin.score), imported
        self.name = self.label = self._score.name
        self.help, self.controls = self._score.help, self._score.controls
        self.addition = Addition(self.name, "channel", self._score.version)

    def for_anchor(self, query: Query, scope: Scope) -> Similarities | None:
        if (scores := self._scores(query, scope)) is None:
            return None
        among = scores
        if scope.model is not query.model:  # a span of a pool gets the score that it would get in a ranking of all
            whole = self._scores(query, replace(scope, model=query.model, table=query.model))
            among = scores if whole is None else whole
        return Similarities.of((USUAL_SPREAD * _standardised(scores, among)).astype(np.float32))

    for_search = for_anchor

    def why_left_out(self, query: Query, scope: Scope) -> str:
        return _passed_over(query)

    def version(self, recipe: Recipe, sources: Sources) -> Hashable:
        return _imported_version(sources)

    def spread(self, query: Query, scope: Scope) -> float:
        return USUAL_SPREAD

    def is_quick(self, query: Query, scope: Scope) -> bool:
        return False

    def _scores(self, query: Query, scope: Scope) -> Numbers | None:
        table = scope.table
        targets = table.cache.get(
            "targets",
            _imported_version(scope.sources),
            lambda: inputs.Targets(table, np.arange(len(table)), self._imported),
        )
        return self._score.numbers(scope.recipe, len(table), inputs.Query(query, scope, self._imported), targets)


class PluginReranker(Reranker):
    """A plug-in's scores may have any scale, so they only give the order. The rows trade the scores that they had."""

    def __init__(self, plugin: interface.Reranker, imported: inputs.FindImported) -> None:
        self._rerank, self._imported = PluginMethod(plugin, plugin.rerank), imported
        name = self.name = self._rerank.name
        if type(plugin.depth) is not int or plugin.depth < 2:
            raise CrosscutError(f"the depth of the plug-in {name} must be a whole number, 2 or more")
        depths = sorted({*_DEPTHS, plugin.depth})
        self._share = Control(name, name, self._rerank.help, (0, 0.25, 0.5, 0.75, 1), "off")
        self._depth = Control(f"{name}_depth", " depth", f"How many {name} sees.", depths, None, float(plugin.depth))
        self.controls = (self._share, self._depth, *self._rerank.controls)
        self.addition = Addition(name, "reranker", self._rerank.version)

    def depth(self, recipe: Recipe, eligible: int) -> int:
        return int(recipe.value(self._depth))

    def rerank(self, top: Top) -> Vectors | None:
        if (given := self._given_scores(top)) is None:
            return None
        old, share = top.scores.astype(np.float64), top.scorer.scope.recipe.value(self._share)
        mixed = given if share == 1 else (1 - share) * _standardised(old, old) + share * _standardised(given, given)
        order, added = np.argsort(-mixed, kind="stable"), np.zeros(len(old), np.float32)
        if (np.diff(order) < 0).any():
            added[order] = _strictly_falling(old) - old[order]
        return added

    def _given_scores(self, top: Top) -> Numbers | None:
        """Returns what the plug-in says, which the query keeps. None too if it would have to be waited for."""
        query, scope = top.scorer.query, top.scorer.scope
        settings = [scope.recipe.value(control) for control in self._rerank.controls]
        asked = top.rows.tobytes(), top.scores.tobytes(), settings, _imported_version(scope.sources)
        scans = query.scans(scope.table)
        if not (scans.has(self.name, asked) or top.scorer.may_wait()):
            return None

        def ask() -> Numbers | None:
            targets = inputs.Targets(scope.table, top.rows, self._imported)
            arguments = inputs.Query(query, scope, self._imported), targets, top.scores.copy()
            return self._rerank.numbers(scope.recipe, len(targets), *arguments)

        if (given := scans.get(self.name, asked, ask)) is None:
            top.notes.append(left_out_note(self.name, _passed_over(query)))
        return given


def _passed_over(query: Query) -> str:
    return f"the plug-in gives no scores for this {query.kind}"


def _standardised(values: Numbers, among: Numbers) -> Numbers:
    """Returns how many standard deviations each value lies above the mean of `among`."""
    scale = np.abs(among).max() or 1  # without it, the squares of very large or very small numbers are lost
    standardised: Numbers = (values / scale - np.mean(among / scale)) / (np.std(among / scale) or 1)
    return standardised


def _strictly_falling(scores: Numbers) -> Numbers:
    """Raises falling scores just enough that none ties with the next, nor the last with a row below them all."""
    steps = _GAP * np.arange(len(scores))
    floor = scores[::-1] - steps
    floor[0] += _GAP
    raised: Numbers = (np.maximum.accumulate(floor) + steps)[::-1]
    return raised


def _imported_version(sources: Sources) -> Hashable:
    """A plug-in may read any imported vectors."""
    return tuple(sources.user_data().channels.all().items())
