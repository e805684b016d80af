"""Stores small named documents, such as recipes, runs and pools, in the SQL table `shelf`."""

from crosscut.base.cache import Cache
from crosscut.store.database import Database


class Shelf:
    """A key-value store for one kind of document: it maps a name to a text."""

    def __init__(self, database: Database, kind: str) -> None:
        self._database, self._kind, self._cache = database, kind, Cache()

    def names(self) -> list[str]:
        return [name for (name,) in self._database.rows("SELECT name FROM shelf WHERE kind = ?", self._kind)]

    def all(self) -> dict[str, str]:
        return dict(self._database.rows("SELECT name, value FROM shelf WHERE kind = ? ORDER BY name", self._kind))

    def get(self, name: str) -> str | None:
        value: str | None = self._database.value(
            "SELECT value FROM shelf WHERE kind = ? AND name = ?", self._kind, name
        )
        return value

    def put(self, name: str, value: str) -> None:
        self._database.rows("REPLACE INTO shelf VALUES (?, ?, ?)", self._kind, name, value)

    def delete(self, name: str) -> None:
        self._database.rows("DELETE FROM shelf WHERE kind = ? AND name = ?", self._kind, name)

    @property
    def version(self) -> object:
        """A cache key that differs after this shelf has changed. The shelf is read again only after some write."""
        return self._cache.get("version", self._database.version, lambda: hash(tuple(self.all().items())))
