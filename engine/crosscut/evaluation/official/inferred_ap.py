"""Extended inferred AP (Yilmaz, Kanoulas and Aslam, SIGIR 2008), as NIST's sample_eval computes it."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from crosscut.formats.qrels import Qrel

DEPTH = 1000  # how many ranks are scored
_SMOOTHING = 0.00001


@dataclass(slots=True)
class _StratumCounts:
    """Counts the shots of one stratum. A shot with a negative grade was pooled, but not sampled for judging."""

    pooled: int = 0
    sampled: int = 0
    relevant: int = 0

    def add(self, grade: int) -> None:
        self.pooled += 1
        self.sampled += grade >= 0
        self.relevant += grade > 0

    def smoothed_relevant(self) -> float:
        """Estimate how many of the pooled shots are relevant. Smoothing covers the case where none was sampled."""
        return self.pooled * (self.relevant + _SMOOTHING) / (self.sampled + 3 * _SMOOTHING)


def inferred_ap(pool: Mapping[str, Qrel], ranking: Sequence[str]) -> dict[str, float]:
    """Return inferred AP and the estimated number of relevant shots, under sample_eval's names."""
    strata: defaultdict[str | None, _StratumCounts] = defaultdict(_StratumCounts)
    for entry in pool.values():
        strata[entry.stratum].add(entry.grade)
    estimated_relevant = sum(
        counts.relevant * counts.pooled / counts.sampled for counts in strata.values() if counts.sampled
    )

    above: defaultdict[str | None, _StratumCounts] = defaultdict(
        _StratumCounts
    )  # the shots ranked above the current one
    precision_sum = 0.0
    for rank, shot in enumerate(ranking[:DEPTH], 1):
        if qrel := pool.get(shot):
            if qrel.grade > 0:
                precision = (1 + sum(counts.smoothed_relevant() for counts in above.values())) / rank
                # Weight by the inverse of the stratum's sampling rate.
                precision_sum += precision * strata[qrel.stratum].pooled / strata[qrel.stratum].sampled
            above[qrel.stratum].add(qrel.grade)
    return {
        "infAP": precision_sum / min(estimated_relevant, DEPTH) if estimated_relevant else 0.0,
        "inum_rel": float(estimated_relevant),
    }
