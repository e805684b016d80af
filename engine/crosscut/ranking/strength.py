"""Tells the hits that are close to a query from those that are merely the least far.

A score only orders one list, since it is relative to the query and to the collection. Strength rests on each channel's
`evidence`, which is on a scale that does not depend on them.
"""

import numpy as np

from crosscut.base.vectors import Mask, Rows
from crosscut.ranking.queries.search import SearchQuery
from crosscut.ranking.scoring import Scorer

NOTHING_CLOSE = "nothing is close: every hit is weak"
_ENOUGH = 0.999  # 1, but for rounding


def are_strong(scorer: Scorer, positions: Rows) -> Mask:
    """A row is strong if one channel's evidence is enough. In a search, the evidence about its speech adds up."""
    query, scope, rows = scorer.query, scorer.scope.only(None), scorer.scope.in_table(positions)
    if isinstance(query, SearchQuery) and query.steps[0].phrases:
        return np.ones(len(rows), bool)  # every hit says the phrase
    strong, spoken = np.zeros(len(rows), bool), np.zeros(len(rows), np.float32)
    for channel, similarities in scorer.channels.items():
        evidence = channel.evidence(query, scope, similarities.values[positions], rows)
        evidence = np.maximum(evidence, 0) * similarities.found[positions]
        strong |= evidence >= _ENOUGH
        if channel.modality == "speech" and isinstance(query, SearchQuery):
            spoken += evidence
    return strong | (spoken >= _ENOUGH)
