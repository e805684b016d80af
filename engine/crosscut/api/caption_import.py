"""Imports a captions file, so that a corrected version takes the place of the earlier one."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from crosscut.api.inventory import active_imports
from crosscut.base import serial
from crosscut.base.progress import Progress
from crosscut.domain.captions import Caption
from crosscut.formats.caption_files import read_captions
from crosscut.pipeline.known_videos import captions_for
from crosscut.store.caption_store import shelve_captions, shelved_captions
from crosscut.store.user_data import UserData
from crosscut.store.user_data.changes import Change, source_of

if TYPE_CHECKING:
    from crosscut.api.collection import Collection


def import_captions(collection: "Collection", path: Path, replace: bool) -> int:
    """Imports the file, and returns its number of captions. See `Collection.import_captions`."""
    is_known = path.is_file() and collection.folder.is_collection()  # a pipe is never the same file twice
    versions = imports_from(collection.storage.user_data, source_of(path)) if is_known else []
    if not versions:
        return collection.writer.import_captions(path)
    captions = read_for_collection(collection, path, collection.progress)
    videos, earlier = {caption.span.video for caption in captions}, set[Caption]()
    for version in versions:
        added = captions_added_by(collection.storage.user_data, [version])
        if replace or any(caption.span.video in videos for caption in added):
            earlier |= added
    from crosscut.pipeline.captioning import restore_captions

    with collection.storage.writing("import") as session:
        replace_captions(collection, path, captions, earlier)
        restore_captions(session)  # encodes the new ones
    return len(captions)


def read_for_collection(collection: "Collection", path: Path, progress: Progress) -> list[Caption]:
    """Reads those captions of a file that describe the collection's videos."""
    model = collection.models.get()
    return captions_for(read_captions(path, progress), [model.entry(name) for name in model.names], progress)


def imports_from(user_data: UserData, source: str | None) -> list[Change]:
    """Returns the imports of one file that have not been withdrawn."""
    return [change for change in active_imports(user_data) if source and change.source == source]


def captions_added_by(user_data: UserData, imports: Iterable[Change]) -> set[Caption]:
    added: set[Caption] = set()
    for change in imports:
        for edit in user_data.changes.edits(change.id, ["captions"]):
            before, after = (
                set(serial.load(list[Caption], row[1] if row else "[]")) for row in (edit.before, edit.after)
            )
            added |= after - before
    return added


def replace_captions(collection: "Collection", path: Path, captions: Sequence[Caption], earlier: set[Caption]) -> None:
    """Stores a file's captions in place of the `earlier` ones, as one step of the history. It encodes nothing."""
    user_data, outdated, removed = collection.storage.user_data, earlier.difference(captions), 0
    with user_data.changes.importing("captions", path):
        held = set(shelved_captions(user_data))
        for video in {caption.span.video for caption in outdated & held}:
            before = list(shelved_captions(user_data, video))
            kept = [caption for caption in before if caption not in outdated]
            removed += len(before) - len(kept)
            if kept:
                user_data.captions.put(video, serial.dump(kept).decode())
            else:
                user_data.captions.delete(video)
        shelve_captions(user_data, captions)
    if removed:
        collection.progress.note(
            f"replaced the earlier version of these captions: {len(set(captions) - held):,} added and "
            f"{removed:,} removed; `crosscut undo` takes that back"
        )
