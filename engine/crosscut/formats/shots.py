"""Reads master shot references, which list the start and end of each shot of a video."""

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
from crosscut.formats.table_reading import Columns, Table, TableFormat
from crosscut.formats.times import TimeParser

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
_MAX_NUMBER_STEP = 1000


def read_shots(path: Path, progress: Progress | None = None) -> dict[str, ShotTimes]:
    """Return each video's shots, from one file or from a folder of files.

    A file must be named after its video, unless it has a column of videos.
    """
    if path.is_dir():
        entries = sorted(path.glob("[!.]*"))
        files = [file for file in entries if _without_gz(file).suffix.lower() in _SUFFIXES]
    else:
        entries = files = [path]
    if not files:
        raise CrosscutError(f"{printable(path)} has no file that ends in {', '.join(_SUFFIXES)}")
    shots: dict[str, ShotTimes] = {}
    files_by_note = defaultdict(list)
    for file in files:
        with in_file(file) as notes:
            file_shots = _parse_table(read_text(file, notes=notes), _without_gz(file).stem, notes)
            if shots.keys() & file_shots.keys():
                raise CrosscutError("another file in the folder is for the same video")
        shots |= file_shots
        for note in notes:
            files_by_note[note].append(file)
    for other in sorted(set(entries) - set(files)):
        files_by_note[f"passed over, as the name does not end in {', '.join(_SUFFIXES)}"].append(other)
    # A folder may hold thousands of files, so each note is given once.
    for note, (first, *others) in files_by_note.items():
        more = f" and {counted(len(others), 'other file')}" if others else ""
        (progress or Progress()).note(printable(f"{first}{more}: {note}"))
    return shots


def _without_gz(file: Path) -> Path:
    return Path(file.name.removesuffix(".gz"))


def _parse_table(text: str, video: str, notes: list[str]) -> dict[str, ShotTimes]:
    table = Table(text, TableFormat(_HEADINGS, ("start", "end"), _is_row, _is_title), notes)
    if not table.sample:
        raise CrosscutError("has no shots")
    rows = list(table.rows(table.columns or _usual_columns(table)))
    time_parser = TimeParser((row.get(column, "") for _, row in rows for column in times.HEADINGS), seconds=True)
    videos: dict[str, ShotTimes] = {}
    for line, row in rows:
        try:
            name = row.get("video", "") if "video" in table.columns else video
            if not name:
                raise CrosscutError("the video's name is empty")
            shots = videos.setdefault(name, [])
            start, end = (round(time_parser.read(row.get(column, ""), column), 3) for column in ("start", "end"))
            if end < start or (shots and start < shots[-1][0]):
                raise CrosscutError("a shot must end after it starts, and the shots must be in order of time")
            if "shot" in table.columns:
                shots += [NO_SHOT] * _skipped_numbers(row.get("shot", ""), len(shots))
        except CrosscutError as error:
            raise LineError(line, error) from error
        shots.append((start, max(end, round(start + times.MIN_SPAN_SECONDS, 3))))
    return videos


def _is_row(cells: Sequence[str]) -> bool:
    return len(cells) > 1 and cells[0].isdigit()


def _is_title(line: str) -> bool:
    return not re.match(r'"?\d', line)


def _usual_columns(table: Table) -> Columns:
    """Return the columns of a table with no header.

    There are two usual orders, which can be told apart because frames are whole numbers and times are not.
    """
    if re.search(r"(?i)\bms\b|_ms|milli", "\n".join(table.lines[:30])):
        raise CrosscutError("its times seem to be milliseconds: give them in seconds")
    rows = [cells for cells in table.sample if len(cells) == 4]
    is_integer = [all(cells[index].isdigit() for cells in rows) for index in range(3)]
    if not is_integer[0] or is_integer[1] == is_integer[2]:
        raise CrosscutError("cannot tell which columns are the times: head them startframe starttime endframe endtime")
    return ("startframe", "endframe", "start", "end") if is_integer[1] else ("startframe", "start", "endframe", "end")


def _skipped_numbers(cell: str, previous: int) -> int:
    """Return how many numbers lie between the previous shot's and this one's, which is written `3` or `shot00008_3`."""
    number = fields.integer(re.sub(r"(?i)^.*_|^shot\s*", "", cell), "shot number")
    if not previous < number <= previous + _MAX_NUMBER_STEP:
        raise CrosscutError(
            f"a video's shots are numbered from 1, and rise by {_MAX_NUMBER_STEP:,} at most, but this one is {number}: "
            "correct the numbers, or delete that column to number the rows"
        )
    return number - previous - 1
