"""Compares the query's words with the text that is on screen in each row."""

from collections.abc import Hashable, Sequence

import numpy as np

from crosscut.base.errors import CrosscutError
from crosscut.base.vectors import Mask, Rows, Vectors
from crosscut.domain.controls import BOTH_KINDS
from crosscut.domain.hits import Hit
from crosscut.domain.mentions import SCREEN
from crosscut.domain.quotes import WrittenText
from crosscut.domain.recipe import Recipe
from crosscut.domain.screen_text import HOW_TO_READ, ScreenLine
from crosscut.index.bm25 import Bm25
from crosscut.index.model import IndexedModel
from crosscut.index.phrases import find_phrase
from crosscut.index.screen_text import ScreenMentions, lines_in, text_to_link
from crosscut.index.timed_text import Keyword
from crosscut.ranking.channels.base import Channel
from crosscut.ranking.queries.anchor import AnchorQuery
from crosscut.ranking.queries.base import Query
from crosscut.ranking.queries.quoted import occurrences
from crosscut.ranking.queries.search import SearchQuery
from crosscut.ranking.queries.sequences import sequence_scores
from crosscut.ranking.scope import Scope, Similarities, Sources
from crosscut.text.query_syntax import Step

_BM25_SHARE = 0.25
_STRONG_LINK = 0.5
_WORDS_FOR_A_LINK = 3  # an anchor that shows fewer counts for less, since one word is often just a sign
_MOST_LINES = 3  # that are shown as a hit's text


class Screen(Channel):
    name = SCREEN
    label = "text on screen"
    help = "The weight of words that are on screen, such as names, titles and slides."
    proposes = True
    search_weight, link_weight = 1.5, 0.5
    search_spread = 0.15
    standardised = BOTH_KINDS

    def has_data(self, model: IndexedModel, sources: Sources) -> bool:
        return sources.manifest().screen_text and bool(model.whole.timed_text(SCREEN).lengths.any())

    def version(self, recipe: Recipe, sources: Sources) -> Hashable:
        if not sources.manifest().screen_text:
            raise CrosscutError(f"this collection has no text on screen to rank by: {HOW_TO_READ}")
        return None

    def for_anchor(self, query: AnchorQuery, scope: Scope) -> Similarities | None:
        if (scores := _anchor_scores(query, scope)) is None:
            return None
        return Similarities(scores, scope.table.has_visual | (scores > 0), scores > 0)

    def for_search(self, query: SearchQuery, scope: Scope) -> Similarities | None:
        steps = [_step_scores(scope, step) for step in query.steps]
        if not any(steps):
            return None
        values, found = steps[0] or (np.zeros(len(scope), np.float32), np.zeros(len(scope), bool))
        for phrase in query.steps[0].phrases:  # it may have only stop words
            found = found | self.phrase_rows(scope, phrase)
        if len(steps) > 1:
            with_gaps = [step and np.where(step[0] != 0, step[0], np.float32("nan")) for step in steps]
            chained = sequence_scores(with_gaps, scope.table)
            assert chained is not None
            values = Similarities.of(chained).values
        return Similarities(values, scope.table.has_visual | found | (values != 0), found)

    def evidence(self, query: Query, scope: Scope, similarities: Vectors, rows: Rows) -> Vectors:
        """In a search, a row is strong if it shows all the keywords."""
        if not isinstance(query, SearchQuery):
            return similarities / np.float32(_STRONG_LINK)
        return self.keyword_shares(query, scope)[rows] ** 2

    def keyword_shares(self, query: SearchQuery, scope: Scope) -> Vectors:
        text = scope.model.timed_text(SCREEN)
        return text.coverage(scope.table, Bm25(text, _wanted_keywords(query)).idf)

    def is_hidden(self, query: Query, recipe: Recipe) -> bool:
        return recipe.hide == "visual"

    def written_match(self, query: SearchQuery, hit: Hit, sources: Sources) -> WrittenText | None:
        """The lines, of those that are on screen together, that have most of the search's words."""
        model, span = query.model, hit.span
        if phrases := query.steps[0].phrases:
            shown = ScreenMentions(model, occurrences(model, phrases[0], SCREEN)).mentions(span.video)
            if not (first := next((one for one in shown if one.start < span.end and span.start < one.end), None)):
                return None
            return WrittenText(SCREEN, first.before + first.text + first.after, first.start, first.end)
        text, lines = model.timed_text(SCREEN), lines_in(model, span)
        idf = Bm25(text, _wanted_keywords(query)).idf
        searchable = {line.text: line.searchable for line in lines}
        found = {read: set(text.found_in(one, span.video, idf)) for read, one in searchable.items()}
        if not (best := _best_lines([line for line in lines if found[line.text]], found, idf)):
            return None
        start, end = max(line.start for line in best), min(line.end for line in best)
        return WrittenText(SCREEN, " / ".join(line.text for line in best), start, end)

    def phrase_rows(self, scope: Scope, phrase: str) -> Mask:
        text = scope.model.timed_text(SCREEN)
        return occurrences(scope.model, phrase, SCREEN).starting_in(text.windows(scope.table))[0]

    def mentions(self, scope: Scope, phrase: str, word_forms: bool) -> ScreenMentions | None:
        if not self.has_data(scope.model, scope.sources):
            return None
        return ScreenMentions(scope.model, find_phrase(scope.model.timed_text(SCREEN), phrase, word_forms))


def _wanted_keywords(query: SearchQuery) -> list[Keyword]:
    text = query.model.timed_text(SCREEN)
    return [keyword for words in query.steps[0].wanted_texts() for keyword in text.keywords(words)]


def _anchor_scores(query: AnchorQuery, scope: Scope) -> Vectors | None:
    text = scope.model.timed_text(SCREEN)
    bm25 = Bm25(text, text.keywords(text_to_link(query.model, query.anchor.span), stop_words=False))
    scores = bm25.of_rows() * np.float32(min(len(bm25.idf) / _WORDS_FOR_A_LINK, 1))
    return scores if (scores > 0).any() else None


def _step_scores(scope: Scope, step: Step) -> tuple[Vectors, Mask] | None:
    """Returns each row's score, and whether it shows a word that is wanted. None if the step has no words.

    Much text on screen is incidental, such as a sign or a menu. So the score is the square of the share of the keywords
    that the row has, and one word of a long query counts for little. BM25 has only a small say, since a name is no less
    on screen for having a page of text behind it.
    """
    text = scope.model.timed_text(SCREEN)
    parts = [(part, keywords) for part in step.parts if not part.picture and (keywords := text.keywords(part.text))]
    values, found = np.zeros(len(scope), np.float32), np.zeros(len(scope), bool)
    for part, keywords in parts:
        bm25 = Bm25(text, keywords)
        scores = text.coverage(scope.table, bm25.idf) ** 2
        if scope.table is scope.model:
            scores *= 1 - _BM25_SHARE + _BM25_SHARE * bm25.of_rows()
        values += np.float32(part.weight) * scores
        if part.weight > 0:
            found |= scores > 0
    return (values, found) if parts else None


def _best_lines(
    lines: Sequence[ScreenLine], found: dict[str, set[Keyword]], idf: dict[Keyword, float]
) -> list[ScreenLine]:
    """Tries each moment at which a line appears. Of moments with the same keywords, one with fewer lines wins."""

    def worth(keywords: set[Keyword]) -> float:
        return round(sum(idf[keyword] for keyword in keywords), 6)

    best, best_worth = list[ScreenLine](), (0.0, 0)
    for moment in sorted({line.start for line in lines}):
        shown = [line for line in lines if line.start <= moment < line.end]
        chosen, keywords = list[ScreenLine](), set[Keyword]()
        for line in sorted(shown, key=lambda line: -worth(found[line.text])):
            if found[line.text] - keywords and len(chosen) < _MOST_LINES:
                chosen.append(line)
                keywords |= found[line.text]
        if (own_worth := (worth(keywords), -len(chosen))) > best_worth:
            best, best_worth = [line for line in shown if line in chosen], own_worth
    return best
