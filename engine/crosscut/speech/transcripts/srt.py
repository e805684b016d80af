"""SubRip."""

import pysubs2
from pysubs2.time import TIMESTAMP

from crosscut.domain.transcripts import Transcript
from crosscut.speech.transcripts.layout import blocks
from crosscut.speech.transcripts.subtitle_cues import Caption, to_cues


def parse(text: str) -> Transcript:
    found = blocks(text)
    # pysubs2 takes a cue's last line for the next cue's number if it can, so each is given one.
    regular = "".join(f"{block.start} --> {block.end}\n{_hide_times(block.text)}\n\n0\n" for block in found)
    events = pysubs2.SSAFile.from_string(regular, "srt", keep_html_tags=True)
    captions = [Caption(event.start / 1000, event.end / 1000, event.text.split(r"\N")) for event in events]
    return Transcript("srt", to_cues(captions, [block.line for block in found]))


def _hide_times(text: str) -> str:
    """pysubs2 starts a cue at any line that mentions two times."""
    return TIMESTAMP.sub(lambda time: time[0].replace(":", "&#58;"), text)
