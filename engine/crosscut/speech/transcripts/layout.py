"""Puts SRT, VTT and SBV text into regular blocks.

Where blank lines are missing or extra, webvtt-py drops text and pysubs2 drops or keeps the wrong numbers.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from crosscut.base.errors import TranscriptError
from crosscut.speech.transcripts.errors import quoted
from crosscut.speech.transcripts.timings import read_timing

_COUNTER = re.compile(r"\d{1,9}|[0-9a-f]{8}-[0-9a-f-]{27}(?:/?[\d-]+)?", re.ASCII)  # or a Teams id
_ASIDE = re.compile(r"NOTE(?:\s|$)|(?:STYLE|REGION)$|WEBVTT")


@dataclass(frozen=True, slots=True)
class Block:
    line: int
    start: str
    end: str
    text: str  # never empty, since webvtt-py skips an empty SBV cue


@dataclass(frozen=True, slots=True)
class _Line:
    number: int
    text: str
    after_blank: bool


def blocks(text: str, *, vtt: bool = False) -> list[Block]:
    """Only VTT has comments, and names for cues that are not numbers."""
    lines = _lines(text)
    timed = [(index, timing) for index, line in enumerate(lines) if (timing := read_timing(line.text, line.number))]
    if not timed:
        raise TranscriptError("no cues: no line has times such as 00:00:01.000 --> 00:00:02.500")
    name = _first_name(lines[: timed[0][0]], vtt)
    result = []
    for (index, timing), stop in zip(timed, [*(index for index, _ in timed[1:]), len(lines)], strict=True):
        body = lines[index + 1 : stop]
        next_name = None
        if body and _is_name(body[-1], lines[stop] if stop < len(lines) else None, name, vtt):
            next_name = body.pop().text
        _check_no_cue_hides(body, name)
        said = "\n".join([timing.text, *_without_asides(body, vtt)]).strip().replace("-->", "--&gt;")
        result.append(Block(lines[index].number, timing.start, timing.end, said or "&nbsp;"))
        name = next_name
    return result


def _lines(text: str) -> list[_Line]:
    filled = [
        (number, bare) for number, line in enumerate(text.split("\n"), 1) if (bare := line.strip(" \t\x1a\0").strip())
    ]
    steps = [after - before for (before, _), (after, _) in pairwise(filled)]
    spacing = min(steps, default=1)  # in a double-spaced file, one blank line means nothing
    return [_Line(number, line, step > spacing) for (number, line), step in zip(filled, [0, *steps], strict=False)]


def _first_name(head: Sequence[_Line], vtt: bool) -> str | None:
    if not head:
        return None
    last = head[-1]
    if last.text == "2":
        _check_no_cue_hides([_Line(line.number, line.text, True) for line in head[:-1]], "0")
    named = vtt and last.after_blank and not _ASIDE.match(last.text)
    return last.text if named or _COUNTER.fullmatch(last.text) else None


def _is_name(line: _Line, timing: _Line | None, name_before: str | None, vtt: bool) -> bool:
    """Whether the last line before `timing` names that cue, rather than ending the cue before."""
    if timing is None:
        return line.after_blank and _follows(line.text, name_before)
    counter = bool(_COUNTER.fullmatch(line.text))
    if line.after_blank and not timing.after_blank:
        return counter or (vtt and not _ASIDE.match(line.text))
    if name_before is None or (timing.after_blank and not line.after_blank):
        return False
    if _COUNTER.fullmatch(name_before):
        return counter
    if not line.after_blank:
        raise TranscriptError(
            f"line {line.number}: {quoted(line.text)} may be speech or the next cue's name: "
            "put a blank line between the cues"
        )
    return False


def _follows(text: str, name: str | None) -> bool:
    return name is not None and name.isdecimal() and len(name) < 10 and text == str(int(name) + 1)


def _check_no_cue_hides(body: Sequence[_Line], name: str | None) -> None:
    for line in body[:-1]:
        if line.after_blank and _follows(line.text, name):
            raise TranscriptError(f"line {line.number}: cue {line.text} is not followed by its times")


def _without_asides(body: Sequence[_Line], vtt: bool) -> Iterator[str]:
    aside = False
    for line in body:
        if line.after_blank:
            aside = vtt and bool(_ASIDE.match(line.text))
        if not aside:
            yield line.text
