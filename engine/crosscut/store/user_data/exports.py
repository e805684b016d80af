"""Remembers the transcripts that were exported, so that an ingest does not take one for its video's own."""

import hashlib
from pathlib import Path

from crosscut.base import serial
from crosscut.base.limits import MAX_TEXT_BYTES
from crosscut.store.user_data import UserData


class ExportedTranscripts:
    """A file is known by its checksum. So it can be moved, and once it is edited it is somebody's own work."""

    def __init__(self, user_data: UserData) -> None:
        self._database, self._shelf = user_data.database, user_data.exports

    def add(self, video: str, data: bytes) -> None:
        with self._database.transaction():
            checksums = {*self._checksums(video), hashlib.sha256(data).hexdigest()}
            self._shelf.put(video, serial.dump(sorted(checksums)).decode())

    def has(self, video: str, path: Path) -> bool:
        """Tells whether a file is an export of this video's transcript, unchanged."""
        try:
            if not (checksums := self._checksums(video)) or not path.is_file() or path.stat().st_size > MAX_TEXT_BYTES:
                return False
            return hashlib.sha256(path.read_bytes()).hexdigest() in checksums
        except OSError:
            return False

    def _checksums(self, video: str) -> list[str]:
        return serial.load(list[str], self._shelf.get(video) or "[]")
