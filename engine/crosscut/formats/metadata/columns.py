"""Finds a sheet's headings and the column that names the videos, and makes a record of each row."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from crosscut.base.errors import CrosscutError
from crosscut.base.wording import listed
from crosscut.domain.metadata import TITLE_FIELDS, field_name
from crosscut.formats.fields import shown
from crosscut.formats.locations import LineError
from crosscut.formats.metadata.records import NotCatalogueError, Record
from crosscut.formats.metadata.sheets import SheetRow
from crosscut.text.field_values import date_readings, number_readings

_HEADER_ROWS = 30
_FILE_HEADINGS = ("file", "filename", "filepath", "path", "video", "videofile", "videoname", "videoid", "mediafile")
_USUAL_HEADINGS = (*_FILE_HEADINGS, "name", "id", "identifier", "clip", "clipname", "url", "title", "date")


@dataclass(frozen=True)
class SheetReader:
    """`names_video` tells whether a cell names a video of the collection. `key` is the user's choice of column."""

    names_video: Callable[[str], bool]
    key: str | None = None

    def records(self, rows: Sequence[SheetRow], where: str, unit: str, notes: list[str]) -> list[Record]:
        """`where` names the sheet, and `unit` is what its rows are called: `line` or `row`."""
        position = self._header_position(rows)
        header = rows[position].cells
        # Files that were joined end to end repeat their headings.
        body = [row for row in rows[position + 1 :] if row.cells != header and not _is_comment(row)]
        key = self._key_column(header, body)
        kept = [column for column, heading in enumerate(header) if field_name(heading) and column != key]
        if _is_worth_keeping(header[key]):
            kept.append(key)
        if not kept:
            raise NotCatalogueError(f"has no column besides {shown(header[key])}, so there are no fields to import")
        records = []
        for number, cells in body:
            if any(cells[len(header) :]):
                advice = "put quotes around a cell that contains the separator, and give each column a heading"
                raise LineError(number, f"more cells than headings: {advice}")
            record = Record(f"{where}, {unit} {number}", where, [name for name in cells[key : key + 1] if name])
            for column in kept:
                if column < len(cells):
                    record.add(header[column], cells[column])
            records.append(record)
        notes.append(f"the column {shown(header[key]) if header[key] else key + 1} names the videos")
        if titles := [f"{unit} {row.number} {shown(' '.join(row.cells).strip())}" for row in rows[:position]]:
            notes.append(f"passed over as a title: {listed(titles)}")
        unnamed = [column for column in range(len(header)) if column not in (key, *kept) and any(_cells(body, column))]
        if unnamed:
            notes.append(f"ignored what has no heading: column {listed([column + 1 for column in unnamed])}")
        return records

    def _header_position(self, rows: Sequence[SheetRow]) -> int:
        """The header is the fullest row of words above the first row that names a video."""
        if not any(len(row.cells) > 1 for row in rows):
            raise NotCatalogueError("is not a table with several columns" if rows else "is empty")
        first = next((position for position, row in enumerate(rows) if self._is_data(row)), None)
        if first is None:
            examples = [shown(cell) for cell in rows[min(len(rows) - 1, _HEADER_ROWS)].cells if cell]
            raise NotCatalogueError(f"no column names a video of this collection: one row has {listed(examples, 3)}")
        width = len(_filled(rows[first]))

        def likeness(position: int) -> tuple[bool, bool, int]:
            cells = _filled(rows[position])
            words = [cell for cell in cells if not (number_readings(cell) or date_readings(cell))]
            is_usual = any(_squeezed(cell) in (*_USUAL_HEADINGS, _squeezed(self.key or "id")) for cell in cells)
            return 2 * len(words) > width, is_usual, len(words)

        candidates = [position for position in range(min(first, _HEADER_ROWS)) if len(_filled(rows[position])) > 1]
        if not candidates:
            raise LineError(rows[first].number, "no row above this one has headings: add one, such as file,title,date")
        return max(candidates, key=likeness)

    def _is_data(self, row: SheetRow) -> bool:
        """A heading such as `video` does not count, even if there is a video.mp4."""
        cells = _filled(row)
        return len(cells) > 1 and any(self.names_video(cell) and not is_usual_heading(cell) for cell in cells)

    def _key_column(self, header: Sequence[str], body: Sequence[SheetRow]) -> int:
        if self.key is not None:
            names = list(map(field_name, header))
            if field_name(self.key) not in names:
                raise NotCatalogueError(f"has no column {shown(self.key)}: it has {listed(list(filter(None, header)))}")
            return names.index(field_name(self.key))

        def likeness(column: int) -> tuple[bool, int, bool]:
            count = sum(map(self.names_video, set(_cells(body, column))))
            return count > 0 and _squeezed(header[column]) in _FILE_HEADINGS, count, is_usual_heading(header[column])

        scores = [likeness(column) for column in range(len(header))]
        best, *rivals = (column for column, score in enumerate(scores) if score == max(scores))
        if not scores[best][1]:
            raise NotCatalogueError("no column with a heading names a video of this collection")
        for rival in rivals:
            pairs = zip(_cells(body, best), _cells(body, rival), strict=True)
            if any(self.names_video(one) and self.names_video(other) and _differ(one, other) for one, other in pairs):
                both = f"{shown(header[best])} and {shown(header[rival])}"
                raise CrosscutError(f"the columns {both} both name videos: choose one with --key COLUMN")
        return best


def _differ(one: str, other: str) -> bool:
    """Tells whether two cells are more than two spellings of one name, such as a path and its last part."""
    one, other = field_name(one), field_name(other)
    return one not in other and other not in one


def _cells(rows: Sequence[SheetRow], column: int) -> list[str]:
    return [cells[column] if column < len(cells) else "" for _, cells in rows]


def _filled(row: SheetRow) -> list[str]:
    return [cell for cell in row.cells if cell]


def _is_comment(row: SheetRow) -> bool:
    return row.cells[0].startswith("#") and not any(row.cells[1:])


def _squeezed(heading: str) -> str:
    return field_name(heading).replace("_", "")


def is_usual_heading(cell: str) -> bool:
    return "." not in cell and _squeezed(cell) in _USUAL_HEADINGS


def _is_worth_keeping(heading: str) -> bool:
    """The column that names the videos is a field too if it holds titles or ids, and not if it holds file names."""
    name = field_name(heading)
    return name in TITLE_FIELDS or not {"id", "identifier", "number"}.isdisjoint(name.split("_"))
