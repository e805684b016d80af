"""Defines the text that was read in a video's pictures."""

from dataclasses import dataclass
from itertools import pairwise

from crosscut.domain.mentions import SCREEN
from crosscut.domain.quotes import WrittenText
from crosscut.domain.spans import Span

HOW_TO_READ = "`crosscut ingest --screen-text` reads it"
POSSIBLE_SPACE = "\u2011"  # a hyphen that the reader never gives

Box = tuple[float, float, float, float]  # left, top, right and bottom


@dataclass(frozen=True, slots=True)
class ScreenLine:
    """One line of text, for as long as it stays on screen.

    `box` is its place, in shares of the picture's width and height. `picture` numbers the stored picture of a frame
    that shows it, and `seen_at` is that frame's time. A line `is_logo` if it is in that place for most of the video.
    """

    text: str
    start: float
    end: float
    confidence: float
    box: Box
    picture: int
    seen_at: float
    is_logo: bool = False

    @property
    def searchable(self) -> str:
        """The text with a hyphen wherever a capital follows a small letter, since the reader may have lost a space.

        A word with a hyphen is found whole and by its parts, so both "YouTube" and the "Bergen" of "PortBergen" are.
        """
        return "".join(
            POSSIBLE_SPACE + letter if before.islower() and letter.isupper() else letter
            for before, letter in pairwise(" " + self.text)
        )

    @property
    def written(self) -> WrittenText:
        return WrittenText(SCREEN, self.text, self.start, self.end)

    def overlaps(self, span: Span) -> bool:
        return self.start < span.end and span.start < self.end


@dataclass(frozen=True, slots=True)
class ScreenText:
    """The lines of a video, or of a part of one, in the order in which they were first read.

    Text was looked for in `frames_read` frames, and `lines_read` counts how often a line was read.
    """

    lines: tuple[ScreenLine, ...]
    frames_read: int
    lines_read: int
