"""BM25 between the query's words and each row's, as a share of what the query would score against itself."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from crosscut.base.vectors import (
    Vectors,
    best_first,
)
from crosscut.index.bm25 import bm25, idf
from crosscut.ranking.channels.base import Channel
from crosscut.ranking.queries.anchor import AnchorQuery
from crosscut.ranking.queries.base import Query
from crosscut.ranking.queries.search import SearchQuery
from crosscut.ranking.queries.sequences import sequence_scores
from crosscut.ranking.scope import Scope, Similarities
from crosscut.text.query_syntax import Step
from crosscut.text.tokens import find_phrase, folded, keywords

_SHOTS_READ = 3000  # the keyword index has only segments, so shots' words must be read from their videos
_FEW_SHOTS = 5000


class Keywords(Channel):
    name = label = "keywords"
    help = "The weight of shared words, by BM25."
    modality = "speech"
    always_fitted = True
    search_weight = 1.0
    search_spread = 0.15

    def for_anchor(self, query: AnchorQuery, scope: Scope) -> Similarities | None:
        if not (words := keywords(query.text)):
            return None
        scores = bm25(scope.model, words)
        return Similarities.where(scores > 0, scores)

    def for_search(self, query: SearchQuery, scope: Scope) -> Similarities | None:
        values = sequence_scores([_step_scores(scope, step) for step in query.steps], scope.table)
        if values is None:
            return None
        # A word that is subtracted, or that belongs to a later step, changes a hit's score but makes no hit.
        having = np.zeros(len(scope.model), np.float32)
        for word in query.steps[0].wanted_keywords():
            having[scope.model.postings(word)[0]] = 1
        similarities = Similarities.of(values)
        return replace(similarities, found=similarities.applicable & (scope.table.from_segments(having) > 0))

    def is_quick(self, query: Query, scope: Scope) -> bool:
        return scope.table is scope.model or len(scope.table) <= _FEW_SHOTS


def _step_scores(scope: Scope, step: Step) -> Vectors | None:
    parts = [np.float32(part.weight) * _scores(scope, words) for part in step.parts if (words := part.keywords())]
    if not parts:
        return None
    total = np.sum(parts, axis=0)
    return np.where(total != 0, total, np.float32("nan"))


def _scores(scope: Scope, words: Sequence[str]) -> Vectors:
    """A shot takes its best segment's score, scaled by the share of the words, by idf, that the shot itself has."""
    model, table = scope.model, scope.table
    by_segment = bm25(model, words)
    if table is model:
        return by_segment
    inherited = np.nan_to_num(table.from_segments(by_segment))
    weights = {word: idf(count, len(model)) for word in words if (count := len(model.postings(word)[0]))}
    rows = best_first(inherited, min(int(np.count_nonzero(inherited)), _SHOTS_READ) or 1)
    scores = np.zeros_like(inherited)
    for row, shot in zip(rows, table.segments(rows.tolist()), strict=True):
        text = folded(shot.text)
        said = sum(weight for word, weight in weights.items() if folded(word) in text and find_phrase([text], word))
        scores[row] = inherited[row] * said / (sum(weights.values()) or 1)
    return scores
