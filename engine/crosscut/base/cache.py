"""A cache in which each value says what it depends on, so that it cannot go stale."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

T = TypeVar("T")


class Cache:
    """Holds one value for each name. Threads may share it; at worst, two of them compute the same value."""

    def __init__(self) -> None:
        self._entries: dict[Hashable, tuple[object, Any]] = {}

    def has(self, name: Hashable, depends_on: object) -> bool:
        """Return whether `get` would find a value without computing it."""
        return name in self._entries and self._entries[name][0] == depends_on

    def get(self, name: Hashable, depends_on: object, compute: Callable[[], T]) -> T:
        """Return the value stored under `name`, after computing it if there is none or `depends_on` has changed."""
        entry = self._entries.get(name)
        if entry is None or entry[0] != depends_on:
            entry = self._entries[name] = depends_on, compute()
        value: T = entry[1]
        return value
