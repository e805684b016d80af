"""Reads SubStation Alpha (.ssa) and Advanced SubStation Alpha (.ass) subtitles.

pysubs2 is not used, because it ignores the Format line, fails on styles that do not matter here, and loses words that
share a line with a drawing.
"""

import re
from collections.abc import Sequence

from crosscut.base.errors import TranscriptError
from crosscut.domain.transcripts import Transcript
from crosscut.speech.transcripts.errors import quoted
from crosscut.speech.transcripts.subtitle_cues import Subtitle, to_cues
from crosscut.speech.transcripts.times import clock_seconds

HEADER = re.compile(r"^\[Script Info\]", re.IGNORECASE | re.MULTILINE)

_DEFAULT_FIELDS = ("layer", "start", "end", "style", "name", "marginl", "marginr", "marginv", "effect", "text")
_TIME = re.compile(r"(-?)(\d\d?):(\d\d):(\d\d)(?:\.(\d{1,3}))?")
_OVERRIDE = re.compile(r"(\{[^{}]*\})")
_DRAWING_MODE = re.compile(r"\\p(\d)")  # \p0 ends a drawing, and any other digit starts one
_LINE_BREAK = re.compile(r"\\[nN]")


def parse(text: str) -> Transcript:
    fields: Sequence[str] = _DEFAULT_FIELDS
    subtitles = []
    for number, line in enumerate(text.split("\n"), 1):
        kind, _, values = line.partition(":")
        kind = kind.strip().lower()
        if kind == "format":
            names = [name.strip().lower() for name in values.split(",")]
            if {"start", "end"} <= set(names) and names[-1] == "text":
                fields = names
        elif kind.startswith("dialogue"):
            subtitles.append(_read_dialogue(values, fields, number))
    if not subtitles:
        raise TranscriptError("no cues: no line starts with 'Dialogue:'")
    # Outlines and shadows are made by repeating a line on several layers, so only its first copy is kept.
    return Transcript("ass", to_cues(list(dict.fromkeys(subtitles))))


def _read_dialogue(values: str, fields: Sequence[str], number: int) -> Subtitle:
    row = dict(zip(fields, values.split(",", len(fields) - 1), strict=False))
    if "text" not in row:
        raise TranscriptError(f"line {number}: a Dialogue line needs {len(fields)} fields")
    start, end = _read_time(row["start"].strip(), number), _read_time(row["end"].strip(), number)
    text = _without_overrides(row["text"]).rstrip().replace(r"\h", " ")
    return Subtitle(start, end, tuple(_LINE_BREAK.split(text)), number)


def _read_time(text: str, number: int) -> float:
    match = _TIME.fullmatch(text)
    if match is None:
        raise TranscriptError(f"line {number}: {quoted(text)} is not a time such as 0:01:23.50")
    minus, *parts = match.groups("")
    seconds = clock_seconds(*parts)
    return -seconds if minus else seconds


def _without_overrides(text: str) -> str:
    """Remove the tags in braces, and the coordinates of any vector drawing between them."""
    kept = []
    in_drawing = False
    for index, piece in enumerate(_OVERRIDE.split(text)):
        is_override = index % 2 == 1
        if is_override:
            if modes := _DRAWING_MODE.findall(piece):
                in_drawing = modes[-1] != "0"
        elif not in_drawing:
            # A brace that is left over is text. Escaping it stops `plain_text` from taking it for a tag.
            kept.append(piece.replace("{", "&#123;"))
    return "".join(kept)
