"""Reports what Crosscut reads in one file. It needs no collection, and loads a model only if asked to listen."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from crosscut.api.storage import Storage
from crosscut.base.errors import CrosscutError, MediaError
from crosscut.base.progress import Progress
from crosscut.base.strings import printable
from crosscut.base.text_files import legacy_encoding
from crosscut.domain.media import Probe
from crosscut.domain.transcripts import Transcript
from crosscut.media import extensions
from crosscut.media.decoder import Decoder
from crosscut.pipeline.analysis.sidecars import read_sidecars
from crosscut.pipeline.choosing import Sources, choose_by_labels, choose_by_listening
from crosscut.speech.transcripts import SUFFIXES, read_transcripts, recordings
from crosscut.speech.transcripts.file_names import fold_name, parse_name
from crosscut.speech.transcripts.finding import TranscriptFinder
from crosscut.store.manifest import read_manifest


@dataclass(frozen=True, slots=True)
class MediaFile:
    """A media file's tracks and sidecar transcripts. `encodings` covers the transcripts that are not in Unicode."""

    probe: Probe
    transcripts: tuple[Path, ...]
    problems: tuple[str, ...]
    encodings: dict[Path, str]
    sources: Sources
    passed_over: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class TranscriptFile:
    """What a transcript file holds. `encoding` is None for a file in Unicode."""

    transcript: Transcript
    other_languages: tuple[Transcript, ...]
    recordings: tuple[str, ...]
    encoding: str | None


def inspect_file(
    path: Path, recording: str | None = None, storage: Storage | None = None, listen: bool = False
) -> MediaFile | TranscriptFile:
    """With `listen`, transcripts are checked against the sound. Otherwise the choices are those that the collection in
    `storage` made for this file, if it has it, or else those that labels allow.
    """
    try:
        if not path.is_file():
            raise CrosscutError("not a file" if path.exists() else "no such file")
        with Decoder() as decoder:
            if path.suffix.lower() in SUFFIXES:
                first, *others = read_transcripts(path, recording, cache(lambda: _video_beside(path, decoder)))
                return TranscriptFile(first, tuple(others), tuple(recordings(path)), _encoding(path))
            return _inspect_media(path, decoder, storage, listen)
    except CrosscutError as error:
        raise CrosscutError(f"{printable(path)}: {error}") from error


def _video_beside(transcript: Path, decoder: Decoder) -> Probe | None:
    """Describe the video that has the transcript's name, so that its frames and timecodes are read as ingest would."""
    names = {name.video_name for name in parse_name(transcript.stem)}
    with suppress(OSError):
        for path in sorted(transcript.parent.iterdir()):
            if path.suffix.lower() in extensions.MEDIA and names & {fold_name(path.name), fold_name(path.stem)}:
                with suppress(MediaError):
                    return decoder.probe(path)
    return None


def _encoding(transcript: Path) -> str | None:
    """An EBU STL file is not text, and names its own character set."""
    return None if transcript.suffix.lower() == ".stl" else legacy_encoding(transcript)


def _inspect_media(path: Path, decoder: Decoder, storage: Storage | None, listen: bool) -> MediaFile:
    probe = decoder.probe(path)
    sidecars = read_sidecars(TranscriptFinder(), [path], lambda _: probe)
    problems = sidecars.problems
    progress = storage.progress if storage else Progress()
    if storage and not storage.folder.is_collection():
        storage = None
    try:
        if listen:
            recogniser = read_manifest(storage.folder).recogniser if storage else None
            sources = choose_by_listening(path, sidecars, decoder, recogniser, progress)
        else:
            sources = _stored_sources(path, storage) or choose_by_labels(path, probe, sidecars, decoder)
    except MediaError as error:
        sources, problems = Sources("labels", None, ()), (*problems, printable(str(error)))
    finally:
        progress.end()
    encodings = {file: encoding for file in sidecars.paths if (encoding := _encoding(file))}
    return MediaFile(probe, tuple(dict.fromkeys(sidecars.paths)), problems, encodings, sources, sidecars.passed_over)


def _stored_sources(path: Path, storage: Storage | None) -> Sources | None:
    """Return what the collection chose, if it has this file as it is now and recorded its choices."""
    if not storage:
        return None
    try:
        file = storage.catalog.file(path.absolute())
        listing = storage.catalog.listings().get(file.video) if file.video and not file.has_changed() else None
    except CrosscutError:  # A file can be inspected whatever state the collection is in.
        return None
    if not listing or not (listing.entry.audio or listing.entry.transcripts):
        return None
    return Sources("collection", listing.entry.audio or None, listing.entry.transcripts)
