"""Compares rankings by their mean measures, the deviation over seeds, and a paired test against the first ranking."""

import math
import statistics
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from crosscut.evaluation.measures import Measures, mean_of

_MEASURE_LABELS = {"p5": "P@5", "p10": "P@10", "ndcg": "nDCG@10"}
Table = tuple[list[str], list[list[object]]]  # header and rows


@dataclass(frozen=True, slots=True)
class RankingResult:
    """The results of one ranking in a comparison.

    `mean` is over anchors and seeds. The other figures are for the chosen measure: `deviation` is its standard
    deviation over seeds, and `anchors` has each anchor's mean over seeds. `wins` and `losses` count the anchors that
    score higher and lower than in the first ranking, which is the baseline and has no `wins`, `losses` or `p`.
    """

    name: str
    seeds: int
    mean: Measures
    deviation: float | None
    anchors: dict[str, float]
    wins: int | None = None
    losses: int | None = None
    p: float | None = None


@dataclass(frozen=True, slots=True)
class Comparison:
    """The results of several rankings, compared on `measure`. The first is the baseline."""

    measure: str
    contenders: list[RankingResult]
    notes: list[str]

    def summary(self) -> Table:
        """Return a table with one row for each ranking."""
        header = [
            "ranking",
            *_MEASURE_LABELS.values(),
            f"sd of {_MEASURE_LABELS[self.measure]}",
            "judged",
            "wins",
            "losses",
            "p",
        ]
        rows: list[list[object]] = []
        for result in self.contenders:
            means = [round(getattr(result.mean, name), 4) for name in _MEASURE_LABELS]
            deviation = None if result.deviation is None else round(result.deviation, 4)
            p = None if result.p is None else float(f"{result.p:.2g}")
            cells = [*means, deviation, round(result.mean.judged, 4), result.wins, result.losses, p]
            rows.append([result.name, *("" if cell is None else cell for cell in cells)])
        return header, rows

    def by_anchor(self) -> Table:
        """Return a table of the chosen measure, with a row for each anchor and a column for each ranking."""
        rows: list[list[object]] = [
            [anchor, *(round(result.anchors[anchor], 4) for result in self.contenders)]
            for anchor in self.contenders[0].anchors
        ]
        return ["anchor", *(result.name for result in self.contenders)], rows


def compare(results: Mapping[str, Sequence[Mapping[str, Measures]]], measure: str, notes: list[str]) -> Comparison:
    """Compare rankings on `measure`, which names a field of `Measures`.

    `results[ranking][seed][anchor]` holds the measures. Every ranking and seed must have the same anchors.
    """
    contenders: list[RankingResult] = []
    for name, seeds in results.items():
        means = [mean_of(seed.values()) for seed in seeds]
        deviation = statistics.stdev(getattr(mean, measure) for mean in means) if len(seeds) > 1 else None
        anchors = {id: statistics.fmean(getattr(seed[id], measure) for seed in seeds) for id in seeds[0]}
        wins = losses = p = None
        if contenders:
            # Rounding keeps floating-point noise from counting as a win or a loss.
            differences = [round(anchors[id] - baseline, 12) for id, baseline in contenders[0].anchors.items()]
            wins = sum(difference > 0 for difference in differences)
            losses = sum(difference < 0 for difference in differences)
            p = paired_p(differences)
        contenders.append(RankingResult(name, len(seeds), mean_of(means), deviation, anchors, wins, losses, p))
    return Comparison(measure, contenders, notes)


def paired_p(differences: Sequence[float]) -> float | None:
    """Return the two-sided p-value of Student's paired t-test, or None if the differences are all equal."""
    from scipy.special import stdtr

    if len(set(differences)) < 2:
        return None
    t = statistics.fmean(differences) / (statistics.stdev(differences) / math.sqrt(len(differences)))
    return float(2 * stdtr(len(differences) - 1, -abs(t)))
