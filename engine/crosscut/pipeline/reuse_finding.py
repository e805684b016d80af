"""Compares each video that `reuse` has not looked at with the rest of the collection. A stopped run can be resumed."""

import os
from collections.abc import Callable, Iterable
from functools import lru_cache

from crosscut.base.errors import MediaError
from crosscut.base.strings import printable
from crosscut.domain.analysis import VideoEntry
from crosscut.domain.reuse import Match, ReuseReport
from crosscut.index.reuse.matching import Matcher, add_video
from crosscut.media.decoder import Decoder
from crosscut.pipeline.identifying import identified
from crosscut.pipeline.reuse_upkeep import forget_changed_videos, has_lost_fingerprints, open_graph, save_graph
from crosscut.pipeline.session import WriteSession
from crosscut.store.catalog import Catalog, SeenFile
from crosscut.store.fingerprints import FINGERPRINTS, Fingerprints, store_fingerprints
from crosscut.store.folder import Folder
from crosscut.store.reuse_store import ComparedVideo, ReuseStore
from crosscut.store.stages import Stages

OFFLINE = "the file is offline or has changed; mount it, or run `crosscut relink FOLDER`"
# hnswlib can only save a whole graph. Points that are not in the file are added again by the next run, so the file is
# written when they are this share of the graph, or at the end of a run when they are this many.
_UNSAVED_SHARE, _UNSAVED_POINTS = 0.25, 20_000


def lacks_fingerprints(folder: Folder, entry: VideoEntry) -> bool:
    return entry.has_media and entry.pictures > 0 and not Stages(folder, entry.content).has(FINGERPRINTS)


def pending_work(
    folder: Folder, catalog: Catalog, entries: Iterable[VideoEntry], compared: Iterable[ComparedVideo]
) -> tuple[bool, dict[str, str]]:
    """Returns whether a run would have anything to do, and why it could not look at some videos."""
    unmatched, has_work, skipped = {(video.name, video.content) for video in compared}, False, {}
    for entry in entries:
        is_compared = (entry.name, entry.content) in unmatched
        unmatched.discard((entry.name, entry.content))
        if not lacks_fingerprints(folder, entry):
            has_work |= not is_compared
        elif any(os.path.exists(path) for path in catalog.paths_of(entry.name)):  # noqa: PTH110 (never raises)
            has_work = True
        else:
            skipped[entry.name] = OFFLINE
    return has_work or bool(unmatched), skipped


def find_reuse(session: WriteSession) -> ReuseReport:
    report, entries = ReuseReport(), session.entries()
    forget_changed_videos(session)
    _make_fingerprints(session, [entry for entry in entries if lacks_fingerprints(session.folder, entry)], report)
    with ReuseStore.created(session.folder) as store:
        known = {video.name for video in store.videos()}
        if waiting := [entry for entry in entries if entry.name not in known and entry.name not in report.skipped]:
            _Comparison(session, store).run(waiting)
            report.compared = [entry.name for entry in waiting]
    return report


def restore_fingerprints(session: WriteSession) -> None:
    """Makes lost fingerprints again, for `doctor --fix`."""
    report = ReuseReport()
    _make_fingerprints(
        session, [one for one in session.entries() if has_lost_fingerprints(session.folder, one)], report
    )
    for video, reason in report.skipped.items():
        session.progress.note(f"the fingerprints of {video} cannot be made again: {reason}")


def _make_fingerprints(session: WriteSession, entries: list[VideoEntry], report: ReuseReport) -> None:
    """Decodes the videos that were ingested without fingerprints, or have lost them."""
    if not entries:
        return
    progress, done = session.progress, 0.0
    progress.begin("fingerprinting", sum(entry.duration for entry in entries))
    with Decoder() as decoder, session.folder.workspace() as workspace:
        for entry in entries:
            try:
                file = _file_of(session.catalog, entry)
                decoder.fingerprints(file.path, workspace / "fingerprints", _reporter(session, done, entry.name))
                if file.has_changed():
                    raise MediaError(OFFLINE)
                store_fingerprints(Stages(session.folder, entry.content), workspace / "fingerprints")
            except MediaError as error:
                report.skipped[entry.name] = printable(str(error))
            done += entry.duration


def _file_of(catalog: Catalog, entry: VideoEntry) -> SeenFile:
    """A file that was only touched, as by a restore from a backup, still has the video's content."""
    for path in catalog.paths_of(entry.name):
        file = identified(path, catalog.file(path), {})
        if file.content == entry.content and not file.error:
            return file
    raise MediaError(OFFLINE)


def _reporter(session: WriteSession, done: float, video: str) -> Callable[[float], None]:
    return lambda seconds: session.progress.advance_to(done + seconds, video)


class _Comparison:
    """Holds the graph while videos are compared and added to it."""

    def __init__(self, session: WriteSession, store: ReuseStore) -> None:
        self._session, self._store = session, store
        self._graph = open_graph(session, store)
        self._saved_points, self._unsaved_videos = len(self._graph), list[int]()
        self._contents = {video.number: video.content for video in store.videos()}
        self._fingerprints = lru_cache(maxsize=64)(self._open_fingerprints)

    def run(self, entries: list[VideoEntry]) -> None:
        self._add_unsaved_videos()
        progress, done = self._session.progress, 0.0
        progress.begin("comparing", sum(entry.duration for entry in entries))
        for entry in entries:
            number, matches = self._store.next_number(), list[Match]()
            self._contents[number] = entry.content
            if own := self._fingerprints(number):
                matcher = Matcher(self._graph, number, own, self._fingerprints)
                matches = matcher.run(_reporter(self._session, done, entry.name))
            self._store.add(number, entry, matches)
            self._unsaved_videos.append(number)
            done += entry.duration
            self._save_if(max(_UNSAVED_SHARE * len(self._graph), _UNSAVED_POINTS))
        self._save_if(min(_UNSAVED_SHARE * len(self._graph), _UNSAVED_POINTS))

    def _add_unsaved_videos(self) -> None:
        videos = [video for video in self._store.videos() if not video.in_graph]
        if videos:
            self._session.progress.begin("indexing", len(videos))
        for done, video in enumerate(videos):
            self._session.progress.advance_to(done, video.name)
            if fingerprints := self._fingerprints(video.number):
                add_video(self._graph, video.number, fingerprints, self._store.matches_of(video.number))
                self._unsaved_videos.append(video.number)

    def _save_if(self, enough_points: float) -> None:
        if len(self._graph) - self._saved_points > enough_points:
            save_graph(self._session.folder, self._store, self._graph, self._unsaved_videos)
            self._saved_points, self._unsaved_videos = len(self._graph), []

    def _open_fingerprints(self, number: int) -> Fingerprints | None:
        """Returns None for a video that has no pictures, or whose fingerprints are lost."""
        stages = Stages(self._session.folder, self._contents[number])
        return Fingerprints(stages) if stages.has(FINGERPRINTS) else None
