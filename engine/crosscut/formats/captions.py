"""Captions files: which video or picture each sentence describes."""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from crosscut import limits
from crosscut.errors import CrosscutError
from crosscut.formats.cells import content_lines
from crosscut.formats.named_columns import TIMES, columns_of, named_rows, require_seconds, seconds
from crosscut.formats.places import LineError, in_file
from crosscut.formats.text import read_text
from crosscut.progress import Progress
from crosscut.text import printable

_HEADINGS = {
    "name": "video videoid videoname clip image images imagename picture file filename path",
    "id": "id name",
    "text": "caption captions text texts sentence sentences description",
    **TIMES,
}
_NUMBERED = re.compile(r"(\S+?)(?:#(?:enc#)?\d+\s|\t)\s*([^\t]*)")


@dataclass(frozen=True, slots=True)
class CaptionLine:
    """With no `times`, it describes the whole video."""

    line: int
    name: str
    text: str
    times: tuple[float, float] | None = None


def read_captions(path: Path, progress: Progress | None = None) -> list[CaptionLine]:
    with in_file(path):
        found = []
        for number, record in _records(read_text(path, limits.MAX_BULK_TEXT_BYTES)):
            try:
                found += _captions(number, record)
            except CrosscutError as error:
                raise LineError(number, error) from error
        if not found:
            raise CrosscutError("has no captions")
    return found


def _records(text: str) -> Iterator[tuple[int, Mapping[str, Any]]]:
    if text.lstrip().startswith(("{", "[")):
        yield from _json_records(text)
    elif rows := named_rows(text, _HEADINGS, ("name", "text")) or named_rows(text, _HEADINGS, ("id", "text")):
        yield from rows
    else:
        for number, line in content_lines(text):
            if not (match := _NUMBERED.fullmatch(line)):
                raise LineError(
                    number, "not NAME#N CAPTION, and no header above it names the columns video and caption"
                )
            yield number, {"name": match[1], "text": match[2]}


def _json_records(text: str) -> Iterator[tuple[int, Mapping[str, Any]]]:
    """Objects one after another, as in JSON Lines, or in one list."""
    decoder, between, place, line = json.JSONDecoder(), re.compile(r"[\s,\[\]]*"), 0, 1
    while (start := between.match(text, place).end()) < len(text):  # type: ignore[union-attr]
        line += text.count("\n", place, start)
        try:
            record, place = decoder.raw_decode(text, start)
            require_seconds(list(record), columns := columns_of(list(record), _HEADINGS))
            yield line, {column: value for column, value in zip(columns, record.values(), strict=True) if column}
        except (ValueError, TypeError, AttributeError, RecursionError) as error:
            raise LineError(line, "not a JSON object") from error
        line += text.count("\n", start, place)


def _captions(number: int, record: Mapping[str, Any]) -> list[CaptionLine]:
    names, texts = (
        value if isinstance(value, list) else [value]
        for value in (record.get("name", record.get("id")), record.get("text"))
    )
    if len(names) != 1 or names[0] in (None, "") or not all(isinstance(text, str) for text in texts):
        raise CrosscutError("a caption needs one video or picture, and its text")
    times = None
    if any(record.get(edge) not in (None, "") for edge in ("start", "end")):
        times = seconds(record.get("start", "")), seconds(record.get("end", ""))
        if not 0.001 <= times[1] - times[0] <= limits.MAX_SECONDS:
            raise CrosscutError("a caption must end after it starts, and times are seconds")
    return [
        CaptionLine(number, str(names[0]), said, times)
        for text in texts
        if (said := " ".join(printable(str(text)).split()))
    ]
