"""Reads YouTube's SubViewer (.sbv) subtitles."""

from crosscut.domain.transcripts import Transcript
from crosscut.speech.transcripts.blocks import read_blocks
from crosscut.speech.transcripts.subtitle_cues import to_cues


def parse(text: str) -> Transcript:
    return Transcript("sbv", to_cues([subtitle.replace_text("[br]", "<br>") for subtitle in read_blocks(text)]))
