"""The values that describe reused footage, and the size of the fingerprints from which it is found."""

from dataclasses import dataclass, field

from crosscut.domain.spans import Span

FINGERPRINT_RATE = 4  # fingerprints a second. Number n shows the video around n / 4 seconds.
FINGERPRINT_HEIGHT, FINGERPRINT_WIDTH = 24, 32
MOST_PARTNERS = 8  # the most earlier places with which any footage is paired directly


@dataclass(frozen=True, slots=True)
class Match:
    """A video's fingerprints from `first` to `last` show the same as `other_first` to `other_last` of another.

    `video` is the number of that other video, which was compared earlier or is the same one.
    """

    video: int
    first: int
    last: int
    other_first: float
    other_last: float
    score: float

    @property
    def length(self) -> int:
        return self.last - self.first

    def offset_at(self, number: float) -> float:
        """The offset drifts if one copy runs a little faster, as when 24 frames a second are shown as 25."""
        share = min(max((number - self.first) / self.length, 0), 1)
        return (1 - share) * (self.other_first - self.first) + share * (self.other_last - self.last)


@dataclass(frozen=True, slots=True, order=True)
class ReusePair:
    """The same footage in two places. `score`, from 0 to 1, is how well their motion agrees."""

    a: Span
    b: Span
    score: float

    def swapped(self) -> "ReusePair":
        return ReusePair(self.b, self.a, self.score)

    def within(self, span: Span) -> "ReusePair":
        """Returns the part of the pair whose `a` lies in a span, which must overlap `a`."""
        start, end = max(self.a.start, span.start), min(self.a.end, span.end)
        b_start, b_end = (self.b.start + (time - self.a.start) / self.a.length * self.b.length for time in (start, end))
        return ReusePair(Span(self.a.video, start, end), Span(self.b.video, b_start, b_end), self.score)

    def through(self, other: "ReusePair") -> "ReusePair":
        """Pairs this pair's `b` with the other's `b`, for the footage that the two have in common in their `a`."""
        return ReusePair(self.within(other.a).b, other.within(self.a).b, min(self.score, other.score))


@dataclass(frozen=True, slots=True)
class Repeat:
    """A `part` of a target whose footage is also at `source`.

    `rank` is that of the better target in which `source` lies, or None if it lies in the anchor.
    """

    part: Span
    source: Span
    rank: int | None


@dataclass(slots=True)
class ReuseReport:
    """The videos that one run `compared` with the collection, and why it could not look at those in `skipped`."""

    compared: list[str] = field(default_factory=list)
    skipped: dict[str, str] = field(default_factory=dict)
