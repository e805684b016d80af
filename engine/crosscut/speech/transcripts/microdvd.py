"""Reads MicroDVD subtitles (.sub), in which each line is `{first frame}{last frame}text`."""

import re

import pysubs2

from crosscut.base.errors import TranscriptError
from crosscut.domain.timecode import FrameRate
from crosscut.domain.transcripts import Transcript
from crosscut.speech.transcripts.errors import quoted
from crosscut.speech.transcripts.subtitle_cues import Subtitle, to_cues
from crosscut.speech.transcripts.timecodes import ProbeVideo, video_rate
from crosscut.speech.transcripts.times import open_end

HEADER = re.compile(r"\A\s*\{\d+\}\{\d*\}")
CUE = re.compile(r"^[ \t]*\{ *(\d{1,9}) *\} *\{ *(\d{0,9}) *\}(.*)", re.ASCII | re.MULTILINE)

_DAMAGED_CUE = re.compile(r"^\s*(?:\{ *-?\d|\{[^{}]*\}\{ *\d)|\d\}\{\d")
_RATE = re.compile(r"\s*([1-9]\d{0,2}(?:[.,]\d{1,9})?)\s*(?:fps\s*)?", re.ASCII | re.IGNORECASE)
_MAX_LINE_CHARACTERS = 2000


def parse(text: str, video: ProbeVideo) -> Transcript:
    cues = _cue_lines(text)
    rate = _stated_rate(cues[0][1])
    if rate:
        del cues[0]
    rate = rate or video_rate(video())
    if rate is None:
        raise TranscriptError(
            "its times are in frames, and neither it nor a video gives the frame rate: "
            "add a first line such as {1}{1}25.000"
        )
    frame = rate.seconds / rate.frames
    starts = [int(cue[1]) * frame for _, cue in cues]
    subtitles = []
    for (number, cue), start, next_start in zip(cues, starts, [*starts[1:], None], strict=False):
        lines = _plain_lines(cue[3])
        end = int(cue[2]) * frame if cue[2] else open_end(start, " ".join(lines), next_start)
        subtitles.append(Subtitle(start, end, lines, number))
    return Transcript("microdvd", to_cues(subtitles))


def _cue_lines(text: str) -> list[tuple[int, re.Match[str]]]:
    """Return each cue with its line's number. pysubs2 would pass over a damaged one, or one with no end, in silence."""
    cues = []
    for number, line in enumerate(text.split("\n"), 1):
        if len(line) > _MAX_LINE_CHARACTERS:
            raise TranscriptError(f"line {number}: longer than the limit of {_MAX_LINE_CHARACTERS:,} characters")
        if cue := CUE.match(line):
            cues.append((number, cue))
        elif _DAMAGED_CUE.search(line):
            raise TranscriptError(f"line {number}: cannot read the frame numbers in {quoted(line)}")
    if not cues:
        raise TranscriptError("no cues: no line starts with frame numbers such as {25}{75}")
    return cues


def _stated_rate(cue: re.Match[str]) -> FrameRate | None:
    """By custom, a first cue that lasts no time at all gives the frame rate."""
    number = _RATE.fullmatch(cue[3])
    if number is None or int(cue[1]) > 1 or int(cue[2] or 0) > 1:
        return None
    return FrameRate.of(float(number[1].replace(",", ".")))


def _plain_lines(text: str) -> tuple[str, ...]:
    """Return a cue's lines without their control codes. A slash at the start of one asks for italics."""
    event = pysubs2.SSAEvent(text=text.replace("|", r"\N"))
    return tuple(line.strip().removeprefix("/") for line in event.plaintext.split("\n"))
