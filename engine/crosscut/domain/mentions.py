"""Defines an occurrence of some words in a video, and the sources that words can come from."""

from dataclasses import dataclass

SAID = "said"
SOURCES = (SAID,)


@dataclass(frozen=True, slots=True)
class Mention:
    """Words as their source has them, with their own times in seconds.

    `before` and `after` hold a few of the words around them, which lie outside those times.
    """

    video: str
    start: float
    end: float
    text: str
    source: str = SAID
    before: str = ""
    after: str = ""
