"""Finds what an anchor and a target have in common: their shared words, and their most similar frames."""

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
    """The two most similar frames, as positions among the keyframes of their videos."""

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
    anchor_frames, anchor_vectors = keyframe_vectors(model, anchor.span)
    target_frames, target_vectors = keyframe_vectors(model, target.span)
    if not (anchor_frames and target_frames):
        return Explanation(words, None)
    cosines = anchor_vectors @ target_vectors.T
    i, j = np.unravel_index(earliest_best(cosines), cosines.shape)
    return Explanation(words, FramePair(anchor_frames[i], target_frames[j], float(cosines[i, j])))
