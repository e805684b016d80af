"""BM25 between the query's words and each row's, as a share of what the query would score against itself."""

import numpy as np

from crosscut.base.vectors import Mask, Rows, Vectors
from crosscut.domain.controls import BOTH_KINDS
from crosscut.index.bm25 import Bm25
from crosscut.ranking.channels.base import Channel
from crosscut.ranking.queries.anchor import AnchorQuery
from crosscut.ranking.queries.base import Query
from crosscut.ranking.queries.quoted import occurrences, rows_cutting, rows_saying
from crosscut.ranking.queries.search import SearchQuery
from crosscut.ranking.queries.sequences import sequence_scores
from crosscut.ranking.scope import Scope, Similarities
from crosscut.ranking.vectors import feedback_directions
from crosscut.text.query_syntax import Step

_LINK_SPREAD = 0.05
_STRONG_LINK = 0.3


class Keywords(Channel):
    name = label = "keywords"
    help = "The weight of shared words, by BM25."
    modality = "speech"
    always_fitted = True
    proposes = True
    search_weight = link_weight = 1.0
    search_spread = 0.1
    standardised = BOTH_KINDS

    def for_anchor(self, query: AnchorQuery, scope: Scope) -> Similarities | None:
        if (scores := _anchor_scores(query, scope)) is None:
            return None
        return Similarities(scores, scope.table.has_speech | (scores != 0), scores > 0)

    def why_left_out(self, query: Query, scope: Scope) -> str | None:
        if query.anchor and query.anchor.speech == "present" and not query.text and query.model.text.lengths.any():
            return "no text was imported for exactly this span"
        return None

    def spread(self, query: Query, scope: Scope) -> float:
        return _LINK_SPREAD if isinstance(query, AnchorQuery) else self.search_spread

    def for_search(self, query: SearchQuery, scope: Scope) -> Similarities | None:
        if not all(occurrences(scope.model, phrase) for phrase in query.steps[0].phrases):
            return Similarities.where(np.zeros(len(scope), bool), np.zeros(len(scope), np.float32))
        steps = [_step_scores(scope, step) for step in query.steps]
        if not any(steps):
            return None
        # A word that is subtracted, or that belongs to a later step, changes a hit's score but makes no hit.
        values, found = steps[0] or (np.zeros(len(scope), np.float32), np.zeros(len(scope), bool))
        if len(steps) == 1:
            return Similarities(values, scope.table.has_speech | found | (values != 0), found)
        with_gaps = [step and np.where(step[1] | (step[0] != 0), step[0], np.float32("nan")) for step in steps]
        chained = sequence_scores(with_gaps, scope.table)
        assert chained is not None
        similarities = Similarities.of(chained)
        return Similarities(similarities.values, similarities.applicable, found)

    def evidence(self, query: Query, scope: Scope, similarities: Vectors, rows: Rows) -> Vectors:
        """In a search, the square of the share of the keywords that a row has. So all of them are enough."""
        if not isinstance(query, SearchQuery):
            return similarities / np.float32(_STRONG_LINK)
        bm25 = Bm25(scope.model.text, query.keywords)
        if scope.table is scope.model:
            return bm25.coverage(rows) ** 2
        return scope.model.text.coverage(scope.table, bm25.idf)[rows] ** 2


def _anchor_scores(query: AnchorQuery, scope: Scope) -> Vectors | None:
    """The score of every row. Feedback adds or subtracts the marked targets' words."""
    model, feedback = scope.model, np.float32(scope.recipe.feedback)

    def of_text(text: str) -> Vectors:
        return Bm25(model.text, model.text.keywords(text, stop_words=False)).of_rows()

    if not (query.text or query.marks):
        return None
    scores = of_text(query.text)
    if query.marks:
        marked = np.stack([of_text(query.model.describe(target).text) for target in query.marks])
        towards, away = feedback_directions(marked, query.marks)
        scores = (scores + feedback * (towards - away)) / (1 + feedback * towards.any())
    return scores if scores.max() > 0 else None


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
    inherited = scope.table.from_segments(bm25.of_rows())
    # Where segments lie inside each other, those that a shot points at may not be the ones that have its words.
    scores = np.where(inherited > 0, inherited, np.float32(bm25.of_one_mention(list(said))))
    return text.coverage(scope.table, said) * scores
