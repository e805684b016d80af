"""Splits a spreadsheet into rows of cells, whether it was saved as text or as a workbook."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import datetime, timedelta
from decimal import Decimal
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple
from zipfile import BadZipFile, ZipFile

from crosscut.base import limits
from crosscut.base.errors import CrosscutError
from crosscut.formats.locations import LineError
from crosscut.formats.metadata.records import Verbatim

if TYPE_CHECKING:
    from python_calamine import CalamineSheet

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_SEPARATORS = "\t;|,"  # of two that fit equally well, the earlier is less likely to be part of a text
_SAMPLE_ROWS = 200
_SIGNIFICANT_DIGITS = 15  # as many as a spreadsheet shows


class SheetRow(NamedTuple):
    """`number` is the line of a text file on which the row starts, or its number in a workbook's sheet."""

    number: int
    cells: list[str]


def text_rows(text: str, names_video: Callable[[str], bool]) -> tuple[list[SheetRow], str]:
    """Returns the rows that are not empty, and the separator: the one that best brings out the videos' names."""
    text = text.replace("\x1a", "")  # DOS ended files with it
    if declared := re.match(r'"?sep=(.)"?[,;]*\n', text):
        text, separator = text[declared.end() - 1 :], declared[1]
    else:
        separator = max(_SEPARATORS, key=lambda one: _fit(text, one, names_video))
    try:
        return list(_split(text, separator, strict=True)), separator
    except LineError:
        if separator == "\t":  # such files seldom quote cells, so the quote is part of the text
            return list(_split(text, separator, quote=None)), separator
        unpadded = re.sub(rf'(?m)" +(?={re.escape(separator)}|$)', '"', text)
        return list(_split(unpadded, separator, strict=True)), separator


def sample_rows(text: str) -> list[list[str]]:
    """Returns the first rows of any text, which may be cut short, split at the separator that fits them best."""
    separator = max(_SEPARATORS, key=lambda one: _fit(text, one, lambda _: False))
    return _first_rows(text, separator)


def _first_rows(text: str, separator: str) -> list[list[str]]:
    rows: list[list[str]] = []
    with suppress(LineError):
        rows.extend(cells for _, cells in islice(_split(text, separator), _SAMPLE_ROWS))
    return rows


def _fit(text: str, separator: str, names_video: Callable[[str], bool]) -> tuple[int, int, int]:
    """Counts the first rows that name a video and those of the commonest width, and gives that width."""
    rows = [cells for cells in _first_rows(text, separator) if len(cells) > 1]
    width, count = max(Counter(map(len, rows)).items(), key=lambda item: item[::-1], default=(0, 0))
    return sum(any(map(names_video, cells)) for cells in rows), count, width


def _split(text: str, separator: str, strict: bool = False, quote: str | None = '"') -> Iterator[SheetRow]:
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=strict, quotechar=quote)
    number = 1
    try:
        for cells in reader:
            if any(stripped := [cell.strip() for cell in cells]):
                yield SheetRow(number, stripped)
            number = reader.line_num + 1
    except csv.Error as error:
        if "field limit" in str(error):
            raise LineError(number, f"a cell has over {csv.field_size_limit():,} characters") from error
        raise LineError(number, 'a cell starts with a quote but does not end with one; write " as ""') from error


def workbook_sheets(data: bytes) -> dict[str, list[SheetRow]]:
    """Returns the rows of each visible sheet of an .xlsx, .xls or .ods file, by the sheet's name."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    has_merges = True
    with suppress(BadZipFile), ZipFile(io.BytesIO(data)) as archive:
        has_merges = "content.xml" not in archive.namelist()  # the library cannot tell those of an .ods
        if sum(member.file_size for member in archive.infolist()) > limits.MAX_WORKBOOK_BYTES:
            raise CrosscutError(f"unpacks to over {limits.MAX_WORKBOOK_BYTES // 2**20} MB: split it, or save it as CSV")
    sheets = {}
    try:
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
        for sheet in workbook.sheets_metadata:
            if sheet.visible == SheetVisibleEnum.Visible and sheet.typ == SheetTypeEnum.WorkSheet:
                sheets[sheet.name] = _sheet_rows(
                    workbook.get_sheet_by_name(sheet.name, load_merged_cells=has_merges), has_merges
                )
    except CalamineError as error:
        raise CrosscutError(f"cannot be opened as a workbook ({error}): save it as .xlsx or CSV") from error
    return sheets


def _sheet_rows(sheet: "CalamineSheet", has_merges: bool) -> list[SheetRow]:
    """A cell that is merged down over several rows holds for each of them."""
    rows = [list(map(_cell_text, cells)) for cells in sheet.to_python(skip_empty_area=False)]
    for (top, left), (bottom, _) in sheet.merged_cell_ranges if has_merges else ():
        for cells in rows[top + 1 : bottom + 1]:
            cells[left : left + 1] = rows[top][left : left + 1]
    return [SheetRow(number, cells) for number, cells in enumerate(rows, 1) if any(cells)]


def _cell_text(value: object) -> str:
    """A cell that is a number or a date in the workbook can be read in only one way."""
    if isinstance(value, str):
        return value.replace("\r\n", "\n").strip()
    if isinstance(value, bool):
        return Verbatim(str(value).upper())
    if isinstance(value, float):
        return Verbatim(f"{Decimal(f'{value:.{_SIGNIFICANT_DIGITS}g}'):f}")
    if isinstance(value, datetime):
        return Verbatim(value.isoformat(" ", "seconds").removesuffix(" 00:00:00"))
    if isinstance(value, timedelta):
        minutes, seconds = divmod(round(value.total_seconds()), 60)
        return Verbatim(f"{minutes // 60}:{minutes % 60:02}:{seconds:02}")
    return Verbatim(value)
