"""The rerankers, in the order in which they run. A new one is a module here and a line in this table."""

from crosscut.ranking.rerankers.base import Reranker
from crosscut.ranking.rerankers.caption_boost import CaptionBoost
from crosscut.ranking.rerankers.cross_encoder import CrossEncoder

RERANKERS: list[Reranker] = [
    CrossEncoder(),
    CaptionBoost(),
]
