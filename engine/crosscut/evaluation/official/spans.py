"""Computes all the measures for one query whose targets are spans of video."""

from collections.abc import Sequence

from crosscut.domain.spans import Span, whole_seconds
from crosscut.evaluation.ideal import dcg
from crosscut.evaluation.official import relevance
from crosscut.evaluation.official.intervals import Interval, IntervalSet
from crosscut.evaluation.official.maisp import maisp
from crosscut.evaluation.official.relevance import Relevance
from crosscut.formats.fields import Target
from crosscut.formats.qrels import Qrel
from crosscut.formats.runs import Result


def score_spans(qrels: Sequence[Qrel], results: Sequence[Result], cutoffs: Sequence[int]) -> dict[str, float]:
    ranking = [_interval(result.target) for result in results]
    relevant = IntervalSet(_interval(qrel.target, qrel.grade) for qrel in qrels if qrel.grade > 0)
    rejected = IntervalSet(_interval(qrel.target) for qrel in qrels if qrel.grade <= 0)
    values = {}
    for suffix, label_ranking, relevant_count in (
        ("", relevance.by_overlap, len(relevant)),
        ("_bin", relevance.by_bin, len(relevance.bins(relevant))),
        ("_tol", relevance.by_tolerance, len(relevant)),
    ):
        for measure, value in _measures(label_ranking(ranking, relevant, rejected), relevant_count, cutoffs).items():
            values[measure + suffix] = value
    return values | maisp(ranking, relevant) | {"ndcg": _ndcg(ranking, relevant)}


def _interval(target: Target, grade: int = 0) -> Interval:
    assert isinstance(target, Span)
    return Interval(target.video, whole_seconds(target.start), whole_seconds(target.end), grade)


def _measures(ranked: Sequence[Relevance], relevant_count: int, cutoffs: Sequence[int]) -> dict[str, float]:
    """Compute the measures that need only binary relevance, under trec_eval's names."""
    hits = [rank for rank, label in enumerate(ranked, 1) if label is Relevance.RELEVANT]
    return {
        "num_rel": relevant_count,
        "num_ret": len(ranked),
        "num_rel_ret": len(hits),
        "map": sum(found / rank for found, rank in enumerate(hits, 1)) / relevant_count if hits else 0.0,
        **{f"P_{k}": ranked[:k].count(Relevance.RELEVANT) / k for k in cutoffs},
        **{f"Judged_{k}": sum(label is not Relevance.UNJUDGED for label in ranked[:k]) / k for k in cutoffs},
    }


def _ndcg(ranking: Sequence[Interval], relevant: IntervalSet) -> float:
    """Compute nDCG, in which each relevant span gives its grade as gain only once.

    A target takes the best span that it overlaps or touches and that no earlier target took.
    """
    unclaimed = IntervalSet(relevant)
    gains = []
    for target in ranking:
        best = max(unclaimed.touching(target), key=lambda interval: interval.grade, default=None)
        gains.append(best.grade if best else 0)
        if best:
            unclaimed.remove(best)
    ideal = dcg(sorted((interval.grade for interval in relevant), reverse=True))
    return dcg(gains) / ideal if ideal else 0.0
