"""Converts dataclasses to JSON and back, and makes cache keys from them."""

import hashlib
from functools import cache
from typing import Any, TypeVar

from pydantic import TypeAdapter
from pydantic_core import to_json

T = TypeVar("T")


@cache
def _adapter(kind: Any) -> TypeAdapter[Any]:
    return TypeAdapter(kind)


def dump(value: object, indent: int | None = None) -> bytes:
    return to_json(value, indent=indent)


def dump_as(kind: type[T], value: T) -> bytes:
    """Gives the same JSON as `dump`. For a long list of dataclasses it is quicker, as it need not inspect each."""
    return _adapter(kind).dump_json(value)  # type: ignore[arg-type]


def load(kind: type[T], data: bytes | str) -> T:
    """Parse JSON as an instance of `kind`. Raises ValueError if it has another shape."""
    value: T = _adapter(kind).validate_json(data)  # type: ignore[arg-type]
    return value


def key(*inputs: object) -> str:
    """Return a short digest of the inputs' JSON."""
    return hashlib.sha256(dump(inputs)).hexdigest()[:16]
