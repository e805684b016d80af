"""Describes selects as a paper log does: file, source timecodes, words and where those came from."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from crosscut.api.footage import Footage
from crosscut.api.selects.finding import is_shot
from crosscut.api.videos import Video
from crosscut.base.wording import listed
from crosscut.domain.screen_text import ScreenLine
from crosscut.domain.selects import DEFAULT_BIN, Select
from crosscut.domain.spans import Span
from crosscut.formats.table_writing import formatted
from crosscut.screen.boxes import paragraphs

_MOST_LINES = 12  # of text on screen; a screencast has hundreds


@dataclass(frozen=True, slots=True)
class LogEntry:
    """A select with all that is known of it now. `number` is its place in its bin, from 1.

    `text` is what is said, and `origin` where those words came from. `on_screen` has the lines of text that were read
    in its pictures. `footage` is None if the video is not in the collection. `source_out` is the timecode of the frame
    after the last one. `is_shot` says that it was cut for its pictures, so that its words may be mere scraps.
    """

    select: Select
    number: int
    footage: Footage | None = None
    text: str = ""
    origin: str = ""
    source_in: str = ""
    source_out: str = ""
    on_screen: tuple[str, ...] = ()
    is_shot: bool = False

    @classmethod
    def of(cls, select: Select, number: int, video: Video, footage: Footage, lines: Sequence[ScreenLine]) -> "LogEntry":
        said = video.describe(select.span)
        origin = _with_transcript_named(said.origin, video)
        shown = paragraphs(line for line in lines if not line.is_logo)
        on_screen = tuple(dict.fromkeys(line.text for paragraph in shown for line in paragraph))
        timecodes = footage.timecodes(select.span)
        return cls(select, number, footage, said.text, origin, *timecodes, on_screen, is_shot(video, select.span))

    @property
    def words(self) -> str:
        """What is said, labelled if it is only what happens to be heard over a shot."""
        return f"(a shot; heard over it: {self.text})" if self.is_shot and self.text else self.text

    @property
    def span(self) -> Span:
        return self.select.span

    @property
    def label(self) -> str:
        """What a message calls it."""
        where = "" if self.select.bin == DEFAULT_BIN else f", in the bin {self.select.bin}"
        return f"select {self.number} ({self.select}{where})"

    @property
    def path(self) -> Path | None:
        return self.footage.path if self.footage else None

    @property
    def rate(self) -> str:
        """The frames a second that its timecodes count in, or nothing if it has none."""
        return str(self.footage.grid().rate) if self.footage and self.source_in else ""

    @property
    def problem(self) -> str:
        """Why no edit list can point at its file, or nothing."""
        return self.footage.problem if self.footage else "its video is not in the collection"


def paper_log(entries: Sequence[LogEntry]) -> str:
    """Returns the log of one or more selects as CSV."""
    rows = [_log_row(entry) for entry in entries]
    return formatted(list(rows[0]), [list(row.values()) for row in rows], "csv")


def _log_row(entry: LogEntry) -> dict[str, object]:
    """Text on screen stands for the words only where nothing is said, and is then labelled."""
    select, on_screen = entry.select, listed(entry.on_screen, _MOST_LINES)
    return {
        "bin": select.bin,
        "number": entry.number,
        "name": select.name,
        "video": select.span.video,
        "file": str(entry.path or ""),
        "in": entry.source_in,
        "out": entry.source_out,
        "rate": float(entry.rate) if entry.rate else "",
        "start": select.span.start,
        "end": select.span.end,
        "words": entry.words or on_screen,
        "words_from": "on screen" if on_screen and not entry.text else entry.origin,
        "on_screen": on_screen,
        "note": select.note,
    }


def _with_transcript_named(origin: str, video: Video) -> str:
    """Adds the file or the track to `transcript` or `subtitles`, where the analysis recorded which it was."""
    source = next((choice.source for choice in video.entry.transcripts if choice.is_chosen), None)
    parts = origin.split(" + ")
    return " + ".join(
        f"{part} ({source})" if source and part in ("transcript", "subtitles") else part for part in parts
    )
