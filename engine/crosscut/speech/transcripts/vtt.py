"""WebVTT."""

import re
from collections.abc import Sequence

import webvtt

from crosscut.domain.transcripts import Cue, Transcript
from crosscut.speech.transcripts.languages import language_code
from crosscut.speech.transcripts.layout import Block, blocks
from crosscut.speech.transcripts.subtitle_cues import Caption, to_cues

HEADER = re.compile(r"\A\s*(?i:WEBVTT)|^WEBVTT$", re.MULTILINE)
_LANGUAGE = re.compile(r"(?:^|; ?)lang(?:uage)? ?: ?([\w-]+)", re.IGNORECASE | re.MULTILINE)


def parse(text: str) -> Transcript:
    found = blocks(text, vtt=True)
    header = "\n".join(line.strip() for line in text.split("\n", found[0].line - 1)[:-1])
    declared = _LANGUAGE.search(header)
    regular = "".join(f"\n{block.start} --> {block.end}\n{block.text}\n" for block in found)
    cues = read_regular("WEBVTT\n" + regular, "vtt", found)
    return Transcript("vtt", cues, language_code(declared[1]) if declared else None)


def read_regular(text: str, format: str, found: Sequence[Block]) -> tuple[Cue, ...]:
    """Reads `found`, written out as `text` in one of webvtt-py's formats."""
    captions = [
        Caption(
            caption.start_time.in_milliseconds() / 1000,
            caption.end_time.in_milliseconds() / 1000,
            caption.lines,
        )
        for caption in webvtt.from_buffer(text.split("\n"), format=format).captions
    ]
    return to_cues(captions, [block.line for block in found])
