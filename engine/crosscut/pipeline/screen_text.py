"""Reads the text on screen of each video that lacks it, in a pass of its own after the rest of an ingest.

A video is read in parts of two minutes. They are read side by side and stored one by one, so a stopped ingest loses
little, and one long video can keep every core busy. The videos are read in batches, and each batch is indexed before
the next is begun, so the text of a large archive can be searched long before all of it is read.
"""

import math
from collections import deque
from collections.abc import Container, Iterator, Sequence
from concurrent.futures import Future
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path

from crosscut.base.errors import DamagedError, MediaError
from crosscut.base.progress import Progress
from crosscut.base.strings import counted, printable
from crosscut.domain.intervals import Interval
from crosscut.domain.mentions import SCREEN
from crosscut.domain.reports import IngestReport
from crosscut.domain.spans import clock_range
from crosscut.pipeline.building import build
from crosscut.pipeline.plan import Step
from crosscut.pipeline.screen_readers import Readers
from crosscut.pipeline.session import WriteSession
from crosscut.screen.joining import joined
from crosscut.screen.weights import present_reader
from crosscut.store.catalog import Listing, SeenFile
from crosscut.store.screen_text import PART, Parts, put_part
from crosscut.store.stages import Stages, stage_name

PART_SECONDS = 120.0
_AHEAD = 4  # parts that wait for each reader
# A build looks at every video. A batch is at least this share of the collection, so there are never more than 50.
_LEAST_BATCH_SHARE = 0.02
_LEAST_BATCH_PARTS = 2  # for each reader, since some of them are idle at the end of a batch


@dataclass(frozen=True)
class Unread:
    """A video whose text is to be read. It has no `file` if that is offline or has changed."""

    listing: Listing
    file: SeenFile | None
    is_lost: bool  # whether it was read, and the stored result is gone


def unread_videos(session: WriteSession, to_update: Container[str] = ()) -> list[Unread]:
    """The videos whose text is missing in whole or in part, and those of `to_update` that another reader read."""
    catalog, removed, unread = session.catalog, session.user_data.identities.removed(), []
    for name, listing in catalog.listings().items():
        entry = listing.entry
        if name in removed or not (entry.has_media and entry.pictures):
            continue
        stored = entry.stages.get(SCREEN)
        is_lost = stored is not None and not Stages(session.folder, entry.content).has(stored)
        is_outdated = name in to_update and entry.maker_of(SCREEN) != present_reader()
        if not stored or is_lost or entry.screen_failure or is_outdated:
            files = map(catalog.file, catalog.paths_of(name))
            usable = filter(None, (catalog.confirmed(file) for file in files if file.content == entry.content))
            unread.append(Unread(listing, next(usable, None), is_lost))
    return unread


def with_reading_steps(steps: Sequence[Step], unread: Sequence[Unread], paths: dict[str, list[Path]]) -> list[Step]:
    """Adds the reading to the steps of a dry run. `paths` has each video's files."""
    reading = "its text on screen is to be read"
    by_path = {step.path: step for step in steps}
    for step in steps:
        if step.action == "analyse":
            by_path[step.path] = replace(step, reason=f"{step.reason}; any text on screen is to be read")
    for video in unread:
        name = video.listing.entry.name
        known = [video.file.path] if video.file else paths.get(name, [])
        planned = next((by_path[path] for path in known if path in by_path), None)
        if planned and video.file:
            reason = reading if planned.action == "keep" else f"{planned.reason}; {reading}"
            by_path[planned.path] = Step(planned.path, "update", reason)
        elif video.file:
            by_path[video.file.path] = Step(video.file.path, "update", reading)
        elif known and not planned:
            by_path[known[0]] = Step(known[0], "skip", f"{name} is offline, so its text on screen is not read")
    return list(by_path.values())


def read_screen_text(session: WriteSession, unread: Sequence[Unread], readers: Readers, report: IngestReport) -> None:
    """Records each video's text in the catalog. The next build indexes that of the last batch."""
    videos = [_Video(session, one.listing, one.file) for one in unread if one.file]
    session.progress.begin("reading the text on screen", sum(video.entry.visual.end for video in videos))
    changed, done = [], 0.0
    all_seconds = sum(entry.duration for entry in session.entries())
    batch_seconds = max(_LEAST_BATCH_SHARE * all_seconds, _LEAST_BATCH_PARTS * readers.width * PART_SECONDS)
    with closing(readers):
        for number, batch in enumerate(_batches(videos, batch_seconds)):
            if number:  # No reader is at work now. The build's clean-up could delete a part that one was storing.
                session.progress.advance_to(done, "indexing what has been read")
                _build_quietly(session)
            for video, (start, end), reading in _in_order(batch, readers):
                session.progress.advance_to(done, video.entry.name)
                video.note_outcome(reading, start, end)
                done += end - start
                if end == video.entry.visual.end and video.finish(report):
                    changed.append(video.entry.name)
    known, now_updated = {*report.added, *report.updated}, set(changed)
    report.updated += [name for name in changed if name not in known]
    report.unchanged[:] = [name for name in report.unchanged if name not in now_updated]


def _build_quietly(session: WriteSession) -> None:
    """The build's own stages would replace the progress of the reading, and its estimate of the time that is left."""
    shown, session.progress = session.progress, Progress()
    try:
        build(session)
    finally:
        session.progress = shown


def note_offline(session: WriteSession, unread: Sequence[Unread]) -> None:
    if offline := sum(not video.file for video in unread):
        videos = counted(offline, "offline video")
        session.progress.note(f"the text on screen of {videos} is left for an ingest that can reach the files")


class _Video:
    """The reading of one video."""

    def __init__(self, session: WriteSession, listing: Listing, file: SeenFile) -> None:
        self._catalog, self._listing, self._file = session.catalog, listing, file
        self.entry, self._stages = listing.entry, Stages(session.folder, listing.entry.content)
        end = self.entry.visual.end
        count = max(math.floor(end / PART_SECONDS + 0.5), 1)  # the last part takes in a short remainder
        edges = [*(number * PART_SECONDS for number in range(count)), end]
        self.parts = list(pairwise(edges))
        self._failures: dict[Interval, str] = {}

    def read_part(self, readers: Readers, start: float, end: float) -> None:
        """Runs on one of the readers' threads."""
        name = self._name(PART, start, end)
        try:
            self._stages.check(name)
        except DamagedError:
            text, pictures = readers.read(self._file.path, start, end)
            if self._file.has_changed():  # The result would be stored under the checksum of other content.
                raise MediaError("it changed or went away while it was being read") from None
            put_part(self._stages, name, text, pictures)

    def note_outcome(self, reading: Future[None], start: float, end: float) -> None:
        try:
            reading.result()
        except MediaError as error:
            self._failures[start, end] = printable(str(error))

    def finish(self, report: IngestReport) -> bool:
        """Joins the parts that could be read. Returns whether that changed the video's entry."""
        entry = replace(self.entry, screen_failure=self._failure())
        if read := [part for part in self.parts if part not in self._failures]:
            name, parts = self._name(SCREEN, read), Parts(self._stages, (self._name(PART, *part) for part in read))
            parts.put_whole(name, joined(parts.text.lines, entry.duration))
            entry = replace(entry, stages=entry.stages | {SCREEN: name})
            entry = replace(entry, made_by=entry.made_by | {SCREEN: present_reader()})
        if entry.screen_failure:
            report.partial.append((self._file.path, entry.screen_failure))
        self._catalog.put(replace(self._listing, entry=entry))
        return entry != self.entry

    def _failure(self) -> str:
        if not self._failures:
            return ""
        (part, reason), *others = self._failures.items()
        more = f" and in {counted(len(others), 'other part')}" if others else ""
        return f"its text on screen cannot be read at {clock_range(*part)}{more}: {reason}"

    def _name(self, stage: str, *inputs: object) -> str:
        reader = present_reader()
        return stage_name(stage, f"{reader.name}@{reader.revision}", *inputs, version=reader.version)


def _batches(videos: Sequence[_Video], least_seconds: float) -> Iterator[list[_Video]]:
    batch, seconds = list[_Video](), 0.0
    for video in videos:
        batch.append(video)
        seconds += video.entry.visual.end
        if seconds >= least_seconds:
            yield batch
            batch, seconds = [], 0.0
    if batch:
        yield batch


def _in_order(videos: Sequence[_Video], readers: Readers) -> Iterator[tuple[_Video, Interval, Future[None]]]:
    """Yields each part's reading, while the readers work on the next few."""
    started: deque[tuple[_Video, Interval, Future[None]]] = deque()
    for video in videos:
        for part in video.parts:
            started.append((video, part, readers.threads.submit(video.read_part, readers, *part)))
            if len(started) >= _AHEAD * readers.width:
                yield started.popleft()
    yield from started
