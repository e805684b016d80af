"""Looks after the files of imported vectors: purges removed videos, deletes what is no longer needed, and checks."""

import time
from collections.abc import Iterator, Set
from functools import partial
from pathlib import Path

from crosscut.base import serial
from crosscut.base.errors import DamagedError
from crosscut.base.strings import printable
from crosscut.domain.additions import ImportedVectors
from crosscut.domain.findings import Finding, checked
from crosscut.pipeline.session import WriteSession
from crosscut.store.vector_store import StoredVectors, imported_channels, open_vectors, vector_files

KEPT_DAYS = 7  # for which `undo` can bring back vectors that were deleted or replaced


def purge_vectors(session: WriteSession, videos: Set[str]) -> None:
    """Erases these videos from every file of vectors. A damaged file may hold them too, so it is deleted."""
    for path in vector_files(session.folder):
        try:
            stored = StoredVectors.open(path, "")
            if videos.isdisjoint(stored.videos):
                continue
            StoredVectors.open(path, "", thorough=True).without(videos).save(session.folder, path)
        except DamagedError as error:
            session.progress.note(f"deleted a file of imported vectors, since {error.fault}")
            path.unlink()


def expired_vectors(session: WriteSession) -> list[Path]:
    """Returns the files that the history shows to have been out of use for `KEPT_DAYS`."""
    oldest = time.time() - KEPT_DAYS * 24 * 3600
    return [path for path, since in _unused(session).items() if since is not None and since < oldest]


def check_vectors(session: WriteSession) -> Iterator[Finding]:
    for name, record in imported_channels(session.user_data).items():
        read_all = partial(open_vectors, session.folder, name, record, thorough=True)
        yield checked("collection", read_all, f"the vectors of the channel {name} are intact")
    for path, since in _unused(session).items():
        if since is None:
            fix = "run `crosscut import judgments BACKUP` if a channel is missing, or else delete it"
            yield Finding("collection", f"{printable(path)} is unused: no channel names it", fix)
        else:
            kept = f"for `undo`, until an ingest or a training run {KEPT_DAYS} days after they were given up"
            yield Finding("collection", f"{printable(path)} keeps {path.stat().st_size / 2**20:,.1f} MiB {kept}")


def _unused(session: WriteSession) -> dict[Path, float | None]:
    """Maps each file that no channel uses to the time when one last did, or to None if the history does not say."""
    if not (paths := vector_files(session.folder)):
        return {}
    changes, given_up = session.user_data.changes, dict[str, float]()
    for change in changes.all():
        for edit in changes.edits(change.id, ["channel"]):
            if edit.before:
                given_up[serial.load(ImportedVectors, edit.before[1]).hash] = change.time / 1e6
    used = {record.hash for record in imported_channels(session.user_data).values()}
    return {path: given_up.get(path.stem) for path in paths if path.stem not in used}
