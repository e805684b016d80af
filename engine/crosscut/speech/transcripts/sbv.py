"""YouTube's SubViewer."""

from crosscut.domain.transcripts import Transcript
from crosscut.speech.transcripts.layout import blocks
from crosscut.speech.transcripts.vtt import read_regular


def parse(text: str) -> Transcript:
    found = blocks(text)
    regular = "".join(f"{block.start},{block.end}\n{block.text}\n\n" for block in found)
    return Transcript("sbv", read_regular(regular.replace("[br]", "<br>"), "sbv", found))
