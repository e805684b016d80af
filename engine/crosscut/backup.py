"""The backup that `export judgments` writes: making it, merging it, and restoring a lost people.sqlite from it."""

import shutil
from collections.abc import Mapping, Sequence
from contextlib import closing, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from crosscut.errors import DamagedError
from crosscut.formats.judgments import Archive, Row, read_archive
from crosscut.formats.places import in_file
from crosscut.store.decisions import Decisions
from crosscut.store.folder import Folder, new_id
from crosscut.store.lock import writer_lock
from crosscut.store.manifest import read_manifest
from crosscut.store.migrations import migrate_collection
from crosscut.store.people import People
from crosscut.store.people.archiving import archive_rows, to_archive
from crosscut.store.people.merging import Merge
from crosscut.text import printable

if TYPE_CHECKING:
    from crosscut.collection import Collection


def make_backup(collection: "Collection") -> Archive:
    if not collection.people.database.is_copy:
        return to_archive(collection.people)
    # A collection of format 1 that cannot be written still has people's work in other files, so a copy is migrated.
    folder = collection.folder
    with TemporaryDirectory(prefix="crosscut-") as temporary:
        copy = Folder(Path(temporary))
        for path in (folder.people, folder.manifest, folder.catalog, folder.captions):
            if path.exists():
                shutil.copyfile(path, copy.root / path.name)
        people = People(copy)
        with closing(people.database):
            migrate_collection(copy, people)
            return to_archive(people)


def import_backup(collection: "Collection", path: Path) -> int:
    """All or nothing. Returns how many steps of judging were new."""
    archive = read_archive(path)
    with in_file(path):
        rows = archive_rows(archive)
    collection.create()
    try:
        collection.people.database.check()
    except DamagedError:
        return _restore(collection, archive, rows)
    people = collection.people
    with people.changes.importing("judgments", path) as step:
        if not people.changes.latest_id() and not people.judgments.assessors() and not people.anchors.all():
            step.kind = "restore"
        merge = Merge(people, archive, rows)
        new = merge.run()
    for note in merge.notes:
        collection.progress.note(printable(note))
    return new


def _restore(collection: "Collection", archive: Archive, rows: Mapping[str, Sequence[Row]]) -> int:
    """The new file is made beside the collection's own files, and takes its place only once it is whole."""
    folder = collection.folder
    collection.close()
    with writer_lock(folder, "restore"), folder.workspace() as workspace:
        draft = Folder(workspace)
        folder.touch(draft.people)
        people = People(draft)
        with closing(people.database), people.database.transaction():
            _adopt_what_is_known(collection, people, archive)
            merge = Merge(people, archive, rows)
            new = merge.run()
        notes = [f"restored {folder.people.name}", *merge.notes]
        aside = folder.people.with_name(f"{folder.people.name}.damaged-{new_id()}")
        # A journal that stayed behind would be played back into the new file.
        with suppress(FileNotFoundError):
            Path(f"{folder.people}-journal").rename(f"{aside}-journal")
        with suppress(FileNotFoundError):
            folder.people.rename(aside)
            notes.append(f"the damaged file is kept as {aside.name}")
        with folder.publishing(folder.people) as published:
            draft.people.rename(published)
    for note in notes:
        collection.progress.note(printable(note))
    return new


def _adopt_what_is_known(collection: "Collection", people: People, archive: Archive) -> None:
    """The collection's own videos and models keep their names, whatever the backup calls them."""
    with suppress(DamagedError):
        Decisions(people).adopt_settings(read_manifest(collection.folder).confirmed)
    durations = {content: video.duration for video in archive.videos for content in video.contents}
    with suppress(DamagedError):
        for listing in collection.catalog.listings().values():
            entry = listing.entry
            content = None if entry.imported else entry.content
            people.identities.register(entry.name, content, durations.get(entry.content) or entry.duration)
