"""BM25 between the query's words and each row's, as a share of what the query would score against itself."""

import numpy as np

from crosscut.base.vectors import Mask, Vectors
from crosscut.index.bm25 import Bm25
from crosscut.ranking.channels.base import Channel
from crosscut.ranking.queries.anchor import AnchorQuery
from crosscut.ranking.queries.base import Query
from crosscut.ranking.queries.quoted import rows_cutting, rows_saying
from crosscut.ranking.queries.search import SearchQuery
from crosscut.ranking.queries.sequences import sequence_scores
from crosscut.ranking.scope import Scope, Similarities
from crosscut.text.query_syntax import Step


class Keywords(Channel):
    name = label = "keywords"
    help = "The weight of shared words, by BM25."
    modality = "speech"
    always_fitted = True
    search_weight = 1.0
    search_spread = 0.15

    def for_anchor(self, query: AnchorQuery, scope: Scope) -> Similarities | None:
        text = scope.model.text
        if not (keywords := text.keywords(query.text, stop_words=False)):
            return None
        scores = Bm25(text, keywords).of_rows()
        return Similarities.where(scores > 0, scores)

    def for_search(self, query: SearchQuery, scope: Scope) -> Similarities | None:
        steps = [_step_scores(scope, step) for step in query.steps]
        if not any(steps):
            return None
        # A word that is subtracted, or that belongs to a later step, changes a hit's score but makes no hit.
        values, found = steps[0] or (np.zeros(len(scope), np.float32), np.zeros(len(scope), bool))
        if len(steps) == 1:
            return Similarities(values, found | (values != 0), found)
        with_gaps = [step and np.where(step[1] | (step[0] != 0), step[0], np.float32("nan")) for step in steps]
        chained = sequence_scores(with_gaps, scope.table)
        assert chained is not None
        similarities = Similarities.of(chained)
        return Similarities(similarities.values, similarities.applicable, found)

    def is_quick(self, query: Query, scope: Scope) -> bool:
        return True


def _step_scores(scope: Scope, step: Step) -> tuple[Vectors, Mask] | None:
    """Returns each row's score, and whether it has a word that is wanted. None if the step has no words."""
    text, scored = scope.model.text, None
    for part in step.parts:
        if part.picture or not (keywords := text.keywords(part.text)):
            continue
        bm25 = Bm25(text, keywords)
        scores = bm25.of_rows() if scope.table is scope.model else _shot_scores(scope, bm25)
        if step.phrases and part.weight > 0:
            # A row that has only the start of a phrase is scored as if it had the rest.
            quoted = [keyword for phrase in step.phrases for keyword in text.keywords(phrase)]
            cut = np.flatnonzero(rows_cutting(scope, step))
            scores[cut] = np.maximum(scores[cut], bm25.of_one_mention(quoted))
        found = scores > 0 if part.weight > 0 else np.zeros(len(scores), bool)
        scores *= np.float32(part.weight)
        scored = (scored[0] + scores, scored[1] | found) if scored else (scores, found)
    return (scored[0], scored[1] | rows_saying(scope, step)) if scored and step.phrases else scored


def _shot_scores(scope: Scope, bm25: Bm25) -> Vectors:
    """A shot takes its best segment's score, scaled by the share of the keywords, by idf, that the shot itself has."""
    text = scope.model.text
    said = {keyword: weight for keyword, weight in bm25.idf.items() if text.frequency(keyword)}
    shares = np.zeros(len(scope.table), np.float32)
    for keyword, weight in said.items():
        shares[text.postings_in(scope.table, keyword).rows] += weight / sum(said.values())
    inherited = scope.table.from_segments(bm25.of_rows())
    # Where segments lie inside each other, those that a shot points at may not be the ones that have its words.
    return shares * np.where(inherited > 0, inherited, np.float32(bm25.of_one_mention(list(said))))
