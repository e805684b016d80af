"""Matches a run's queries with those of the qrels, scores each query, and averages the scores."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from statistics import fmean

from crosscut.base.errors import CrosscutError
from crosscut.base.strings import counted
from crosscut.domain.spans import Span
from crosscut.evaluation.official.shots import score_shots
from crosscut.evaluation.official.spans import score_spans
from crosscut.formats.fields import Target, shown
from crosscut.formats.qrels import Qrel
from crosscut.formats.runs import Run

CUTOFFS = (5, 10, 20, 30, 100)

_RULES = {
    "spans": "sh_eval's rule: a target is relevant if it overlaps or touches a relevant span (`compare` asks IoU 0.5)",
    "shot ids": "trec_eval's rule: a document is relevant if the qrels give its own id a grade above 0",
}
_WHY_ABOVE_1 = {
    "map": "map is above 1 for some queries, as in sh_eval: every hit on a relevant span counts, but AP divides by the "
    "number of merged spans. map_bin and map_tol count a span once.",
    "infAP": "infAP is above 1 for some queries, as in sample_eval, which scales it up past 1,000 relevant shots.",
}
_TRECVID_TOPIC = re.compile(r"1?([0-9]{3})")


@dataclass(frozen=True, slots=True)
class Evaluation:
    """A run's scores. `queries` has each query's measures, under its id in the qrels.

    In `all`, the counts (`num_...`) are sums over the queries, and the other measures are means.
    """

    all: dict[str, float]
    queries: dict[str, dict[str, float]]
    missing_from_run: tuple[str, ...]
    missing_from_qrels: tuple[str, ...]
    rule: str

    @property
    def explanations(self) -> list[str]:
        """Says why a figure that is usually at most 1 is higher here."""
        highest = {name: max(values.get(name, 0) for values in self.queries.values()) for name in _WHY_ABOVE_1}
        return [why for name, why in _WHY_ABOVE_1.items() if highest[name] > 1 + 1e-9]

    @property
    def note(self) -> str:
        return (
            f"Means are over the {counted(len(self.queries), 'query id')} in both the run and the qrels; "
            "a query that either lacks is left out, not scored 0."
        )


def evaluate(qrels: Sequence[Qrel], run: Run, cutoffs: Sequence[int] = CUTOFFS) -> Evaluation:
    """Score `run` against `qrels`. Both must have spans as targets, or both must have shot ids."""
    if any(cutoff < 1 for cutoff in cutoffs):
        raise CrosscutError("a cutoff must be 1 or more")
    ranked = {query: results for query, results in run.results.items() if results}
    judged: dict[str, list[Qrel]] = {}
    for qrel in qrels:
        judged.setdefault(qrel.query, []).append(qrel)

    qrels_kind = _target_kind([qrel.target for qrel in qrels], "the qrels")
    run_kind = _target_kind([result.target for results in ranked.values() for result in results], "the run")
    if qrels_kind != run_kind:
        option = "--segments" if qrels_kind == "spans" else "--shots"
        raise CrosscutError(
            f"the qrels judge {qrels_kind} but the run ranks {run_kind}: `search --run` with {option} fits them"
        )
    pairs = _match_queries(judged, ranked)
    if not pairs:
        raise CrosscutError(
            f"no query in common: the qrels have {_examples(judged)} and the run has {_examples(ranked)}"
        )

    score = score_spans if qrels_kind == "spans" else score_shots
    queries = {query: score(judged[query], ranked[run_query], cutoffs) for query, run_query in pairs.items()}
    paired = set(pairs.values())
    return Evaluation(
        all=_overall(queries.values()),
        queries=queries,
        missing_from_run=tuple(query for query in judged if query not in pairs),
        missing_from_qrels=tuple(query for query in ranked if query not in paired),
        rule=_RULES[qrels_kind],
    )


def _target_kind(targets: Sequence[Target], where: str) -> str:
    """Return "spans" or "shot ids", whichever all the targets are."""
    kinds = {"spans" if isinstance(target, Span) else "shot ids" for target in targets}
    if not kinds:
        raise CrosscutError(f"nothing to score in {where}")
    if len(kinds) > 1:
        raise CrosscutError(f"both spans and shot ids in {where}")
    return kinds.pop()


def _match_queries(judged: Collection[str], ranked: Collection[str]) -> dict[str, str]:
    """Map each query id of the qrels to the run's id for the same query, if the run has it.

    TRECVID writes topic 661 as 1661 in some files, so that spelling is tried when no ids match exactly.
    """
    pairs = {query: query for query in judged if query in ranked}
    if pairs:
        return pairs  # the files spell ids alike, so 101 and 1101 are two topics
    for query in judged:
        if match := _TRECVID_TOPIC.fullmatch(query):
            other = f"1{query}" if query == match[1] else match[1]
            if other in ranked:
                pairs[query] = other
    return pairs


def _examples(queries: Collection[str]) -> str:
    return ", ".join(map(shown, list(queries)[:3])) + ("..." if len(queries) > 3 else "")


def _overall(queries: Collection[dict[str, float]]) -> dict[str, float]:
    overall: dict[str, float] = {"num_q": len(queries)}
    for measure in dict.fromkeys(measure for values in queries for measure in values):
        column = [values[measure] for values in queries if measure in values]
        overall[measure] = sum(column) if measure.startswith(("num_", "inum_")) else fmean(column)
    return overall
