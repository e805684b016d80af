"""The fields that the archive's own catalogue gives to the videos, such as their titles, series and dates."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from crosscut.api.storage import Storage
from crosscut.domain.metadata import Values, field_name

if TYPE_CHECKING:
    from crosscut.api.catalogue_import import CatalogueReport

Location = str | os.PathLike[str]


class VideoFields:
    def __init__(self, storage: Storage) -> None:
        self._storage, self._stored = storage, storage.user_data.fields

    def import_catalogue(
        self,
        paths: Location | Iterable[Location],
        *,
        key: str | None = None,
        dates: str | None = None,
        decimal: str | None = None,
        replace: bool = False,
    ) -> "CatalogueReport":
        """Takes fields from spreadsheets, yt-dlp's `.info.json`, PBCore and folders of them, as one change.

        `key` is the heading of the column that names the videos. `dates` (dmy, mdy or ymd) and `decimal` (point or
        comma) settle values that could be read two ways. With `replace`, every field that the files lack is removed.
        """
        from crosscut.api.catalogue_import import import_catalogue
        from crosscut.formats.metadata.values import Conventions

        files = [Path(paths)] if isinstance(paths, str | os.PathLike) else list(map(Path, paths))
        return import_catalogue(self._storage, files, key, Conventions(dates, decimal), replace)

    def of(self, video: str) -> dict[str, Values]:
        """Returns the values of each field of a video, with the title first."""
        return self._stored.of(video)

    def all(self) -> dict[str, dict[str, Values]]:
        """Returns the fields of each video that has any."""
        return self._stored.all()

    def titles(self) -> Mapping[str, str]:
        """Returns the title of each video that has one."""
        return self._stored.titles()

    def names(self) -> list[str]:
        """Lists the fields that any video has."""
        return list(self._stored.names())

    def values(self, name: str) -> dict[str, int]:
        """Counts the videos that have each value of a field, from the commonest."""
        counts = {value: len(videos) for value, videos in self._stored.videos_by_value(field_name(name)).items()}
        return dict(sorted(counts.items(), key=lambda item: (-item[1], item[0])))

    def matching(self, where: str, notes: list[str] | None = None) -> list[str]:
        """Lists the videos that meet conditions such as `series=sport date>=2018`.

        `notes` gains what a reader might not expect, such as that no video has one of the values.
        """
        from crosscut.ranking.where import videos_where

        names = set(self._storage.catalog.names()) - self._storage.user_data.identities.removed()
        return sorted(videos_where(self._stored, where, names, [] if notes is None else notes))

    def check(self, where: str) -> None:
        """Raises if conditions cannot be read, or name a field that no video has."""
        from crosscut.ranking.where import checked_conditions

        checked_conditions(self._stored, where)
