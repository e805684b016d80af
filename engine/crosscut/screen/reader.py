"""Reads the text on screen in a child process, so that a crash costs only that, and its libraries print nothing."""

from base64 import b64decode
from pathlib import Path

from pydantic import TypeAdapter

from crosscut.domain.screen_text import ScreenText
from crosscut.media.decoder import MediaProcess, OnProgress

Reading = tuple[ScreenText, dict[int, bytes]]  # the lines, and their pictures as WebP files by number

_REPLY = TypeAdapter(tuple[ScreenText, dict[int, str]])


class ScreenReader(MediaProcess):
    worker, role = "crosscut.screen.worker", "the reader of text on screen"

    def read(self, path: Path, start: float, end: float, on_progress: OnProgress | None = None) -> Reading:
        text, pictures = _REPLY.validate_python(self._request("read", path, on_progress, start=start, end=end))
        return text, {number: b64decode(data) for number, data in pictures.items()}
