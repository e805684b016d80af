"""The benchmark's rules for what a submitted ranking may hold."""

import math
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator

from crosscut.base.errors import CrosscutError
from crosscut.domain.spans import Span, whole_seconds
from crosscut.formats.fields import rounded

SHORTEST_TARGET = 10
LONGEST_TARGET = 120
_DECIMALS = 6


class Targets:
    """Admits one query's targets, best first, and gives each its times as written."""

    def __init__(self, anchor: Span | None, *, linking: bool) -> None:
        self._anchor = anchor
        self._linking = linking
        self._taken: defaultdict[str, list[tuple[int, int]]] = defaultdict(list)

    def admit(self, span: Span) -> tuple[int, int] | None:
        start, end = rounded(span)
        if self._linking:
            end = min(whole_seconds(span.end), start + LONGEST_TARGET)
        if self._anchor and self._anchor.video == span.video:
            first, last = rounded(self._anchor)
            if start < last and first < end:
                return None
            # The official checker counts touching the anchor as overlap, but lets targets touch each other.
            start, end = start + (start == last), end - (end == first)
        if end - start < (SHORTEST_TARGET if self._linking else 1):
            return None
        taken = self._taken[span.video]
        place = bisect_left(taken, (end, 0))
        if place and taken[place - 1][1] > start:
            return None
        taken.insert(place, (start, end))
        return start, end


def falling(scores: Iterable[float]) -> Iterator[str]:
    """The scores as printed, each lowered by as little as puts it under the one before."""
    previous = math.inf
    for score in scores:
        if not math.isfinite(score):
            raise CrosscutError(f"a run's scores must be finite, not {score}")
        printed = f"{score:z.{_DECIMALS}f}"
        if float(printed) >= previous:
            # In a huge score the last digit is finer than a float, and a reader would still see a tie.
            step = max(10**-_DECIMALS, 2 * math.ulp(previous))
            printed = f"{previous - step:z.{_DECIMALS}f}"
        previous = float(printed)
        yield printed
