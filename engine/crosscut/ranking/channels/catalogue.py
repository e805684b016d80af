"""BM25 between a search's words and each video's catalogue fields.

A field describes a whole video and no moment in it. So a match makes one hit, at the video's opening, and only lifts
the video's other rows, among which the other channels choose.
"""

import re
from collections.abc import Hashable
from typing import TYPE_CHECKING

import numpy as np

from crosscut.base.errors import CrosscutError
from crosscut.base.vectors import Mask, Rows, Vectors
from crosscut.domain.hits import Hit
from crosscut.domain.mentions import CATALOGUE, FoundMentions
from crosscut.domain.quotes import WrittenText
from crosscut.domain.recipe import Recipe
from crosscut.index.model import IndexedModel
from crosscut.ranking.channels.base import Channel
from crosscut.ranking.queries.base import Query
from crosscut.ranking.queries.search import SearchQuery
from crosscut.ranking.scope import Scope, Similarities, Sources

if TYPE_CHECKING:
    from crosscut.index.field_text import FieldText

_LIFT = 0.3  # the share of a video's score that each of its rows gets
_LONGEST_SHOWN = 200  # characters of a value; of a longer one, only a sentence is shown


class CatalogueText(Channel):
    name = label = CATALOGUE
    help = "The weight of the words in each video's title and other catalogue fields."
    kinds = ("search",)
    proposes = True
    search_weight = 1.0
    search_spread = 0.1

    def has_data(self, model: IndexedModel, sources: Sources) -> bool:
        return sources.user_data().fields.exist()

    def version(self, recipe: Recipe, sources: Sources) -> Hashable:
        if not sources.user_data().fields.exist():
            raise CrosscutError("the collection has no catalogue: `crosscut import catalogue FILE` brings one in")
        return sources.user_data().fields.version

    def is_quick(self, query: Query, scope: Scope) -> bool:
        return scope.model.whole.cache.has(CATALOGUE, scope.sources.user_data().fields.version)

    def for_search(self, query: SearchQuery, scope: Scope) -> Similarities | None:
        """It is left out if no field has any of the words, and for a sequence, which is about moments."""
        if query.is_sequence:
            return None
        text, videos = _field_text(scope.model, scope.sources), scope.table.videos
        is_opening = _openings(scope)
        values, found = np.zeros(len(videos), np.float32), np.zeros(len(videos), bool)
        for part in (part for part in query.steps[0].parts if not part.picture):
            scores, coverage = text.scores(part.text, scope.model)
            shares = np.where(is_opening, np.maximum(coverage, _LIFT)[videos], np.float32(_LIFT))
            values += np.float32(part.weight) * scores[videos] * shares
            if part.weight > 0:
                found |= is_opening & (scores > 0)[videos]
        return Similarities(values, np.ones(len(videos), bool), found) if values.any() else None

    def evidence(self, query: Query, scope: Scope, similarities: Vectors, rows: Rows) -> Vectors:
        """The square of the share of the keywords that the fields have, as for what is said."""
        assert isinstance(query, SearchQuery)
        return self.keyword_shares(query, scope)[rows] ** 2

    def keyword_shares(self, query: SearchQuery, scope: Scope) -> Vectors:
        _, coverage = _field_text(scope.model, scope.sources).scores(_wanted(query), scope.model)
        return coverage[scope.table.videos]

    def written_match(self, query: SearchQuery, hit: Hit, sources: Sources) -> WrittenText | None:
        text, video = _field_text(query.model, sources), hit.span.video
        if phrases := query.steps[0].phrases:
            mention = next(text.mentions(phrases[0], False).mentions(video), None)
            best = mention and (mention.field, mention.before + mention.text + mention.after)
        else:
            best = text.best_value(_wanted(query), video)
        if not best:
            return None
        field, value = best
        if len(value) > _LONGEST_SHOWN:
            value = text.best_of(_wanted(query), video, re.split(r"(?<=[.!?]) ", value))
        return WrittenText(CATALOGUE, value, 0.0, query.model.entry(video).duration, field)

    def phrase_rows(self, scope: Scope, phrase: str) -> Mask | None:
        having = _field_text(scope.model, scope.sources).have_phrase(phrase, scope.model)
        return _openings(scope) & having[scope.table.videos]

    def mentions(self, scope: Scope, phrase: str, word_forms: bool) -> FoundMentions | None:
        if not self.has_data(scope.model, scope.sources):
            return None
        return _field_text(scope.model, scope.sources).mentions(phrase, word_forms)


def _field_text(model: IndexedModel, sources: Sources) -> "FieldText":
    from crosscut.index.field_text import FieldText

    stored, whole = sources.user_data().fields, model.whole
    return whole.cache.get(CATALOGUE, stored.version, lambda: FieldText(whole, sources.folder, stored))


def _wanted(query: SearchQuery) -> str:
    return " ".join(query.steps[0].wanted_texts())


def _openings(scope: Scope) -> Mask:
    """Marks each video's first row. A pool's first span of a video counts only if the video opens with it."""
    table, whole = scope.table, scope.model.whole
    is_first: Mask = np.diff(table.videos, prepend=-1) != 0
    if scope.model is whole:
        return is_first
    starts = np.array([whole.table["start"][whole.rows_of(name).start] for name in table.names])
    return np.asarray(table.table["start"] <= starts[table.videos])
