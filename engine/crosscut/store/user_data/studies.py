"""Erases a removed video's own text from the studies that a collection keeps."""

import tomllib
from collections.abc import Set

import tomli_w

from crosscut.store.user_data import UserData
from crosscut.store.user_data.rows import ERASED_WITH_VIDEO


def erase_from_studies(user_data: UserData, videos: Set[str]) -> None:
    """Takes these videos' captions, corrections and fields out of each study, and such a study out of the history."""
    if not videos:
        return
    with user_data.database.transaction():
        for name, text in user_data.studies.all().items():
            if (erased := _without(text, videos)) != text:
                user_data.studies.put(name, erased)
        edits = (edit for change in user_data.changes.all() for edit in user_data.changes.edits(change.id, ["study"]))
        rows = {row for edit in edits for row in (edit.before, edit.after) if row}
        user_data.changes.forget("study", {name for name, text in rows if _without(text, videos) != text})


def _without(text: str, videos: Set[str]) -> str:
    """Returns the same text if it holds nothing of theirs. Otherwise its comments are lost."""
    try:
        study = tomllib.loads(text)
        kept = dict(study.get("kept", {}))
        for key in kept.keys() & set(ERASED_WITH_VIDEO):
            if isinstance(kept[key], list):
                kept[key] = [row for row in kept[key] if row["video"] not in videos]
            else:
                kept[key] = {video: rows for video, rows in kept[key].items() if video not in videos}
    except (ValueError, TypeError, KeyError, AttributeError):  # a backup can bring any text, and a purge must go on
        return text
    return text if kept == study.get("kept", {}) else tomli_w.dumps(study | {"kept": kept})
