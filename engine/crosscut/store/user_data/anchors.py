"""Stores the anchors that somebody made, imported or judged."""

from typing import Any

from crosscut.base.errors import CrosscutError
from crosscut.domain.judging import Anchor
from crosscut.domain.spans import Span
from crosscut.store.database import Database


class Anchors:
    def __init__(self, database: Database) -> None:
        self._database = database

    def all(self) -> list[Anchor]:
        return [_anchor(row) for row in self._database.rows("SELECT * FROM anchors ORDER BY rowid")]

    def by_id(self, id: str) -> Anchor | None:
        return next(map(_anchor, self._database.rows("SELECT * FROM anchors WHERE id = ?", id)), None)

    def at(self, span: Span) -> Anchor:
        """Returns the stored anchor on this span, or else the one that judging it would store."""
        query = "SELECT * FROM anchors WHERE video = ? AND start = ? AND end = ? ORDER BY made DESC, rowid"
        rows = self._database.rows(query, span.video, span.start, span.end)
        return _anchor(rows[0]) if rows else Anchor.of(span)

    def keep(self, anchor: Anchor) -> None:
        """Stores an anchor, or its new name.

        It refuses to move an id to another span, since its judgments would follow.
        """
        with self._database.transaction():
            known = self.by_id(anchor.id)
            if known and known.span != anchor.span:
                raise CrosscutError(f"the anchor {anchor.id} is already {known.span}, not {anchor.span}")
            if not known:
                values = (anchor.id, anchor.span.video, anchor.span.start, anchor.span.end)
                self._database.rows("INSERT INTO anchors VALUES (?, ?, ?, ?, ?, ?)", *values, anchor.name, anchor.made)
            elif anchor.made and anchor != known:
                update = "UPDATE anchors SET name = ?, made = 1 WHERE id = ?"
                self._database.rows(update, anchor.name or known.name, anchor.id)


def _anchor(row: Any) -> Anchor:
    id, video, start, end, name, made = row
    return Anchor(id, Span(video, start, end), name, bool(made))
