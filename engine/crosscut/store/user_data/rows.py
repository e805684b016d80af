"""Presents everything in people.sqlite as plain rows, so that the history and the backup treat all kinds alike.

A table here is one of the SQL tables, or one kind of shelf (see shelves.py). A shelf's row is `(name, text)`. A run or
a pool is split into rows of `(name, query, text)`, so that a change to one query does not touch the others.
"""

import json
import tomllib
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import tomli_w

from crosscut.base import serial
from crosscut.domain.recipe import DEFAULT_RECIPE
from crosscut.formats.backup import Edit, Rename, Row
from crosscut.store.database import Database

# A run or a pool has one header row, which holds everything but its targets. This stands in that row's query column.
HEADER = ""
# For each kind of name, such as "video" or "query", the new name of each old one.
NewNames = Mapping[str, Mapping[str, str]]


@dataclass(frozen=True, slots=True)
class Table:
    """Describes the rows of one table. `noun` is what messages call a row.

    The first `key_length` columns identify a row. `names` maps the position of each column that holds a name to the
    kind of that name, so that a rename can find it.
    """

    noun: str
    names: Mapping[int, str]
    key_length: int = 1
    columns: tuple[str, ...] = ()  # empty for a shelf
    split_field: str | None = None  # the field of a shelf's JSON that has one entry for each query


_SPAN = ("video", "start", "end")
TABLES = {
    "anchors": Table("anchor", {0: "query", 1: "video"}, 1, ("id", *_SPAN, "name", "made")),
    "topic": Table("topic", {0: "query"}),
    "judgments": Table(
        "grade", {1: "query", 2: "video"}, 1, ("id", "query", *_SPAN, "assessor", "grade", "note", "action", "time")
    ),
    "verdicts": Table("verdict", {1: "query", 2: "video"}, 1, ("id", "query", *_SPAN, "assessor", "grade", "time")),
    "marks": Table("mark", {0: "query", 1: "video"}, 5, ("query", *_SPAN, "assessor", "liked")),
    "selects": Table("select", {0: "select", 2: "video"}, 1, ("id", "bin", *_SPAN, "name", "note", "place")),
    "corrections": Table("correction", {0: "video"}, 2, ("video", "id", "time", "old", "new", "whole_video", "places")),
    "name": Table("name", {0: "name"}),
    "exports": Table("record of exports", {0: "video"}),
    "model": Table("model", {0: "model"}),
    "searcher": Table("W2VV++ model", {0: "searcher"}),
    "study": Table("study", {0: "study"}),
    "channel": Table("channel", {0: "channel"}),
    "labels": Table("label set", {0: "labels"}),
    "recipe": Table("recipe", {0: "recipe"}),
    "run": Table("run", {0: "run", 1: "query"}, 2, split_field="results"),
    "pool": Table("pool", {0: "pool", 1: "query"}, 2, split_field="targets"),
    "shots": Table("shot reference", {0: "video"}),
    "captions": Table("captions", {0: "video"}),
    "fields": Table("catalogue field", {0: "video"}, 2, ("video", "name", "texts")),
    "choices": Table("choices", {0: "video"}),
    "place": Table("place", {0: "assessor"}),
}
# These hold a video's own text, so `remove` erases its rows, from the history too. Their first column is the video.
ERASED_WITH_VIDEO = ("captions", "corrections", "fields")
QUESTION_TABLES = ("anchors", "topic")
# A name in one of these tables cannot be used in the other.
SHARES_NAMES_WITH = {"anchors": "topic", "topic": "anchors", "run": "recipe", "recipe": "run"}
_QUERY_COLUMNS = {
    name: column for name, table in TABLES.items() for column, kind in table.names.items() if kind == "query"
}


def key_of(table: str, row: Row) -> Row:
    return row[: TABLES[table].key_length]


def edited_row(edit: Edit) -> Row:
    """Returns the row as the edit left it, or as it was if the edit removed it."""
    return edit.after or edit.before or ()


def query_of(table: str, row: Row) -> str | None:
    """Returns the anchor's or topic's id that a row refers to, or None if its table has no such column."""
    return row[_QUERY_COLUMNS[table]] if table in _QUERY_COLUMNS else None


def shelf_rows(table: str, name: str, text: str) -> list[Row]:
    """Converts a shelf's document to rows: one, or for a run or a pool a header and then one for each query."""
    field = TABLES[table].split_field
    if field is None:
        return [(name, text)]
    document = json.loads(text)
    header = (name, HEADER, json_text(document | {field: {}}))
    return [header, *((name, query, json_text(targets)) for query, targets in document[field].items())]


def joined(table: str, rows: Iterable[Row]) -> str:
    """Returns the JSON of the run or the pool that `shelf_rows` split."""
    parts = {query: json.loads(text) for _, query, text in rows}
    return json_text(parts.pop(HEADER) | {TABLES[table].split_field: parts})


def json_text(value: object) -> str:
    return serial.dump(value).decode()


def renamed(table: str, row: Row, names: NewNames) -> Row:
    """Returns the row with new names in place of old ones, in its columns and inside its text."""
    values = list(row)
    for column, kind in TABLES[table].names.items():
        if kind in names:
            values[column] = names[kind].get(row[column], row[column])
    if table == "recipe":
        values[-1] = _renamed_recipe(row[-1], values[0], names)
    elif table == "searcher":
        searcher, models = json.loads(row[-1]), names.get("model", {})
        values[-1] = json_text(searcher | {"features": [models.get(name, name) for name in searcher["features"]]})
    elif table == "pool" and row[1] == HEADER:
        header, sources = json.loads(row[-1]), {**names.get("run", {}), **names.get("recipe", {})}
        for field in header.keys() & {"sources", "deciding"}:
            header[field] = [sources.get(name, name) for name in header[field]]
        values[-1] = json_text(header)
    elif table in ("run", "pool", "captions", "labels") and (videos := names.get("video")):

        def rename_video(part: dict[str, Any]) -> dict[str, Any]:
            return part | {"video": videos[part["video"]]} if part.get("video") in videos else part

        values[-1] = json_text(json.loads(row[-1], object_hook=rename_video))
    return tuple(values)


def renamed_edit(edit: Edit, names: NewNames) -> Edit:
    before, after = (row and renamed(edit.table, row, names) for row in (edit.before, edit.after))
    return Edit(edit.table, before, after, edit.position)


def _renamed_recipe(text: str, name: str, names: NewNames) -> str:
    recipe = tomllib.loads(text)
    changed = recipe | {"name": name}
    uses_searcher = "searcher" in recipe or recipe.get("weights", {}).get("w2vv")
    for kind in ("model", "searcher") if uses_searcher else ("model",):
        if (old := recipe.get(kind, getattr(DEFAULT_RECIPE, kind))) in names.get(kind, {}):
            changed[kind] = names[kind][old]
    if "fit" in recipe and (ids := names.get("query")):  # a fitted recipe lists the queries that it was fitted to
        folds = [fold | {"queries": [ids.get(id, id) for id in fold["queries"]]} for fold in recipe["fit"]["folds"]]
        changed["fit"] = recipe["fit"] | {"folds": folds}
    if "weights" in recipe:
        channels = names.get("channel", {})
        changed["weights"] = {channels.get(old, old): weight for old, weight in recipe["weights"].items()}
    return text if changed == recipe else tomli_w.dumps(changed)


class Rows:
    """Reads and writes rows. It records nothing in the history: `Changes` does that."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def all(self, table: str) -> list[Row]:
        if TABLES[table].columns:
            return self._database.rows(f"SELECT * FROM {table} ORDER BY rowid")
        return self._from_shelf(table, "TRUE")

    def by_key(self, table: str) -> dict[Row, Row]:
        return {key_of(table, row): row for row in self.all(table)}

    def named(self, table: str, name: str) -> list[Row]:
        """Returns the rows whose first column is `name`."""
        if columns := TABLES[table].columns:
            return self._database.rows(f"SELECT * FROM {table} WHERE {columns[0]} = ?", name)
        return self._from_shelf(table, "name = ?", name)

    def naming(self, kind: str, names: Collection[str]) -> dict[str, list[Row]]:
        """Returns, by table, the rows that have one of these names in a column of that kind."""
        found, among = {}, "IN (SELECT value FROM json_each(?))"
        for table, layout in TABLES.items():
            for column in (column for column, held in layout.names.items() if held == kind):
                if layout.columns:
                    select = f"SELECT * FROM {table} WHERE {layout.columns[column]} {among} ORDER BY rowid"
                    found[table] = self._database.rows(select, json.dumps(list(names)))
                elif column == 0:
                    found[table] = self._from_shelf(table, f"name {among}", json.dumps(list(names)))
                else:
                    found[table] = [row for row in self.all(table) if row[column] in names]
        return found

    def rename(self, rename: Rename) -> None:
        """Renames a thing in every row that refers to it."""
        found = self.naming(rename.kind, {rename.old})
        if rename.kind in ("run", "recipe"):
            found["pool"] = [row for row in self.all("pool") if row[1] == HEADER]
        if rename.kind == "query":
            found["recipe"] = self.all("recipe")
        if rename.kind == "channel":
            found["recipe"] = self.all("recipe")
        names = {rename.kind: {rename.old: rename.new}}
        edits = (Edit(table, row, renamed(table, row, names)) for table, rows in found.items() for row in rows)
        self.write([edit for edit in edits if edit.before != edit.after])

    def write(self, edits: Iterable[Edit]) -> list[Edit]:
        """Makes the edits, and returns them with the position that each removed anchor or list of targets had."""
        by_table = defaultdict(list)
        for edit in edits:
            by_table[edit.table].append(edit)
        written = []
        for table, table_edits in by_table.items():
            if table == "anchors":
                written += [self._write_anchor(edit) for edit in table_edits]
            elif TABLES[table].split_field:
                written += self._write_split(table, table_edits)
            else:
                self._write_plain(table, table_edits)
                written += table_edits
        return written

    def _from_shelf(self, table: str, condition: str, *values: object) -> list[Row]:
        select = f"SELECT name, value FROM shelf WHERE kind = ? AND {condition} ORDER BY name"
        texts = self._database.rows(select, table, *values)
        return [row for name, text in texts for row in shelf_rows(table, name, text)]

    def _write_plain(self, table: str, edits: list[Edit]) -> None:
        layout = TABLES[table]
        old = [key_of(table, edit.before) for edit in edits if edit.before]
        new = [edit.after for edit in edits if edit.after]
        if layout.columns:
            same_key = " AND ".join(f"{column} = ?" for column in layout.columns[: layout.key_length])
            self._database.for_each(f"DELETE FROM {table} WHERE {same_key}", old)
            self._database.replace_rows(table, new)
        else:
            self._database.for_each("DELETE FROM shelf WHERE kind = ? AND name = ?", [(table, *key) for key in old])
            self._database.for_each("INSERT INTO shelf VALUES (?, ?, ?)", [(table, *row) for row in new])

    def _write_anchor(self, edit: Edit) -> Edit:
        """Edits one anchor. Anchors are listed by rowid, so one that comes back takes its old rowid if that is free."""
        database, position = self._database, edit.position
        if edit.before:
            position = database.value("SELECT rowid FROM anchors WHERE id = ?", edit.before[0])
            database.rows("DELETE FROM anchors WHERE rowid = ?", position)
        elif database.value("SELECT 1 FROM anchors WHERE rowid = ?", position):
            position = None
        if edit.after:
            columns = ", ".join(TABLES["anchors"].columns)
            database.rows(f"INSERT INTO anchors (rowid, {columns}) VALUES (?, ?, ?, ?, ?, ?, ?)", position, *edit.after)
        return replace(edit, position=None if edit.after else position)

    def _write_split(self, table: str, edits: list[Edit]) -> list[Edit]:
        """Edits runs or pools: splits each document into rows, changes those, and stores it whole again."""
        names = {row[0] for edit in edits for row in (edit.before, edit.after) if row}
        documents = {name: self.named(table, name) for name in names}
        positions = {row[:2]: position for rows in documents.values() for position, row in enumerate(rows)}
        removed = {edit.before[:2] for edit in edits if edit.before}
        documents = {name: [row for row in rows if row[:2] not in removed] for name, rows in documents.items()}
        written = [replace(edit, position=positions[edit.before[:2]]) if edit.before else edit for edit in edits]
        # A row stays where it is, unless its edit says where it stood before.
        placed = [in_place if edit.position is None else edit for edit, in_place in zip(edits, written, strict=True)]
        for edit in sorted(placed, key=lambda edit: (edit.position is None, edit.position)):
            if edit.after:
                rows = documents[edit.after[0]]
                rows.insert(len(rows) if edit.position is None else edit.position, edit.after)
        for name, rows in documents.items():
            self._database.rows("DELETE FROM shelf WHERE kind = ? AND name = ?", table, name)
            if rows:
                self._database.rows("INSERT INTO shelf VALUES (?, ?, ?)", table, name, joined(table, rows))
        return written
