"""Dataclasses to JSON and back, and keys made from them."""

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


def load(kind: type[T], data: bytes | str) -> T:
    """Raises ValueError unless `data` has the shape of `kind`."""
    value: T = _adapter(kind).validate_json(data)  # type: ignore[arg-type]
    return value


def key(*inputs: object) -> str:
    return hashlib.sha256(dump(inputs)).hexdigest()[:16]
