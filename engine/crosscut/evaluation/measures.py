"""Computes precision, nDCG and the other measures of a ranking, from a collection's own judgments."""

import statistics
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, fields
from itertools import accumulate, chain, islice

from crosscut.base.errors import CrosscutError
from crosscut.domain.judging import Anchor, Question
from crosscut.domain.spans import Span
from crosscut.evaluation.grades import QueryGrades, grade_of
from crosscut.evaluation.ideal import Gains, best_without_overlaps, dcg, highest
from crosscut.evaluation.label_grades import LabelGrades

DEPTH = 10  # how many ranks are measured
MRR_DEPTH = 1000  # how far MRR looks for the first relevant target
LABELS = {"p5": "P@5", "p10": "P@10", "ndcg": "nDCG@10", "s1": "S@1", "s5": "S@5", "s10": "S@10", "mrr": "MRR"}
USUAL_MEASURES = ("p5", "p10", "ndcg")
RULE = "a target has its own grade, or that of a judged span with IoU 0.5 or more; unjudged counts as not relevant"


@dataclass(frozen=True, slots=True)
class Measures:
    """The measures that `LABELS` names, and the share of the top 10 that is judged.

    Unjudged targets count as not relevant. `open5` and `open10` are the residuals: how much P@5 and P@10 would rise if
    every unjudged target were relevant. `s1`, `s5` and `s10` are success: 1 if a target up to that rank is relevant.
    `precisions` has P@1 to P@10.
    """

    p5: float
    p10: float
    ndcg: float
    judged: float
    open5: float
    open10: float
    s1: float
    s5: float
    s10: float
    mrr: float
    precisions: tuple[float, ...]


@dataclass(frozen=True, slots=True)
class Rules:
    """What a ranking may hold, which decides nDCG's ideal.

    Targets overlap neither each other nor the `anchor`, unless only the judged spans were ranked: those `may_overlap`.
    """

    anchor: Span | None = None
    may_overlap: bool = False

    @classmethod
    def of(cls, question: Question, may_overlap: bool = False) -> "Rules":
        return cls(question.span if isinstance(question, Anchor) else None, may_overlap)

    def relevant(self, judged: QueryGrades) -> dict[Span, int]:
        """Returns the relevant spans that a ranking may hold, with their grades."""
        anchor = None if self.may_overlap else self.anchor
        graded = judged.relevant() if isinstance(judged, LabelGrades) else judged
        return {span: grade for span, grade in graded.items() if grade > 0 and not (anchor and anchor.overlap(span))}

    def ideal(self, judged: QueryGrades) -> Gains:
        relevant = self.relevant(judged)
        return highest(relevant.values(), DEPTH) if self.may_overlap else best_without_overlaps(relevant, DEPTH)


def measure(targets: Sequence[Span], judged: QueryGrades, rules: Rules | None = None) -> Measures:
    """Measures one ranking. MRR looks at all of `targets`, and the other measures at the first ten."""
    return measure_gains(_gains(targets, judged), (rules or Rules()).ideal(judged))


def measure_gains(ranked: Iterable[int | None], ideal: Gains) -> Measures:
    """Measures a ranking from the gain at each rank, which is None for an unjudged target."""
    rest = iter(ranked)
    top = list(islice(rest, DEPTH))
    gains = [gain or 0 for gain in top] + [0] * (DEPTH - len(top))
    found = list(accumulate(int(gain > 0) for gain in gains))  # how many are relevant, up to each rank
    first = next((rank for rank, gain in enumerate(chain(top, rest), 1) if gain), None)
    # Two targets that do not overlap can inherit from two judged spans that do, and so beat the ideal.
    best = max(dcg(ideal), dcg(highest(gains, DEPTH)))
    return Measures(
        p5=found[4] / 5,
        p10=found[-1] / DEPTH,
        ndcg=dcg(gains) / best if best else 0.0,
        judged=1 - top.count(None) / len(top) if top else 1.0,
        open5=top[:5].count(None) / 5,
        open10=top.count(None) / DEPTH,
        s1=float(found[0] > 0),
        s5=float(found[4] > 0),
        s10=float(found[-1] > 0),
        mrr=1 / first if first else 0.0,
        precisions=tuple(count / rank for rank, count in enumerate(found, 1)),
    )


def _gains(targets: Sequence[Span], judged: QueryGrades) -> Iterator[int | None]:
    """A judged span earns its gain once, however many targets inherit its grade."""
    credited: set[Span] = set()
    for target in targets:
        if (grade := grade_of(target, judged)) is None:
            yield None
        else:
            yield 0 if grade.source in credited else max(grade.value, 0)
            credited.add(grade.source)


def mean_of(measures: Iterable[Measures]) -> Measures:
    given = list(measures)
    numbers = [field.name for field in fields(Measures) if field.name != "precisions"]
    means = {name: statistics.fmean(getattr(one, name) for one in given) for name in numbers}
    by_depth = zip(*(one.precisions for one in given), strict=True)
    return Measures(**means, precisions=tuple(map(statistics.fmean, by_depth)))


def measure_named(typed: str) -> str:
    """Returns a measure's key in `LABELS`, given that key or its label in any case."""
    spellings = {spelling.lower(): key for key, label in LABELS.items() for spelling in (key, label)}
    if (key := spellings.get(typed.strip().lower())) is None:
        raise CrosscutError(f"there is no measure {typed!r}: use {', '.join(LABELS)}")
    return key


def main_measure(typed: str | None, shown: Sequence[str]) -> str:
    """Returns the measure that wins are counted by: the one typed, or else P@10 if it is shown, or else the first."""
    if typed:
        return measure_named(typed)
    return "p10" if "p10" in shown or not shown else shown[0]


def depth_for(measures: Iterable[str]) -> int:
    """Returns how many targets a ranking needs for these measures."""
    return MRR_DEPTH if "mrr" in measures else DEPTH
