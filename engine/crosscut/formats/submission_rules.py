"""Applies the benchmarks' rules for a submitted ranking: targets' lengths, no overlaps, and no tied scores."""

import math
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator

from crosscut.base.errors import CrosscutError
from crosscut.domain.spans import Span, whole_seconds
from crosscut.formats.fields import rounded

_MIN_TARGET_SECONDS = 10
_MAX_TARGET_SECONDS = 120
_DECIMALS = 6


class TargetFilter:
    """Decides which of one query's targets may be submitted. Give it the targets best first."""

    def __init__(self, anchor: Span | None, *, linking: bool) -> None:
        self._anchor = anchor
        self._linking = linking
        self._admitted: defaultdict[str, list[tuple[int, int]]] = defaultdict(list)

    def admit(self, span: Span) -> tuple[int, int] | None:
        """Return the start and end to write for a target, in whole seconds, or None if it must be left out.

        It is left out if it is too short, or overlaps the anchor or an earlier target. A linking target that is too
        long is shortened.
        """
        start, end = rounded(span)
        if self._linking:
            end = min(whole_seconds(span.end), start + _MAX_TARGET_SECONDS)
        if self._anchor and self._anchor.video == span.video:
            anchor_start, anchor_end = rounded(self._anchor)
            if start < anchor_end and anchor_start < end:
                return None
            # The official checker counts touching the anchor as overlap, but lets targets touch each other.
            if start == anchor_end:
                start += 1
            if end == anchor_start:
                end -= 1
        if end - start < (_MIN_TARGET_SECONDS if self._linking else 1):
            return None
        admitted = self._admitted[span.video]
        index = bisect_left(admitted, (end, 0))
        if index and admitted[index - 1][1] > start:
            return None
        admitted.insert(index, (start, end))
        return start, end


def strictly_decreasing(scores: Iterable[float]) -> Iterator[str]:
    """Yield the scores as text, lowering each by as little as is needed to put it below the one before."""
    previous = math.inf
    for score in scores:
        if not math.isfinite(score):
            raise CrosscutError(f"a run's scores must be finite, not {score}")
        printed = f"{score:z.{_DECIMALS}f}"
        if float(printed) >= previous:
            # In a huge score the last decimal is finer than a float can hold, and a scorer would still see a tie.
            step = max(10**-_DECIMALS, 2 * math.ulp(previous))
            printed = f"{previous - step:z.{_DECIMALS}f}"
        previous = float(printed)
        yield printed
