"""Stores the fields that catalogues give to videos. A row holds one field of one video, with its values as JSON."""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import partial

from crosscut.base.cache import Cache
from crosscut.domain.metadata import TITLE, TITLE_FIELDS, Fields, Values, in_reading_order, title_field, title_of
from crosscut.formats.backup import Row
from crosscut.store.database import Database

# A removed video's fields are hidden at once, and erased with the rest of it.
_NOT_REMOVED = "video NOT IN (SELECT name FROM videos WHERE removed)"
_VERSION = """SELECT
    (SELECT uid FROM changes WHERE id = (SELECT max(change) FROM change_edits WHERE part = 'fields')),
    (SELECT count(*) FROM fields),
    (SELECT count(*) FROM fields WHERE video IN (SELECT name FROM videos WHERE removed))"""


def field_rows(by_video: Mapping[str, Fields]) -> list[Row]:
    return [
        (video, name, json.dumps(values, ensure_ascii=False))
        for video, fields in by_video.items()
        for name, values in fields.items()
    ]


class StoredFields:
    """Reads the fields. They are written through `Changes`, which is also what tells this that they have changed."""

    def __init__(self, database: Database) -> None:
        self._database, self._cache = database, Cache()

    @property
    def version(self) -> Row:
        """A value that differs after any field has changed, but not after other writes, such as a judgment."""
        version: Row = self._cache.get("version", self._database.version, lambda: self._database.rows(_VERSION)[0])
        return version

    def exist(self) -> bool:
        """Tells whether any video has a field."""
        _, stored, of_removed_videos = self.version
        return bool(stored > of_removed_videos)

    def names(self) -> list[str]:
        """Lists the fields that any video has, in alphabetical order."""
        select = f"SELECT DISTINCT name FROM fields WHERE {_NOT_REMOVED} ORDER BY name"
        return self._cache.get("names", self.version, lambda: [name for (name,) in self._database.rows(select)])

    def of(self, video: str) -> dict[str, Values]:
        return self._by_video("video = ?", video).get(video, {})

    def all(self) -> dict[str, dict[str, Values]]:
        """Returns the fields of each video that has any."""
        return self._by_video("TRUE")

    def rows(self) -> list[Row]:
        """Returns the same as stored rows, in order of video and name, which is quicker."""
        return self._database.rows(f"SELECT * FROM fields WHERE {_NOT_REMOVED} ORDER BY video, name")

    def titles(self) -> Mapping[str, str]:
        """Returns the title of each video that has one."""

        def read() -> dict[str, str]:
            return {video: title_of(fields) for video, fields in self._title_fields().items()}

        return self._cache.get("titles", self.version, read)

    def videos_by_value(self, name: str) -> Mapping[str, list[str]]:
        """Returns, for each value of one field, the videos that have it. `title` is whichever is shown as the title."""
        return self._cache.get(("values", name), self.version, partial(self._videos_by_value, name))

    def erase(self, videos: Iterable[str]) -> None:
        with self._database.transaction():
            self._database.for_each("DELETE FROM fields WHERE video = ?", [(video,) for video in videos])

    def _videos_by_value(self, name: str) -> dict[str, list[str]]:
        select = f"SELECT one.value, video FROM fields, json_each(fields.texts) one WHERE name = ? AND {_NOT_REMOVED}"
        if name == TITLE:
            titled = self._title_fields().items()
            rows: list[Row] = [(value, video) for video, own in titled for value in own[title_field(own) or TITLE]]
        else:
            rows = self._database.rows(select, name)
        videos = defaultdict(list)
        for value, video in rows:
            videos[value].append(video)
        return dict(videos)

    def _title_fields(self) -> dict[str, dict[str, Values]]:
        return self._by_video("name IN (SELECT value FROM json_each(?))", json.dumps(TITLE_FIELDS))

    def _by_video(self, condition: str, *values: str) -> dict[str, dict[str, Values]]:
        select = f"SELECT * FROM fields WHERE {condition} AND {_NOT_REMOVED} ORDER BY video"
        return fields_by_video(self._database.rows(select, *values))


def fields_by_video(rows: Iterable[Row]) -> dict[str, dict[str, Values]]:
    """Does the reverse of `field_rows`."""
    found: dict[str, dict[str, Values]] = defaultdict(dict)
    for video, name, texts in rows:
        found[video][name] = tuple(json.loads(texts))
    return {video: in_reading_order(fields) for video, fields in found.items()}
