"""Reads WebVTT (.vtt) subtitles."""

import re

from crosscut.domain.transcripts import Transcript
from crosscut.speech.transcripts.blocks import read_blocks
from crosscut.speech.transcripts.languages import language_code
from crosscut.speech.transcripts.subtitle_cues import to_cues

HEADER = re.compile(r"\A\s*(?i:WEBVTT)|^WEBVTT$", re.MULTILINE)
_LANGUAGE = re.compile(r"(?:^|; ?)lang(?:uage)? ?: ?([\w-]+)", re.IGNORECASE | re.MULTILINE)


def parse(text: str) -> Transcript:
    subtitles = read_blocks(text, vtt=True)
    lines_before_cues = text.split("\n", subtitles[0].line_number - 1)[:-1]
    declared = _LANGUAGE.search("\n".join(line.strip() for line in lines_before_cues))
    return Transcript("vtt", to_cues(subtitles), language_code(declared[1]) if declared else None)
