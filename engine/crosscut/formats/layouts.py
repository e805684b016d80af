"""Tells which of several layouts a run or a qrels file has, and reads its rows."""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from crosscut.base.errors import CrosscutError
from crosscut.base.strings import counted
from crosscut.formats import fields, times
from crosscut.formats.fields import Target
from crosscut.formats.locations import LineError
from crosscut.formats.table_reading import Columns, Kind, Table, name_columns
from crosscut.formats.times import Times

Row = Mapping[str | None, str]

_VIDEO = "target video videoid videoname file filename"
_SHOT = "shotid shot docid docno doc documentid document"
_HEADINGS = {
    "query": "queryid qid topicid topicnumber anchorid query topic anchor id number num no",
    "Q0": "q0 0 iter iteration",
    "target": f"{_VIDEO} {_SHOT}",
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
    guess: Callable[[Sequence[str]], Layout],
    take: Callable[[Row, Target, Times], None],
    seconds: bool,
    notes: list[str],
) -> None:
    """Passes each row to `take`, and adds the line's number to any error. `guess` tells a layout from one row."""
    if text.lstrip().startswith("<?xml"):
        raise CrosscutError(f"is XML, not lines of columns ({layouts[0]})")
    headings = {column: words for column, words in _HEADINGS.items() if any(column in one.columns for one in layouts)}
    needed = set.intersection(*(layout.needed for layout in layouts))
    table = Table(text, Kind(headings, tuple(needed), _is_row, _is_title), notes)
    if not table.sample:
        raise CrosscutError(f"has no data lines ({layouts[0]})")
    # A vote, so that a bad first line is blamed and not all the lines after it.
    voted = Counter(map(guess, table.sample)).most_common(1)[0][0]
    layout, columns = _by_header(table, layouts, voted) if table.header else (voted, voted.columns)
    if not table.header and table.titles:
        _refuse_other_order(name_columns(table.titles[-1], headings), voted)
    edges = [place for place, column in enumerate(columns) if column in ("start", "end")]
    seconds = seconds or bool(table.header and edges and all(times.says_seconds(table.header[at]) for at in edges))
    reader = Times((cells[place] for cells in table.sample for place in edges if place < len(cells)), seconds=seconds)
    # A TREC run needs its name: without it, five-column qrels given by mistake would pass for a run.
    optional = (None, "name") if table.header or edges else ()
    last_needed = [column for column in columns if column not in optional][-1]
    for number, row in table.rows(columns, {"target": "video" if edges else "shot"}):
        try:
            if last_needed not in row:
                raise CrosscutError(f"{counted(len(row), 'column')} where {len(columns)} are expected")
            if edges:
                take(row, reader.span(row["target"], row["start"], row["end"]), reader)
            else:
                take(row, fields.identifier(row["target"], "shot id"), reader)
        except CrosscutError as error:
            raise LineError(number, f"{error} (read as {layout})") from error
    if edges:
        notes.append(reader.note())


def _is_row(cells: Sequence[str]) -> bool:
    """Names may contain commas, but the second column (Q0) never does."""
    if len(cells) < 4 or _SEPARATOR.search(cells[1]):
        return False
    return cells[1] in _Q0 or sum(map(fields.is_number, cells)) > 1


def _is_title(line: str) -> bool:
    """Any one sign of data is enough to say no: a damaged line must be reported, and not passed over."""
    words = re.findall(r'[^\s,;|"]+', line)
    numbers = [word for word in words if fields.is_number(word) and word != "0"]
    if not numbers and len(set(name_columns(words, _HEADINGS)) - {None, "Q0"}) > 1:
        return True  # a header with some words that are not known
    return not (_is_row(line.split()) or _Q0 & set(words[:2]) or len(numbers) > 1 or fields.is_number(words[0]))


def _by_header(table: Table, layouts: Sequence[Layout], voted: Layout) -> tuple[Layout, Columns]:
    named = set(table.named)
    # A header in the usual order, such as "anchor Q0 video von bis grade", may use words that are not known.
    if _agrees(table.named, voted):
        return voted, voted.columns
    has_times = bool(named & {"start", "end"})
    fitting = [one for one in layouts if one.needed <= named and ("start" in one.columns) == has_times]
    if not fitting:
        raise CrosscutError(f"the header must name both the start and the end ({layouts[0]})")
    layout = max(fitting, key=lambda one: len(one.needed))
    # A table may have a column of videos and another of shots. With no times, the shots are what it is about.
    headings = {column: _HEADINGS[column] for column in layout.columns}
    if not has_times:
        headings["target"] = f"{_SHOT} {_VIDEO}"
    return layout, name_columns(table.header, headings)


def _agrees(named: Columns, layout: Layout) -> bool:
    usual = layout.columns
    return len(named) == len(usual) and all(own in (None, other) for own, other in zip(named, usual, strict=True))


def _refuse_other_order(named: Columns, voted: Layout) -> None:
    """The line above the data lacks a needed heading. If it is a header all the same, the order cannot be trusted."""
    if len(named) == len(voted.columns) and len(set(named) - {None}) > 1 and not _agrees(named, voted):
        missing = ", ".join(sorted(voted.needed - set(named))).replace("target", "video or shot")
        raise CrosscutError(f"the header names no column for {missing} ({voted})")
