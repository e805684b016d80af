"""Reads the tables that hold runs, qrels, topics, captions and shots.

It finds the header, the separator and any title lines, and adds notes about what it read and what it skipped.
"""

import csv
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

from crosscut.base.errors import CrosscutError
from crosscut.base.strings import counted
from crosscut.base.wording import listed
from crosscut.formats.fields import is_number, shown
from crosscut.formats.locations import LineError

Columns = Sequence[str | None]
"""What each cell of a row holds, or None for a cell that is ignored."""

_SAMPLE_ROWS = 200
_HEADER_LINES = 30
_BLANK = re.compile(r'[\s,;|"\x1a]*')
# A spreadsheet's error value in the first column, such as #REF!, is damaged data and not a comment.
_COMMENT = re.compile(r'"?#(?!N/A\b|[A-Z/0]+[!?])|sep=.?$')


@dataclass(frozen=True, slots=True)
class TableFormat:
    """What `Table` needs to know about one kind of table."""

    headings: Mapping[str, str]
    """For each column, the words that may head it. Where a header has several of them, the earliest word wins."""
    needed: tuple[str, ...]
    """A line that names these columns is the header."""
    is_row: Callable[[Sequence[str]], bool]
    """Whether a line was split at the right separator, in a file with no header."""
    is_title: Callable[[str], bool]
    """Whether a line at the first_lines of a file with no header may be skipped."""
    holds_queries: bool = False
    """Whether quotes after a tab or a space belong to the text, and later cells without a heading are ignored."""


def match_headings(cells: Sequence[str], headings: Mapping[str, str]) -> Columns:
    """Return the column that each cell of a header names, ignoring case and punctuation."""
    words = [re.sub(r"[\W_]", "", cell.lower()) for cell in cells]
    columns: list[str | None] = [None] * len(cells)
    for column, known in headings.items():
        matches = (index for heading in known.split() for index, word in enumerate(words) if word == heading)
        free = next((index for index in matches if not columns[index]), None)
        if free is not None:
            columns[free] = column
    return columns


def columns_note(header: Sequence[str], columns: Columns) -> str:
    """Return a note for the user that says which columns were read, and which were ignored."""
    if not header:
        return f"has no header; took its columns as {', '.join(filter(None, columns))}"
    taken, ignored = [], []
    for index, (heading, column) in enumerate(zip(header, columns, strict=True), 1):
        label = shown(heading) if heading else f"column {index}"
        if column:
            taken.append(column if heading.lower() == column.lower() else f"{label} as {column}")
        else:
            ignored.append(label)
    note = f"took the columns {', '.join(taken)}"
    if ignored:
        note += f"; ignored {', '.join(ignored)}"
    return note


class Table:
    """Splits a text into a header, titles and rows.

    `header` is empty if there is none, and `columns` has the column that each of its cells names. `sample` holds the
    first rows, from which a caller can tell their layout.
    """

    def __init__(self, text: str, table_format: TableFormat, notes: list[str]) -> None:
        self._format, self._notes = table_format, notes
        self._has_text = "text" in table_format.headings
        self.lines = text.split("\n")
        self._comments: list[int] = []
        filled = (index for index, line in enumerate(self.lines) if not _BLANK.fullmatch(line))
        uncommented = (index for index in filled if not _COMMENT.match(self.lines[index].lstrip()))
        first_lines = list(islice(uncommented, _SAMPLE_ROWS))
        self._header_index, self.header, separator = self._find_header(first_lines)
        self.columns = match_headings(self.header, table_format.headings)
        below = [self.lines[index] for index in first_lines if index > self._header_index]
        if separator == " " or not any(separator in line for line in below):
            separator = self._likeliest_separator(below)
        self.separator = separator
        self._first_row_index = self._header_index + 1 if self.header else self._first_row(first_lines)
        self._title_indexes = [
            index for index in first_lines if index < self._first_row_index and index != self._header_index
        ]
        self.titles = [_split(self.lines[index], separator) for index in self._title_indexes]
        self.sample = [cells for _, _, cells in islice(self._records(), _SAMPLE_ROWS)]
        for index, cells in zip(self._title_indexes, self.titles, strict=True):
            if len(cells) == len(self.header) and table_format.is_row(cells):
                raise LineError(index + 1, "this looks like data, but the header comes after it")

    def rows(
        self, columns: Columns, labels: Mapping[str | None, str] | None = None
    ) -> Iterator[tuple[int, dict[str | None, str]]]:
        """Yield each row's line number, and its cells by column. A short row lacks its last columns.

        `labels` has the words that messages use for a column, where they differ from its name.
        """
        labelled = [(labels or {}).get(column, column) for column in columns]
        self._refuse_repeated_headings(columns)
        lines_with_extra_cells, multiline = [], []
        for number, last, cells in self._records():
            if len(cells) > len(columns):
                line = self.lines[number - 1].strip()
                if self._separator_in(line) == " " and columns[-1] == "text":
                    cells[len(columns) - 1 :] = line.split(maxsplit=len(columns) - 1)[-1:]
                elif self._format.holds_queries and self.separator == " " and not self.header:
                    lines_with_extra_cells.append(number)
                else:
                    raise LineError(number, self._too_many_cells_message(cells, labelled))
            if last > number:
                multiline.append(f"{number}-{last}")
            yield number, dict(zip(columns, cells, strict=False))
        self._notes.append(columns_note(self.header, labelled))
        titles = [f"line {index + 1} {shown(self.lines[index].strip())}" for index in self._title_indexes]
        for what, lines in (
            ("passed over as a title:", titles),
            ("passed over as a comment: line", self._comments),
            (f"ignored what follows column {len(columns)} on line", lines_with_extra_cells),
            ("quotes make one row of the lines", multiline),
        ):
            if lines:
                self._notes.append(f"{what} {listed(lines)}")

    def _likeliest_separator(self, lines: Sequence[str]) -> str:
        """Return the separator that splits the most lines into valid rows. A space stands for tabs too."""
        return max(" ;|,", key=lambda separator: sum(self._format.is_row(_split(line, separator)) for line in lines))

    def _find_header(self, first_lines: Sequence[int]) -> tuple[int, list[str], str]:
        """Return the header's index in `lines`, its cells and its separator. The index is -1 if there is no header."""
        candidates = list(first_lines[:_HEADER_LINES])
        if first_lines and first_lines[0] > 0:
            candidates.append(first_lines[0] - 1)  # the header may be a comment just above the data
        found = []
        for index in candidates:
            line = self.lines[index]
            separator = _commonest_separator(line)
            cells = _split(line.removeprefix("#"), separator)
            named = set(match_headings(cells, self._format.headings)) - {None}
            if not named.issuperset(self._format.needed) or any(is_number(cell) for cell in cells if cell != "0"):
                continue
            below = next((self.lines[other] for other in first_lines if other > index), "")
            fits_data = len(cells) == len(_split(below, separator))
            is_comment = index not in first_lines
            # A title may use the same words, as in "Video captions of 2020", but it has others too.
            is_header = separator != " " or len(named) > len(cells) / 2 or (fits_data and not self._has_text)
            if is_header and (fits_data or not is_comment):
                preference = (not is_comment, separator != " ", len(named), -index)
                found.append((preference, index, cells, separator))
        if not found:
            return -1, [], " "
        _, index, cells, separator = max(found)
        return index, cells, separator

    def _first_row(self, first_lines: Sequence[int]) -> int:
        """Return the index of the first line that is not a title.

        A line whose first cell is that of another line is damaged data, and must be reported and not skipped.
        """
        starts = [_split(self.lines[index], self.separator)[:1] for index in first_lines]
        for index, start in zip(first_lines, starts, strict=True):
            if not self._format.is_title(self.lines[index].strip()) or (start != [""] and starts.count(start) > 1):
                return index
        return len(self.lines)

    def _records(self) -> Iterator[tuple[int, int, list[str]]]:
        """Yield the numbers of each row's first and last line, and its cells."""
        self._comments, last = [], 0
        for number, line in enumerate(self.lines, 1):
            if number <= last or number == self._header_index + 1 or _BLANK.fullmatch(line):
                continue
            if _COMMENT.match(line.lstrip()):
                self._comments.append(number)
            elif number > self._first_row_index:
                if '"' in line:
                    last, cells = self._quoted_row(number)
                else:
                    last, cells = number, _split(line, self._separator_in(line))
                if self._has_text and self.separator == " " and not self.header:
                    cells = [cell for cell in cells if cell]  # several tabs may be there only to align the text
                if cells != self.header:  # files that were joined end to end repeat it
                    yield number, last, cells

    def _separator_in(self, line: str) -> str:
        """Return the separator of one line.

        Tabs and spaces are alike, except in a table of text, which has its own spaces.
        """
        if self._has_text and self.separator == " " and "\t" in line.strip():
            return "\t"
        return self.separator

    def _quoted_row(self, number: int) -> tuple[int, list[str]]:
        """Split a row that has quotes, which may span several lines.

        Return the number of its last line, and its cells.
        """
        line = self.lines[number - 1]
        separator = self._separator_in(line)
        # A program that quotes cells also quotes the header or the id, or doubles a quote. Otherwise a user typed them.
        is_quoted_by_program = (
            line.startswith('"') or '""' in line or (self.header and '"' in self.lines[self._header_index])
        )
        has_paired_quotes = all(cell.count('"') % 2 == 0 for cell in line.split("\t"))
        if self._format.holds_queries and separator.isspace() and has_paired_quotes and not is_quoted_by_program:
            return number, _split(line, separator, keep_quotes=True)
        end = number if separator == " " else len(self.lines)
        lines = (_without_padding(self.lines[index], separator) + "\n" for index in range(number - 1, end))
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
        try:
            cells = _trimmed(next(reader))
        except csv.Error as error:
            if separator.isspace():  # such files seldom quote cells, so the quote is part of the text
                return number, _split(line, separator, keep_quotes=True)
            raise LineError(number, 'a cell starts with a quote but does not end with one; write " as ""') from error
        return number + reader.line_num - 1, cells

    def _refuse_repeated_headings(self, columns: Columns) -> None:
        for heading, column in zip(self.header, columns, strict=False):
            if column and heading and [other.lower() for other in self.header].count(heading.lower()) > 1:
                raise CrosscutError(f"two columns are headed {shown(heading)}: rename or delete one")

    def _too_many_cells_message(self, cells: Sequence[str], columns: Columns) -> str:
        if self.separator == " ":
            advice = "names cannot contain spaces, and other columns need a header"
        else:
            advice = f"put quotes around a cell that contains {self.separator!r}, and give each column a heading"
        if self.header:
            return f"more cells than headings: {advice}"
        expected = " ".join(filter(None, columns))
        return f"{counted(len(cells), 'column')} where {len(columns)} are expected ({expected}) and no header: {advice}"


def _commonest_separator(line: str) -> str:
    """Return the commonest of tab, semicolon, bar and comma in the line, or a space if it has none of them."""
    separator = max("\t;|,", key=line.count)
    return separator if separator in line else " "


def _split(line: str, separator: str, *, keep_quotes: bool = False) -> list[str]:
    if separator == " " and '"' not in line:
        return line.split()  # this gives the same cells as csv, and is much faster for a run of a million lines
    quote = None if keep_quotes else '"'
    reader = csv.reader(
        [_without_padding(line, separator)], delimiter=separator, skipinitialspace=True, quotechar=quote
    )
    try:
        return _trimmed(next(reader))
    except csv.Error as error:
        raise CrosscutError(f"cannot be split into columns: {error}") from error


def _without_padding(line: str, separator: str) -> str:
    """Remove the padding that csv does not accept: tabs among spaces, and spaces after a closing quote."""
    if separator == " ":
        return " ".join(line.split())
    return re.sub(rf'" +(?=[{separator}]|$)', '"', line) if '" ' in line else line


def _trimmed(cells: list[str]) -> list[str]:
    """Strip each cell, and drop the empty cells at the end."""
    cells = [cell.strip() for cell in cells]
    while cells and not cells[-1]:
        cells.pop()
    return cells
