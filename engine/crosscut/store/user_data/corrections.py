"""Stores the corrections of said words, with one row for each video that a correction concerns."""

from collections import defaultdict
from collections.abc import Iterable

from crosscut.base import serial
from crosscut.base.errors import CrosscutError
from crosscut.domain.corrections import Correction, Place
from crosscut.formats.backup import Row
from crosscut.store.database import Database


def correction_row(one: Correction) -> Row:
    return one.video, one.id, one.time, one.old, one.new, int(one.whole_video), serial.dump(one.places).decode()


def correction_of(row: Row) -> Correction:
    video, id, time, old, new, whole_video, places = row
    return Correction(video, id, time, old, new, bool(whole_video), serial.load(tuple[Place, ...], places))


def check_correction(row: Row) -> None:
    """Refuses a row from a backup that could not be applied."""
    try:
        one = correction_of(row)
    except ValueError as error:
        raise CrosscutError(f"the correction {row[1]!r} has places that are not valid") from error
    if not (one.old.strip() and one.places and 0 <= one.time < 2**60) or (one.new and not one.new.strip()):
        raise CrosscutError(f"the correction {one.id!r} has no words, no places or an impossible time")


def digest_of(ids: Iterable[str]) -> str:
    """Identifies a video's corrections. A correction is never edited, so their ids are enough."""
    return serial.key(sorted(ids))


class StoredCorrections:
    def __init__(self, database: Database) -> None:
        self._database = database

    def all(self) -> list[Correction]:
        """Returns every correction, oldest first."""
        return list(map(correction_of, self._database.rows("SELECT * FROM corrections ORDER BY time, id, video")))

    def of(self, video: str) -> tuple[Correction, ...]:
        """Returns one video's corrections, in the order in which they are applied."""
        rows = self._database.rows("SELECT * FROM corrections WHERE video = ? ORDER BY time, id", video)
        return tuple(map(correction_of, rows))

    def digests(self) -> dict[str, str]:
        """Returns a digest of the corrections of each video that has any."""
        ids = defaultdict(list)
        for video, id in self._database.rows("SELECT video, id FROM corrections"):
            ids[video].append(id)
        return {video: digest_of(own) for video, own in ids.items()}

    def latest_time(self) -> int:
        return int(self._database.value("SELECT max(time) FROM corrections") or 0)

    def forget(self, videos: Iterable[str]) -> None:
        self._database.for_each("DELETE FROM corrections WHERE video = ?", [(video,) for video in videos])
