"""Ranks segments, shots or a pool of spans, for an anchor or a search. Every ranking in Crosscut comes from here.

The steps are: score the rows by each channel, keep the eligible ones, let the rerankers adjust the best of those,
and select targets that do not overlap.
"""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace

import numpy as np

from crosscut.base.errors import CrosscutError
from crosscut.base.strings import counted
from crosscut.base.vectors import Mask, best_first
from crosscut.domain.controls import Kind
from crosscut.domain.hits import Hit, Match, Ranking
from crosscut.domain.recipe import DEFAULT_RECIPE, Recipe
from crosscut.domain.settings import require_between
from crosscut.domain.spans import Span
from crosscut.index.model import IndexedModel
from crosscut.index.shots import Shots
from crosscut.ranking.candidates import CANDIDATES, NO_ROWS, Candidates
from crosscut.ranking.filters import filtered, only_filters
from crosscut.ranking.matching import match_in
from crosscut.ranking.pools import pool_model, with_their_videos
from crosscut.ranking.queries.anchor import AnchorQuery
from crosscut.ranking.queries.base import Marks, Query
from crosscut.ranking.queries.recent import RecentQueries
from crosscut.ranking.queries.search import SearchQuery, picture_versions
from crosscut.ranking.registry import Registry
from crosscut.ranking.rerankers.base import Top
from crosscut.ranking.scope import Scope, Sources
from crosscut.ranking.scoring import Scorer, Shares, summed
from crosscut.ranking.selection import Batch, best_batches, select
from crosscut.ranking.strength import NOTHING_CLOSE, are_strong
from crosscut.ranking.unweighted import unweighted_notes
from crosscut.store.user_data.archiving import shot_reference

Asked = Span | str  # an anchor's span, or the text of a search

LEFT_OUT_OF_POOL = "left out spans that are not in the collection, that no channel finds or that the query excludes"


@dataclass(frozen=True)
class Scored:
    """The rows in scope, with the shares of their scores and whether each can be a target.

    If they are the index's candidates, only the best `trusted` of them are used. A scan finds any further targets.
    """

    scorer: Scorer
    shares: Shares
    eligible: Mask
    trusted: int | None = None

    def batches(self) -> Iterator[Batch]:
        """The eligible rows of the table, best first."""
        scorer = self.scorer
        for batch in best_batches(self.shares, self.eligible, self.trusted or scorer.query.first_batch):
            yield Batch(scorer.scope.in_table(batch.rows), batch.shares, are_strong(scorer, batch.rows))


class Ranker:
    def __init__(self, model: IndexedModel, sources: Sources, registry: Registry, candidates: int = CANDIDATES) -> None:
        self.model, self.sources, self.registry = model, sources, registry
        self._candidates, self._recent = Candidates(model, registry, candidates), RecentQueries()

    def rank(
        self,
        asked: Asked,
        recipe: Recipe,
        k: int,
        marks: Marks | None = None,
        *,
        pool: Collection[Span] | None = None,
        wait: bool = True,
        exact: bool = False,
        spans_only: bool = False,
    ) -> Ranking:
        """The best `k` targets.

        With a `pool`, only those spans are ranked, and all of them are kept even where they overlap.
        With `wait=False`, return at once, without any channel that would have to load a model or read many files.
        In place of a long scan, an anchor gets the default recipe's targets, and a search of shots gets segments.
        Any such ranking is `provisional`.
        With `exact`, scan every row even where the index could serve.
        With `spans_only`, the hits' segments may be empty but for their spans, which is all that a run needs.
        """
        require_between("the number of targets", k, 1)
        query, notes = self._query(asked, recipe, marks), list[str]()
        applied = self._applicable(recipe, query, pool is not None, notes)
        if pool is not None:
            scored = self._scored_pool(query, applied, pool, notes)
        elif applied.unit == "shots" and not wait and self._shots_are_slow(query, applied):
            segments = self.rank(asked, replace(recipe, unit="segments"), k, marks, wait=False)
            return replace(segments, recipe=recipe, provisional=True)
        else:
            scope = Scope(self.model, self.shots() if applied.unit == "shots" else self.model, applied, self.sources)
            scored = None if exact else self._from_index(query, scope, wait, notes)
            scored = scored or self._scanned(query, scope, wait, notes)
        if scored is None:
            return Ranking(query.anchor, recipe, [], {}, tuple(notes))
        scorer, scope = scored.scorer, scored.scorer.scope.only(None)
        if applied.fold_reuse:
            from crosscut.ranking.folding import select_folded

            hits = select_folded(scorer, self._batches(scored, wait), k, notes)
        else:
            hits = select(scope.table, applied, self._batches(scored, wait), k, spans_only=spans_only)
        if not (scorer.weights or scorer.provisional):
            notes.insert(0, f"no channel with a weight applies to this {'anchor' if query.anchor else 'query'}")
        if hits and not scorer.provisional and all(hit.strength == "weak" for hit in hits):
            notes.append(NOTHING_CLOSE)
        if query.marks:
            notes.append(f"uses {counted(len(query.marks), 'feedback mark')}")
        notes = query.with_own_notes(scope, notes, hits)
        if isinstance(query, SearchQuery) and pool is None:
            notes = [*unweighted_notes(query, scope, self.registry.channels.values()), *notes]
        indexed = scored.trusted is not None
        return Ranking(query.anchor, recipe, hits, scorer.weights, tuple(notes), indexed, scorer.provisional)

    def score_pool(self, asked: Asked, recipe: Recipe, pool: Collection[Span]) -> Scored | None:
        """The scores behind `rank(pool=...)`, for fitting. None if no span lies in the collection."""
        query = self._query(asked, recipe, None)
        return self._scored_pool(query, self._applicable(recipe, query, True, []), pool, [])

    def match(self, text: str, recipe: Recipe, hit: Hit, marks: Marks | None = None) -> Match:
        """Where in one of its hits a search was found."""
        query = self._query(text, recipe, marks)
        assert isinstance(query, SearchQuery)
        return match_in(query, hit, self.registry.channels, self.sources)

    def shots(self) -> Shots:
        user_data = self.sources.user_data()
        return self.model.cache.get(
            "shots", user_data.shots.version, lambda: Shots(self.model, shot_reference(user_data))
        )

    def _shots_are_slow(self, query: Query, recipe: Recipe) -> bool:
        """Tells whether the shots of a large collection have yet to be listed, or scored for this query."""
        scope = Scope(self.model, self.model, recipe, self.sources)
        if not (scope.is_small or self.model.cache.has("shots", self.sources.user_data().shots.version)):
            return True
        scope = replace(scope, table=self.shots())
        return not scope.is_small and self._scorer(query, scope, wait=False).provisional

    def _query(self, asked: Asked, recipe: Recipe, marks: Marks | None) -> Query:
        model = self.model
        used = {span: liked for span, liked in sorted((marks or {}).items()) if recipe.feedback and span.video in model}
        # A query sees only the controls that it declares, so it cannot depend on one that is missing from its key.
        names = (AnchorQuery if isinstance(asked, Span) else SearchQuery).depends_on
        settings = {name: getattr(recipe, name) for name in names if used or name != "feedback"}

        def make() -> Query:
            if isinstance(asked, Span):
                return AnchorQuery(model, asked, Recipe(**settings), used)
            return SearchQuery(model, asked, Recipe(**settings), used, self.sources.encoders())

        pictures = () if isinstance(asked, Span) else picture_versions(asked)
        return self._recent.get((asked, *pictures, *settings.items(), *used.items()), make)

    def _applicable(self, recipe: Recipe, query: Query, is_pool: bool, notes: list[str]) -> Recipe:
        """The recipe without the controls that have no meaning here. Each gets a note, as does such a channel."""
        self.registry.check(recipe)
        what = "an anchor" if query.anchor else "a search"
        # A weight that is at its default for the other kind of query was not chosen by anybody, so it gets no note.
        other_kind: Kind = "search" if query.anchor else "anchor"
        usual = self.registry.usual_weights(other_kind, self.model) if recipe.weights else {}
        for name, weight in (recipe.weights or {}).items():
            if weight and weight != usual.get(name) and query.kind not in self.registry.channels[name].kinds:
                notes.append(f"{name} does not apply to {what}")
        for control in self.registry.changed_controls(recipe):
            if is_pool and not control.in_pools:
                notes.append(f"{control.name} does not apply to a pool, all of whose spans are ranked")
            elif query.kind not in control.kinds:
                notes.append(f"{control.name} does not apply to {what}")
            else:
                continue
            recipe = recipe.with_value(control, DEFAULT_RECIPE.value(control))
        return recipe

    def _scorer(self, query: Query, scope: Scope, wait: bool = True) -> Scorer:
        weights = self.registry.weights(scope.recipe, query.kind, self.model)
        wanted = {self.registry.channels[name]: weight for name, weight in weights.items()}
        finders = [channel.phrase_rows for channel in wanted if not channel.is_hidden(query, scope.recipe)]
        return Scorer(query, replace(scope, phrase_finders=finders), wanted, wait)

    def _scored(self, scorer: Scorer, notes: list[str], among: Mask | None = None) -> Scored:
        scope, shares = scorer.scope, scorer.shares()
        notes += scorer.notes
        found = scorer.found if among is None else scorer.found & among
        eligible = filtered(scope, scorer.query.eligible(scope, found, notes), notes)
        rerankers = self.registry.rerankers_of(scope.recipe, scorer.query.kind) if shares and eligible.any() else []
        for reranker in rerankers:
            rows, scores = np.flatnonzero(eligible), summed(shares)
            rows = rows[best_first(scores[rows], reranker.depth(scope.recipe, len(rows)))]
            own_shares = {name: values[rows] for name, values in shares.items()}
            top = Top(scope.in_table(rows), scores[rows], own_shares, eligible, scorer, notes)
            if (added := reranker.rerank(top)) is not None:
                shares[reranker.name] = np.zeros(len(scores), np.float32)
                shares[reranker.name][rows] = np.nan_to_num(added)
        return Scored(scorer, shares, eligible)

    def _scored_pool(self, query: Query, recipe: Recipe, pool: Collection[Span], notes: list[str]) -> Scored | None:
        if recipe.context:
            raise CrosscutError("the video's context does not apply to a pool of spans: set it to 0")
        wanted, scored, kept = set(pool), None, 0
        # The later steps of a sequence are looked for in the segments after a span, which the pool may lack.
        if model := pool_model(self.model, with_their_videos(self.model, wanted) if query.is_sequence else wanted):
            scope = Scope(model, model, recipe, self.sources)
            in_pool = np.array([model.span(row) in wanted for row in range(len(model))])
            scored = self._scored(self._scorer(query, scope), notes, in_pool)
            kept = int(scored.eligible.sum())
        if kept < len(wanted):
            notes.append(LEFT_OUT_OF_POOL)
        return scored

    def _batches(self, scored: Scored, wait: bool) -> Iterator[Batch]:
        if not scored.shares:
            return
        if scored.trusted is None:
            yield from scored.batches()
            return
        yield replace(next(scored.batches()), most=scored.scorer.query.most_from_index)
        # The rest of the collection is scanned only if more targets are wanted. It finds any that were missed.
        rest = self._scored(self._scorer(scored.scorer.query, scored.scorer.scope.only(None), wait), [])
        if rest.scorer.provisional:
            scored.scorer.provisional = True
        else:
            yield from rest.batches()

    def _scanned(self, query: Query, scope: Scope, wait: bool, notes: list[str]) -> Scored:
        scorer = self._scorer(query, scope, wait)
        if scorer.provisional and isinstance(query, AnchorQuery) and not scope.is_small:
            usual = replace(scope, recipe=only_filters(scope.recipe))
            if proposal := self._candidates.propose(self._scorer(query, usual.only(NO_ROWS)), []):
                scorer = self._scorer(query, usual.only(proposal.rows))
                scorer.provisional = True
        return self._scored(scorer, notes)

    def _from_index(self, query: Query, scope: Scope, wait: bool, notes: list[str]) -> Scored | None:
        """The scores of a few rows, if those will do in place of a scan."""
        if not self._candidates.can_serve(query, scope.recipe):
            return None
        if not (proposal := self._candidates.propose(self._scorer(query, scope.only(NO_ROWS), wait), notes)):
            return None
        scorer, own_notes = self._scorer(query, scope.only(proposal.rows), wait), list[str]()
        if isinstance(query, AnchorQuery) and not (scorer.found & ~query.in_own_video(scorer.scope)).any():
            return None
        scored = replace(self._scored(scorer, own_notes), trusted=proposal.trusted)
        if proposal.trusted and not scored.eligible.any():
            return None
        notes += own_notes
        return scored
