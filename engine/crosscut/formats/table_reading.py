"""The one reader of tables, for runs, qrels, topics, captions and shots.

It finds the header, the separator and any titles, and says what it took and what it passed over.
"""

import csv
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

from crosscut.base.errors import CrosscutError
from crosscut.base.strings import counted
from crosscut.formats.fields import is_number, shown
from crosscut.formats.locations import LineError, listed

Columns = Sequence[str | None]
"""What each cell of a row holds, or None for a cell that is ignored."""

_SAMPLE_ROWS = 200
_HEADER_LINES = 30
_BLANK = re.compile(r'[\s,;|"\x1a]*')
# A spreadsheet's error value in the first column, such as #REF!, is damaged data and not a comment.
_COMMENT = re.compile(r'"?#(?!N/A\b|[A-Z/0]+[!?])|sep=.?$')


@dataclass(frozen=True, slots=True)
class Kind:
    """What the reader has to know about one kind of table."""

    headings: Mapping[str, str]
    """For each column, the words that may head it. Where a header has several of them, the earliest word wins."""
    needed: tuple[str, ...]
    """A line that names these columns is the header."""
    is_row: Callable[[Sequence[str]], bool]
    """Whether a line was split at the right separator, in a file with no header."""
    is_title: Callable[[str], bool]
    """Whether a line at the top of a file with no header may be passed over."""
    holds_queries: bool = False
    """After a tab or a space, a query's quotes are its own. Where no header names them, later cells are ignored."""


def name_columns(cells: Sequence[str], headings: Mapping[str, str]) -> Columns:
    words = [re.sub(r"[\W_]", "", cell.lower()) for cell in cells]
    columns: list[str | None] = [None] * len(cells)
    for column, known in headings.items():
        places = (place for word in known.split() for place, own in enumerate(words) if own == word)
        if (place := next((place for place in places if not columns[place]), None)) is not None:
            columns[place] = column
    return columns


def columns_note(header: Sequence[str], columns: Columns) -> str:
    if not header:
        return f"has no header; took its columns as {', '.join(filter(None, columns))}"
    taken, ignored = [], []
    for place, (heading, column) in enumerate(zip(header, columns, strict=True), 1):
        label = shown(heading) if heading else f"column {place}"
        if column:
            taken.append(column if heading.lower() == column.lower() else f"{label} as {column}")
        else:
            ignored.append(label)
    return f"took the columns {', '.join(taken)}" + (f"; ignored {', '.join(ignored)}" if ignored else "")


class Table:
    """`header` is empty if there is none. `sample` holds the first rows, from which a caller can tell their layout."""

    def __init__(self, text: str, kind: Kind, notes: list[str]) -> None:
        self._kind, self._notes = kind, notes
        self._has_text = "text" in kind.headings
        self.lines = text.split("\n")
        filled = (place for place, line in enumerate(self.lines) if not _BLANK.fullmatch(line))
        top = list(islice((place for place in filled if not _COMMENT.match(self.lines[place].lstrip())), _SAMPLE_ROWS))
        self._header_place, self.header, separator = self._find_header(top)
        self.named = name_columns(self.header, kind.headings)
        below = [self.lines[place] for place in top if place > self._header_place]
        if separator == " " or not any(separator in line for line in below):
            separator = max(" ;|,", key=lambda mark: sum(kind.is_row(_split(line, mark)) for line in below))
        self.separator = separator
        self._start = self._header_place + 1 if self.header else self._first_row(top)
        self._titles = [place for place in top if place < self._start and place != self._header_place]
        self.titles = [_split(self.lines[place], separator) for place in self._titles]
        self.sample = [cells for _, _, cells in islice(self._records(), _SAMPLE_ROWS)]
        for place, cells in zip(self._titles, self.titles, strict=True):
            if len(cells) == len(self.header) and kind.is_row(cells):
                raise LineError(place + 1, "this looks like data, but the header comes after it")

    def rows(
        self, columns: Columns, labels: Mapping[str | None, str] | None = None
    ) -> Iterator[tuple[int, dict[str | None, str]]]:
        """Each row's line number, and its cells by column. A short row lacks its last columns.

        `labels` has the words that messages use for a column, where they differ from its name.
        """
        labelled = [(labels or {}).get(column, column) for column in columns]
        self._refuse_repeated_headings(columns)
        longer, multiline = [], []
        for number, last, cells in self._records():
            if len(cells) > len(columns):
                line = self.lines[number - 1].strip()
                if self._separator_in(line) == " " and columns[-1] == "text":
                    cells[len(columns) - 1 :] = line.split(maxsplit=len(columns) - 1)[-1:]
                elif self._kind.holds_queries and self.separator == " " and not self.header:
                    longer.append(number)
                else:
                    raise LineError(number, self._too_many(cells, labelled))
            if last > number:
                multiline.append(f"{number}-{last}")
            yield number, dict(zip(columns, cells, strict=False))
        self._notes.append(columns_note(self.header, labelled))
        titles = [f"line {place + 1} {shown(self.lines[place].strip())}" for place in self._titles]
        for what, lines in (
            ("passed over as a title:", titles),
            ("passed over as a comment: line", self._comments),
            (f"ignored what follows column {len(columns)} on line", longer),
            ("quotes make one row of the lines", multiline),
        ):
            if lines:
                self._notes.append(f"{what} {listed(lines)}")

    def _find_header(self, top: Sequence[int]) -> tuple[int, list[str], str]:
        """The header's place, its cells and its separator. It may be a comment just above the data."""
        found = []
        for place in [*top[:_HEADER_LINES], top[0] - 1] if top and top[0] else top[:_HEADER_LINES]:
            line = self.lines[place]
            separator = max(" \t;|,", key=lambda mark: 0.5 if mark == " " else line.count(mark))
            cells = _split(line.removeprefix("#"), separator)
            named = set(name_columns(cells, self._kind.headings)) - {None}
            if not named.issuperset(self._kind.needed) or any(is_number(cell) for cell in cells if cell != "0"):
                continue
            below = next((self.lines[other] for other in top if other > place), "")
            is_as_wide = len(cells) == len(_split(below, separator))
            # A title may use the same words, as in "Video captions of 2020", but it has others too.
            is_plain = separator != " " or len(named) > len(cells) / 2 or (is_as_wide and not self._has_text)
            if is_plain and (is_as_wide or place in top):
                found.append(((place in top, separator != " ", len(named), -place), place, cells, separator))
        return max(found)[1:] if found else (-1, [], " ")

    def _first_row(self, top: Sequence[int]) -> int:
        """A line that starts as another one does is damaged data, and must be reported and not passed over."""
        starts = [_split(self.lines[place], self.separator)[:1] for place in top]
        for place, start in zip(top, starts, strict=True):
            if not self._kind.is_title(self.lines[place].strip()) or (start != [""] and starts.count(start) > 1):
                return place
        return len(self.lines)

    def _records(self) -> Iterator[tuple[int, int, list[str]]]:
        """The first line, the last line and the cells of each row."""
        self._comments, last = [], 0
        for number, line in enumerate(self.lines, 1):
            if number <= last or number == self._header_place + 1 or _BLANK.fullmatch(line):
                continue
            if _COMMENT.match(line.lstrip()):
                self._comments.append(number)
            elif number > self._start:
                if '"' in line:
                    last, cells = self._quoted_row(number)
                else:
                    last, cells = number, _split(line, self._separator_in(line))
                if self._has_text and self.separator == " " and not self.header:
                    cells = [cell for cell in cells if cell]  # several tabs may only line the text up
                if cells != self.header:  # files that were joined end to end repeat it
                    yield number, last, cells

    def _separator_in(self, line: str) -> str:
        """Tabs and spaces are alike, unless there is text, which has spaces of its own."""
        if self._has_text and self.separator == " " and "\t" in line.strip():
            return "\t"
        return self.separator

    def _quoted_row(self, number: int) -> tuple[int, list[str]]:
        line = self.lines[number - 1]
        separator = self._separator_in(line)
        # A program that quotes cells gives itself away: it quotes the header or the id, or doubles a quote.
        by_program = line.startswith('"') or '""' in line or (self.header and '"' in self.lines[self._header_place])
        in_pairs = all(cell.count('"') % 2 == 0 for cell in line.split("\t"))
        if self._kind.holds_queries and separator.isspace() and in_pairs and not by_program:
            return number, _split(line, separator, keep_quotes=True)
        end = number if separator == " " else len(self.lines)
        lines = (_tidy(self.lines[place], separator) + "\n" for place in range(number - 1, end))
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

    def _too_many(self, cells: Sequence[str], columns: Columns) -> str:
        if self.separator == " ":
            advice = "names cannot contain spaces, and other columns need a header"
        else:
            advice = f"put quotes around a cell that contains {self.separator!r}, and give each column a heading"
        if self.header:
            return f"more cells than headings: {advice}"
        expected = " ".join(filter(None, columns))
        return f"{counted(len(cells), 'column')} where {len(columns)} are expected ({expected}) and no header: {advice}"


def _split(line: str, separator: str, *, keep_quotes: bool = False) -> list[str]:
    if separator == " " and '"' not in line:
        return line.split()  # the same cells as csv gives, and much sooner for a run of a million lines
    quote = None if keep_quotes else '"'
    reader = csv.reader([_tidy(line, separator)], delimiter=separator, skipinitialspace=True, quotechar=quote)
    try:
        return _trimmed(next(reader))
    except csv.Error as error:
        raise CrosscutError(f"cannot be split into columns: {error}") from error


def _tidy(line: str, separator: str) -> str:
    """Removes the padding that csv does not take: tabs among spaces, and spaces after a closing quote."""
    if separator == " ":
        return " ".join(line.split())
    return re.sub(rf'" +(?=[{separator}]|$)', '"', line) if '" ' in line else line


def _trimmed(cells: list[str]) -> list[str]:
    cells = [cell.strip() for cell in cells]
    while cells and not cells[-1]:
        cells.pop()
    return cells
