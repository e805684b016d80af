"""Moves what people brought or decided about videos, such as corrections, from a collection to a study and back."""

import json
from collections.abc import Collection, Mapping
from typing import Any

from pydantic import ValidationError

from crosscut.base import serial
from crosscut.base.errors import CrosscutError
from crosscut.formats.backup import VERSION, Backup, Edit, Row, first_problem, load_exactly
from crosscut.store.user_data import UserData
from crosscut.store.user_data.archiving import archive_rows, to_archive
from crosscut.store.user_data.rows import key_of

Rows = dict[str, list[Row]]  # by table


def kept_of(user_data: UserData, keys: Collection[str], videos: Collection[str]) -> dict[str, Any]:
    """Returns these parts of a backup as plain values, for these videos only."""
    backup, kept = to_archive(user_data), {}
    for key in keys:
        part = plain(getattr(backup, key))
        if isinstance(part, list):
            part = [row for row in part if row["video"] in videos]
        elif key != "names":
            part = {video: value for video, value in part.items() if video in videos}
        kept[key] = part
    return kept


def plain(value: object) -> Any:
    """Returns dataclasses as the dictionaries and lists that JSON has for them."""
    return json.loads(serial.dump(value))


def kept_rows(kept: Mapping[str, Any]) -> Rows:
    """Checks a study's `kept` as a backup is checked, and returns its rows."""
    document = {"crosscut_judgments": VERSION, "videos": [], "anchors": [], "judgments": [], **kept}
    try:
        rows = archive_rows(load_exactly(Backup, serial.dump(document).decode()))
    except ValidationError as error:
        raise CrosscutError(f"kept.{first_problem(error)}") from error
    except CrosscutError as error:
        raise CrosscutError(f"kept: {error}") from error
    return {table: own for table, own in rows.items() if own}


def store_rows(user_data: UserData, rows: Rows) -> None:
    """Adds those of the rows that are not there yet."""
    with user_data.database.transaction():
        for table, own in rows.items():
            present = user_data.rows.by_key(table)
            new = {key: row for row in own if (key := key_of(table, row)) not in present}
            user_data.rows.write(Edit(table, None, row) for row in new.values())
