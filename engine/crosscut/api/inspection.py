"""Reports what Crosscut reads in one file, without a collection or a model."""

from dataclasses import dataclass
from pathlib import Path

from crosscut.base.errors import CrosscutError
from crosscut.base.strings import printable
from crosscut.base.text_files import legacy_encoding
from crosscut.domain.media import Probe
from crosscut.domain.transcripts import Transcript
from crosscut.media.decoder import Decoder
from crosscut.pipeline.analysis.sidecars import read_sidecars
from crosscut.speech.transcripts import SUFFIXES, read_transcript, recordings
from crosscut.speech.transcripts.finding import TranscriptFinder


@dataclass(frozen=True, slots=True)
class MediaFile:
    """A media file's tracks and sidecar transcripts. `encodings` covers the transcripts that are not in Unicode."""

    probe: Probe
    transcripts: tuple[Path, ...]
    problems: tuple[str, ...]
    encodings: dict[Path, str]


@dataclass(frozen=True, slots=True)
class TranscriptFile:
    """What a transcript file holds. `encoding` is None for a file in Unicode."""

    transcript: Transcript
    recordings: tuple[str, ...]
    encoding: str | None


def inspect_file(path: Path, recording: str | None = None) -> MediaFile | TranscriptFile:
    try:
        if not path.is_file():
            raise CrosscutError("not a file" if path.exists() else "no such file")
        if path.suffix.lower() in SUFFIXES:
            return TranscriptFile(read_transcript(path, recording), tuple(recordings(path)), legacy_encoding(path))
        with Decoder() as decoder:
            probe = decoder.probe(path)
    except CrosscutError as error:
        raise CrosscutError(f"{printable(path)}: {error}") from error
    sidecars = read_sidecars(TranscriptFinder(), [path])
    encodings = {file: encoding for file in sidecars.paths if (encoding := legacy_encoding(file))}
    return MediaFile(probe, sidecars.paths, sidecars.problems, encodings)
