"""Computes precision and nDCG for a ranking, from a collection's own judgments."""

import math
import statistics
from collections.abc import Iterable, Sequence
from dataclasses import astuple, dataclass

from crosscut.domain.spans import Span
from crosscut.evaluation.grades import QueryGrades, grade_of

DEPTH = 10  # how many ranks are measured


@dataclass(frozen=True, slots=True)
class Measures:
    """P@5, P@10, nDCG@10 and the share of the top 10 that is judged. Unjudged targets count as not relevant.

    `open5` and `open10` are the residuals: how much P@5 and P@10 would rise if every unjudged target were relevant.
    """

    p5: float
    p10: float
    ndcg: float
    judged: float
    open5: float
    open10: float


def measure(targets: Sequence[Span], judged: QueryGrades) -> Measures:
    """Measure one ranking. A judged span earns its gain once, however many targets inherit its grade."""
    gains: list[int | None] = []  # None for an unjudged target
    credited: set[Span] = set()
    for target in targets[:DEPTH]:
        grade = grade_of(target, judged)
        if grade is None:
            gains.append(None)
        elif grade.source in credited:
            gains.append(0)
        else:
            gains.append(max(grade.value, 0))
            credited.add(grade.source)
    ideal = dcg(sorted((max(grade, 0) for grade in judged.values()), reverse=True)[:DEPTH])
    return Measures(
        p5=sum(map(bool, gains[:5])) / 5,
        p10=sum(map(bool, gains)) / DEPTH,
        ndcg=dcg(gain or 0 for gain in gains) / ideal if ideal else 0.0,
        judged=1 - gains.count(None) / len(gains) if gains else 1.0,
        open5=gains[:5].count(None) / 5,
        open10=gains.count(None) / DEPTH,
    )


def mean_of(measures: Iterable[Measures]) -> Measures:
    columns = zip(*map(astuple, measures), strict=True)
    return Measures(*(statistics.fmean(column) for column in columns))


def dcg(gains: Iterable[int]) -> float:
    """Return the discounted cumulative gain of gains that are in rank order."""
    return sum(gain / math.log2(rank + 1) for rank, gain in enumerate(gains, 1))
