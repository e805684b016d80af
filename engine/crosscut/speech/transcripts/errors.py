"""The error for a file that is not a transcript, and a helper for the messages of all the parsers."""

from crosscut.base.errors import TranscriptError


class NotATranscript(TranscriptError):
    """The file has a transcript's suffix but holds something else, so a caller can skip it."""


def quoted(value: object) -> str:
    """Return a value from the file in quotes, short and safe enough for a one-line message."""
    text = str(value).strip()
    return repr(text if len(text) <= 60 else text[:57] + "...")
