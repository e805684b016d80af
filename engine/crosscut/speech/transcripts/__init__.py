"""Finds transcript files and reads them as timed speech. docs/transcript-formats.md describes what is read.

`finding` says which files belong to a video, and `reading` has the table of formats, with the module that parses each.
"""

from crosscut.speech.transcripts.errors import NotATranscript
from crosscut.speech.transcripts.reading import SUFFIXES, read_transcript, read_transcripts, recordings

__all__ = ["SUFFIXES", "NotATranscript", "read_transcript", "read_transcripts", "recordings"]
