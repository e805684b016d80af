"""Links and searches, with recipes by name and each assessor's own feedback marks."""

from collections.abc import Iterable, Iterator, Sequence
from typing import cast

from crosscut.api.assessor import Assessor
from crosscut.api.models import Models
from crosscut.api.queries import Queries
from crosscut.api.recipes import RecipeBook
from crosscut.api.storage import Storage
from crosscut.base.devices import cores
from crosscut.base.errors import CrosscutError
from crosscut.domain.hits import Hit, Match, Ranking
from crosscut.domain.judging import Question, Topic, asked_by
from crosscut.domain.recipe import Recipe
from crosscut.domain.settings import DEFAULT_MODEL
from crosscut.domain.spans import Span
from crosscut.ranking.expansion import Expansion, expand
from crosscut.ranking.explaining import Explanation, explain
from crosscut.ranking.mentions import Mentions, find_mentions
from crosscut.ranking.ranker import Ranker
from crosscut.ranking.scope import Scope
from crosscut.ranking.search_expansion import expand_search

_ANCHORS_FOR_A_PROCESS = 500  # which take several times as long as it takes to start
_MOST_PROCESSES = 16  # with more, they wait for the caller to take their rankings


class Rankings:
    """Ranks targets for anchors and topics.

    `assessor` matters only to a recipe that uses feedback marks. It is the login name by default.
    """

    def __init__(self, storage: Storage, models: Models, queries: Queries, recipes: RecipeBook) -> None:
        self._storage, self._models, self._queries, self._recipes = storage, models, queries, recipes

    def link(
        self,
        anchor: Question | Span,
        k: int = 10,
        recipe: Recipe | str = "default",
        assessor: str | None = None,
        wait: bool = True,
    ) -> Ranking:
        """Returns the best `k` targets for an anchor or a topic.

        With `wait=False`, a topic is ranked at once, without the channels whose encoders have not run on it yet.
        An anchor that would need a long scan gets the default recipe's targets. Both are marked as `provisional`.
        """
        return next(self.links([anchor], k, recipe, assessor, wait))

    def links(
        self,
        anchors: Iterable[Question | Span],
        k: int = 10,
        recipe: Recipe | str = "default",
        assessor: str | None = None,
        wait: bool = True,
        spans_only: bool = False,
    ) -> Iterator[Ranking]:
        """Yields one ranking for each anchor, all from the same model, even if a writer replaces it meanwhile.

        A list of a thousand anchors or more is divided between child processes, one for each core.
        With `spans_only`, a hit's `segment` may be empty but for its span. That is quicker for long lists of shots.
        """
        recipe = self._recipes.get(recipe) if isinstance(recipe, str) else recipe
        ranker = self._models.ranker(recipe.model)
        if wait and isinstance(anchors, Sequence) and (processes := self._processes_for(anchors, recipe, ranker)) > 1:
            from crosscut.api.link_batches import link_in_batches

            spans = cast("list[Span]", list(map(asked_by, anchors)))
            yield from link_in_batches(self._storage.folder.root, ranker, spans, recipe, k, processes)
            return
        for anchor in anchors:
            marks = self.marks(anchor, recipe, assessor)
            yield ranker.rank(asked_by(anchor), recipe, k, marks, wait=wait, spans_only=spans_only)

    def _processes_for(self, anchors: Sequence[Question | Span], recipe: Recipe, ranker: Ranker) -> int:
        """A child would have to load encoders and plug-ins again, and has neither the GPU nor the assessor's marks."""
        processes = min(cores(), len(anchors) // _ANCHORS_FOR_A_PROCESS, _MOST_PROCESSES)
        if processes < 2 or recipe.feedback or self._storage.scans_on_gpu:
            return 1
        has_topics = any(isinstance(one, Topic) for one in anchors)
        return 1 if has_topics or ranker.registry.additions(recipe) else processes

    def search(self, query: str, k: int = 10, recipe: Recipe | str = "default", assessor: str | None = None) -> Ranking:
        """Returns the best `k` hits for a text. docs/search.md has its syntax."""
        return self.link(self._queries.topic_for(query), k, recipe, assessor)

    def match(self, topic: Topic | str, ranking: Ranking, hit: Hit, assessor: str | None = None) -> Match:
        """Returns the jump-in time of a search's hit, and the frame and words that matched."""
        topic, recipe = self._queries.topic_for(topic) if isinstance(topic, str) else topic, ranking.recipe
        return self._models.ranker(recipe.model).match(topic.text, recipe, hit, self.marks(topic, recipe, assessor))

    def mentions(
        self,
        query: str,
        *,
        videos: str = "",
        folder: str = "",
        where: str = "",
        source: str = "",
        model: str = DEFAULT_MODEL,
    ) -> Mentions:
        """Returns every occurrence of a word or of words in a row, in any word form unless they are in quotes.

        `videos`, `folder` and `where` choose videos as a recipe's controls of those names do. With `source`, only
        `said`, `screen` or `catalogue` is searched.
        """
        indexed = self._models.get(model)
        recipe = Recipe(model=model, videos=videos, folder=folder, where=where)
        channels = self._models.ranker(model).registry.channels
        return find_mentions(Scope(indexed, indexed, recipe, self._models.sources), query, channels, source)

    def expand(self, span: Span | Topic | str, model: str = DEFAULT_MODEL) -> Expansion:
        """Finds, in other videos, sentences that fit a span's pictures and frames that show its words.

        For a topic or the text of a search, it finds the frames and the speech that are most like it.
        """
        if isinstance(span, Span):
            return expand(self._models.get(model), span)
        return expand_search(self._models.ranker(model), span if isinstance(span, str) else span.text)

    def explain(self, ranking: Ranking, hit: Hit) -> Explanation:
        """Returns what a link's target has in common with its anchor, with the sentence and the frame that matched."""
        if ranking.anchor is None:
            raise CrosscutError("a search has no anchor: use `match` for its hits")
        return explain(self._models.get(ranking.recipe.model), ranking.anchor, hit.segment)

    def marks(self, question: Question | Span, recipe: Recipe, assessor: str | None) -> dict[Span, bool] | None:
        """Returns the assessor's feedback marks, or None if the recipe does not use feedback."""
        return Assessor(self._storage.user_data, assessor).marks(question) if recipe.feedback else None
