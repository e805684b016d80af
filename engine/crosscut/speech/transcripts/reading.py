"""Reads a transcript file, with the parser for its format."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

from crosscut.base.errors import CrosscutError, TranscriptError
from crosscut.base.text_files import read_bytes, read_text
from crosscut.domain.transcripts import Transcript
from crosscut.speech.transcripts import (
    ass,
    ctm,
    json3,
    limsi,
    lrc,
    microdvd,
    otter,
    premiere,
    sami,
    sbv,
    scc,
    srt,
    stl,
    ttml,
    vtt,
    whisper,
)
from crosscut.speech.transcripts.documents import parse_json, parse_xml, tag_name
from crosscut.speech.transcripts.errors import NotATranscript
from crosscut.speech.transcripts.timecodes import ProbeVideo, no_video

Parser = Callable[[str, ProbeVideo], Sequence[Transcript]]

_ARROW_CUE = re.compile(r"^[\d:.,]{8,} --> \d", re.MULTILINE)
_VOBSUB = b"\x00\x00\x01\xba"  # these subtitles are pictures, in an MPEG stream
_HEADER_CHARACTERS = 1000
_MAX_EXPORT_BYTES = 32 * 2**20  # a larger table or text file is a log, since 48 hours of speech take about 3 MB


def _parse_json(text: str, video: ProbeVideo) -> Sequence[Transcript]:
    document = parse_json(text)
    if json3.is_json3(document):
        return [json3.parse(document)]
    return [premiere.parse_json(document) if premiere.is_premiere_json(document) else whisper.parse(document)]


def _parse_xml(text: str, video: ProbeVideo) -> Sequence[Transcript]:
    root = parse_xml(text)
    return ttml.parse(root, video) if tag_name(root) == "tt" else [limsi.parse(root)]


def _parse_sub(text: str, video: ProbeVideo) -> Sequence[Transcript]:
    """MicroDVD shares its suffix with SubViewer, whose cues are those of SBV."""
    is_subviewer = not microdvd.CUE.search(text) and re.search(r"\d:\d\d[.,]\d", text)
    return [sbv.parse(text) if is_subviewer else microdvd.parse(text, video)]


def _parse_txt(text: str, video: ProbeVideo) -> Sequence[Transcript]:
    if premiere.TIMING_LINE.search(text):
        return [premiere.parse_text(text, video)]
    return [srt.parse(text) if _ARROW_CUE.search(text, 0, _HEADER_CHARACTERS) else otter.parse(text)]


@dataclass(frozen=True, slots=True)
class Format:
    """`parse` returns a transcript for each language of a file, and at least one. It is None for EBU STL, a binary."""

    suffixes: tuple[str, ...]
    parse: Parser | None
    header: re.Pattern[str] | None = None  # a match counts for more than the suffix, since people rename files


# In order of preference: formats that people write come before those of speech recognisers.
FORMATS = (
    Format((".srt",), lambda text, _: [srt.parse(text)]),
    Format((".vtt",), lambda text, _: [vtt.parse(text)], vtt.HEADER),
    Format((".ass", ".ssa"), lambda text, _: [ass.parse(text)], ass.HEADER),
    Format((".sbv",), lambda text, _: [sbv.parse(text)]),
    Format((".ttml", ".dfxp", ".itt"), _parse_xml),
    Format((".stl",), None),
    Format((".scc",), scc.parse, scc.HEADER),
    Format((".smi", ".sami"), lambda text, _: sami.parse(text), sami.HEADER),
    Format((".sub",), _parse_sub, microdvd.HEADER),
    Format((".lrc",), lambda text, _: lrc.parse(text)),
    Format((".json3", ".json"), _parse_json),
    Format((".xml",), _parse_xml),
    Format((ctm.SUFFIX,), lambda text, _: [ctm.parse(text)]),
    Format((".csv",), lambda text, video: [premiere.parse_csv(text, video)]),
    Format((".txt",), _parse_txt),
)
BY_SUFFIX = {suffix: format for format in FORMATS for suffix in format.suffixes}
SUFFIXES = frozenset(BY_SUFFIX)
# Most files with these suffixes are not transcripts, so one that cannot be read as text is not taken for a damaged one.
GENERAL_SUFFIXES = frozenset({".csv", ".txt"})


def read_transcript(path: Path, recording: str | None = None, video: ProbeVideo = no_video) -> Transcript:
    """Return the file's transcript, or the first if it has several languages. See `read_transcripts`."""
    return read_transcripts(path, recording, video)[0]


def read_transcripts(path: Path, recording: str | None = None, video: ProbeVideo = no_video) -> list[Transcript]:
    """Return a transcript for each language of the file, with its cues in time order. There is at least one.

    `recording` picks one of the recordings in a CTM file. Formats that count in frames call `video`.
    """
    suffix = path.suffix.lower()
    if recording is not None and suffix == ctm.SUFFIX:
        transcripts: Sequence[Transcript] = [ctm.parse_recording(_rows_by_recording(path), recording)]
    elif suffix == ".stl":
        transcripts = [stl.parse(_read_bytes(path), video)]
    else:
        text = _read_text(path)
        transcripts = _parser(suffix, text)(text, video)
    return [replace(one, cues=tuple(sorted(one.cues, key=lambda cue: cue.start))) for one in transcripts]


def is_something_else(path: Path) -> bool:
    """Return whether the file's content shows that it is no transcript. That of a damaged transcript does not."""
    try:
        read_transcripts(path)
    except TranscriptError as error:
        return isinstance(error, NotATranscript)
    return False


def recordings(path: Path) -> list[str]:
    """Return the names of the recordings in a CTM file, in the file's order. Other formats name none."""
    if path.suffix.lower() != ctm.SUFFIX:
        return []
    return [rows[0].recording for rows in _rows_by_recording(path).values()]


def _parser(suffix: str, text: str) -> Parser:
    by_header = (format for format in FORMATS if format.header and format.header.search(text, 0, _HEADER_CHARACTERS))
    format = next(by_header, BY_SUFFIX.get(suffix))
    if format is None or format.parse is None:
        raise TranscriptError(f"a transcript's name must end in one of {', '.join(BY_SUFFIX)}")
    return format.parse


def _read_bytes(path: Path) -> bytes:
    try:
        return read_bytes(path)
    except CrosscutError as error:
        raise TranscriptError(str(error)) from error


def _read_text(path: Path) -> str:
    if path.suffix.lower() == ".sub" and _starts_with(path, _VOBSUB):
        raise NotATranscript("VobSub subtitles, which are pictures and not text")
    is_general = path.suffix.lower() in GENERAL_SUFFIXES
    refusal = NotATranscript if is_general else TranscriptError
    try:
        text = read_text(path, _MAX_EXPORT_BYTES) if is_general else read_text(path)
    except CrosscutError as error:
        is_unreadable = isinstance(error.__cause__, OSError)
        raise (TranscriptError if is_unreadable else refusal)(str(error)) from error
    if not text.strip():
        raise refusal("the file is empty")
    return text


def _starts_with(path: Path, signature: bytes) -> bool:
    try:
        with path.open("rb") as file:
            return file.read(len(signature)) == signature
    except OSError:
        return False  # reading it as text gives the reason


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
