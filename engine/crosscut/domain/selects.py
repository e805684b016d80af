"""A select, which is a piece of a video that somebody has kept for an edit, and its event in an edit list."""

from dataclasses import dataclass
from pathlib import Path

from crosscut.domain.spans import Span
from crosscut.domain.timecode import FrameRate, Timecode

DEFAULT_BIN = "selects"
ROUGH_CUTS = "its cuts may be a few frames off: keep the shot again when its file can be read"


@dataclass(frozen=True, slots=True)
class Select:
    """A span in a named bin. `id` never changes, and a bin's selects are listed in order of `place`."""

    id: str
    bin: str
    span: Span
    name: str = ""
    note: str = ""
    place: int = 0

    def __str__(self) -> str:
        return self.name or str(self.span)

    @property
    def has_rough_cuts(self) -> bool:
        """Whether its note says that it is a shot that was kept while its file could not be read."""
        return ROUGH_CUTS in self.note


@dataclass(frozen=True, slots=True)
class Event:
    """Some frames of a file, as an edit list needs them. `label` is what a message calls them.

    The file has `length` frames, of which frame 0 has the timecode `start`. `size` is None if it has only sound.
    `channels` are those to play, among its `channel_count` channels of sound.
    """

    label: str
    name: str
    note: str
    words: str
    path: Path
    start: Timecode
    length: int
    frames: range
    size: tuple[int, int] | None
    channels: tuple[int, ...] = ()
    channel_count: int = 0
    has_variable_rate: bool = False

    @property
    def rate(self) -> FrameRate:
        return self.start.rate

    @property
    def source_in(self) -> Timecode:
        return self.start.plus(self.frames.start)

    @property
    def source_out(self) -> Timecode:
        """The timecode of the frame after the last one."""
        return self.start.plus(self.frames.stop)
