"""Reads the cues of SRT, VTT and SBV files. Each is an optional identifier, a timing line and some lines of text.

Cues are found by their timing lines, because real files often have missing or extra blank lines. That is also why no
library is used: on such files webvtt-py drops text, and pysubs2 drops or keeps the wrong numbers.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from crosscut.base.errors import TranscriptError
from crosscut.speech.transcripts.errors import quoted
from crosscut.speech.transcripts.subtitle_cues import Subtitle
from crosscut.speech.transcripts.timing_lines import read_timing

_CUE_NUMBER = re.compile(r"\d{1,9}|[0-9a-f]{8}-[0-9a-f-]{27}(?:/?[\d-]+)?", re.ASCII)  # or Teams' UUID
_COMMENT_BLOCK = re.compile(r"NOTE(?:\s|$)|(?:STYLE|REGION)$|WEBVTT")  # opens a VTT block that is not a cue


@dataclass(frozen=True, slots=True)
class _Line:
    number: int
    text: str
    after_blank: bool


def read_blocks(text: str, *, vtt: bool = False) -> list[Subtitle]:
    """Return one subtitle for each timing line. With `vtt`, comments are skipped and an identifier may be any text."""
    lines = _non_blank_lines(text)
    timings = {index: timing for index, line in enumerate(lines) if (timing := read_timing(line.text, line.number))}
    if not timings:
        raise TranscriptError("no cues: no line has times such as 00:00:01.000 --> 00:00:02.500")
    identifier = _first_identifier(lines[: min(timings)], vtt)
    subtitles = []
    for index, stop in pairwise([*timings, len(lines)]):
        timing, body = timings[index], lines[index + 1 : stop]
        next_timing_line = lines[stop] if stop < len(lines) else None
        next_identifier = None
        if body and _is_identifier(body[-1], next_timing_line, identifier, vtt):
            next_identifier = body.pop().text
        _refuse_cue_without_times(body, identifier)
        cue_text = "\n".join([timing.text, *_without_comments(body, vtt)]).strip()
        # An arrow in the text is escaped, so that its ">" is not taken for the end of a tag.
        cue_lines = cue_text.replace("-->", "--&gt;").split("\n")
        subtitles.append(Subtitle(timing.start, timing.end, tuple(cue_lines), lines[index].number))
        identifier = next_identifier
    return subtitles


def _non_blank_lines(text: str) -> list[_Line]:
    numbered = []
    for number, line in enumerate(text.split("\n"), 1):
        if stripped := line.strip(" \t\x1a\0").strip():  # old files end with Ctrl-Z, or are padded with zeros
            numbered.append((number, stripped))
    steps = [after - before for (before, _), (after, _) in pairwise(numbered)]
    spacing = min(steps, default=1)  # in a double-spaced file, one blank line does not separate cues
    return [_Line(number, line, step > spacing) for (number, line), step in zip(numbered, [0, *steps], strict=False)]


def _first_identifier(head: Sequence[_Line], vtt: bool) -> str | None:
    """Return the first cue's identifier, if it has one. `head` is the lines above the first timing line."""
    if not head:
        return None
    last = head[-1]
    if last.text == "2":  # cue 1 may be above it, with its timing line lost
        _refuse_cue_without_times([_Line(line.number, line.text, True) for line in head[:-1]], "0")
    is_vtt_identifier = vtt and last.after_blank and not _COMMENT_BLOCK.match(last.text)
    return last.text if is_vtt_identifier or _CUE_NUMBER.fullmatch(last.text) else None


def _is_identifier(line: _Line, timing: _Line | None, previous_identifier: str | None, vtt: bool) -> bool:
    """Return whether `line` is the identifier of the next cue, and not the end of the previous cue's text.

    `timing` is the timing line that follows it, or None at the end of the file.
    """
    if timing is None:
        return line.after_blank and _is_next_number(line.text, previous_identifier)
    is_cue_number = bool(_CUE_NUMBER.fullmatch(line.text))
    if line.after_blank and not timing.after_blank:
        return is_cue_number or (vtt and not _COMMENT_BLOCK.match(line.text))
    if previous_identifier is None or (timing.after_blank and not line.after_blank):
        return False
    if _CUE_NUMBER.fullmatch(previous_identifier):
        return is_cue_number
    if not line.after_blank:
        raise TranscriptError(
            f"line {line.number}: {quoted(line.text)} may be speech or the next cue's name: "
            "put a blank line between the cues"
        )
    return False


def _is_next_number(text: str, identifier: str | None) -> bool:
    if identifier is None or not identifier.isdecimal() or len(identifier) >= 10:
        return False
    return text == str(int(identifier) + 1)


def _refuse_cue_without_times(body: Sequence[_Line], identifier: str | None) -> None:
    """Raise if a cue's text holds the next cue's number, which means that a timing line is missing."""
    for line in body[:-1]:
        if line.after_blank and _is_next_number(line.text, identifier):
            raise TranscriptError(f"line {line.number}: cue {line.text} is not followed by its times")


def _without_comments(body: Sequence[_Line], vtt: bool) -> Iterator[str]:
    in_comment = False
    for line in body:
        if line.after_blank:
            in_comment = vtt and bool(_COMMENT_BLOCK.match(line.text))
        if not in_comment:
            yield line.text
