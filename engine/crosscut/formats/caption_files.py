"""Captions files: which video or picture each sentence describes."""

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
from crosscut.formats import times
from crosscut.formats.fields import is_number, shown
from crosscut.formats.locations import LineError, in_file, listed
from crosscut.formats.table_reading import Columns, Kind, Table, columns_note, name_columns
from crosscut.formats.times import Times

_HEADINGS = {
    "video": "video videoid videoname clip image images imagename picture file filename path id name",
    "text": "caption captions text texts sentence sentences description",
    **times.HEADINGS,
    "origin": "origin",
}
_NUMBERED = re.compile(r"(\S+?)#(?:enc#)?\d+")
_ABOUT_TIME = re.compile(
    r"(?i)^\W*(?:start|begin|end(?![a-z]{3})|time)|(?<![a-z])(?:timecode|tc|ms|seconds?|frame)(?![a-z])"
)
_CLOCK = re.compile(r"\d+:\d\d[\d:.,;]*(?:\s*-+>?\s*[\d:.,;]+)?")
_BETWEEN_OBJECTS = re.compile(r"[\s,\[\]]*")

Record = Mapping[str | None, Any]


@dataclass(frozen=True, slots=True)
class CaptionLine:
    """With no `times`, it describes the whole video. `origin` is what the file says, which may be anything."""

    line: int
    name: str
    text: str
    times: tuple[float, float] | None = None
    origin: str = ""


def read_captions(path: Path, progress: Progress | None = None) -> list[CaptionLine]:
    with in_file(path, progress) as notes:
        text = read_text(path, limits.MAX_BULK_TEXT_BYTES, notes)
        records = list(
            _from_json(text, notes) if re.match(r"\s*(?:\{|\[\s*[\[\]{])", text) else _from_table(text, notes)
        )
        reader = Times((str(record.get(edge)) for _, record in records for edge in times.HEADINGS), seconds=True)
        found, empty = [], []
        for number, record in records:
            try:
                captions = _captions(number, record, reader)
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
    table = Table(text, Kind(_HEADINGS, ("video", "text"), _is_row, lambda line: False), notes)
    if table.header:
        _refuse_unread_times(table.header, table.named, table.sample)
        yield from table.rows(table.named)
        return
    for number, row in table.rows(("video", "text")):
        numbered = _NUMBERED.fullmatch(row["video"])
        if not numbered and "\t" not in table.lines[number - 1].strip():
            raise LineError(number, "not NAME#N CAPTION, and no header above it names the columns video and caption")
        yield number, row | {"video": numbered[1]} if numbered else row


def _is_row(cells: Sequence[str]) -> bool:
    return len(cells) > 1 and _NUMBERED.fullmatch(cells[0]) is not None


def _from_json(text: str, notes: list[str]) -> Iterator[tuple[int, Record]]:
    """Objects one after another, as in JSON Lines, or in one list."""
    decoder, place, line = json.JSONDecoder(), 0, 1
    columns: dict[tuple[str, ...], Columns] = {}
    while (start := _BETWEEN_OBJECTS.match(text, place).end()) < len(text):  # type: ignore[union-attr]
        line += text.count("\n", place, start)
        try:
            record, place = decoder.raw_decode(text, start)
            keys = tuple(record.keys())
        except (ValueError, AttributeError, RecursionError) as error:
            raise LineError(line, "not a JSON object") from error
        if keys not in columns:
            columns[keys] = name_columns(keys, _HEADINGS)
            _refuse_unread_times(keys, columns[keys], [list(map(str, record.values()))])
        yield line, dict(zip(columns[keys], record.values(), strict=True))
        line += text.count("\n", start, place)
    notes += dict.fromkeys(columns_note(keys, named) for keys, named in columns.items())


def _refuse_unread_times(header: Sequence[str], columns: Columns, sample: Sequence[Sequence[str]]) -> None:
    """If times under another name or in another unit were ignored, each caption would describe its whole video."""
    if "start" in columns and "end" in columns:
        return
    ignored = {
        place: [cells[place] if place < len(cells) else "" for cells in sample]
        for place, column in enumerate(columns)
        if not column
    }
    for place, cells in ignored.items():
        is_clock = any(map(_CLOCK.fullmatch, cells)) and not re.search("(?i)duration|length", header[place])
        starts_range = place + 1 in ignored and all(map(_rises, zip(cells, ignored[place + 1], strict=True)))
        if _ABOUT_TIME.search(header[place]) or is_clock or (sample and header[place] and starts_range):
            raise CrosscutError(
                f"cannot tell what {shown(header[place])} holds: give times in seconds, under the headings "
                "start and end, or delete that column"
            )


def _rises(cells: Sequence[str]) -> bool:
    return all(map(is_number, cells)) and all(a < b for a, b in pairwise(float(c.replace(",", ".")) for c in cells))


def _captions(number: int, record: Record, reader: Times) -> list[CaptionLine]:
    names, texts = (
        value if isinstance(value, list) else [value] for value in (record.get("video"), record.get("text", ""))
    )
    if len(names) != 1 or names[0] in (None, "") or not all(isinstance(text, str) for text in texts):
        raise CrosscutError("a caption needs one video or picture, and its text")
    edges = [record.get(edge) for edge in ("start", "end")]
    span = None
    if any(edge not in (None, "") for edge in edges):
        if any(edge in (None, "") for edge in edges):
            raise CrosscutError("a caption needs both a start and an end, in seconds, or neither")
        span = reader.read(str(edges[0]), "start"), reader.read(str(edges[1]), "end")
        if round(span[1], 3) <= round(span[0], 3):
            raise CrosscutError("a caption must end after it starts, and times are seconds")
    origin = printable(str(record.get("origin") or "")).strip()
    sentences = (" ".join(printable(str(text)).split()) for text in texts)
    return [CaptionLine(number, str(names[0]), sentence, span, origin) for sentence in sentences if sentence]
