"""Stores transcript files as videos that have speech and no media."""

import hashlib
import os
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path

from crosscut.base import serial
from crosscut.base.errors import CrosscutError, DamagedError, TranscriptError
from crosscut.base.strings import printable
from crosscut.domain.analysis import Coverage, VideoEntry, Words
from crosscut.domain.reports import IngestReport
from crosscut.domain.transcripts import Cue
from crosscut.media.walk import walk
from crosscut.pipeline.analysis.sidecars import labelled
from crosscut.pipeline.analysis.word_sources import passages
from crosscut.pipeline.session import WriteSession
from crosscut.pipeline.transcripts import is_own_export
from crosscut.speech.transcripts import NotATranscript, read_transcripts, recordings
from crosscut.speech.transcripts.file_names import parse_name
from crosscut.speech.transcripts.reading import BY_SUFFIX
from crosscut.store.catalog import Listing
from crosscut.store.stages import Stages, stage_name
from crosscut.store.user_data.exports import ExportedTranscripts
from crosscut.store.user_data.identities import plain_name

_ORIGIN = "transcript"


@dataclass(frozen=True, slots=True)
class Recording:
    """The speech of one video, as a file gives it. `stem` is what the video would be called."""

    path: Path
    stem: str
    language: str | None
    cues: tuple[Cue, ...]


def read_recordings(paths: Sequence[Path], exclude: Path, report: IngestReport) -> list[Recording]:
    """Reads the transcripts under `paths`. The files that cannot be read go into the `report`."""
    found, named = walk(paths, exclude), {path.absolute() for path in paths}
    report.failed += found.unreadable
    read: list[Recording] = []
    for path in sorted({*found.media, *found.ignored, *found.unknown}):
        if path.suffix.lower() not in BY_SUFFIX and path not in named:
            report.other.append(path)
            continue
        try:
            read += _recordings_in(path)
        except TranscriptError as error:
            if isinstance(error, NotATranscript) and path not in named:
                report.other.append(path)
            else:
                report.failed.append((path, printable(str(error))))
    if not read:
        cause = next((f": {printable(path)}: {reason}" for path, reason in report.failed), "")
        raise CrosscutError(f"no transcript can be read in {', '.join(map(printable, paths))}{cause}")
    return read


def _chosen(
    session: WriteSession, read: Sequence[Recording], listings: Mapping[str, Listing], report: IngestReport
) -> list[Recording]:
    """Returns one recording for each video. The files that are not used go into the `report`."""
    exports = ExportedTranscripts(session.user_data)
    own = [one for one in read if not is_own_export(exports, listings.get(plain_name(one.stem)), one.path)]
    chosen = list(_one_for_each_video(own))
    report.other += sorted({one.path for one in read} - {one.path for one in chosen})
    return chosen


def _recordings_in(path: Path) -> list[Recording]:
    """A CTM file names its recordings. Any other file is one video, named without tags such as `.en`."""
    name = list(parse_name(path.stem))[-1]
    stem = ".".join(path.stem.split(".")[: name.video_name.count(".") + 1])
    found = []
    names: Sequence[str | None] = recordings(path)
    for recording in names or [None]:
        for transcript in read_transcripts(path, recording):
            if any(cue.text for cue in transcript.cues):
                language = labelled(_ORIGIN, transcript.cues, transcript.language or name.language).language
                found.append(Recording(path, recording or stem, language, transcript.cues))
    if not found:
        raise TranscriptError("it holds no speech")
    return found


def _one_for_each_video(read: Sequence[Recording]) -> Iterator[Recording]:
    """Of a video's files in one language, the best format is taken.

    Without the sound, nothing tells which of two languages is the translation. So each is a video, such as `talk.de`.
    """
    preference = list(BY_SUFFIX)
    by_video: dict[tuple[Path, str], dict[str | None, Recording]] = defaultdict(dict)
    for one in sorted(read, key=lambda one: [*preference, one.path.suffix.lower()].index(one.path.suffix.lower())):
        by_video[one.path.parent, one.stem].setdefault(one.language, one)
    for _, by_language in sorted(by_video.items()):
        for language, one in by_language.items():
            yield replace(one, stem=f"{one.stem}.{language}") if language and len(by_language) > 1 else one


def store_recordings(session: WriteSession, read: Sequence[Recording], restore: bool, report: IngestReport) -> None:
    """A file that was imported before replaces its video's words."""
    identities, listings = session.user_data.identities, session.catalog.listings()
    removed, with_media, stored = identities.removed(), set(identities.by_content().values()), dict[str, Listing]()
    read = _chosen(session, read, listings, report)
    session.progress.begin("storing transcripts", len(read))
    for done, recording in enumerate(read):
        session.progress.advance_to(done, recording.path.name)
        if plain_name(recording.stem) in with_media:
            advice = "put the transcript beside its file, or give its folder to `crosscut ingest --transcripts`"
            report.failed.append((recording.path, f"{plain_name(recording.stem)} has media: {advice}"))
            continue
        entry = next(
            entry
            for entry in _entries_by_name(recording)
            if entry.name not in stored
            and entry.name not in with_media
            and _is_same_video(listings.get(entry.name), entry, recording.path)
        )
        if entry.name in removed and not restore:
            report.removed.append(entry.name)
            continue
        if entry.name != plain_name(recording.stem) and entry.name not in listings:
            session.progress.note(f"{printable(recording.path)} is named {entry.name}, since its name was taken")
        stored[entry.name] = Listing(_with_words(session, entry, recording), transcript=recording.path)
    with session.user_data.database.transaction():
        for name, listing in stored.items():
            identities.register(name, None, listing.entry.duration)
            identities.set_removed(name, False)
    with session.catalog.database.transaction():
        for name, listing in stored.items():
            session.catalog.put(listing)
            before = listings.get(name)
            same = before and before.entry == listing.entry
            (report.unchanged if same else report.updated if before else report.added).append(name)


def _entries_by_name(recording: Recording) -> Iterator[VideoEntry]:
    """The recording's entry, without its words, under each name that it could have: `talk`, `talk~2` and so on."""
    stem, duration = plain_name(recording.stem), round(max(cue.end for cue in recording.cues) + 0.001, 3)
    said = serial.dump([recording.language, recording.cues])
    for name in (stem if number == 1 else f"{stem}~{number}" for number in count(1)):
        content = hashlib.sha256(serial.dump(name) + said).hexdigest()[:32]
        yield VideoEntry(name, content, duration, {}, Coverage(True, duration), language=recording.language)


def _is_same_video(before: Listing | None, entry: VideoEntry, path: Path) -> bool:
    """A name is free, or belongs to this file, or to one with the same words, or to one that has since gone."""
    if before is None or before.transcript is None or before.entry.content == entry.content:
        return True
    return before.transcript.parent == path.parent or not os.path.exists(before.transcript)  # noqa: PTH110


def _with_words(session: WriteSession, entry: VideoEntry, recording: Recording) -> VideoEntry:
    words = Words(passages({_ORIGIN: recording.cues}, (), entry.duration), recording.language, None, 0, ())
    stages, name = Stages(session.folder, entry.content), stage_name("words", words)
    try:
        stages.check(name)
    except DamagedError:
        stages.put(name, words)
    return replace(entry, stages={"words": name}, words=sum(len(passage.words) for passage in words.passages))
