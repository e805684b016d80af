"""Deletes what the manifest and the catalog show that nothing needs. It runs only once every model is up to date.

Both have been recovered by then if they were lost, and what they could not account for is `unclaimed`, and stays.
"""

import shutil
from collections.abc import Container
from pathlib import Path

from crosscut.pipeline.model_encoders import stored_keys
from crosscut.pipeline.reuse_upkeep import forget_changed_videos
from crosscut.pipeline.session import WriteSession
from crosscut.pipeline.vector_upkeep import expired_vectors
from crosscut.store.fingerprints import FINGERPRINTS
from crosscut.store.manifest import COPY
from crosscut.store.screen_text import parts_to_keep
from crosscut.store.videos.opening import open_video


def collect_garbage(session: WriteSession) -> None:
    folder, entries = session.folder, session.entries()
    current = {entry.content for entry in entries}
    unclaimed = {folder.root / name for name in session.manifest.unclaimed}
    unclaimed = {path for path in unclaimed if path.exists() and path.name not in current}

    for path in set(session.manifest.strays(folder)) - unclaimed:
        delete(path)
    delete_expired_vectors(session)
    records = session.manifest.models.values()
    delete_replaced_files(session)
    forget_changed_videos(session)

    # A video that people.sqlite knows and the catalog does not may have been analysed before the catalog was lost.
    accounted_for = {entry.name for entry in entries} | session.user_data.identities.removed()
    unlisted = {
        content for content, video in session.user_data.identities.by_content().items() if video not in accounted_for
    }
    unfinished = {file.content for file in session.catalog.unanalysed()}
    _keep_only(folder.analysis, current | unlisted | unfinished | {path.name for path in unclaimed})
    if not any(path.parent == folder.models for path in unclaimed):  # nobody knows which vectors such a model needs
        keys = [key for record in records for key in stored_keys(record.learnt)]
        for entry in entries:
            video, stages = open_video(folder, entry), {*entry.stages.values(), FINGERPRINTS}
            stages.update(parts_to_keep(video.stages, entry))
            for key in keys:
                stages.update(video.vector_stages(key).values())
            _keep_only(folder.analysis / entry.content, {video.stages.path(stage).name for stage in stages})
    session.publish(unclaimed=tuple(name for name in session.manifest.unclaimed if folder.root / name in unclaimed))


def delete_expired_vectors(session: WriteSession) -> None:
    for path in expired_vectors(session):
        delete(path)


def delete_replaced_files(session: WriteSession) -> None:
    """Deletes the shards and the indexes that a published model has had and no longer has."""
    for record in session.manifest.models.values():
        _keep_only(session.folder.models / record.folder, {*record.shards, *record.checksums, COPY})


def delete(path: Path) -> None:
    """NFS keeps a file that a reader has open under another name, `.nfs...`, which a later run clears."""
    if path.is_dir() and not path.is_symlink():
        for child in path.iterdir():
            delete(child)
        shutil.rmtree(path, ignore_errors=True)
    elif not path.name.startswith(".nfs"):
        path.unlink(missing_ok=True)


def _keep_only(folder: Path, names: Container[str | None]) -> None:
    for path in folder.glob("*"):
        if path.name not in names:
            delete(path)
