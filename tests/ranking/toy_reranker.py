"""A whole reranker: among the best 20 rows, it raises those that open their video."""

from crosscut.domain.controls import Control
from crosscut.ranking.rerankers.base import Reranker


class Openings(Reranker):
    name = "openings"
    controls = (Control("openings", "openings", "What a video's first segment gains.", (0, 1, 2), "off"),)

    def depth(self, recipe, eligible):
        return 20

    def rerank(self, top):
        scope = top.scorer.scope
        return scope.recipe.value(self.controls[0]) * (scope.table.table["start"][top.rows] == 0)
