"""Reads the stored pairs: all the places of one video's footage, and the targets of a ranking that repeat each other.

Footage is paired directly with only its first few places. Two later places are the same if both match one of those.
"""

from collections import defaultdict
from collections.abc import Iterable
from functools import cache

from crosscut.domain.reuse import MOST_PARTNERS, Repeat, ReusePair
from crosscut.domain.spans import Span
from crosscut.store.reuse_store import ReuseStore

_LEAST_SHARED = 1.5  # seconds. The edges of a pair are not exact, so less may be no shared footage at all.


def _share_footage(one: Span, other: Span) -> bool:
    return one.overlap(other) >= max(min(_LEAST_SHARED, 0.75 * min(one.length, other.length)), 0.1)


def pairs_of(store: ReuseStore, video: str) -> list[ReusePair]:
    """Returns every other place of this video's footage. In each pair, `a` is in this video."""
    with_earlier, pairs_with_later = store.pairs_with_earlier(video), cache(store.pairs_with_later)
    found: dict[str, list[ReusePair]] = defaultdict(list)

    def add(pairs: Iterable[ReusePair]) -> None:
        for pair in pairs:
            pair = pair.swapped() if pair.b.video == video and pair.b < pair.a else pair
            known = found[pair.b.video]
            is_known = any(_share_footage(pair.a, one.a) and _share_footage(pair.b, one.b) for one in known)
            if not (is_known or _share_footage(pair.a, pair.b)):
                known.append(pair)

    add(pairs_with_later(video))
    add(pair.swapped() for pair in with_earlier)
    for pair in with_earlier:
        if sum(_share_footage(pair.b, other.b) for other in with_earlier) >= MOST_PARTNERS:
            others = pairs_with_later(pair.a.video)
            add(pair.through(other) for other in others if other.b.video != video and _share_footage(pair.a, other.a))
    return [pair for pairs in found.values() for pair in pairs]


class SeenFootage:
    """The footage of an anchor, and of the targets so far."""

    def __init__(self, store: ReuseStore, anchor: Span | None) -> None:
        self._pairs_with_earlier = cache(store.pairs_with_earlier)
        # For each video, the places there (`a`) of what has been seen (`b`), with the rank at which it was seen.
        self._seen: dict[str, list[tuple[ReusePair, int | None]]] = defaultdict(list)
        if anchor:
            self.add(anchor, None)

    def add(self, span: Span, rank: int | None) -> None:
        for place in self._places_of(span):
            self._seen[place.a.video].append((place, rank))

    def repeats(self, span: Span) -> list[Repeat]:
        """Returns the parts of a span that have been seen, each with the first place at which it was."""
        found = []
        for place in self._places_of(span):
            for seen, rank in self._seen[place.a.video]:
                if _share_footage(place.a, seen.a) and not (same := place.through(seen)).a.overlap(same.b):
                    found.append(Repeat(same.a, same.b, rank))
        repeats: list[Repeat] = []
        for repeat in sorted(found, key=lambda repeat: (repeat.rank or 0, -repeat.part.length)):
            if not any(_share_footage(repeat.part, known.part) for known in repeats):
                repeats.append(repeat)
        return repeats

    def _places_of(self, span: Span) -> list[ReusePair]:
        """Returns pairs whose `b` lies in the span: the span with itself, and its parts with their earlier places."""
        pairs = [pair for pair in self._pairs_with_earlier(span.video) if _share_footage(pair.b, span)]
        return [ReusePair(span, span, 1.0), *(pair.swapped().within(span).swapped() for pair in pairs)]
