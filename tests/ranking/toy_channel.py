"""A whole channel: it prefers rows with as many words as the query has."""

import numpy as np

from crosscut.ranking.channels.base import Channel
from crosscut.ranking.scope import Similarities


class WordCount(Channel):
    name, label, help = "word_count", "word count", "The weight of having as many words."

    def for_anchor(self, query, scope):
        counts = np.array([len(one.text.split()) for one in scope.table.segments(range(len(scope.table)))])
        return Similarities.of(1 / (1 + np.abs(counts - len(query.text.split()))))

    for_search = for_anchor
