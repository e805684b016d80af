"""The reranker of Sharma, Mishra and Bhatt: a row near the top by its score and by its captions is raised."""

import math

import numpy as np

from crosscut.base.vectors import Vectors, best_first
from crosscut.domain.controls import Control
from crosscut.domain.recipe import Recipe
from crosscut.ranking.channels.captions import Captions
from crosscut.ranking.rerankers.base import Reranker, Top

_BOOSTS = (0, 0.05, 0.1, 0.2, 0.5, 1)
_DEPTHS = (0, 3, 10, 30, 100, 300, 1000, 3000, 10_000)


class CaptionBoost(Reranker):
    name = "boost"
    channels = (Captions(),)
    controls = (
        Control(
            "boost",
            "caption boost",
            "The share added to a top score whose captions are near the top too.",
            _BOOSTS,
            "off",
        ),
        Control("boost_depth", " top scores", "How many targets can get the boost.", _DEPTHS, "auto", indexed=True),
        Control(
            "caption_depth",
            " top captions",
            "How many targets count as near the top by captions.",
            _DEPTHS,
            "auto",
            indexed=True,
        ),
    )

    def depth(self, recipe: Recipe, eligible: int) -> int:
        return _depth(recipe.boost_depth, eligible, in_paper=1000, one_in=2)

    def rerank(self, top: Top) -> Vectors | None:
        recipe, captions = top.scorer.scope.recipe, top.scorer.similarities(self.channels[0])
        if captions is None:
            if top.scorer.query.anchor:
                top.notes.append("no boost: the anchor has no captions")
            return None
        captioned = np.flatnonzero(top.eligible & captions.applicable)
        depth = _depth(recipe.caption_depth, len(captioned), in_paper=10_000, one_in=10)
        near_by_captions = np.isin(top.rows, captioned[best_first(captions.values[captioned], depth)])
        sizes = np.abs(top.scores)  # a negative score must rise too
        boosts: Vectors = np.float32(recipe.boost) * sizes * near_by_captions
        return boosts


def _depth(asked: int, rows: int, in_paper: int, one_in: int) -> int:
    """The paper's depth shrinks on a small collection, because a boost for every row would change nothing."""
    return asked if 0 < asked < rows else min(in_paper, math.ceil(rows / one_in))
