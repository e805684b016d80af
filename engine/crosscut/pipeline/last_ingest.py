"""Lets an ingest pass over what the last one finished, as long as nothing that it read or wrote has changed since.

A finished ingest leaves a digest of all that in the user's cache, with no name or word in it. After any change the
digest differs, and every file is planned in full. Files that had any trouble are planned every time.
"""

import os
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from crosscut.base import serial
from crosscut.base.checksums import cache_path
from crosscut.base.stamps import Stamps
from crosscut.domain.reports import IngestReport
from crosscut.domain.versions import VERSIONS
from crosscut.pipeline.discovery import Discovery
from crosscut.pipeline.plan import Plan
from crosscut.pipeline.planning import Request
from crosscut.pipeline.session import WriteSession
from crosscut.store.catalog import Choices
from crosscut.store.reuse_store import reuse_folder
from crosscut.store.text_index.files import text_index_name


@dataclass(frozen=True, slots=True)
class _Record:
    """`troubled` and `other` are positions among the discovery's media, and among its other files."""

    inputs: str
    results: str
    troubled: list[int]
    other: list[int]


class LastIngest:
    """Make it before planning, so that a file which changes during this ingest is noticed by the next."""

    def __init__(self, session: WriteSession, discovery: Discovery, request: Request) -> None:
        self._session, self._discovery = session, discovery
        roots = [session.folder.root.absolute(), *discovery.roots]
        self._path = cache_path("ingests", _key(roots))
        self._inputs = None if request.update else _inputs(session, discovery, request)
        self._record = self._matching_record()

    def _matching_record(self) -> _Record | None:
        with suppress(OSError, ValueError):
            record = serial.load(_Record, self._path.read_bytes())
            if record.inputs == self._inputs and record.results == _results(self._session):
                return record
        return None

    def left_to_plan(self) -> Discovery:
        found, record = self._discovery, self._record
        if not record:
            return found
        media, other = [found.media[at] for at in record.troubled], [found.other[at] for at in record.other]
        return replace(found, media=tuple(media), other=tuple(other))

    def is_still_built(self, plan: Plan) -> bool:
        """Tells whether the models need no work, now that the plan has been carried out."""
        return self._record is not None and (not plan.work or self._record.results == _results(self._session))

    def add_passed_over(self, plan: Plan, report: IngestReport) -> None:
        """Reports the videos that were not planned as unchanged, in the order of their files."""
        if self._record:
            videos = [plan.known[path].video if path in plan.known else None for path in self._discovery.media]
            planned = {videos[at] for at in self._record.troubled}.difference(report.unchanged)
            in_order = dict.fromkeys([*videos, *report.unchanged])
            report.unchanged = [video for video in in_order if video and video not in planned]

    def remember(self, plan: Plan, report: IngestReport) -> None:
        """Call this once the models are built. A plan's notes must be said again, so a plan with any is not kept."""
        if not self._inputs or plan.notes or not (results := _results(self._session)):
            return
        unused = set(report.other)
        other = [at for at, path in enumerate(self._discovery.other) if path in unused]
        record = _Record(self._inputs, results, self._troubled(report), other)
        with suppress(OSError):
            self._path.parent.mkdir(parents=True, exist_ok=True)
            self._path.write_bytes(serial.dump(record))  # A file that is half written is not valid JSON.

    def _troubled(self, report: IngestReport) -> list[int]:
        """The files that failed, and all those of a video for which another ingest would do or say something."""
        catalog, chosen = self._session.catalog, self._session.decisions.choices()
        known, listings = catalog.files(), catalog.listings()
        finished = set()
        for name in {*report.added, *report.updated, *report.unchanged} & listings.keys():
            entry = listings[name].entry
            if not (entry.problems or entry.passed_over) and listings[name].choices == chosen.get(name, Choices()):
                finished.add(name)
        for file in known.values():
            if file.video in listings and (file.error or file.content != listings[file.video].entry.content):
                finished.discard(file.video)
        media = self._discovery.media
        return [at for at, path in enumerate(media) if path not in known or known[path].video not in finished]


def _key(*values: object) -> str:
    return serial.key(ascii(values))  # JSON cannot hold a file name that is not UTF-8


def _inputs(session: WriteSession, discovery: Discovery, request: Request) -> str | None:
    """A digest of what an ingest reads and does not change, or None if a change to that could go unseen."""
    catalog, user_data, stamps = session.catalog, session.user_data, Stamps()
    videos = [*discovery.media, *(path for paths in catalog.paths().values() for path in paths)]
    beside_videos = _folders_of(videos)
    choices = [request.choices, *session.decisions.choices().values(), *catalog.choices().values()]
    trees = sorted({one.transcripts for one in choices if one.transcripts})
    try:
        trees += [mirror for tree in trees for mirror in _mirrors(tree, beside_videos)]
    except OSError:
        return None
    elsewhere = {one for one in _folders_of(catalog.transcripts()) if not any(map(Path(one).is_relative_to, trees))}
    for folder in sorted(beside_videos | elsewhere):
        stamps.add_folder(folder)
    for tree in trees:
        stamps.add_tree(tree)
    code = Path(__file__).stat().st_ctime_ns, VERSIONS, text_index_name()
    people = user_data.exports.all(), user_data.corrections.digests(), sorted(user_data.names.names())
    return _key(stamps.digest, os.getuid(), code, request, discovery, people) if stamps.reliable else None


def _folders_of(paths: list[Path]) -> set[str]:
    return {os.path.dirname(path) for path in paths}  # noqa: PTH120 (several times quicker)


def _mirrors(transcripts: Path, beside_videos: set[str]) -> list[Path]:
    """The folders named like a part of the transcript folder. A video in one can claim a namesake's transcript."""
    with os.scandir(transcripts) as scan:
        parts = {entry.name for entry in scan if entry.is_dir()}
    if not parts:
        return []
    above = {parent for folder in map(Path, beside_videos) for parent in (folder, *folder.parents)}
    return sorted(path for parent in above for path in parent.iterdir() if path.name in parts)


def _results(session: WriteSession) -> str:
    """A digest of what an ingest writes, or nothing if a change to that could go unseen."""
    folder, identities, stamps = session.folder, session.user_data.identities, Stamps()
    for tree in (folder.analysis, folder.models, folder.searchers, reuse_folder(folder)):
        stamps.add_tree(tree)
    videos = sorted(identities.by_content().items()), sorted(identities.removed())
    decisions = session.decisions.choices(), session.decisions.settings()
    records = session.manifest, session.catalog.digest(), videos, decisions
    return _key(stamps.digest, records) if stamps.reliable else ""
