"""Ranks segments or shots for a query. The explorer and the command line both come here."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import lru_cache

import numpy as np

from crosscut.ranking.captioned import boosts
from crosscut.ranking.filters import allowed, filter_notes
from crosscut.ranking.hits import Hit, Ranking, hits_of
from crosscut.ranking.recipe import Recipe
from crosscut.ranking.scoring import coefficients, in_context, summed, weights_of
from crosscut.ranking.selection import Candidates, best_batches, select
from crosscut.search.asking import SPREADS, WEIGHTS, Asking
from crosscut.search.channels import CHANNELS, WITHIN, Scan, words_of
from crosscut.search.coverage import uncovered
from crosscut.search.learnt_space import LearntSpaces
from crosscut.search.matching import Match, match_in
from crosscut.search.readers import Readers
from crosscut.search.syntax import Step, parse
from crosscut.settings import require_between
from crosscut.spans import Span
from crosscut.store.catalog import Catalog
from crosscut.store.model import Model
from crosscut.store.people import People
from crosscut.store.people.archiving import shot_reference
from crosscut.store.shots import Shots
from crosscut.store.table import Table
from crosscut.terms import phrase_in, tokens
from crosscut.text import counted
from crosscut.vectors import Mask, Vectors

Marks = Mapping[Span, bool] | None
_BATCH = 500
_FEW_SHOTS = 5000
_HIDDEN = {"nothing": (), "speech": ("speech", "keywords"), "visual": ("visual", "captions", "w2vv")}


class Searcher:
    def __init__(self, model: Model, people: People, catalog: Catalog, readers: Readers, spaces: LearntSpaces) -> None:
        self.model, self._people, self._catalog, self._spaces = model, people, catalog, spaces
        self._read = lru_cache(4096)(readers.vector)
        self._askings = lru_cache(16)(self._asking)
        self._shots = lru_cache(1)(lambda version: Shots(model, shot_reference(people)))

    def shots(self) -> Shots:
        return self._shots(self._people.shots.version)

    def search(self, text: str, recipe: Recipe, k: int, marks: Marks = None, wait: bool = True) -> Ranking:
        """Without `wait`, it loads and scans nothing but keywords, and makes do with what earlier calls left."""
        require_between("the number of targets", k, 1)
        scan = self._scan(text, recipe, marks)
        wanted = {
            c: w for c, w in weights_of(recipe, WEIGHTS).items() if c in CHANNELS and c not in _HIDDEN[recipe.hide]
        }
        keys = {channel: self._key(scan, channel) for channel in (*wanted, *["captions"] * bool(recipe.boost))}
        quick = scan.table is self.model or len(scan.table) <= _FEW_SHOTS  # shots' words are not in the index
        for channel, key in keys.items():
            if key not in scan.asking.scans and (wait or (channel == "keywords" and quick)):
                scan.asking.scans[key] = CHANNELS[channel](scan)
        found = {c: values for c, key in keys.items() if (values := scan.asking.scans.get(key)) is not None}
        provisional = not scan.asking.scans.keys() >= set(keys.values())
        weights = {channel: weight for channel, weight in wanted.items() if channel in found}

        notes = [] if weights or provisional else ["no channel with a weight applies to this query"]
        notes += [f"uses {counted(len(scan.asking.marks), 'feedback mark')}"] if scan.asking.marks else []
        notes += filter_notes(self.model.names, recipe, self._catalog.paths)
        notes += uncovered(self.model, self._catalog, self._people.identities.removed())
        hits = (
            hits_of(scan.table, select(scan.table, recipe, self._batches(scan, weights, found)), k) if weights else []
        )
        if not hits and any(step.phrases for step in scan.asking.steps):
            notes.insert(0, "words in quotes must be said: without the quotes, pictures count too")
        return Ranking(None, recipe, hits, weights, tuple(notes), provisional=provisional)

    def match(self, text: str, recipe: Recipe, hit: Hit, marks: Marks = None) -> Match:
        return match_in(self._scan(text, recipe, marks).asking, hit)

    def _scan(self, text: str, recipe: Recipe, marks: Marks) -> Scan:
        used = tuple(sorted(mark for mark in (marks or {}).items() if mark[0].video in self.model and recipe.feedback))
        table: Table = self.shots() if recipe.unit == "shots" else self.model
        return Scan(self._askings(text, used, recipe.feedback if used else 0), table, recipe, self._spaces)

    def _asking(self, text: str, marks: tuple[tuple[Span, bool], ...], feedback: float) -> Asking:
        return Asking(self.model, parse(text), dict(marks), feedback, self._read)

    def _key(self, scan: Scan, channel: str) -> tuple[object, ...]:
        """All that a channel's scan depends on, besides the query."""
        if channel == "captions":
            return channel, scan.table, self.model.captions.required().version
        if channel == "w2vv":
            return channel, scan.table, self._spaces.record(scan.recipe.searcher).file
        return channel, scan.table, channel == "visual" and scan.recipe.frames == "mean"

    def _batches(self, scan: Scan, weights: dict[str, float], found: dict[str, Vectors]) -> Iterator[Candidates]:
        table, recipe, steps = scan.table, scan.recipe, scan.asking.steps
        spreads = SPREADS | ({"w2vv": self._spaces.record(recipe.searcher).fit.spread} if "w2vv" in weights else {})
        eligible, shares = np.zeros(len(table), bool), {}
        for channel, coefficient in coefficients(weights, spreads).items():
            reach = ~np.isnan(found[channel])
            eligible |= reach & self._says_any(table, steps[0]) if channel == "keywords" else reach
            shares[channel] = np.float32(coefficient) * in_context(
                table, np.nan_to_num(found[channel]), reach, recipe.context
            )
        eligible &= allowed(table, recipe, self._catalog.paths) & self._may_say(table, steps[0].phrases)
        if recipe.boost and "captions" in found:
            shares["boost"] = boosts(summed(shares), found["captions"], eligible, recipe)
        for batch in best_batches(shares, eligible, _BATCH):
            if any(step.phrases or step.banned for step in steps):
                kept = np.array([self._says(scan, one.span, one.text) for one in table.segments(batch.rows.tolist())])
                yield Candidates(batch.rows[kept], {channel: values[kept] for channel, values in batch.shares.items()})
            else:
                yield batch

    def _says_any(self, table: Table, step: Step) -> Mask:
        """A word that is subtracted, or belongs to a later step, changes a hit's score but does not make a hit."""
        having = np.zeros(len(self.model), np.float32)
        for word in (word for part in step.parts if part.weight > 0 for word in words_of(part)):
            having[self.model.postings(word)[0]] = 1
        return table.from_segments(having) > 0

    def _may_say(self, table: Table, phrases: tuple[str, ...]) -> Mask:
        having = np.ones(len(self.model), np.float32)
        for token in {token for phrase in phrases for token in tokens(phrase)}:
            having *= np.bincount(self.model.postings(token)[0], minlength=len(having))
        return table.from_segments(having) > 0

    def _says(self, scan: Scan, span: Span, text: str) -> bool:
        for number, step in enumerate(scan.asking.steps):
            if number and (step.phrases or step.banned):
                text = self.model.video(span.video).describe(replace(span, end=span.end + number * WITHIN)).text
            if any(phrase_in([text], one) for one in step.banned) or not all(
                phrase_in([text], one) for one in step.phrases
            ):
                return False
        return True
