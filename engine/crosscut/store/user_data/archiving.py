"""Converts between a collection's user data and a backup (`Backup`), and validates a backup before it is used."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from pydantic import ValidationError

from crosscut.base import serial
from crosscut.base.errors import CrosscutError
from crosscut.domain.additions import ImportedVectors, LabelSet, require_setting_name
from crosscut.domain.adhoc_settings import SearcherSettings
from crosscut.domain.captions import Caption
from crosscut.domain.judging import FINAL_GRADES, Action
from crosscut.domain.metadata import is_field
from crosscut.domain.settings import ModelSettings
from crosscut.domain.spans import Span
from crosscut.formats.backup import (
    VERSION,
    Backup,
    KnownVideo,
    Mark,
    PooledTarget,
    Row,
    SavedChange,
    SavedPool,
    SavedRun,
    first_problem,
    load_exactly,
)
from crosscut.formats.recipes import parse_recipe
from crosscut.formats.shots import NO_SHOT
from crosscut.store.catalog import Choices
from crosscut.store.user_data import UserData
from crosscut.store.user_data.columns import GRADE, TIME, VERDICT_TIME
from crosscut.store.user_data.corrections import check_correction, correction_row
from crosscut.store.user_data.editing import question_row
from crosscut.store.user_data.judgments import judgment_row
from crosscut.store.user_data.metadata import field_rows
from crosscut.store.user_data.rows import HEADER, TABLES, joined, json_text, shelf_rows
from crosscut.store.user_data.selects import select_row
from crosscut.store.user_data.shelves import Shelf
from crosscut.store.user_data.verdicts import verdict_row

# Each shelf's key in a backup, and the type of its JSON. A `str` is plain text.
SHELVES: dict[str, tuple[str, Any]] = {
    "topic": ("topics", str),
    "recipe": ("recipes", str),
    "run": ("runs", SavedRun),
    "pool": ("pools", SavedPool),
    "shots": ("shots", list[tuple[float, float]]),
    "captions": ("captions", list[Caption]),
    "choices": ("choices", Choices),
    "model": ("models", ModelSettings),
    "searcher": ("searchers", SearcherSettings),
    "study": ("studies", str),
    "channel": ("channels", ImportedVectors),
    "labels": ("labels", LabelSet),
    "place": ("places", str),
    "name": ("names", str),
    "exports": ("exported_transcripts", list[str]),
}
_ROW_TYPES: dict[str, Any] = {
    "anchors": list[tuple[str, str, float, float, str, int]],
    "judgments": list[tuple[str, str, str, float, float, str, int | None, str, Action, int]],
    "verdicts": list[tuple[str, str, str, float, float, str, int | None, int]],
    "marks": list[tuple[str, str, float, float, str, int]],
    "corrections": list[tuple[str, str, int, str, str, int, str]],
    "fields": list[tuple[str, str, str]],
    "selects": list[tuple[str, str, str, float, float, str, str, int]],
}


def to_archive(user_data: UserData) -> Backup:
    """Reads all user data, as it is at one moment, into a backup."""
    with user_data.database.snapshot():
        contents: dict[str, list[str]] = {}
        for content, video in sorted(user_data.identities.by_content().items()):
            contents.setdefault(video, []).append(content)
        videos = user_data.database.rows("SELECT name, duration, removed FROM videos ORDER BY name")
        marks = user_data.database.rows("SELECT * FROM marks ORDER BY 1, 2, 3, 4, 5")
        shelves: dict[str, Any] = {}
        for table, (key, kind) in SHELVES.items():
            texts = Shelf(user_data.database, table).all()
            shelves[key] = texts if kind is str else {name: serial.load(kind, text) for name, text in texts.items()}
        return Backup(
            VERSION,
            [KnownVideo(name, length, bool(gone), tuple(contents.get(name, ()))) for name, length, gone in videos],
            user_data.anchors.all(),
            user_data.judgments.history(),
            [Mark(query, Span(*span), assessor, bool(liked)) for query, *span, assessor, liked in marks],
            verdicts=user_data.verdicts.history(),
            selects=user_data.selects.all(),
            corrections=user_data.corrections.all(),
            fields=user_data.fields.all(),
            changes=list(_saved_changes(user_data)),
            **shelves,
        )


def shot_reference(user_data: UserData) -> dict[str, list[tuple[float, float]]]:
    """Returns the imported master shot reference: for each video, the start and end of each shot."""
    return {video: serial.load(list[tuple[float, float]], text) for video, text in user_data.shots.all().items()}


def archive_rows(archive: Backup) -> dict[str, list[Row]]:
    """Converts a backup to rows, by table.

    It refuses anything that would be unusable once stored, in the history too.
    """
    rows = {
        "anchors": [question_row(anchor)[1] for anchor in archive.anchors],
        "judgments": [judgment_row(step) for step in archive.judgments],
        "verdicts": [verdict_row(verdict) for verdict in archive.verdicts],
        "marks": [
            (mark.query, mark.target.video, mark.target.start, mark.target.end, mark.assessor, int(mark.liked))
            for mark in archive.marks
        ],
        "corrections": [correction_row(correction) for correction in archive.corrections],
        "fields": field_rows(archive.fields),
        "selects": [select_row(select) for select in archive.selects],
    }
    for table, (key, kind) in SHELVES.items():
        rows[table] = []
        for name, value in getattr(archive, key).items():
            try:
                if isinstance(value, SavedPool):
                    text = value.to_json()
                else:
                    text = value if kind is str else json_text(load_exactly(kind, json_text(value)))
            except ValidationError as error:
                raise CrosscutError(f"{key}.{name}.{first_problem(error)}") from error
            rows[table] += shelf_rows(table, name, text)
    for table, table_rows in rows.items():
        _check_values(table, table_rows)
    _check_history(archive.changes)
    return rows


def _saved_changes(user_data: UserData) -> Iterator[SavedChange]:
    """Yields the history for a backup.

    It leaves out a step that filled an empty collection from a backup, which would only repeat that backup, unless the
    step was undone.
    """
    changes = user_data.changes.all()
    uids, undone = {change.id: change.uid for change in changes}, {change.undoes for change in changes}
    for change in changes:
        if change.kind != "restore" or change.id in undone:
            described = (change.author, change.kind, change.summary, change.effect, change.source)
            undoes, edits = uids.get(change.undoes or 0), user_data.changes.edits(change.id)
            yield SavedChange(change.uid, change.time, *described, undoes, list(change.renames), edits)


def _check_values(table: str, rows: Sequence[Row]) -> None:
    """Refuses impossible values. The limits on numbers keep them well within SQLite's 64-bit integers."""
    for row in rows:
        if table == "judgments" and not (0 <= row[TIME] < 2**60 and abs(row[GRADE] or 0) <= 1000):
            raise CrosscutError(f"the judgment {row[0]!r} has an impossible time or grade")
        if table == "verdicts" and not (0 <= row[VERDICT_TIME] < 2**60 and (row[GRADE] or 0) in FINAL_GRADES):
            raise CrosscutError(f"the verdict {row[0]!r} has an impossible time or grade")
        if table == "selects" and not (row[1].strip() and 0 <= row[-1] < 2**60):
            raise CrosscutError(f"the select {row[0]!r} has an impossible bin or place")
        if table == "corrections":
            check_correction(row)
        if table == "fields" and not is_field(row[1], json.loads(row[2])):
            raise CrosscutError(f"the field {row[1]!r} of {row[0]!r} has an impossible name or no value")
        if table == "channel":
            require_setting_name("channel", row[0])
        if table == "recipe":
            parse_recipe(row[1], row[0])
        elif table == "shots":
            for start, end in json.loads(row[1]):
                if (start, end) != NO_SHOT:
                    Span(row[0], start, end)
        elif table == "captions" and any(caption["span"]["video"] != row[0] for caption in json.loads(row[1])):
            raise CrosscutError(f"the captions of {row[0]} include another video's")


def _check_history(changes: Sequence[SavedChange]) -> None:
    """Validates the rows inside the history's steps, since an undo would write them back."""
    rows = defaultdict[str, list[Row]](list)
    for change in changes:
        if not 0 <= change.time < 2**57 or any(rename.kind not in ("query", *TABLES) for rename in change.renames):
            raise CrosscutError(f"the change {change.uid!r} has an impossible time or rename")
        for edit in change.edits:
            if not (edit.before or edit.after) or not 0 <= (edit.position or 0) < 2**40:
                raise CrosscutError(f"the change {change.uid!r} has an impossible edit")
            rows[edit.table] += [row for row in (edit.before, edit.after) if row is not None]
    for table, table_rows in rows.items():
        if table not in TABLES:
            raise CrosscutError(f"its history has changes to {table!r}, which this Crosscut does not know: upgrade")
        try:
            _check_shape(table, table_rows)
        except (ValueError, TypeError) as error:
            raise CrosscutError(f"its history has a row of {table} that is not valid") from error
        _check_values(table, table_rows)


def _check_shape(table: str, rows: Sequence[Row]) -> None:
    """Raises ValueError or TypeError unless each row has the columns and types of its table."""
    layout = TABLES[table]
    if table == "fields":
        for _, _, texts in load_exactly(_ROW_TYPES[table], json_text(rows), strict=True):
            load_exactly(list[str], texts)
    elif layout.columns:
        load_exactly(_ROW_TYPES[table], json_text(rows), strict=True)
        if "start" in layout.columns:
            first = layout.columns.index("video")
            for span in {row[first : first + 3] for row in rows}:
                Span(*span)
    elif layout.split_field:
        for row in serial.load(list[tuple[str, str, str]], json_text(rows)):
            if row[1] == HEADER:
                load_exactly(SHELVES[table][1], joined(table, [row]))
            else:
                load_exactly(list[PooledTarget] if table == "pool" else list[Span], row[2])
    else:
        for _, text in serial.load(list[tuple[str, str]], json_text(rows)):
            if SHELVES[table][1] is not str:
                load_exactly(SHELVES[table][1], text)
