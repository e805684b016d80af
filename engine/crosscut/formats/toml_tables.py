"""Reads the tables of a TOML file that people edit, so that each error names its key."""

import tomllib
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

from pydantic import TypeAdapter, ValidationError

from crosscut.base.errors import CrosscutError
from crosscut.base.wording import listed, nearest_name

_REQUIRED = object()


def parse_toml(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise CrosscutError(f"not TOML: {error}") from error


class TomlTable:
    """One table. `where` is its dotted name, and any key that is not in `known` is refused, if that is given."""

    def __init__(self, values: dict[str, Any], where: str = "", known: Collection[str] | None = None) -> None:
        self.values, self.where = values, where
        for key in values:
            if known is not None and key not in known:
                guess = nearest_name(key, known)
                advice = f"did you mean {guess}?" if guess else f"use {listed(list(known), 20)}"
                raise CrosscutError(f"{self.name_of(key)} is not a known key: {advice}")

    def name_of(self, key: str) -> str:
        return f"{self.where}.{key}" if self.where else key

    def get(self, key: str, kind: Any, default: Any = _REQUIRED) -> Any:
        """Returns the key's value, which must be of this type. With no `default`, the key must be there."""
        if key not in self.values:
            if default is _REQUIRED:
                raise CrosscutError(f"{self.name_of(key)} is missing")
            return default
        try:
            return _adapter(kind).validate_python(self.values[key], strict=True)
        except ValidationError as error:
            first = error.errors()[0]
            cause = first["msg"].removeprefix("Input ").replace("a valid dictionary", "a table")
            raise CrosscutError(f"{self.name_of(key)} {cause}, not {str(first['input'])[:60]!r}") from error

    def table(self, key: str, known: Collection[str] | None = None) -> "TomlTable":
        """Returns the table under a key, which is empty if the key is not there."""
        return TomlTable(self.get(key, dict, {}), self.name_of(key), known)

    def tables(self, key: str, known: Collection[str] | None = None) -> dict[str, "TomlTable"]:
        """Returns the named tables under a key, such as each `[recipes.NAME]`."""
        outer = self.table(key)
        return {name: outer.table(name, known) for name in outer.values}

    @contextmanager
    def blaming(self, key: str = "") -> Iterator[None]:
        """Puts the name of a key, or of this table, before any error that is raised in the block."""
        try:
            yield
        except CrosscutError as error:
            raise CrosscutError(f"{self.name_of(key) if key else self.where}: {error}") from error


@cache
def _adapter(kind: Any) -> TypeAdapter[Any]:
    return TypeAdapter(kind)
