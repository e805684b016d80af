"""Reads the transcripts and captions that Adobe Premiere Pro exports as CSV, as text and as JSON."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from crosscut.base.errors import CrosscutError, TranscriptError
from crosscut.domain.timecode import TIMECODE_PATTERN, FrameRate, Timecode, is_timecode, timecode_fields
from crosscut.domain.transcripts import Cue, Transcript, Word
from crosscut.formats.table_reading import Table, TableFormat, match_headings
from crosscut.speech.transcripts.errors import NotATranscript, quoted
from crosscut.speech.transcripts.languages import language_code
from crosscut.speech.transcripts.markup import clean_text
from crosscut.speech.transcripts.speakers import looks_like_name
from crosscut.speech.transcripts.subtitle_cues import Subtitle, to_cues
from crosscut.speech.transcripts.timecodes import ProbeVideo, from_video_start, video_rate
from crosscut.speech.transcripts.times import checked_times, read_seconds
from crosscut.speech.transcripts.word_times import cue_from_words, split_at_pauses

TIMING_LINE = re.compile(
    rf"^[ \t]*({TIMECODE_PATTERN})[ \t]*[-–—][ \t]*({TIMECODE_PATTERN})[ \t]*$", re.ASCII | re.MULTILINE
)

_TABLE = TableFormat(
    headings={
        "speaker": "speakername speaker",
        "start": "starttime",
        "end": "endtime",
        "text": "text",
        "video": "video",
    },
    needed=("start", "end", "text"),
    is_row=lambda cells: any(map(is_timecode, cells)),
    is_title=lambda line: True,
)
_HEADER = re.compile(r"^(?=.*start.?time)(?=.*end.?time).*text.*", re.IGNORECASE | re.MULTILINE)
_HEADER_CHARACTERS = 5000
_ANY_TIMECODE = re.compile(TIMECODE_PATTERN, re.ASCII)
_DAMAGED_TIMING_LINE = re.compile(rf"{TIMECODE_PATTERN}\s*(?:[-–—]|$)|.{{0,15}}[-–—]\s*{TIMECODE_PATTERN}$", re.ASCII)
_UNNAMED_SPEAKER = re.compile(r"unknown|speaker ?\d+|v\d+, ?\d+", re.IGNORECASE)  # the last is a caption's track
_USUAL_RATES = (25, 30, 50, 60, 120)


@dataclass(frozen=True, slots=True)
class _Row:
    start: str
    end: str
    lines: tuple[str, ...]
    line_number: int


def parse_csv(text: str, video: ProbeVideo) -> Transcript:
    if not _HEADER.search(text, 0, _HEADER_CHARACTERS) or not _ANY_TIMECODE.search(text):
        raise NotATranscript("a table, but without Premiere's columns Start Time, End Time and Text")
    try:
        table = Table(text, _TABLE, [])
        records = list(table.rows(match_headings(table.header, _TABLE.headings))) if table.header else []
    except CrosscutError as error:
        raise TranscriptError(str(error)) from error
    if not records or "video" in table.columns:  # a table of captions or of results names the videos
        raise NotATranscript("a table, but not one of Premiere's transcripts")
    rows = [
        _Row(cells.get("start", ""), cells.get("end", ""), tuple(cells.get("text", "").split("\n")), number)
        for number, cells in records
    ]
    return _transcript(rows, video)


def parse_text(text: str, video: ProbeVideo) -> Transcript:
    """Read blocks of a line of timecodes, perhaps the speaker's name, and the text."""
    lines = [(number, line) for number, line in enumerate(map(clean_text, text.split("\n")), 1) if line]
    timings = {}
    for index, (number, line) in enumerate(lines):
        if timing := TIMING_LINE.fullmatch(line):
            timings[index] = timing
        elif _DAMAGED_TIMING_LINE.match(line):
            raise TranscriptError(f"line {number}: cannot read the timecodes in {quoted(line)}")
    bodies = [[line for _, line in lines[index + 1 : stop]] for index, stop in pairwise([*timings, len(lines)])]
    is_named = _starts_with_names(bodies)
    rows = [
        _Row(timing[1], timing[2], tuple(_without_name(body, is_named)), lines[index][0])
        for (index, timing), body in zip(timings.items(), bodies, strict=True)
    ]
    return _transcript(rows, video)


def is_premiere_json(document: object) -> bool:
    segments = document.get("segments") if isinstance(document, dict) else None
    return isinstance(segments, list) and any(
        isinstance(segment, dict) and {"duration", "words"} <= segment.keys() and "text" not in segment
        for segment in segments
    )


def parse_json(document: Any) -> Transcript:
    """`document` must be one for which `is_premiere_json` holds."""
    cues: list[Cue] = []
    for number, segment in enumerate(document["segments"], 1):
        entries = segment.get("words") if isinstance(segment, dict) else None
        if not isinstance(entries, list):
            raise TranscriptError(f"segment {number}: its words are missing")
        words = [_word(entry, f"segment {number}") for entry in entries]
        cues += map(cue_from_words, split_at_pauses(words))
    return Transcript("premiere", tuple(cues), language_code(str(document.get("language"))))


def _word(entry: object, where: str) -> Word:
    if not isinstance(entry, dict) or not isinstance(entry.get("text"), str):
        raise TranscriptError(f"{where}: a word has no text")
    start = read_seconds(entry.get("start"), where)
    return Word(*checked_times(start, start + read_seconds(entry.get("duration"), where), where), entry["text"])


def _starts_with_names(bodies: Sequence[Sequence[str]]) -> bool:
    """Return whether the first line of every block names its speaker. An export of captions has no names."""
    firsts = [body[0] for body in bodies if body]
    if not firsts or any(len(body) == 1 and not _UNNAMED_SPEAKER.fullmatch(body[0]) for body in bodies):
        return False
    if any(map(_UNNAMED_SPEAKER.fullmatch, firsts)) or len(set(firsts)) <= len(firsts) / 2:
        return True
    if all(line.isupper() for body in bodies for line in body):  # where all is in capitals, they do not mark a name
        return False
    return all(map(looks_like_name, firsts))


def _without_name(body: Sequence[str], is_named: bool) -> Sequence[str]:
    return body[1:] if body and (is_named or _UNNAMED_SPEAKER.fullmatch(body[0])) else body


def _transcript(rows: Sequence[_Row], video: ProbeVideo) -> Transcript:
    for row in rows:
        for label in (row.start, row.end):
            if not is_timecode(label):
                raise TranscriptError(f"line {row.line_number}: {quoted(label)} is not a timecode such as 00:01:23:12")
    probe = video()
    rate = _rate([label for row in rows for label in (row.start, row.end)], video_rate(probe))

    def seconds(label: str) -> float:
        return Timecode.of(*timecode_fields(label), rate).seconds

    subtitles = [Subtitle(seconds(row.start), seconds(row.end), row.lines, row.line_number) for row in rows]
    return Transcript("premiere", to_cues(from_video_start(subtitles, rate, probe)))


def _rate(labels: Sequence[str], of_video: FrameRate | None) -> FrameRate:
    """Return the video's rate if the timecodes can be at that rate, and otherwise the lowest usual one that fits."""
    drop_frame = any(";" in label for label in labels)
    highest = max((timecode_fields(label)[3] for label in labels), default=0)
    if of_video and highest < of_video.nominal and (not drop_frame or of_video.nominal % 30 == 0):
        return FrameRate.of(of_video.exact, drop_frame)
    fitting = (rate for rate in _USUAL_RATES if highest < rate and (not drop_frame or rate % 30 == 0))
    return FrameRate.of(next(fitting, 1000), drop_frame)
