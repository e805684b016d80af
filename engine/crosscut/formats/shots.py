"""Master shot references: for each video, a table of start and end frames and times."""

import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from crosscut.base.errors import CrosscutError
from crosscut.base.progress import Progress
from crosscut.base.strings import counted, printable
from crosscut.base.text_files import read_text
from crosscut.formats import fields, times
from crosscut.formats.locations import LineError, in_file
from crosscut.formats.table_reading import Columns, Kind, Table
from crosscut.formats.times import Times

ShotTimes = list[tuple[float, float]]
"""The start and end of shot 1, shot 2 and so on."""
NO_SHOT = (0.0, 0.0)
"""Holds the place of a number that the table skips, so that later shots keep their ids."""

_SUFFIXES = (".tsv", ".csv", ".txt", ".msb")
_HEADINGS = {
    **times.HEADINGS,
    "shot": "shot shotid shotnumber shotno scene scenenumber number no",
    "video": "video videoid videoname",
}
_LONGEST_SKIP = 1000


def read_shots(path: Path, progress: Progress | None = None) -> dict[str, ShotTimes]:
    """From one file, or a folder of them. A file is named after its video, unless it has a column of videos."""
    entries = sorted(path.glob("[!.]*")) if path.is_dir() else []
    files = [file for file in entries if _bare(file).suffix.lower() in _SUFFIXES] if path.is_dir() else [path]
    if not files:
        raise CrosscutError(f"{printable(path)} has no file that ends in {', '.join(_SUFFIXES)}")
    shots: dict[str, ShotTimes] = {}
    noted = defaultdict(list)
    for file in files:
        with in_file(file) as notes:
            own = _shots(read_text(file, notes=notes), _bare(file).stem, notes)
            if shots.keys() & own.keys():
                raise CrosscutError("another file in the folder is for the same video")
        shots |= own
        for note in notes:
            noted[note].append(file)
    for other in sorted(set(entries) - set(files)):
        noted[f"passed over, as the name does not end in {', '.join(_SUFFIXES)}"].append(other)
    # A folder may hold thousands of files, so each note is given once.
    for note, (first, *others) in noted.items():
        more = f" and {counted(len(others), 'other file')}" if others else ""
        (progress or Progress()).note(printable(f"{first}{more}: {note}"))
    return shots


def _bare(file: Path) -> Path:
    return Path(file.name.removesuffix(".gz"))


def _shots(text: str, video: str, notes: list[str]) -> dict[str, ShotTimes]:
    table = Table(text, Kind(_HEADINGS, ("start", "end"), _is_row, lambda line: not re.match(r'"?\d', line)), notes)
    if not table.sample:
        raise CrosscutError("has no shots")
    rows = list(table.rows(table.named or _usual_columns(table)))
    reader = Times((row.get(edge, "") for _, row in rows for edge in times.HEADINGS), seconds=True)
    videos: dict[str, ShotTimes] = {}
    for line, row in rows:
        try:
            if not (name := row.get("video", "") if "video" in table.named else video):
                raise CrosscutError("the video's name is empty")
            shots = videos.setdefault(name, [])
            start, end = (round(reader.read(row.get(edge, ""), edge), 3) for edge in ("start", "end"))
            if end < start or (shots and start < shots[-1][0]):
                raise CrosscutError("a shot must end after it starts, and the shots must be in order of time")
            if "shot" in table.named:
                shots += [NO_SHOT] * _skipped(row.get("shot", ""), len(shots))
        except CrosscutError as error:
            raise LineError(line, error) from error
        shots.append((start, max(end, round(start + times.INSTANT, 3))))
    return videos


def _is_row(cells: Sequence[str]) -> bool:
    return len(cells) > 1 and cells[0].isdigit()


def _usual_columns(table: Table) -> Columns:
    """Frames are whole numbers and times are not, which tells the two usual orders apart."""
    if re.search(r"(?i)\bms\b|_ms|milli", "\n".join(table.lines[:30])):
        raise CrosscutError("its times seem to be milliseconds: give them in seconds")
    rows = [cells for cells in table.sample if len(cells) == 4]
    whole = [all(cells[place].isdigit() for cells in rows) for place in range(3)]
    if not whole[0] or whole[1] == whole[2]:
        raise CrosscutError("cannot tell which columns are the times: head them startframe starttime endframe endtime")
    return ("startframe", "endframe", "start", "end") if whole[1] else ("startframe", "start", "endframe", "end")


def _skipped(cell: str, previous: int) -> int:
    """How many numbers lie between the previous shot's and this one, which is written `3` or `shot00008_3`."""
    number = fields.integer(re.sub(r"(?i)^.*_|^shot\s*", "", cell), "shot number")
    if not previous < number <= previous + _LONGEST_SKIP:
        raise CrosscutError(
            f"a video's shots are numbered from 1, and rise by {_LONGEST_SKIP:,} at most, but this one is {number}: "
            "correct the numbers, or delete that column to number the rows"
        )
    return number - previous - 1
