"""What every channel offers."""

from collections.abc import Callable, Hashable, Sequence

import numpy as np

from crosscut.base.vectors import Mask, Rows, Vectors
from crosscut.domain.additions import Addition
from crosscut.domain.analysis import Modality
from crosscut.domain.controls import BOTH_KINDS, Control, Kind
from crosscut.domain.hits import Hit
from crosscut.domain.mentions import FoundMentions
from crosscut.domain.quotes import WrittenText
from crosscut.domain.recipe import USUAL_SPREAD, Recipe
from crosscut.index.model import IndexedModel
from crosscut.models.encoders.queries import EncoderId
from crosscut.ranking.queries.anchor import AnchorQuery
from crosscut.ranking.queries.base import Query
from crosscut.ranking.queries.search import SearchQuery
from crosscut.ranking.queries.sequences import sequence_scores
from crosscut.ranking.scope import Scope, Similarities, Sources

_STRONG_SPREADS = 3
_MOST_CHANCE = 0.15  # a greater spread comes from related rows, as in a small collection, and not from chance


class Channel:
    """One similarity between a query and every row. A recipe gives it a weight under its `name`."""

    name: str
    label: str  # in the what-if pane
    help: str
    kinds: Sequence[Kind] = BOTH_KINDS
    modality: Modality | None = None  # the `hide` control switches it off with this side of the query
    controls: Sequence[Control] = ()  # its own; the what-if pane and `--set` offer them
    depends_on: Sequence[str] = ()  # the names of any other controls that change its similarities
    indexed = False  # whether the vector index holds it, so that it is asked only for the rows in `Scope.rows`
    slow_to_scan = False  # whether a search by it needs the index; otherwise the exact scan is quick enough
    proposes = False  # whether it scores every row at little cost, so that its best can join the index's candidates
    always_fitted = False  # whether fitting tries it even if the recipe gives it no weight
    search_weight = 0.0  # in a search whose recipe has no weights
    link_weight = 0.0  # the same for an anchor, unless training has given the channel a weight
    search_spread = USUAL_SPREAD
    standardised: Sequence[Kind] = ()  # these queries measure its spread on the spoken segments; `spread` is the least
    addition: Addition | None = None  # for imported vectors and plug-ins, what a run or a study records of them

    def for_anchor(self, query: AnchorQuery, scope: Scope) -> Similarities | None:
        """None if the anchor has nothing that this channel can compare. The channel is then left out."""
        return None

    def for_search(self, query: SearchQuery, scope: Scope) -> Similarities | None:
        return None

    def why_left_out(self, query: Query, scope: Scope) -> str | None:
        """The cause to tell the user, if the channel gave this query no similarities and that may be a surprise."""
        return None

    def estimate(self, query: SearchQuery, scope: Scope) -> Vectors:
        """For an `indexed` channel: a quick guess at the similarities of the rows in scope, which guides the index."""
        similarities = self.for_search(query, scope)
        assert similarities
        return similarities.values

    def underestimated(self, query: SearchQuery, scope: Scope, count: int) -> Rows:
        """For such a channel: about `count` rows that may be among the best, although their `estimate` is not."""
        return np.zeros(0, np.intp)

    def version(self, recipe: Recipe, sources: Sources) -> Hashable:
        """A value that changes with any data that the channel reads besides the model.

        Raises CrosscutError, naming the command to run, if that data has not been made.
        """
        return None

    def has_data(self, model: IndexedModel, sources: Sources) -> bool:
        """If the collection has nothing for it to read, a recipe without weights gives it none."""
        return True

    def written_match(self, query: SearchQuery, hit: Hit, sources: Sources) -> WrittenText | None:
        """For a channel of text that is not speech: the text of a hit that fits the search best, if any does."""
        return None

    def phrase_rows(self, scope: Scope, phrase: str) -> Mask | None:
        """For such a channel: the rows of the scope's table whose text has a quoted phrase."""
        return None

    def keyword_shares(self, query: SearchQuery, scope: Scope) -> Vectors | None:
        """For such a channel: the share of the search's keywords that the text of each row of the table has."""
        return None

    def mentions(self, scope: Scope, phrase: str, word_forms: bool) -> FoundMentions | None:
        """For such a channel: every occurrence of a phrase in its text."""
        return None

    def spread(self, query: Query, scope: Scope) -> float:
        """The standard deviation of its similarities between unrelated things, by which its weight is divided."""
        if isinstance(query, SearchQuery):
            return self.search_spread
        return query.model.learnt.spreads.get(self.name, USUAL_SPREAD)

    def evidence(self, query: Query, scope: Scope, similarities: Vectors, rows: Rows) -> Vectors:
        """How close these rows of the table are, on a scale on which 1 makes a hit strong in any collection."""
        return similarities / (_STRONG_SPREADS * min(self.spread(query, scope), _MOST_CHANCE))

    def is_hidden(self, query: Query, recipe: Recipe) -> bool:
        return recipe.hide == self.modality

    def is_quick(self, query: Query, scope: Scope) -> bool:
        """Whether a keypress can wait for it. A search usually has to load an encoder first."""
        if self.proposes:
            return scope.table is scope.model or scope.is_small  # shots have no postings of their own
        return isinstance(query, AnchorQuery) and scope.is_small


def by_text_encoder(
    query: SearchQuery, scope: Scope, encoder: EncoderId, cosines: Callable[[Vectors], Vectors]
) -> Similarities | None:
    """For a channel that encodes the search's text itself. `cosines` compares one vector with every row."""
    vectors = (query.text_vector(step, encoder) for step in query.steps)
    values = sequence_scores([None if vector is None else cosines(vector) for vector in vectors], scope.table)
    return None if values is None else Similarities.of(values)
