"""Makes the backup that `export judgments` writes, merges one, and restores a lost people.sqlite from one."""

import shutil
from collections.abc import Mapping, Sequence
from contextlib import closing, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from crosscut.base.errors import DamagedError
from crosscut.base.strings import counted, printable
from crosscut.formats.backup import Backup, Row, read_backup
from crosscut.formats.locations import in_file
from crosscut.store.decisions import Decisions
from crosscut.store.folder import Folder, new_id
from crosscut.store.integrity import journal_of
from crosscut.store.lock import writer_lock
from crosscut.store.manifest import read_manifest
from crosscut.store.migrations import migrate_collection
from crosscut.store.user_data import UserData
from crosscut.store.user_data.archiving import archive_rows, to_archive
from crosscut.store.user_data.effects import describe_rows
from crosscut.store.user_data.merging import Merge

if TYPE_CHECKING:
    from crosscut.api.collection import Collection


def make_backup(collection: "Collection") -> Backup:
    if not collection.storage.user_data.database.is_copy:
        return to_archive(collection.storage.user_data)
    # A collection of format 1 that cannot be written still has user data in other files, so a copy is migrated.
    folder = collection.folder
    with TemporaryDirectory(prefix="crosscut-") as temporary:
        copy = Folder(Path(temporary))
        for path in (folder.user_data, folder.manifest, folder.catalog, folder.captions):
            if path.exists():
                shutil.copyfile(path, copy.root / path.name)
        user_data = UserData(copy)
        with closing(user_data.database):
            migrate_collection(copy, user_data)
            return to_archive(user_data)


def import_backup(collection: "Collection", path: Path) -> int:
    """Merges a backup, or restores a damaged people.sqlite from it, all or nothing.

    Returns how many steps of judging were new.
    """
    archive = read_backup(path)
    with in_file(path):
        rows = archive_rows(archive)
    collection.storage.create()
    try:
        collection.storage.user_data.database.check()
    except DamagedError:
        new = _restore(collection, archive, rows)
    else:
        new = _merge(collection, archive, rows, path)
    collection.corrections.finish_if_possible()
    return new


def _merge(collection: "Collection", archive: Backup, rows: Mapping[str, Sequence[Row]], path: Path) -> int:
    user_data = collection.storage.user_data
    with user_data.changes.importing("judgments", path) as step:
        has_work = user_data.changes.latest_id() or user_data.judgments.assessors() or user_data.anchors.all()
        if not has_work:
            step.kind = "restore"
        merge = Merge(user_data, archive, rows)
        new = merge.run()
    for note in [*merge.notes, _outcome(step.effect, new)]:
        collection.progress.note(printable(note))
    return new


def _outcome(effect: str, new_steps: int) -> str:
    """Says what arrived. Steps of judging that leave no grade, such as an undo, have no effect to describe."""
    if effect or new_steps:
        return f"the import {effect or 'adds ' + counted(new_steps, 'step') + ' of judging'}"
    return "the import changes nothing"


def _restore(collection: "Collection", archive: Backup, rows: Mapping[str, Sequence[Row]]) -> int:
    """Builds a new people.sqlite from a backup. It replaces the damaged file only once it is complete."""
    folder = collection.folder
    collection.close()
    with writer_lock(folder, "restore"), folder.workspace() as workspace:
        draft = Folder(workspace)
        folder.touch(draft.user_data)
        user_data = UserData(draft)
        with closing(user_data.database), user_data.database.transaction():
            _register_local_names(collection, user_data, archive)
            merge = Merge(user_data, archive, rows)
            new = merge.run()
        notes = [f"restored {folder.user_data.name}, with {describe_rows(rows) or 'nothing in it'}", *merge.notes]
        aside = folder.user_data.with_name(f"{folder.user_data.name}.damaged-{new_id()}")
        # A journal that stayed behind would be played back into the new file.
        with suppress(FileNotFoundError):
            journal_of(folder.user_data).rename(journal_of(aside))
        with suppress(FileNotFoundError):
            folder.user_data.rename(aside)
            notes.append(f"the damaged file is kept as {aside.name}")
        with folder.publishing(folder.user_data) as published:
            draft.user_data.rename(published)
    for note in notes:
        collection.progress.note(printable(note))
    return new


def _register_local_names(collection: "Collection", user_data: UserData, archive: Backup) -> None:
    """Records the collection's own videos and models first, so that they keep their names whatever the backup says."""
    with suppress(DamagedError):
        Decisions(user_data).adopt_settings(read_manifest(collection.folder).confirmed)
    durations = {content: video.duration for video in archive.videos for content in video.contents}
    with suppress(DamagedError):
        for listing in collection.storage.catalog.listings().values():
            entry = listing.entry
            content = entry.content if entry.has_media else None
            user_data.identities.register(entry.name, content, durations.get(entry.content) or entry.duration)
