"""Reads a transcript file, with the parser for its format."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from crosscut.base.errors import CrosscutError, TranscriptError
from crosscut.base.text_files import read_text
from crosscut.domain.transcripts import Transcript
from crosscut.speech.transcripts import ass, ctm, limsi, sbv, srt, vtt, whisper


@dataclass(frozen=True, slots=True)
class Format:
    suffixes: tuple[str, ...]
    parse: Callable[[str], Transcript]
    header: re.Pattern[str] | None = None  # a match counts for more than the suffix, since people rename files


# In order of preference: formats that people write come before those of speech recognisers.
FORMATS = (
    Format((".srt",), srt.parse),
    Format((".vtt",), vtt.parse, vtt.HEADER),
    Format((".ass", ".ssa"), ass.parse, ass.HEADER),
    Format((".sbv",), sbv.parse),
    Format((".json",), whisper.parse),
    Format((".xml",), limsi.parse),
    Format((ctm.SUFFIX,), ctm.parse),
)
BY_SUFFIX = {suffix: format for format in FORMATS for suffix in format.suffixes}
SUFFIXES = frozenset(BY_SUFFIX)

_HEADER_CHARACTERS = 1000


def read_transcript(path: Path, recording: str | None = None) -> Transcript:
    """Return the file's transcript, with its cues in time order.

    `recording` picks one of the recordings in a CTM file. Other formats hold only one.
    """
    if recording is not None and path.suffix.lower() == ctm.SUFFIX:
        transcript = ctm.parse_recording(_rows_by_recording(path), recording)
    else:
        text = _read_text(path)
        transcript = _detect_format(path, text).parse(text)
    cues = sorted(transcript.cues, key=lambda cue: cue.start)
    return Transcript(transcript.format, tuple(cues), transcript.language)


def recordings(path: Path) -> list[str]:
    """Return the names of the recordings in a CTM file, in the file's order. Other formats name none."""
    if path.suffix.lower() != ctm.SUFFIX:
        return []
    return [rows[0].recording for rows in _rows_by_recording(path).values()]


def _detect_format(path: Path, text: str) -> Format:
    for format in FORMATS:
        if format.header and format.header.search(text, 0, _HEADER_CHARACTERS):
            return format
    if path.suffix.lower() not in BY_SUFFIX:
        raise TranscriptError(f"a transcript's name must end in one of {', '.join(BY_SUFFIX)}")
    return BY_SUFFIX[path.suffix.lower()]


def _read_text(path: Path) -> str:
    try:
        text = read_text(path)
    except CrosscutError as error:
        raise TranscriptError(str(error)) from error
    if not text.strip():
        raise TranscriptError("the file is empty")
    return text


def _rows_by_recording(path: Path) -> ctm.Recordings:
    try:
        status = path.stat()
    except OSError as error:
        raise TranscriptError(f"cannot be read: {error.strerror or error}") from error
    return _cached_rows(path, (status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns))


@lru_cache(maxsize=4)
def _cached_rows(path: Path, version: tuple[int, ...]) -> ctm.Recordings:
    """Read a CTM file once, since it can serve thousands of videos. `version` makes an edited file miss the cache."""
    return ctm.rows_by_recording(_read_text(path))
