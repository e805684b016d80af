"""Reads files of captions, in which each sentence describes a video, a part of a video or a picture."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

from crosscut.base import limits
from crosscut.base.errors import CrosscutError
from crosscut.base.progress import Progress
from crosscut.base.strings import printable
from crosscut.base.text_files import read_text
from crosscut.base.wording import listed
from crosscut.formats import times
from crosscut.formats.fields import is_number, shown
from crosscut.formats.locations import LineError, in_file
from crosscut.formats.table_reading import Columns, Table, TableFormat, columns_note, match_headings
from crosscut.formats.times import TimeParser

VIDEO_HEADINGS = "video videoid videoname clip image images imagename picture file filename path id name"
_HEADINGS = {
    "video": VIDEO_HEADINGS,
    "text": "caption captions text texts sentence sentences description",
    **times.HEADINGS,
    "origin": "origin",
}
_NUMBERED_NAME = re.compile(r"(\S+?)#(?:enc#)?\d+")  # NAME#N or NAME#enc#N, for a video's Nth caption
_TIME_HEADING = re.compile(
    r"(?i)^\W*(?:start|begin|end(?![a-z]{3})|time)|(?<![a-z])(?:timecode|tc|ms|seconds?|frame)(?![a-z])"
)
_CLOCK = re.compile(r"\d+:\d\d[\d:.,;]*(?:\s*-+>?\s*[\d:.,;]+)?")
_JSON_START = re.compile(r"\s*(?:\{|\[\s*[\[\]{])")
_BETWEEN_OBJECTS = re.compile(r"[\s,\[\]]*")

Record = Mapping[str | None, Any]


@dataclass(frozen=True, slots=True)
class CaptionLine:
    """One caption of the video or picture called `name`. With no `times`, it describes the whole video.

    `origin` is copied from the file, and may be any text.
    """

    line: int
    name: str
    text: str
    times: tuple[float, float] | None = None
    origin: str = ""


def read_captions(path: Path, progress: Progress | None = None) -> list[CaptionLine]:
    """Return the captions in a table, or in a JSON or JSON Lines file."""
    with in_file(path, progress) as notes:
        text = read_text(path, limits.MAX_BULK_TEXT_BYTES, notes)
        read_records = _from_json if _JSON_START.match(text) else _from_table
        records = list(read_records(text, notes))
        time_parser = TimeParser(
            (str(record.get(column)) for _, record in records for column in times.HEADINGS), seconds=True
        )
        found, empty = [], []
        for number, record in records:
            try:
                captions = _captions(number, record, time_parser)
            except CrosscutError as error:
                raise LineError(number, error) from error
            found += captions
            if not captions:
                empty.append(number)
        if not found:
            raise CrosscutError("has no captions")
        if empty:
            notes.append(f"passed over for want of text: line {listed(empty)}")
    return found


def _from_table(text: str, notes: list[str]) -> Iterator[tuple[int, Record]]:
    table = Table(text, TableFormat(_HEADINGS, ("video", "text"), _is_row, lambda line: False), notes)
    if table.header:
        refuse_unrecognised_times(table.header, table.columns, table.sample)
        yield from table.rows(table.columns)
        return
    for number, row in table.rows(("video", "text")):
        numbered = _NUMBERED_NAME.fullmatch(row["video"])
        if not numbered and "\t" not in table.lines[number - 1].strip():
            raise LineError(number, "not NAME#N CAPTION, and no header above it names the columns video and caption")
        if numbered:
            row["video"] = numbered[1]
        yield number, row


def _is_row(cells: Sequence[str]) -> bool:
    return len(cells) > 1 and _NUMBERED_NAME.fullmatch(cells[0]) is not None


def _from_json(text: str, notes: list[str]) -> Iterator[tuple[int, Record]]:
    """Yield each object with its line number. The objects may follow each other, as in JSON Lines, or be in a list."""
    decoder, position, line = json.JSONDecoder(), 0, 1
    columns: dict[tuple[str, ...], Columns] = {}
    while (start := _BETWEEN_OBJECTS.match(text, position).end()) < len(text):  # type: ignore[union-attr]
        line += text.count("\n", position, start)
        try:
            record, position = decoder.raw_decode(text, start)
            keys = tuple(record.keys())
        except (ValueError, AttributeError, RecursionError) as error:
            raise LineError(line, "not a JSON object") from error
        if keys not in columns:
            columns[keys] = match_headings(keys, _HEADINGS)
            refuse_unrecognised_times(keys, columns[keys], [list(map(str, record.values()))])
        yield line, dict(zip(columns[keys], record.values(), strict=True))
        line += text.count("\n", start, position)
    notes += dict.fromkeys(columns_note(keys, named) for keys, named in columns.items())


def refuse_unrecognised_times(header: Sequence[str], columns: Columns, sample: Sequence[Sequence[str]]) -> None:
    """Raise if an ignored column seems to hold times, under an unknown heading or in another unit.

    If it were ignored, each row would wrongly describe its whole video.
    """
    if "start" in columns and "end" in columns:
        return
    ignored = {
        position: [cells[position] if position < len(cells) else "" for cells in sample]
        for position, column in enumerate(columns)
        if not column
    }
    for position, cells in ignored.items():
        is_clock = any(map(_CLOCK.fullmatch, cells)) and not re.search("(?i)duration|length", header[position])
        starts_range = position + 1 in ignored and all(
            map(_are_increasing_numbers, zip(cells, ignored[position + 1], strict=True))
        )
        if _TIME_HEADING.search(header[position]) or is_clock or (sample and header[position] and starts_range):
            raise CrosscutError(
                f"cannot tell what {shown(header[position])} holds: give times in seconds, under the headings "
                "start and end, or delete that column"
            )


def _are_increasing_numbers(cells: Sequence[str]) -> bool:
    if not all(map(is_number, cells)):
        return False
    numbers = [float(cell.replace(",", ".")) for cell in cells]
    return all(before < after for before, after in pairwise(numbers))


def _captions(number: int, record: Record, time_parser: TimeParser) -> list[CaptionLine]:
    names, texts = _as_list(record.get("video")), _as_list(record.get("text", ""))
    if len(names) != 1 or names[0] in (None, "") or not all(isinstance(text, str) for text in texts):
        raise CrosscutError("a caption needs one video or picture, and its text")
    given_times = [record.get(column) for column in ("start", "end")]
    span = None
    if any(time not in (None, "") for time in given_times):
        if any(time in (None, "") for time in given_times):
            raise CrosscutError("a caption needs both a start and an end, in seconds, or neither")
        span = time_parser.read(str(given_times[0]), "start"), time_parser.read(str(given_times[1]), "end")
        if round(span[1], 3) <= round(span[0], 3):
            raise CrosscutError("a caption must end after it starts, and times are seconds")
    origin = printable(str(record.get("origin") or "")).strip()
    sentences = (" ".join(printable(str(text)).split()) for text in texts)
    return [CaptionLine(number, str(names[0]), sentence, span, origin) for sentence in sentences if sentence]


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]
