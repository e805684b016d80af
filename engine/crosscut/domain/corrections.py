"""A person's correction of the words that a transcript or a recogniser gave."""

from collections.abc import Iterable
from dataclasses import dataclass

from crosscut.domain.transcripts import Word

CORRECTED = "corrected"  # the last part of the origin of a span that has a corrected word
FINISH = "`crosscut correct --finish` does that, as does the next ingest or training"


@dataclass(frozen=True, slots=True)
class Place:
    """Where some words were when they were corrected.

    `before` and `after` hold a few of the words around them, by which the place is found if the times change.
    """

    start: float
    end: float
    before: str
    after: str


@dataclass(frozen=True, slots=True)
class Correction:
    """Replaces `old` with `new` in one video. A command that changes several videos gives them all the same `id`.

    `time` is in microseconds since 1970, and a video's corrections are applied in that order. With `whole_video`,
    it also replaces any occurrence that a later recognition adds to the `places`.
    """

    video: str
    id: str
    time: int
    old: str
    new: str
    whole_video: bool
    places: tuple[Place, ...]


@dataclass(frozen=True, slots=True)
class CorrectedWord(Word):
    """A word that a correction wrote, or that stands beside one that it deleted. `heard` is what was there before."""

    heard: str


def any_corrected(words: Iterable[Word]) -> bool:
    return any(isinstance(word, CorrectedWord) for word in words)


def with_corrected(origin: str, words: Iterable[Word]) -> str:
    """Returns where some words came from, which includes a correction if any of them is corrected."""
    return f"{origin} + {CORRECTED}" if any_corrected(words) else origin
