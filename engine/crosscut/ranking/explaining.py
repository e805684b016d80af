"""What an anchor and a target have in common."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from crosscut.analysis.video import Segment
from crosscut.ranking.expansion import keyframe_vectors
from crosscut.store.model import Model
from crosscut.terms import keywords
from crosscut.vectors import earliest_best

_WORDS = 10


@dataclass(frozen=True, slots=True)
class FramePair:
    """Positions among the keyframes of the two videos."""

    anchor: int
    target: int
    similarity: float


@dataclass(frozen=True, slots=True)
class Likeness:
    words: Sequence[str]  # rarest first
    frames: FramePair | None


def likeness(model: Model, anchor: Segment, target: Segment) -> Likeness:
    shared = set(keywords(anchor.text)) & set(keywords(target.text))
    words = sorted(shared, key=lambda term: (len(model.postings(term)[0]), term))[:_WORDS]
    (ours, our_vectors), (theirs, their_vectors) = (keyframe_vectors(model, one.span) for one in (anchor, target))
    if not (ours and theirs):
        return Likeness(words, None)
    cosines = our_vectors @ their_vectors.T
    i, j = np.unravel_index(earliest_best(cosines), cosines.shape)
    return Likeness(words, FramePair(ours[i], theirs[j], float(cosines[i, j])))
