"""Reads a column of labels for spans or for whole videos, from a table, JSON Lines or an `.npz` file."""

import json
import math
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from crosscut.base.errors import CrosscutError
from crosscut.base.strings import counted, printable
from crosscut.base.text_files import read_text
from crosscut.base.wording import listed
from crosscut.domain.additions import Label
from crosscut.formats import times
from crosscut.formats.caption_files import VIDEO_HEADINGS, refuse_unrecognised_times
from crosscut.formats.features import array_names, read_arrays, spans_of, text_column
from crosscut.formats.fields import shown
from crosscut.formats.locations import LineError
from crosscut.formats.table_reading import Table, TableFormat
from crosscut.formats.times import TimeParser

_NO_VALUE = frozenset({"na", "n/a", "#n/a", "nan", "null"})  # as spreadsheets, R and pandas write it


def read_labels(path: Path, column: str, notes: list[str]) -> list[Label]:
    """Returns each label once. `column` is the heading, or the name of the array, that has them."""
    if path.suffix.lower() == ".npz":
        rows = list(_from_arrays(path, column))
    else:
        text = read_text(path, notes=notes)
        rows = list(
            _from_json_lines(text, column) if text.lstrip().startswith("{") else _from_table(text, column, notes)
        )
    labels = list(dict.fromkeys(row for row in rows if row.label))
    if not labels:
        raise CrosscutError(f"no row has a label in {shown(column)}")
    if blank := sum(not row.label for row in rows):
        notes.append(f"passed over {counted(blank, 'row')} with no label")
    if missing := sorted({shown(row.label) for row in labels if row.label.casefold() in _NO_VALUE}):
        raise CrosscutError(f"{listed(missing)} may mean that there is no label: empty those cells, or respell it")
    spellings = defaultdict(set)
    for row in labels:
        spellings[row.label.casefold()].add(row.label)
    if alike := [" and ".join(map(shown, sorted(forms))) for forms in spellings.values() if len(forms) > 1]:
        raise CrosscutError(f"labels differ only in case, which may be a slip: {listed(alike)}; respell one of each")
    return labels


def _from_arrays(path: Path, column: str) -> Iterator[Label]:
    column, has_times = column.lower(), not array_names(path).isdisjoint(("start", "end"))
    arrays = read_arrays(path, ("video", *(("start", "end") if has_times else ()), column), ())
    if arrays[column].dtype.kind in "fb" and arrays[column].ndim == 1:
        labels = ["" if math.isnan(value) else f"{value:.15g}" for value in arrays[column].tolist()]
    else:
        labels = text_column(arrays, column)
    if not has_times:
        yield from map(Label, text_column(arrays, "video"), labels)
        return
    for span, label in zip(spans_of(arrays, may_repeat=True), labels, strict=True):
        yield Label(span.video, label, span.start, span.end)


def _from_json_lines(text: str, column: str) -> Iterator[Label]:
    parser = TimeParser((), seconds=True)
    keys = {"video": "video", "start": "start", "end": "end", column.lower(): "label"}
    for number, line in enumerate(text.split("\n"), 1):
        if not line.strip():
            continue
        try:
            record = {key.lower(): value for key, value in json.loads(line).items() if value is not None}
            yield _label({name: str(record[key]) for key, name in keys.items() if key in record}, parser)
        except (ValueError, AttributeError, RecursionError) as error:
            raise LineError(number, "each line must be one JSON object") from error
        except CrosscutError as error:
            raise LineError(number, error) from error


def _from_table(text: str, column: str, notes: list[str]) -> Iterator[Label]:
    heading = re.sub(r"[\W_]", "", column.lower())
    headings = {"label": heading, "video": VIDEO_HEADINGS, **times.HEADINGS}
    layout = TableFormat(headings, ("video", "label"), lambda cells: len(cells) > 1, lambda line: False)
    table = Table(text, layout, notes)
    if not table.header:
        raise CrosscutError(f"no header names the columns video and {printable(column)}: --column names the labels'")
    refuse_unrecognised_times(table.header, table.columns, table.sample)
    rows = list(table.rows(table.columns))
    parser = TimeParser((row.get(name, "") for _, row in rows for name in times.HEADINGS), seconds=True)
    for number, row in rows:
        try:
            yield _label(row, parser)
        except CrosscutError as error:
            raise LineError(number, error) from error


def _label(row: dict[str | None, str], parser: TimeParser) -> Label:
    video, start, end = (row.get(name, "") for name in ("video", "start", "end"))
    label = " ".join(printable(row.get("label", "")).split())
    if not video:
        raise CrosscutError("the video has no name")
    start_seconds = round(parser.read(start, "start"), 3) if start else None
    return Label(video, label, start_seconds, round(parser.read(end, "end"), 3) if end else None)
