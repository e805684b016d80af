"""What a collection holds, what failed and why."""

import os
from collections.abc import Container, Iterator, Sequence, Set
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from crosscut.domain.analysis import VideoEntry
from crosscut.domain.mentions import SCREEN
from crosscut.domain.transcript_choice import TranscriptChoice
from crosscut.index.model import IndexedModel
from crosscut.store.catalog import Catalog, Listing, SeenFile
from crosscut.store.manifest import Manifest
from crosscut.store.user_data.identities import plain_name

VideoState = Literal["ready", "partial", "failed", "offline"]
UNFINISHED = "an ingest has not finished with it; run it again if none is running"
TEXT_NOT_INDEXED = "its text on screen is read, and can be searched once an ingest has indexed it"


@dataclass(frozen=True, slots=True)
class VideoStatus:
    name: str
    path: Path | None
    duration: float | None
    state: VideoState
    reason: str | None
    language: str | None = None
    transcript: Path | None = None
    copies: tuple[Path, ...] = ()
    audio: str | None = None  # which sound was chosen, and why
    transcripts: tuple[TranscriptChoice, ...] = ()
    passed_over: tuple[str, ...] = ()  # why each file that looks like its transcript is not read
    timecode: str | None = None
    has_screen_text: bool = False  # whether its text on screen has been read


def video_statuses(catalog: Catalog, model: IndexedModel | None, removed: Container[str]) -> Iterator[VideoStatus]:
    files, paths, listings = catalog.files(), catalog.paths(), catalog.listings()
    for name, listing in listings.items():
        if name not in removed:
            indexed = model.entry(name).uncorrected if model is not None and name in model else None
            yield _status(listing, [files[path] for path in paths.get(name, ())], indexed)
    for file in files.values():
        if file.video not in listings and not (file.video and file.video in removed):
            state: VideoState = "failed" if file.error else "partial"
            yield VideoStatus(plain_name(file.path.stem), file.path, None, state, file.error or UNFINISHED)


def unfinished_removals(catalog: Catalog, manifest: Manifest, removed: Set[str]) -> set[str]:
    """The removed videos of which something may still be stored."""
    return {name for name in (*catalog.names(), *manifest.purging) if name in removed} if removed else set()


def _status(listing: Listing, files: Sequence[SeenFile], indexed: VideoEntry | None) -> VideoStatus:
    """`indexed` is the video as the model has it. A video is ready without its text on screen, which is read last."""
    entry = listing.entry
    is_indexed = indexed == entry or (indexed is not None and _without_text(indexed) == _without_text(entry))
    online = [file for file in files if os.path.exists(file.path)]  # noqa: PTH110 (never raises)
    reasons = [
        *entry.problems,
        *([entry.screen_failure] if entry.screen_failure else []),
        *(file.error for file in online if file.error),
        *([] if is_indexed else [UNFINISHED]),
    ]
    state: VideoState = "partial" if reasons else "ready"
    if indexed and is_indexed and indexed.stages.get(SCREEN) != entry.stages.get(SCREEN):
        reasons.append(TEXT_NOT_INDEXED)
    if entry.has_media and not online:
        state = "offline"
        gone = "its file cannot be found; if it moved, run `crosscut relink FOLDER`"
        reasons.insert(0, "its file now holds something else" if listing.home and not files else gone)
    path = next((file.path for file in (*online, *files)), listing.home)
    copies = tuple(file.path for file in online[1:])
    reason = "; ".join(reasons) or None
    status = VideoStatus(entry.name, path, entry.duration, state, reason, entry.language, listing.transcript, copies)
    return replace(
        status,
        audio=entry.audio or None,
        transcripts=entry.transcripts,
        passed_over=entry.passed_over,
        timecode=entry.timecode,
        has_screen_text=SCREEN in entry.stages,
    )


def _without_text(entry: VideoEntry) -> VideoEntry:
    stages = {stage: name for stage, name in entry.stages.items() if stage != SCREEN}
    made_by = {stage: maker for stage, maker in entry.made_by.items() if stage != SCREEN}
    return replace(entry, stages=stages, made_by=made_by, screen_failure="")
