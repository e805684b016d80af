"""Stores the selects. A bin has no record of its own: it exists while a select names it."""

from crosscut.domain.selects import Select
from crosscut.domain.spans import Span
from crosscut.formats.backup import Row
from crosscut.store.database import Database


def select_row(select: Select) -> Row:
    span = select.span
    return select.id, select.bin, span.video, span.start, span.end, select.name, select.note, select.place


class StoredSelects:
    def __init__(self, database: Database) -> None:
        self._database = database

    def all(self) -> list[Select]:
        """Returns every select, by the name of its bin and then in the bin's order."""
        rows = self._database.rows("SELECT * FROM selects ORDER BY bin, place, id")
        return [Select(id, bin, Span(video, start, end), *rest) for id, bin, video, start, end, *rest in rows]

    def put(self, select: Select) -> None:
        self._database.rows("REPLACE INTO selects VALUES (?, ?, ?, ?, ?, ?, ?, ?)", *select_row(select))

    def delete(self, select: Select) -> None:
        self._database.rows("DELETE FROM selects WHERE id = ?", select.id)
