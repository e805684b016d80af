"""Recipes as TOML."""

import tomllib
from dataclasses import asdict
from typing import Any, Literal, get_origin, get_type_hints

import tomli_w
from pydantic import ValidationError

from crosscut.base import serial
from crosscut.base.errors import CrosscutError
from crosscut.domain.recipe import FIELDS, Recipe

_CHOICES = {name for name, kind in get_type_hints(Recipe).items() if get_origin(kind) is Literal}


def recipe_toml(recipe: Recipe) -> str:
    """The name, and whatever differs from the default recipe."""
    return tomli_w.dumps({"name": recipe.name} | _differences(recipe))


def recipe_summary(recipe: Recipe) -> str:
    controls = _differences(recipe)
    weights = controls.pop("weights", None)
    parts = ["the usual weights"] if weights is None else [f"{k}={w:g}" for k, w in weights.items() if w]
    return ", ".join([*parts, *(f"{name}={value}" for name, value in controls.items())])


def _differences(recipe: Recipe) -> dict[str, Any]:
    plain = recipe_values(Recipe(recipe.name))
    return {name: value for name, value in recipe_values(recipe).items() if value != plain.get(name)}


def parse_recipe(text: str, name: str) -> Recipe:
    """`name` is used if the text gives none."""
    try:
        return recipe_from({"name": name} | _folded(tomllib.loads(text)))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise CrosscutError(f"not TOML: {error}") from error


def recipe_values(recipe: Recipe) -> dict[str, Any]:
    """Every setting by its name, as a file has them. `recipe_from` takes them back."""
    values = asdict(recipe)
    extra = values.pop("extra")
    return values | dict(extra)


def recipe_from(values: dict[str, Any]) -> Recipe:
    """A name that is not a field is kept in `extra`. Only a collection knows whether it has such a control."""
    known = {name: value for name, value in values.items() if name in FIELDS and name != "extra"}
    extra = {name: value for name, value in values.items() if name not in known}
    for name in known.keys() & _CHOICES:
        known[name] = str(known[name]).lower()
    try:
        return serial.load(Recipe, serial.dump(known | {"extra": extra}))
    except ValidationError as error:
        first = error.errors()[0]
        raise CrosscutError(f"{'.'.join(map(str, first['loc']))}: {first['msg'].lower()}") from error


def control_name(typed: str) -> str:
    return typed.lower().replace("-", "_")


def _folded(table: dict[str, Any]) -> dict[str, Any]:
    return {control_name(key): _folded(value) if isinstance(value, dict) else value for key, value in table.items()}
