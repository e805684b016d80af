"""Computes MAiSP (mean average interpolated segment precision), as sh_eval does.

A simulated viewer plays each target in turn, and follows any relevant passage to its end. Precision is the share of
the seconds watched that were relevant. It is interpolated, and averaged over points of recall.
"""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import accumulate

from crosscut.evaluation.official.intervals import Interval, IntervalSet

_REPORTED_POINTS = (5, 10, 20)  # indexes of the recall points whose precision is also reported


def maisp(ranking: Sequence[Interval], relevant: IntervalSet) -> dict[str, float]:
    unseen = IntervalSet(relevant)
    # Running totals after each relevant passage: the relevant seconds watched, and the other seconds watched.
    found, wasted = [0], [0]
    spent = 0
    for target in ranking:
        watched = 0
        for waited, seconds in _watch(target, unseen):
            watched += waited + seconds
            found.append(found[-1] + seconds)
            wasted.append(spent + watched - found[-1])
        spent += max(watched, target.end - target.start)

    total = sum(stretch.end - stretch.start for stretch in relevant)
    points = _recall_points(total)
    precisions = [p / (p + wasted[bisect_left(found, p)]) for p in points[1:] if p <= found[-1]]
    # The interpolated precision at a point is the highest precision at that or any later point.
    interpolated = list(accumulate(reversed(precisions), max))[::-1]
    return {
        "num_rel_secs": total,
        "num_ret_secs": spent,
        "num_rel_ret_secs": found[-1],
        "maisp": (1 + sum(interpolated)) / len(points) if interpolated else 0.0,
        **{f"maisp_{i / 100:.2f}": interpolated[i] if i < len(interpolated) else 0.0 for i in _REPORTED_POINTS},
    }


def _watch(target: Interval, unseen: IntervalSet) -> Iterator[tuple[int, int]]:
    """Yield (seconds watched before it, its seconds) for each relevant passage that the target leads the viewer to.

    What is watched is removed from `unseen`, so that it counts only once.
    """
    position, watched = target.start, 0
    while passage := unseen.first_touching(Interval(target.video, position, max(position, target.end))):
        entry = max(position, passage.start)
        yield entry - position, passage.end - entry
        unseen.remove(passage)
        # These two quirks of sh_eval are copied because published figures include them. The second before the entry
        # point is removed too. And the position advances by all that was watched of this target, not just by the last
        # passage.
        if entry - 1 > passage.start:
            unseen.add(passage._replace(end=entry - 1))
        watched += passage.end - position
        position += watched


def _recall_points(total: int) -> list[int]:
    """Return sh_eval's recall points, in relevant seconds: every second up to a total of 100, else about 100 steps."""
    if total <= 100:
        return list(range(total + 1))
    *points, last = range(0, total, (total + 49) // 100)
    return [*points, last + total % 100]
