"""Ranks without waiting, and remembers the latest complete rankings."""

from collections import deque

from crosscut import Collection, Recipe
from crosscut.api.assessor import Assessor
from crosscut.domain.hits import Ranking
from crosscut.domain.judging import Question

_KEPT = 24


class RecentRankings:
    """The ranker soon forgets a search's scores. Going back to that search must still show the list that was left."""

    def __init__(self, collection: Collection) -> None:
        self._collection = collection
        self._complete: deque[tuple[object, Ranking]] = deque(maxlen=_KEPT)

    def fresh(self, anchor: Question, depth: int, recipe: Recipe, assessor: Assessor) -> Ranking:
        """Ranks again. If that gives only a preview, an earlier complete ranking is returned where there is one."""
        key = self._key(anchor, depth, recipe, assessor)
        ranking = self._collection.link(anchor, depth, recipe, assessor.name, wait=False)
        if ranking.provisional:
            return self._find(key) or ranking
        self._complete.appendleft((key, ranking))
        return ranking

    def remembered(self, anchor: Question, depth: int, recipe: Recipe, assessor: Assessor) -> Ranking:
        """Ranks only if no complete ranking is remembered."""
        return self._find(self._key(anchor, depth, recipe, assessor)) or self.fresh(anchor, depth, recipe, assessor)

    def forget(self) -> None:
        self._complete.clear()

    def _key(self, anchor: Question, depth: int, recipe: Recipe, assessor: Assessor) -> object:
        marks = assessor.marks(anchor) if recipe.feedback else None
        return anchor, depth, recipe, self._collection.models.get(recipe.model), marks

    def _find(self, key: object) -> Ranking | None:
        return next((ranking for known, ranking in self._complete if known == key), None)
