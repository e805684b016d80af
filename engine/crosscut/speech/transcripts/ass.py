"""SubStation Alpha and Advanced SubStation Alpha."""

import re
from collections.abc import Sequence

import pysubs2

from crosscut.base.errors import TranscriptError
from crosscut.domain.transcripts import Transcript
from crosscut.speech.transcripts.errors import quoted
from crosscut.speech.transcripts.subtitle_cues import Caption, to_cues

HEADER = re.compile(r"^\[Script Info\]", re.IGNORECASE | re.MULTILINE)

_USUAL_FIELDS = ("layer", "start", "end", "style", "name", "marginl", "marginr", "marginv", "effect", "text")
_TIME = re.compile(r"-?\d\d?:\d\d:\d\d(?:\.\d{1,3})?")
_OVERRIDE = re.compile(r"(\{[^{}]*\})")
_DRAWING = re.compile(r"\\p(\d)")


def parse(text: str) -> Transcript:
    fields: Sequence[str] = _USUAL_FIELDS
    captions: dict[Caption, int] = {}  # outlines and shadows repeat a line on several layers
    for number, line in enumerate(text.split("\n"), 1):
        kind, _, values = line.partition(":")
        kind = kind.strip().lower()
        if kind == "format":
            names = [name.strip().lower() for name in values.split(",")]
            if {"start", "end"} <= set(names) and names[-1] == "text":
                fields = names
        elif kind.startswith("dialogue"):
            captions.setdefault(_caption(values, fields, number), number)
    if not captions:
        raise TranscriptError("no cues: no line starts with 'Dialogue:'")
    return Transcript("ass", to_cues(list(captions), list(captions.values())))


def _caption(values: str, fields: Sequence[str], number: int) -> Caption:
    row = dict(zip(fields, values.split(",", len(fields) - 1), strict=False))
    if "text" not in row:
        raise TranscriptError(f"line {number}: a Dialogue line needs {len(fields)} fields")
    start, end = row["start"].strip(), row["end"].strip()
    for time in (start, end):
        if not _TIME.fullmatch(time):
            raise TranscriptError(f"line {number}: {quoted(time)} is not a time such as 0:01:23.50")
    # pysubs2 ignores the Format line, and fails or warns on styles and margins that do not matter here.
    regular = f"Dialogue: 0,{start},{end},,,0,0,0,,{_without_overrides(row['text'])}"
    (event,) = pysubs2.SSAFile.from_string(regular, "ass")
    return Caption(event.start / 1000, event.end / 1000, tuple(event.plaintext.split("\n")))


def _without_overrides(text: str) -> str:
    """pysubs2's own test for drawings is quadratic, and would lose words that share a line with one."""
    kept = []
    drawing = False
    for index, piece in enumerate(_OVERRIDE.split(text)):
        if index % 2 == 0:
            kept.append("" if drawing else piece.replace("{", "&#123;"))
        elif scales := _DRAWING.findall(piece):
            drawing = scales[-1] != "0"
    return "".join(kept)
