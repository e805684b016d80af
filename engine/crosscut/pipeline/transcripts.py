"""Finds a video's transcripts for an ingest. One that is out of reach has not been taken away, so its words stay."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path

from crosscut.base.errors import DamagedError, MediaError, TranscriptError
from crosscut.domain.analysis import Written
from crosscut.domain.transcripts import Cue, Transcript
from crosscut.media.decoder import Decoder
from crosscut.pipeline.analysis.candidates import STORED_FORMAT
from crosscut.pipeline.analysis.sidecars import Sidecars, labelled, read_sidecars
from crosscut.speech.telemetry import is_telemetry
from crosscut.speech.transcripts.finding import TranscriptFinder
from crosscut.speech.transcripts.listing import list_folder
from crosscut.speech.transcripts.speakers import same_but_for_labels
from crosscut.store.catalog import Listing
from crosscut.store.folder import Folder
from crosscut.store.stages import Stages, stage_name
from crosscut.store.user_data.exports import ExportedTranscripts

# Transcripts in other formats may have lain beside a video unread when its words were made. They wait for an update.
_OLD_FORMATS = frozenset({"srt", "vtt", "ass", "sbv", "whisper", "limsi", "ctm"})


@dataclass(frozen=True, slots=True)
class Found:
    """`sidecars` has what was `read` from files, and any stored transcripts that are out of reach.

    If that adds nothing to what is stored, `kept` names the stored stage.
    """

    sidecars: Sidecars
    read: tuple[Path, ...]
    kept: str | None = None


class Transcripts:
    """Listings of folders and probes of videos are cached: make one for each ingest."""

    def __init__(self, folder: Folder, decoder: Decoder, exports: ExportedTranscripts) -> None:
        self._folder, self._exports = folder, exports
        self._probe = cache(decoder.probe)
        self._finder = cache(TranscriptFinder)
        self._has_transcripts = cache(_has_transcripts)
        self._has_empty_part = cache(_has_empty_part)

    def find(
        self, places: Sequence[Path], folder: Path | None, before: Listing | None, moved: bool, update: bool
    ) -> Found:
        """`places` are where the video lies, and `folder` is its `--transcripts`."""
        sidecars = read_sidecars(
            self._finder(folder), places, self._probe, partial(is_own_export, self._exports, before)
        )
        stage = before.entry.stages.get("written") if before else None
        if not (before and stage) or stage == written_stage(before, sidecars):
            return Found(sidecars, sidecars.paths)
        if not update and before.entry.maker_of("words").version == 1:
            for read in _as_format_1_read(sidecars):
                as_before = self._with_stored_labels(read, before, stage)
                if stage == written_stage(before, as_before):
                    return Found(as_before, sidecars.paths)
        left_behind = not sidecars.transcripts and (moved or sidecars.problems)
        if not (left_behind or self._out_of_reach(before, sidecars, places, folder)):
            return Found(sidecars, sidecars.paths)
        try:
            stored = Stages(self._folder, before.entry.content).result(stage, list[Written])
        except DamagedError:
            if before.transcript:  # going on would lose the words that other stages still have
                raise MediaError(f"its stored transcript is damaged, and {before.transcript} cannot be read") from None
            return Found(sidecars, sidecars.paths)
        return _with_stored(sidecars, stored, stage, before.transcript)

    def _with_stored_labels(self, read: Sidecars, before: Listing, stage: str) -> Sidecars:
        """Format 1 took labels such as "-[Ron]" for speech. Stored cues that differ only by those are unchanged."""
        try:
            stored = Stages(self._folder, before.entry.content).result(stage, list[Written])
        except DamagedError:
            return read
        pairs = list(zip(read.transcripts, stored, strict=False))
        if len(stored) != len(read.transcripts) or not all(_are_same_cues(new.cues, old.cues) for new, old in pairs):
            return read
        return replace(read, transcripts=tuple(replace(new, cues=old.cues) for new, old in pairs))

    def _out_of_reach(self, before: Listing, found: Sidecars, places: Sequence[Path], folder: Path | None) -> bool:
        """A transcript was taken away only if it has gone from a folder that can be seen to be there."""
        used = before.transcript
        if not used:  # only a translation was stored, or the record of its path was lost
            folders = filter(None, (folder, before.choices.transcripts))
            return any(map(self._has_empty_part, folders))
        if used in found.paths:
            return False
        if any(problem.startswith(f"{used.name}:") for problem in found.problems):
            return True
        if any(used.parent == place.parent for place in places):
            return False
        if os.path.exists(used):  # noqa: PTH110 (never raises)
            return not (folder and used.is_relative_to(folder))  # then nobody looked for it
        return not self._has_transcripts(used.parent)


def is_own_export(exports: ExportedTranscripts, video: Listing | None, path: Path) -> bool:
    """Tells whether a file only repeats a video's words, because `export transcript` wrote it and nobody has edited it.

    Taking it as the video's transcript would lose the words' exact times, and make corrections impossible to undo.
    """
    return video is not None and path != video.transcript and exports.has(video.entry.name, path)


def written_stage(before: Listing, sidecars: Sidecars) -> str:
    """The name that a video's stored transcripts have if they are the same as these."""
    return stage_name("written", sidecars.digest, version=before.entry.maker_of("written").version)


def _as_format_1_read(sidecars: Sidecars) -> Iterator[Sidecars]:
    """Yield what format 1 may have stored for these files. It could not read some cameras' telemetry."""
    known = [pair for pair in zip(sidecars.paths, sidecars.transcripts, strict=True) if pair[1].format in _OLD_FORMATS]
    for read in (known, [pair for pair in known if not is_telemetry(pair[1].cues)]):
        yield replace(sidecars, paths=tuple(path for path, _ in read), transcripts=tuple(one for _, one in read))


def _are_same_cues(new: Sequence[Cue], old: Sequence[Cue]) -> bool:
    def is_same(one: Cue, other: Cue) -> bool:
        if one.text == other.text:
            return one == other
        return (one.start, one.end) == (other.start, other.end) and same_but_for_labels(one.text, other.text)

    return len(new) == len(old) and all(map(is_same, new, old))


def _with_stored(found: Sidecars, stored: list[Written], stage: str, used: Path | None) -> Found:
    """A transcript that is new comes first, and takes the place of stored ones in its language."""
    stored_cues, found_cues = [one.cues for one in stored], [one.cues for one in found.transcripts]
    fresh = [pair for pair in zip(found.paths, found.transcripts, strict=True) if pair[1].cues not in stored_cues]
    languages = {labelled("transcript", one.cues, one.language).language for _, one in fresh}
    staying = [Transcript(STORED_FORMAT, one.cues, one.language) for one in stored if one.language not in languages]
    if all(one.cues in found_cues for one in staying):
        return Found(found, found.paths)
    paths = (*(path for path, _ in fresh), *(used for _ in staying if used))
    sidecars = replace(found, paths=paths, transcripts=(*(one for _, one in fresh), *staying))
    return Found(sidecars, found.paths, None if fresh else stage)


def _has_transcripts(folder: Path) -> bool:
    try:
        return bool(list_folder(folder).transcripts)
    except TranscriptError:
        return False


def _has_empty_part(folder: Path) -> bool:
    """Whether it, or a folder under it, is missing or empty, as the place of an unmounted share is."""
    return not os.path.isdir(folder) or any(not (inner or files) for _, inner, files in os.walk(folder))  # noqa: PTH112
