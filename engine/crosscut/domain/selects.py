"""A select: a piece of a video that somebody has kept for an edit."""

from dataclasses import dataclass

from crosscut.domain.spans import Span

DEFAULT_BIN = "selects"


@dataclass(frozen=True, slots=True)
class Select:
    """A span in a named bin. `id` never changes, and a bin's selects are listed in order of `place`."""

    id: str
    bin: str
    span: Span
    name: str = ""
    note: str = ""
    place: int = 0
