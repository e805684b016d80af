"""What the readers raise."""

from crosscut.base.errors import TranscriptError


class NotATranscript(TranscriptError):
    """Well-formed JSON or XML that is about something else, so callers can pass over it."""


def quoted(value: object) -> str:
    """A piece of the file, short and safe enough for a one-line message."""
    text = str(value).strip()
    return repr(text if len(text) <= 60 else text[:57] + "...")
