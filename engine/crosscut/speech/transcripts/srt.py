"""Reads SubRip (.srt) subtitles."""

from crosscut.domain.transcripts import Transcript
from crosscut.speech.transcripts.blocks import read_blocks
from crosscut.speech.transcripts.subtitle_cues import to_cues


def parse(text: str) -> Transcript:
    # A file that was converted from ASS may still have that format's line break.
    return Transcript("srt", to_cues([subtitle.replace_text(r"\N", "\n") for subtitle in read_blocks(text)]))
