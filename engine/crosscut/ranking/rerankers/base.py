"""What every reranker offers."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

from crosscut.base.vectors import Mask, Rows, Vectors
from crosscut.domain.additions import Addition
from crosscut.domain.controls import Control
from crosscut.domain.recipe import Recipe
from crosscut.ranking.channels.base import Channel
from crosscut.ranking.scoring import Scorer, Shares


@dataclass(frozen=True)
class Top:
    """The best `rows` of `scorer.scope.table` so far, best first, with their `scores` and the `shares` of those.

    `eligible` marks the rows in scope that they were chosen from. A reranker may add to `notes` for the user.
    """

    rows: Rows
    scores: Vectors
    shares: Shares
    eligible: Mask
    scorer: Scorer
    notes: list[str]


class Reranker(ABC):
    """Changes the scores of the best rows. It is on when the first of its `controls` is not 0, off or empty."""

    name: str  # of its share in a hit's score
    controls: Sequence[Control]
    channels: Sequence[Channel] = ()  # those that it reads, whether or not they have a weight
    indexed = False  # whether the best of the index's candidates will do for it
    addition: Addition | None = None  # for a plug-in, what a run or a study records of it

    @abstractmethod
    def depth(self, recipe: Recipe, eligible: int) -> int:
        """How many rows it sees. It is not told how many targets are wanted, so the first k are the same for any k."""

    @abstractmethod
    def rerank(self, top: Top) -> Vectors | None:
        """What to add to each of the scores, where NaN adds nothing. None if it has nothing to go on."""

    def is_on(self, recipe: Recipe) -> bool:
        return bool(recipe.value(self.controls[0]))

    def for_fitting(self, recipe: Recipe) -> Recipe:
        """The same recipe, in a form in which other weights would not switch this reranker on."""
        return recipe
