"""Compares rankings by their mean measures, with confidence intervals and paired tests against the first ranking."""

import statistics
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import product

import numpy as np

from crosscut.base.wording import listed
from crosscut.domain.judging import Question, Topic
from crosscut.evaluation.measures import RULE, USUAL_MEASURES, Measures, mean_of
from crosscut.evaluation.significance import holm, margin_of_error, paired_p, randomisation_p

SIGNIFICANCE = 0.05
_UNEVEN = 0.1  # a difference in the judged share of the top ten that the reader is warned of
Results = Mapping[str, Sequence[Mapping[str, Measures]]]  # by ranking, then by seed, then by query id


@dataclass(frozen=True, slots=True)
class PairedTest:
    """One measure of one ranking, against the baseline.

    `gain` is the mean difference, and `margin` is half the width of its 95% confidence interval. `p` is from the paired
    randomisation test. `corrected` is that by Holm's method, over all the tests of the comparison.
    """

    gain: float
    margin: float | None
    p: float
    corrected: float

    @property
    def is_significant(self) -> bool:
        return self.corrected < SIGNIFICANCE


@dataclass(frozen=True, slots=True)
class RankingResult:
    """The results of one ranking in a comparison.

    `mean` is over queries and seeds. By measure, `margins` has half the width of the mean's 95% confidence interval
    over queries, and `tests` has the tests against the first ranking, which is the baseline and has none.

    The other figures are for the comparison's main measure: `deviation` is its standard deviation over seeds, and
    `anchors` has each query's mean over seeds. `wins` and `losses` count the queries that score higher and lower than
    in the baseline. `p` is from Student's paired t-test, and is not corrected.
    """

    name: str
    seeds: int
    mean: Measures
    deviation: float | None
    anchors: dict[str, float]
    margins: dict[str, float | None]
    wins: int | None = None
    losses: int | None = None
    p: float | None = None
    tests: dict[str, PairedTest] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Comparison:
    """The results of several rankings, of which the first is the baseline.

    All of `measures` are tested, and wins are counted by `measure`. `names` has what people call each query, and
    `kind` is "anchor" or "topic". `rule` says how targets got their grades.
    """

    measure: str
    contenders: list[RankingResult]
    notes: list[str]
    measures: tuple[str, ...]
    names: dict[str, str]
    kind: str
    rule: str
    caveats: tuple[str, ...] = ()  # sentences for a table's caption


def query_names(questions: Iterable[Question]) -> dict[str, str]:
    """Returns, by id, a topic's text or an anchor's name. An anchor without a name goes by its id."""
    return {one.id: one.text if isinstance(one, Topic) else one.name or one.id for one in questions}


def compare(
    results: Results,
    measure: str,
    notes: list[str],
    measures: Sequence[str] = USUAL_MEASURES,
    names: Mapping[str, str] | None = None,
    kind: str = "anchor",
    rule: str = RULE,
) -> Comparison:
    """Compares rankings. Every ranking and seed must have the same queries."""
    tested = tuple(dict.fromkeys([*measures, measure]))
    baseline, *others = results
    ids = list(results[baseline][0])
    # Each query's mean over the seeds, by ranking and measure.
    scores = {
        (name, key): np.array([[getattr(seed[id], key) for id in ids] for seed in seeds]).mean(axis=0)
        for (name, seeds), key in product(results.items(), tested)
    }
    # Rounding keeps floating-point noise from counting as a win or a loss.
    gains = {
        (name, key): np.round(scores[name, key] - scores[baseline, key], 12) for name, key in product(others, tested)
    }
    p_values = randomisation_p(np.array(list(gains.values()))) if gains else []
    tests = {
        pair: PairedTest(float(gains[pair].mean()), margin_of_error(gains[pair].tolist()), p, corrected)
        for pair, p, corrected in zip(gains, p_values, holm(p_values), strict=True)
    }
    contenders = []
    for name, seeds in results.items():
        means = [mean_of(seed.values()) for seed in seeds]
        deviation = statistics.stdev(getattr(mean, measure) for mean in means) if len(seeds) > 1 else None
        by_query = dict(zip(ids, scores[name, measure].tolist(), strict=True))
        margins = {key: margin_of_error(scores[name, key].tolist()) for key in tested}
        result = RankingResult(name, len(seeds), mean_of(means), deviation, by_query, margins)
        if name != baseline:
            own = gains[name, measure]
            result = replace(
                result,
                wins=int((own > 0).sum()),
                losses=int((own < 0).sum()),
                p=paired_p(own.tolist()),
                tests={key: tests[name, key] for key in tested},
            )
        contenders.append(result)
    notes = [*notes, *_unevenly_judged(contenders)]
    return Comparison(measure, contenders, notes, tested, {id: (names or {}).get(id, id) for id in ids}, kind, rule)


def _unevenly_judged(contenders: Sequence[RankingResult]) -> list[str]:
    """Unjudged targets count as not relevant, which favours the rankings that the judged ones came from."""
    most = max(one.mean.judged for one in contenders)
    less = [f"“{one.name}”" for one in contenders if one.mean.judged < most - _UNEVEN]
    return (
        [f"less is judged of {listed(less, 3)}, which lowers the scores: `crosscut pool` evens that out"]
        if less
        else []
    )
