"""Reads LRC lyrics (.lrc), in which each line starts with the times at which it is sung, as in `[01:02.50]`.

FFmpeg's reader is not used, because it leaves word times in the text and mixes a translation with its original.
"""

import re
from collections import defaultdict
from collections.abc import Iterator

from crosscut.base.errors import TranscriptError
from crosscut.domain.transcripts import Transcript
from crosscut.speech.transcripts.errors import quoted
from crosscut.speech.transcripts.languages import language_code
from crosscut.speech.transcripts.markup import clean_text, plain_text, word_time_tag
from crosscut.speech.transcripts.subtitle_cues import Subtitle, to_cues
from crosscut.speech.transcripts.times import clock_seconds, open_end

# Three numbers are minutes, seconds and hundredths, unless a fraction follows them.
_TIME = r"(?:(\d{1,2}):(?=\d+:\d+[.,]))?(\d{1,4}):([0-5]?\d)(?:[.,:](\d{1,6}))?"
_LINE_TIME = re.compile(rf"\s*\[ ?{_TIME} ?\]", re.ASCII)
_WORD_TIME = re.compile(rf"[<\[]{_TIME}[>\]]", re.ASCII)
_TAG = re.compile(r"\[([a-zA-Z#]+):(.*)\]")
_DAMAGED_TIME = re.compile(r"\[-?\w{1,4}:\w\w[.:\]]|\d+:\d\d[.:]\d+\]")
_OFFSET = re.compile(r"[+-]?\d{1,9}", re.ASCII)
_MAX_REPEATS = 100  # of one line

_Line = tuple[int, str, float]  # its number, its text, and what to add to its word times


def parse(text: str) -> list[Transcript]:
    """Return the lyrics, and also their translation if most times have a second line."""
    tags = {tag[1].lower(): tag[2].strip() for line in text.split("\n") if (tag := _TAG.fullmatch(line.strip()))}
    offset = tags.get("offset") or "0"
    if not _OFFSET.fullmatch(offset):
        raise TranscriptError(f"the offset {quoted(offset)} is not a number of milliseconds")
    by_time = _lines_by_time(text, -int(offset) / 1000)  # a positive offset shows the lines sooner
    if not by_time:
        raise TranscriptError("no cues: no line starts with a time such as [01:23.50]")
    language = language_code(tags.get("la") or tags.get("lang") or tags.get("language"))
    sung = [lines for lines in by_time.values() if lines]
    if len(sung) < 2 or sum(len(lines) > 1 for lines in sung) <= len(sung) / 2:
        return [Transcript("lrc", to_cues(list(_subtitles(by_time))), language)]
    original = {time: lines[:1] for time, lines in by_time.items()}
    translation = {time: lines[1:2] for time, lines in by_time.items()}
    return [
        Transcript("lrc", to_cues(list(_subtitles(original))), language),
        Transcript("lrc", to_cues(list(_subtitles(translation)))),
    ]


def _lines_by_time(text: str, shift: float) -> dict[float, list[_Line]]:
    """A time with no text ends the line before it, and so has an empty list."""
    by_time: dict[float, list[_Line]] = defaultdict(list)
    times: list[float] = []
    for number, line in enumerate(text.split("\n"), 1):
        line = clean_text(line)
        found, position = [], 0
        while time := _LINE_TIME.match(line, position):
            found.append(clock_seconds(*time.groups("")))
            position = time.end()
        if len(found) > _MAX_REPEATS:
            raise TranscriptError(f"line {number}: it has more times than the limit of {_MAX_REPEATS}")
        if not found and (not line or _TAG.fullmatch(line)):
            continue
        if not found and (_DAMAGED_TIME.match(line) or _LINE_TIME.search(line)):
            raise TranscriptError(f"line {number}: cannot read the time in {quoted(line)}")
        times = found or times[:1]  # a line without a time continues the one above it
        words = line[position:].strip()
        for start in times:
            by_time[start + shift] += [(number, words, start - times[0] + shift)] if words else []
    return by_time


def _subtitles(by_time: dict[float, list[_Line]]) -> Iterator[Subtitle]:
    starts = sorted(by_time)
    for start, next_start in zip(starts, [*starts[1:], None], strict=True):
        if lines := by_time[start]:
            texts = tuple(_with_word_times(text, shift) for _, text, shift in lines)
            yield Subtitle(start, open_end(start, plain_text(" ".join(texts)), next_start), texts, lines[0][0])


def _with_word_times(text: str, shift: float) -> str:
    return _WORD_TIME.sub(lambda time: word_time_tag(clock_seconds(*time.groups("")) + shift), text)
