"""Stores each video's permanent name, and the content hashes by which its files are recognised."""

import os
import re
import unicodedata
from itertools import count

from crosscut.store.database import Database


def plain_name(stem: str) -> str:
    """Makes a video name that is one column in a run file and safe in a terminal.

    White space becomes `_`, and unprintable characters are percent-encoded.
    """
    spaced = re.sub(r"\s+", "_", unicodedata.normalize("NFC", stem).strip())
    name = "".join(c if c.isprintable() else "".join(f"%{byte:02X}" for byte in os.fsencode(c)) for c in spaced)
    return name or "_"


class Identities:
    def __init__(self, database: Database) -> None:
        self._database = database

    def by_content(self) -> dict[str, str]:
        """Maps each known content hash to its video's name."""
        return dict(self._database.rows("SELECT content, video FROM contents"))

    def names(self) -> set[str]:
        return {name for (name,) in self._database.rows("SELECT name FROM videos")}

    def duration(self, name: str) -> float | None:
        duration: float | None = self._database.value("SELECT duration FROM videos WHERE name = ?", name)
        return duration

    def removed(self) -> set[str]:
        return {name for (name,) in self._database.rows("SELECT name FROM videos WHERE removed")}

    def set_removed(self, name: str, removed: bool) -> None:
        self._database.rows("UPDATE videos SET removed = ? WHERE name = ?", removed, name)

    def free_name(self, stem: str) -> str:
        """Returns an unused name for a new video: `talk`, or else `talk~2` and so on.

        A name that is known only from imported anchors or judgments counts as unused, since this is its media arriving.
        """
        name = plain_name(stem)
        candidates = (name if number == 1 else f"{name}~{number}" for number in count(1))
        taken = "SELECT 1 FROM contents WHERE video = ?"
        return next(candidate for candidate in candidates if not self._database.value(taken, candidate))

    def register(self, name: str, content: str | None, duration: float | None) -> None:
        """Records a video, and a content hash of it. A `duration` of None keeps the stored one."""
        with self._database.transaction():
            self._database.rows(
                """INSERT INTO videos (name, duration) VALUES (?, ?)
                   ON CONFLICT DO UPDATE SET duration = coalesce(excluded.duration, duration)""",
                name,
                duration,
            )
            if content:
                self._database.rows("INSERT OR IGNORE INTO contents VALUES (?, ?)", content, name)
