"""Reads Scenarist closed captions (.scc), in which each line has a timecode and some CEA-608 data in hexadecimal."""

import re
from collections.abc import Iterator

from crosscut.base.errors import TranscriptError
from crosscut.domain.media import CaptionPair
from crosscut.domain.timecode import FrameRate, Timecode
from crosscut.domain.transcripts import Transcript
from crosscut.speech.transcripts.cea608 import read_channels
from crosscut.speech.transcripts.errors import quoted
from crosscut.speech.transcripts.subtitle_cues import to_cues
from crosscut.speech.transcripts.timecodes import ProbeVideo, from_video_start

HEADER = re.compile(r"\A\s*Scenarist_SCC", re.IGNORECASE)

_TIMECODE = re.compile(r"(\d\d?)[:;](\d\d)[:;](\d\d)([:;.,])(\d\d)", re.ASCII)
_PAIR = re.compile(r"[0-9a-fA-F]{4}")
_LOOKS_LIKE_DATA = re.compile(r"\d[:;]\d\d[:;]|\b9[14][0-9a-fA-F]{2} [0-9a-fA-F]{4}\b")

_Line = tuple[re.Match[str], list[int]]  # its timecode and its pairs of bytes


def parse(text: str, video: ProbeVideo) -> list[Transcript]:
    """Return a transcript for each of the file's two channels that is in use."""
    lines = list(_lines(text))
    if not lines:
        raise TranscriptError("no cues: no line has a timecode followed by caption data")
    rate = FrameRate(30000, 1001, drop_frame=any(timecode[4] != ":" for timecode, _ in lines))
    channels = read_channels(pair for line in lines for pair in _pairs(line, rate))
    transcripts = [
        Transcript("scc", to_cues(from_video_start(subtitles, rate, video()), "caption"))
        for subtitles in channels.values()
    ]
    return transcripts or [Transcript("scc", ())]


def _lines(text: str) -> Iterator[_Line]:
    for number, line in enumerate(text.split("\n"), 1):
        first, *words = line.strip("\x1a").split() or [""]
        timecode = _TIMECODE.fullmatch(first)
        if timecode is None:
            if _LOOKS_LIKE_DATA.search(line) and (words or first[0].isdigit()) and not first.isalpha():
                raise TranscriptError(f"line {number}: {quoted(first)} is not a timecode such as 01:00:02;15")
            continue
        for word in words:
            if not _PAIR.fullmatch(word):
                raise TranscriptError(f"line {number}: {quoted(word)} is not four hexadecimal digits")
        yield timecode, [int(word, 16) for word in words]


def _pairs(line: _Line, rate: FrameRate) -> Iterator[CaptionPair]:
    """One pair of bytes is sent with each frame, starting at the line's timecode."""
    timecode, values = line
    hours, minutes, seconds, frames = map(int, timecode.group(1, 2, 3, 5))
    first = Timecode.of(hours, minutes, seconds, frames, rate).frames
    for frame, value in enumerate(values, first):
        yield frame * rate.seconds / rate.frames, 1, value
