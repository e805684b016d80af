"""Detects which of several column layouts a run or a qrels file has, and reads its rows."""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from crosscut.base.errors import CrosscutError
from crosscut.base.strings import counted
from crosscut.formats import fields, times
from crosscut.formats.fields import Target
from crosscut.formats.locations import LineError
from crosscut.formats.table_reading import Columns, Table, TableFormat, match_headings
from crosscut.formats.times import TimeParser

Row = Mapping[str | None, str]

_VIDEO_HEADINGS = "target video videoid videoname file filename"
_SHOT_HEADINGS = "shotid shot docid docno doc documentid document"
_HEADINGS = {
    "query": "queryid qid topicid topicnumber anchorid query topic anchor id number num no",
    "Q0": "q0 0 iter iteration",
    "target": f"{_VIDEO_HEADINGS} {_SHOT_HEADINGS}",
    **times.HEADINGS,
    "jump-in": "jumpin jumpinpoint jumpintime",
    "rank": "rank",
    "score": "score confidence confidencescore similarity sim",
    "name": "run runname runid runtag tag system name",
    "stratum": "stratum strata",
    "grade": "grade relevance rel relevant judgment judgement label",
}
_Q0 = {"Q0", "q0", "0"}
_SEPARATOR = re.compile("[,;|]")


@dataclass(frozen=True, slots=True)
class Layout:
    """The columns of one kind of file, in their usual order. `title` names it in messages."""

    title: str
    columns: tuple[str, ...]

    @property
    def needed(self) -> set[str]:
        return set(self.columns) - {"Q0", "name"}

    def __str__(self) -> str:
        target = "video" if "start" in self.columns else "shot"
        return f"{self.title}: {' '.join(self.columns).replace('target', target)}"


def read_rows(
    text: str,
    layouts: Sequence[Layout],
    guess_layout: Callable[[Sequence[str]], Layout],
    add_row: Callable[[Row, Target, TimeParser], None],
    seconds: bool,
    notes: list[str],
) -> None:
    """Pass each row to `add_row`, and add the line's number to any error.

    `guess_layout` returns the layout that one row seems to have.
    """
    if text.lstrip().startswith("<?xml"):
        raise CrosscutError(f"is XML, not lines of columns ({layouts[0]})")
    headings = {column: words for column, words in _HEADINGS.items() if any(column in one.columns for one in layouts)}
    needed = set.intersection(*(layout.needed for layout in layouts))
    table = Table(text, TableFormat(headings, tuple(needed), _is_row, _is_title), notes)
    if not table.sample:
        raise CrosscutError(f"has no data lines ({layouts[0]})")
    # The commonest layout is taken, so that a bad first line is the one reported, and not all the lines after it.
    likeliest = Counter(map(guess_layout, table.sample)).most_common(1)[0][0]
    columns: Columns
    if table.header:
        layout, columns = _layout_from_header(table, layouts, likeliest)
    else:
        layout, columns = likeliest, likeliest.columns
        if table.titles:
            _refuse_other_order(match_headings(table.titles[-1], headings), likeliest)
    time_columns = [index for index, column in enumerate(columns) if column in ("start", "end")]
    if table.header and time_columns and all(times.heading_says_seconds(table.header[i]) for i in time_columns):
        seconds = True
    samples = (cells[index] for cells in table.sample for index in time_columns if index < len(cells))
    time_parser = TimeParser(samples, seconds=seconds)
    # A TREC run needs its name: without it, five-column qrels given by mistake would pass for a run.
    optional = (None, "name") if table.header or time_columns else ()
    last_needed = [column for column in columns if column not in optional][-1]
    for number, row in table.rows(columns, {"target": "video" if time_columns else "shot"}):
        try:
            if last_needed not in row:
                raise CrosscutError(f"{counted(len(row), 'column')} where {len(columns)} are expected")
            if time_columns:
                add_row(row, time_parser.span(row["target"], row["start"], row["end"]), time_parser)
            else:
                add_row(row, fields.identifier(row["target"], "shot id"), time_parser)
        except CrosscutError as error:
            raise LineError(number, f"{error} (read as {layout})") from error
    if time_columns:
        notes.append(time_parser.note())


def _is_row(cells: Sequence[str]) -> bool:
    """Return whether a line was split correctly. Names may contain commas, but the second column (Q0) never does."""
    if len(cells) < 4 or _SEPARATOR.search(cells[1]):
        return False
    return cells[1] in _Q0 or sum(map(fields.is_number, cells)) > 1


def _is_title(line: str) -> bool:
    """Return whether the line shows no sign of being data. A damaged line of data must be reported, and not skipped."""
    words = re.findall(r'[^\s,;|"]+', line)
    numbers = [word for word in words if fields.is_number(word) and word != "0"]
    if not numbers and len(set(match_headings(words, _HEADINGS)) - {None, "Q0"}) > 1:
        return True  # a header with some words that are not known
    is_data = _is_row(line.split()) or _Q0 & set(words[:2]) or len(numbers) > 1 or fields.is_number(words[0])
    return not is_data


def _layout_from_header(table: Table, layouts: Sequence[Layout], likeliest: Layout) -> tuple[Layout, Columns]:
    """Return the layout that the header names, and the order in which this file has its columns."""
    named = set(table.columns)
    # A header in the usual order, such as "anchor Q0 video von bis grade", may use words that are not known.
    if _matches_usual_order(table.columns, likeliest):
        return likeliest, likeliest.columns
    has_times = bool(named & {"start", "end"})
    fitting = [one for one in layouts if one.needed <= named and ("start" in one.columns) == has_times]
    if not fitting:
        raise CrosscutError(f"the header must name both the start and the end ({layouts[0]})")
    layout = max(fitting, key=lambda one: len(one.needed))
    # A table may have a column of videos and another of shots. With no times, the shots are the targets.
    headings = {column: _HEADINGS[column] for column in layout.columns}
    if not has_times:
        headings["target"] = f"{_SHOT_HEADINGS} {_VIDEO_HEADINGS}"
    return layout, match_headings(table.header, headings)


def _matches_usual_order(named: Columns, layout: Layout) -> bool:
    usual = layout.columns
    return len(named) == len(usual) and all(
        found in (None, expected) for found, expected in zip(named, usual, strict=True)
    )


def _refuse_other_order(named: Columns, likeliest: Layout) -> None:
    """Raise if the line above the data is an incomplete header that names columns in an unusual order.

    Without a complete header the usual order is assumed, which would misread such a file.
    """
    if (
        len(named) == len(likeliest.columns)
        and len(set(named) - {None}) > 1
        and not _matches_usual_order(named, likeliest)
    ):
        missing = ", ".join(sorted(likeliest.needed - set(named))).replace("target", "video or shot")
        raise CrosscutError(f"the header names no column for {missing} ({likeliest})")
