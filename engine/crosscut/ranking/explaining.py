"""What an anchor and a target have in common."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from crosscut.base.vectors import earliest_best
from crosscut.domain.segments import Segment
from crosscut.index.model import IndexedModel
from crosscut.ranking.expansion import keyframe_vectors
from crosscut.text.tokens import keywords

_WORDS = 10


@dataclass(frozen=True, slots=True)
class FramePair:
    """Positions among the keyframes of the two videos."""

    anchor: int
    target: int
    similarity: float


@dataclass(frozen=True, slots=True)
class Explanation:
    words: Sequence[str]  # rarest first
    frames: FramePair | None


def explain(model: IndexedModel, anchor: Segment, target: Segment) -> Explanation:
    shared = set(keywords(anchor.text)) & set(keywords(target.text))
    words = sorted(shared, key=lambda term: (len(model.postings(term)[0]), term))[:_WORDS]
    (ours, our_vectors), (theirs, their_vectors) = (keyframe_vectors(model, one.span) for one in (anchor, target))
    if not (ours and theirs):
        return Explanation(words, None)
    cosines = our_vectors @ their_vectors.T
    i, j = np.unravel_index(earliest_best(cosines), cosines.shape)
    return Explanation(words, FramePair(ours[i], theirs[j], float(cosines[i, j])))
