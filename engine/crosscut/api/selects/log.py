"""Describes selects as a paper log does: file, source timecodes, words and where those came from."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from crosscut.api.footage import Footage
from crosscut.api.videos import Video
from crosscut.domain.selects import Select
from crosscut.domain.spans import Span
from crosscut.formats.table_writing import formatted

_COLUMNS = (
    "bin",
    "number",
    "name",
    "video",
    "file",
    "in",
    "out",
    "rate",
    "start",
    "end",
    "words",
    "words_from",
    "note",
)


@dataclass(frozen=True, slots=True)
class LogEntry:
    """A select with all that is known of it now. `number` is its place in its bin, from 1.

    `text` is what is said, and `origin` where those words came from. `footage` is None if the video is not in the
    collection. `source_out` is the timecode of the frame after the last one.
    """

    select: Select
    number: int
    footage: Footage | None = None
    text: str = ""
    origin: str = ""
    source_in: str = ""
    source_out: str = ""

    @classmethod
    def of(cls, select: Select, number: int, video: Video, footage: Footage) -> "LogEntry":
        said = video.describe(select.span)
        origin = _with_transcript_named(said.origin, video)
        return cls(select, number, footage, said.text, origin, *footage.timecodes(select.span))

    @property
    def span(self) -> Span:
        return self.select.span

    @property
    def label(self) -> str:
        """What a message calls it."""
        return f"select {self.number} ({self.select})"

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
    """Returns the log as CSV."""
    rows = []
    for entry in entries:
        select, span = entry.select, entry.span
        where = [span.video, str(entry.path or ""), entry.source_in, entry.source_out]
        times = [float(entry.rate) if entry.rate else "", span.start, span.end]
        rows.append([select.bin, entry.number, select.name, *where, *times, entry.text, entry.origin, select.note])
    return formatted(_COLUMNS, rows, "csv")


def _with_transcript_named(origin: str, video: Video) -> str:
    """Adds the file or the track to `transcript` or `subtitles`, where the analysis recorded which it was."""
    source = next((choice.source for choice in video.entry.transcripts if choice.is_chosen), None)
    parts = origin.split(" + ")
    return " + ".join(
        f"{part} ({source})" if source and part in ("transcript", "subtitles") else part for part in parts
    )
