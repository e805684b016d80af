"""BM25 over the keyword index."""

import math
from collections import Counter
from collections.abc import Sequence

import numpy as np

from crosscut.base.vectors import Vectors
from crosscut.index.model import IndexedModel

_K1, _B = 1.2, 0.75


def idf(having: int, segments: int) -> float:
    """Lucene's inverse document frequency, which stays above zero for a word that most segments have."""
    return math.log(1 + (segments - having + 0.5) / (having + 0.5))


def bm25(model: IndexedModel, words: Sequence[str]) -> Vectors:
    """Each row's score, as a share of what the words would score against themselves.

    The idf and the mean length are the whole collection's, even when only a pool is ranked.
    """
    whole = model.whole
    segments = max(int(np.count_nonzero(whole.lengths)), 1)
    mean_length = max(int(whole.lengths.sum()) / segments, 1)
    damping = _K1 * (1 - _B + _B * model.lengths / mean_length)
    own_damping = _K1 * (1 - _B + _B * len(words) / mean_length)
    scores, own = np.zeros(len(model), np.float32), 0.0
    for term, own_count in Counter(words).items():
        rows, counts = model.postings(term)
        weight = idf(len(rows if model is whole else whole.postings(term)[0]), segments)
        scores[rows] += weight * counts / (counts + np.take(damping, rows))
        own += weight * own_count / (own_count + own_damping)
    return scores / np.float32(own)
