"""Turns a dataclass of arrays, numbers and other such dataclasses into named arrays for a file, and back."""

from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from typing import Any, TypeVar

import numpy as np

Value = TypeVar("Value")


def flattened(value: Any, name: str) -> dict[str, Any]:
    """Returns the arrays under names such as `NAME.field.inner_field`. A number becomes an array of length 1."""
    if not is_dataclass(value):
        return {name: np.ascontiguousarray(value)}
    arrays: dict[str, Any] = {}
    for field in fields(value):
        arrays |= flattened(getattr(value, field.name), f"{name}.{field.name}")
    return arrays


def unflattened(kind: type[Value], arrays: Mapping[str, Any], name: str) -> Value | None:
    """Reverses `flattened`. Returns None if nothing was stored under the name."""
    if not any(key.startswith(f"{name}.") for key in arrays):
        return None
    value: Value = _read(kind, arrays, name)
    return value


def _read(kind: Any, arrays: Mapping[str, Any], name: str) -> Any:
    if isinstance(kind, type) and is_dataclass(kind):
        return kind(**{field.name: _read(field.type, arrays, f"{name}.{field.name}") for field in fields(kind)})
    return float(arrays[name][0]) if kind is float else arrays[name]
