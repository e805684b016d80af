"""Erases removed videos from every file but the models', which `build` then trains again without them."""

import json
from collections.abc import Set
from contextlib import closing
from pathlib import Path

from crosscut.base.errors import DamagedError
from crosscut.pipeline.cleaning import delete
from crosscut.pipeline.recovery import SHARD_DATABASE, names_in_shard
from crosscut.pipeline.reuse_upkeep import purge_reuse
from crosscut.pipeline.session import WriteSession
from crosscut.pipeline.status import unfinished_removals
from crosscut.pipeline.vector_upkeep import purge_vectors
from crosscut.store.caption_store import CaptionStore
from crosscut.store.user_data.studies import erase_from_studies


def purge(session: WriteSession) -> None:
    """Erases the videos that are marked as removed. Each step can be repeated, so a stopped purge can be resumed.

    The catalog lists a video until the manifest has noted that it is being purged.
    """
    folder, identities = session.folder, session.user_data.identities
    if not (videos := unfinished_removals(session.catalog, session.manifest, identities.removed())):
        return
    listings = session.catalog.listings()
    contents = {content for content, video in identities.by_content().items() if video in videos}
    contents |= {listings[video].entry.content for video in videos & listings.keys()}
    for content in contents:  # first, since it makes room on a full disk
        delete(folder.analysis / content)
    session.publish(purging=tuple(sorted(videos)))
    with session.catalog.database.transaction():
        for video in videos:
            session.catalog.drop(video)
    session.catalog.save_copy(always=True)
    _purge_captions(session, videos)
    session.user_data.corrections.forget(videos)
    session.user_data.changes.forget("corrections", videos)
    _purge_fields(session, videos)
    erase_from_studies(session.user_data, videos)
    purge_vectors(session, videos)
    purge_reuse(session)
    _purge_searchers(session, videos)
    _purge_unclaimed(session, videos)


def learnt_from(searcher_file: Path) -> set[str] | None:
    """Returns the videos whose captions a W2VV++ learnt from, as listed beside it, or None if that list is lost."""
    try:
        return set(json.loads(searcher_file.with_suffix(".json").read_bytes()))
    except (FileNotFoundError, ValueError):
        return None


def _purge_captions(session: WriteSession, videos: Set[str]) -> None:
    for video in videos:
        session.user_data.captions.delete(video)
    session.user_data.changes.forget("captions", videos)
    for set_aside in session.folder.root.glob(f"{session.folder.captions.name}.damaged-*"):
        set_aside.unlink()
    if session.folder.captions.exists() and session.folder.captions.stat().st_size:
        captions = CaptionStore(session.folder)
        with closing(captions.database):
            captions.purge(videos)


def _purge_fields(session: WriteSession, videos: Set[str]) -> None:
    session.user_data.fields.erase(videos)
    session.user_data.changes.forget("fields", videos)
    delete(session.folder.field_text)


def _purge_searchers(session: WriteSession, videos: Set[str]) -> None:
    kept = {}
    for name, record in session.manifest.searchers.items():
        if _may_hold(session.folder.searchers / record.file, videos):
            session.progress.note(
                f"deleted {name}, which learnt from a removed video: run `crosscut train-search` again"
            )
        else:
            kept[name] = record
    session.publish(searchers=kept)


def _purge_unclaimed(session: WriteSession, videos: Set[str]) -> None:
    folder = session.folder
    paths = [folder.root / name for name in session.manifest.unclaimed]
    for path in [path for path in paths if path.parent != folder.analysis and _may_hold(path, videos)]:
        session.progress.note(f"deleted {path.relative_to(folder.root)}, which may have held a removed video")
        delete(path)


def _may_hold(path: Path, videos: Set[str]) -> bool:
    """Tells whether a model's folder, or a W2VV++'s file, may hold any of these videos. In doubt, it does."""
    if not path.is_dir():
        sources = learnt_from(path)
        return sources is None or not sources.isdisjoint(videos)
    shards = [shard for shard in path.iterdir() if shard.is_dir()]
    try:
        return not shards or any(names_in_shard(shard / SHARD_DATABASE) & videos for shard in shards)
    except DamagedError:
        return True
