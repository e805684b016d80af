"""The values that describe reused footage, and the size of the fingerprints from which it is found."""

from dataclasses import dataclass, field

from crosscut.domain.spans import Span

FINGERPRINT_RATE = 4  # fingerprints a second. Number n shows the video around n / 4 seconds.
FINGERPRINT_HEIGHT, FINGERPRINT_WIDTH = 24, 32


@dataclass(frozen=True, slots=True, order=True)
class ReusePair:
    """The same footage in two places. `score`, from 0 to 1, is how well their motion agrees."""

    a: Span
    b: Span
    score: float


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
