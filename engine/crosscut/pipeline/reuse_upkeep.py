"""Keeps what `reuse` has stored in step with the collection: for clean-up, `remove` and `doctor`."""

import shutil
from collections.abc import Iterator
from pathlib import Path

from crosscut.base.errors import REPAIR, DamagedError
from crosscut.base.strings import printable
from crosscut.domain.analysis import VideoEntry
from crosscut.domain.findings import Finding, checked
from crosscut.index.reuse.graph import PointGraph
from crosscut.pipeline.session import WriteSession
from crosscut.store.fingerprints import FINGERPRINTS
from crosscut.store.folder import Folder, new_id
from crosscut.store.integrity import check_database
from crosscut.store.reuse_store import ReuseStore, reuse_database, reuse_folder
from crosscut.store.stages import Stages


def forget_changed_videos(session: WriteSession) -> None:
    """Forgets the matches of videos that have gone or have other content. A damaged store is started again."""
    if not reuse_database(session.folder).exists():
        _delete_store(session.folder)
        return
    current = {(entry.name, entry.content) for entry in session.entries()}
    try:
        with ReuseStore(session.folder) as store:
            store.forget([video.number for video in store.videos() if (video.name, video.content) not in current])
            store.delete_other_graphs()
    except DamagedError as error:
        _start_again(session, error)


def purge_reuse(session: WriteSession) -> None:
    """Erases removed videos from the matches and from the graph."""
    forget_changed_videos(session)
    if reuse_database(session.folder).exists():
        with ReuseStore(session.folder) as store:
            if store.stale_points():
                open_graph(session, store)


def open_graph(session: WriteSession, store: ReuseStore) -> PointGraph:
    """Loads the graph, and erases the points of forgotten videos from it and its file. A damaged one is dropped."""
    graph = PointGraph(_intact_graph_file(session, store))
    if stale := store.stale_points():
        graph.erase(stale)
        save_graph(session.folder, store, graph, [])
    return graph


def save_graph(folder: Folder, store: ReuseStore, graph: PointGraph, added: list[int]) -> None:
    path = reuse_folder(folder) / f"points-{new_id()}.hnsw"
    with folder.publishing(path) as draft:
        graph.save(draft)
    store.set_graph(path, added)


def check_reuse(session: WriteSession) -> Iterator[Finding]:
    folder = session.folder
    for entry in session.entries():
        if has_lost_fingerprints(folder, entry) or _has_damaged_fingerprints(folder, entry):
            path = printable(Stages(folder, entry.content).path(FINGERPRINTS))
            yield Finding("videos", f"{entry.name}: {path} is damaged or missing", f"{REPAIR}, which needs its file")

    def check() -> None:
        check_database(reuse_database(folder))
        with ReuseStore(folder) as store:
            store.graph_file()

    if reuse_database(folder).exists():
        yield checked("collection", check, "the files of reused footage are intact")


def repair_reuse(session: WriteSession) -> None:
    """Deletes what is damaged. The next `reuse` compares the videos again."""
    for entry in session.entries():
        if _has_damaged_fingerprints(session.folder, entry):
            Stages(session.folder, entry.content).path(FINGERPRINTS).unlink()
    if reuse_database(session.folder).exists():
        try:
            check_database(reuse_database(session.folder))
            with ReuseStore(session.folder) as store:
                _intact_graph_file(session, store)
        except DamagedError as error:
            _start_again(session, error)


def has_lost_fingerprints(folder: Folder, entry: VideoEntry) -> bool:
    """Keyframes are stored together with fingerprints, except in version 1, which format 1 has."""
    had_them = entry.pictures > 0 and entry.maker_of("keyframes").version > 1
    return had_them and not Stages(folder, entry.content).has(FINGERPRINTS)


def _has_damaged_fingerprints(folder: Folder, entry: VideoEntry) -> bool:
    stages = Stages(folder, entry.content)
    try:
        stages.check(FINGERPRINTS)
    except DamagedError:
        return stages.has(FINGERPRINTS)
    return False


def _intact_graph_file(session: WriteSession, store: ReuseStore) -> Path | None:
    try:
        return store.graph_file()
    except DamagedError as error:
        session.progress.note(f"{error.fault}: `crosscut reuse` makes it again when it next compares a video")
        store.set_graph(None)
        return None


def _start_again(session: WriteSession, error: DamagedError) -> None:
    session.progress.note(f"{error.fault}: `crosscut reuse` compares the videos again")
    _delete_store(session.folder)


def _delete_store(folder: Folder) -> None:
    shutil.rmtree(reuse_folder(folder), ignore_errors=True)
