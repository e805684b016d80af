"""Defines an occurrence of some words in a video, and the sources that words can come from."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Protocol

SAID = "said"
SCREEN = "screen"
CATALOGUE = "catalogue"
SOURCE_LABELS = {SAID: "said", SCREEN: "on screen", CATALOGUE: "catalogue"}


def source_label(source: str, field: str = "") -> str:
    """Says to a reader where some text is from, as in "on screen" or "catalogue: title"."""
    label = SOURCE_LABELS.get(source, source)
    return f"{label}: {field}" if field else label


@dataclass(frozen=True, slots=True)
class Mention:
    """Words as their source has them, with their own times in seconds.

    `before` and `after` hold a few of the words around them, which lie outside those times. `field` names
    the catalogue's field, if they are from one.
    """

    video: str
    start: float
    end: float
    text: str
    source: str = SAID
    before: str = ""
    after: str = ""
    field: str = ""
    corrected: bool = False  # whether somebody has corrected these words

    @property
    def label(self) -> str:
        return source_label(self.source, self.field) + (", corrected" if self.corrected else "")


class FoundMentions(Protocol):
    """The occurrences of some words in one source."""

    def counts(self) -> dict[str, int]:
        """Returns the number of occurrences in each video that has any."""

    def mentions(self, video: str) -> Iterable[Mention]: ...
