"""Ranks targets for an anchor. The explorer and the command line both come here."""

import threading
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import cached_property, lru_cache

import numpy as np

from crosscut.errors import DamagedError
from crosscut.ranking.captioned import boosts, caption_cosines
from crosscut.ranking.filters import Paths, allowed, filter_notes
from crosscut.ranking.hits import Ranking, hits_of
from crosscut.ranking.index import Proposer
from crosscut.ranking.query import Query, make_query
from crosscut.ranking.recipe import Recipe
from crosscut.ranking.scoring import Scorer, summed, weights_of
from crosscut.ranking.selection import Candidates, best_batches, select
from crosscut.settings import require_between
from crosscut.spans import Span
from crosscut.store.model import Model
from crosscut.text import counted
from crosscut.vectors import Mask, Rows, best_first

CANDIDATES = 400
_SCAN_UP_TO = 10  # times the candidates wanted; below that a scan is quicker than the index


class Linker:
    def __init__(self, model: Model, paths: Paths, candidates: int = CANDIDATES) -> None:
        self.model, self._paths, self._candidates = model, paths, candidates
        self._local = threading.local()
        self._allowed = lru_cache(2)(lambda filters: allowed(model, filters, paths))

    def query(self, anchor: Span, recipe: Recipe, marks: Mapping[Span, bool] | None = None) -> Query:
        """Each thread keeps its latest queries, so work in the background does not push out the user's."""
        if not hasattr(self._local, "queries"):
            self._local.queries = lru_cache(4)(self._make_query)
        used = [mark for mark in (marks or {}).items() if mark[0].video in self.model and recipe.feedback]
        shaping = Recipe(hide=recipe.hide, context=recipe.context, feedback=recipe.feedback)
        query: Query = self._local.queries(anchor, shaping, tuple(sorted(used)))
        return query

    def link(
        self,
        anchor: Span,
        recipe: Recipe,
        k: int,
        marks: Mapping[Span, bool] | None = None,
        exact: bool = False,
    ) -> Ranking:
        require_between("the number of targets", k, 1)
        query = self.query(anchor, recipe, marks)
        scorer = Scorer(query, recipe)
        eligible, notes = self._eligible(scorer)
        proposed = None if exact else self._proposed(scorer, notes)
        picks = select(self.model, recipe, self._batches(scorer, eligible, proposed))
        hits = hits_of(self.model, picks, k)
        if marks and recipe.feedback:
            notes.append(f"uses {counted(len(marks), 'feedback mark')}")
        return Ranking(query.segment, recipe, hits, scorer.weights, tuple(notes), proposed is not None)

    def prepare(self, anchor: Span, recipe: Recipe, marks: Mapping[Span, bool] | None = None) -> Callable[[], object]:
        """A job for another thread, after which a change of weights needs no scan in this one."""
        return Scorer(self.query(anchor, recipe, marks), recipe).shares

    def _make_query(self, anchor: Span, shaping: Recipe, marks: tuple[tuple[Span, bool], ...]) -> Query:
        return make_query(self.model, anchor, shaping, dict(marks))

    def _eligible(self, scorer: Scorer) -> tuple[Mask, list[str]]:
        anchor, recipe, notes = scorer.query.segment.span, scorer.recipe, []
        if self.model.learnt.untrained_because and (recipe.weights is None or "bidnn" in " ".join(recipe.weights)):
            notes.append(f"no BiDNN: {self.model.learnt.untrained_because}")
        eligible, own = scorer.comparable(), self.model.rows_of(anchor.video)
        spans = self.model.table[own]
        others = np.count_nonzero(eligible) > np.count_nonzero(eligible[own])
        if others and not recipe.same_video:
            eligible[own] = False
        else:
            eligible[own] &= (spans["end"] <= anchor.start) | (spans["start"] >= anchor.end)
        if recipe.boost and np.isnan(caption_cosines(scorer.query)).all():
            notes.append("no boost: the anchor has no captions")
        if not scorer.weights:
            notes.append("no channel with a weight applies to this anchor")
        elif not others:
            notes.append("no other video can be compared, so any targets come from the anchor's own")
        if recipe.filters:
            eligible &= self._allowed(replace(recipe, weights=None))
            notes += filter_notes(self.model.names, recipe, self._paths)
        return eligible, notes

    @cached_property
    def _index(self) -> Proposer | DamagedError:
        try:
            return Proposer(self.model)
        except DamagedError as error:
            return error

    def _proposed(self, scorer: Scorer, notes: list[str]) -> Rows | None:
        """The index's candidates, where it serves this recipe and is worth asking."""
        recipe, own = scorer.recipe, self.model.rows_of(scorer.query.segment.span.video)
        count = self._candidates + own.stop - own.start
        serves = (
            weights_of(recipe, self.model.learnt.weights) == self.model.learnt.weights
            and (recipe.missing, recipe.smooth) == ("translate", True)
            and not (recipe.filters or recipe.frames == "best" or recipe.context or recipe.boost)
        )
        if not (serves and scorer.weights) or len(self.model) <= _SCAN_UP_TO * count:
            return None
        if isinstance(self._index, DamagedError):
            notes.append(f"scanned every segment, because {self._index}")
            return None
        return self._index.nearest(scorer.query.vectors, count)

    def _batches(self, scorer: Scorer, eligible: Mask, proposed: Rows | None) -> Iterator[Candidates]:
        if proposed is not None:
            rows = proposed[eligible[proposed]]
            shares = scorer.shares(rows)
            order = best_first(summed(shares), len(rows))
            yield Candidates(rows[order], {channel: values[order] for channel, values in shares.items()})
            eligible[rows] = False
        if not eligible.any():
            return
        shares = scorer.shares()
        if scorer.recipe.boost:
            shares["boost"] = boosts(summed(shares), caption_cosines(scorer.query), eligible, scorer.recipe)
        yield from best_batches(shares, eligible, self._candidates)
