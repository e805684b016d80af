"""BM25 over the index of timed text. A score is a share of what the keywords would score against themselves."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from crosscut.base.vectors import Rows, Vectors
from crosscut.index.timed_text import POSTINGS_KEPT, Keyword, Postings, TimedText

_K1, _B = 1.2, 0.75


def idf(having: int, segments: int) -> float:
    """Lucene's inverse document frequency, which stays above zero for a word that most segments have."""
    return math.log(1 + (segments - having + 0.5) / (having + 0.5))


class Bm25:
    """Scores rows or texts against some keywords.

    The idf and the mean length are the whole collection's, even when only a pool is ranked. `idf` has each distinct
    keyword's, and `own_score` is the plain BM25 by which all scores are divided.
    """

    def __init__(self, text: TimedText, keywords: Sequence[Keyword]) -> None:
        self._text, whole = text, text.whole
        segments, self._mean_length = whole.model.cache.get(("statistics", text.source), (), lambda: _statistics(whole))
        counts, damping = Counter(keywords), _K1 * (1 - _B + _B * len(keywords) / self._mean_length)
        self.idf = {keyword: idf(whole.frequency(keyword), segments) for keyword in counts}
        self.own_score = sum(self.idf[one] * count / (count + damping) for one, count in counts.items()) or 1.0

    def of_rows(self) -> Vectors:
        """Returns the score of each row of the model."""
        text = self._text
        saturated = text.model.cache.get(("saturated counts", text.source), (), self._saturated_counts)
        scores = np.zeros(len(text.lengths), np.float32)
        for keyword, weight in self.idf.items():
            rows, counts = saturated(keyword)
            np.add.at(scores, rows, np.float32(weight / self.own_score) * counts)
        return scores

    def _saturated_counts(self) -> Callable[[Keyword], Postings]:
        """That part of a keyword's scores is the same for any query. Common words recur, so the latest are kept."""
        text, damping = self._text, self._damping(self._text.lengths)

        @lru_cache(POSTINGS_KEPT)
        def of_keyword(keyword: Keyword) -> Postings:
            rows, counts = text.postings(keyword)
            return Postings(rows, counts / (counts + damping.take(rows)))

        return of_keyword

    def of_texts(self, texts: Sequence[str], video: str) -> Vectors:
        """Returns the score of each of some short texts, such as sentences, which are in the language of a video."""
        whole, scores = self._text.whole, np.zeros(len(texts), np.float32)
        for number, text in enumerate(texts):
            damping = self._damping(whole.length_of(text))
            for keyword, found in whole.found_in(text, video, self.idf).items():
                scores[number] += self.idf[keyword] / self.own_score * len(found) / (len(found) + damping)
        return scores

    def coverage(self, rows: Rows) -> Vectors:
        """Returns the share of the keywords, by idf, that each of these rows has."""
        shares = np.zeros(len(rows), np.float32)
        for keyword, weight in self.idf.items():
            if len(having := self._text.postings(keyword).rows):
                shares += weight * (having.take(np.searchsorted(having, rows), mode="clip") == rows)
        return shares / np.float32(sum(self.idf.values()) or 1)

    def of_one_mention(self, keywords: Sequence[Keyword]) -> float:
        """Returns the score of a row of the mean length that has each of these keywords once."""
        return sum(self.idf.get(keyword, 0) for keyword in set(keywords)) / (1 + _K1) / self.own_score

    def _damping(self, lengths: ArrayLike) -> Vectors:
        return np.asarray(_K1 * (1 - _B + _B * np.asarray(lengths) / self._mean_length), np.float32)


def _statistics(text: TimedText) -> tuple[int, float]:
    """The number of rows that have words, and their mean length."""
    segments = max(int(np.count_nonzero(text.lengths)), 1)
    return segments, max(int(text.lengths.sum()) / segments, 1)
