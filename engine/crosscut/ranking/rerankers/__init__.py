"""The rerankers, in the order in which they run. A new one is a module here and a line in this table."""

from crosscut.ranking.rerankers.base import Reranker
from crosscut.ranking.rerankers.caption_boost import CaptionBoost

RERANKERS: list[Reranker] = [
    CaptionBoost(),
]
