"""Computes all the measures for one query whose targets are shot or document ids."""

from collections.abc import Sequence

from crosscut.evaluation.official.inferred_ap import inferred_ap
from crosscut.formats.qrels import Qrel
from crosscut.formats.runs import Result, trec_order


def score_shots(qrels: Sequence[Qrel], results: Sequence[Result], cutoffs: Sequence[int]) -> dict[str, float]:
    pool = {str(qrel.target): qrel for qrel in qrels}
    scores: dict[str, float] = {}
    for result in trec_order(results):
        scores.setdefault(str(result.target), float(result.score))
    # A shot that was pooled but not sampled has not been judged.
    grades = {shot: max(qrel.grade, 0) for shot, qrel in pool.items() if qrel.grade >= 0 or not qrel.stratum}
    values: dict[str, float] = {
        "num_rel": sum(grade > 0 for grade in grades.values()),
        "num_ret": len(scores),
        "num_rel_ret": sum(grades.get(shot, 0) > 0 for shot in scores),
        **_trec_measures(grades, scores, cutoffs),
    }
    if any(qrel.stratum for qrel in qrels):
        values |= inferred_ap(pool, list(scores))
    return values


def _trec_measures(grades: dict[str, int], scores: dict[str, float], cutoffs: Sequence[int]) -> dict[str, float]:
    # Imported here because it brings NumPy, which scoring spans does not need.
    from ir_measures import AP, Judged, P, calc_aggregate, nDCG

    measures = {
        "map": AP,
        **{f"P_{k}": P @ k for k in cutoffs},
        **{f"Judged_{k}": Judged @ k for k in cutoffs},
        "ndcg": nDCG,
    }
    if not grades:
        return dict.fromkeys(measures, 0.0)
    values = calc_aggregate(list(measures.values()), {"query": grades}, {"query": scores})
    return {name: float(values[measure]) for name, measure in measures.items()}
