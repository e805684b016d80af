"""Names what some pictures show, with words that the collection's own speech ties to such pictures."""

from collections.abc import Iterable

import numpy as np

from crosscut.base.vectors import Mask, Vectors
from crosscut.index.model import IndexedModel
from crosscut.index.timed_text import Keyword
from crosscut.text.vague_words import is_vague

_WORDS = 8
_PRIOR_VIDEOS = 3  # a word counts as if it were also said in this many videos that fit no better than the average


def likely_words(model: IndexedModel, texts: Iterable[str], scores: Vectors, eligible: Mask) -> list[str]:
    """Returns those words of the best-fitting `texts` that tend to fit the pictures wherever they are said.

    `scores` has how well each row's speech fits the pictures. A word that is said about everything has rows that fit no
    better than the average, and so it is left out. Each video counts once, however often it repeats a word.
    """
    keywords = (keyword for text in texts for keyword in model.text.keywords(text, stop_words=False))
    candidates = dict.fromkeys(keyword for keyword in keywords if _can_describe(keyword))
    average = scores[eligible].mean() if candidates else 0
    evidence: dict[str, float] = {}
    for keyword in candidates:
        rows = model.text.postings(keyword).rows
        rows = rows[eligible[rows]]
        _, videos, counts = np.unique(model.videos[rows], return_inverse=True, return_counts=True)
        above_average = ((scores[rows] - average) / counts[videos]).sum()
        evidence[_plain(keyword.text)] = round(float(above_average) / (len(counts) + _PRIOR_VIDEOS) ** 0.5, 5)
    return sorted((word for word in evidence if evidence[word] > 0), key=lambda word: -evidence[word])[:_WORDS]


def _plain(word: str) -> str:
    """Drops the capital that may only have begun a sentence. An acronym keeps its own."""
    return word if word.isupper() else word.lower()


def _can_describe(keyword: Keyword) -> bool:
    word = keyword.text.lower()
    is_too_short = word.isascii() and len(word) < 3
    return not (keyword.prefix or is_too_short or word[0].isdigit() or is_vague(word))
