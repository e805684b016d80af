"""Finds transcript files and reads them as timed speech. docs/transcript-formats.md describes what is read.

`finding` says which files belong to a video, and `reading` chooses the module that parses each: `srt`, `vtt`, `sbv`,
`ass`, `whisper`, `limsi` or `ctm`.
"""

from crosscut.speech.transcripts.errors import NotATranscript
from crosscut.speech.transcripts.reading import SUFFIXES, read_transcript, recordings

__all__ = ["SUFFIXES", "NotATranscript", "read_transcript", "recordings"]
