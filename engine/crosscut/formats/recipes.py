"""Reads and writes recipes as TOML."""

import tomllib
from dataclasses import asdict
from typing import Any, Literal, get_origin, get_type_hints

import tomli_w
from pydantic import ValidationError

from crosscut.base import serial
from crosscut.base.errors import CrosscutError
from crosscut.domain.recipe import FIELDS, Recipe

_CHOICE_FIELDS = {name for name, kind in get_type_hints(Recipe).items() if get_origin(kind) is Literal}


def recipe_toml(recipe: Recipe) -> str:
    """Return the recipe's name, and the settings that differ from the default recipe, as TOML."""
    return tomli_w.dumps({"name": recipe.name} | _differences(recipe))


def recipe_summary(recipe: Recipe) -> str:
    """Return one line with the recipe's weights, and the controls that differ from their defaults."""
    controls = _differences(recipe)
    weights = controls.pop("weights", None)
    if weights is None:
        parts = ["the usual weights"]
    else:
        parts = [f"{channel}={weight:g}" for channel, weight in weights.items() if weight]
    parts += [f"{name}={value}" for name, value in controls.items()]
    return ", ".join(parts)


def _differences(recipe: Recipe) -> dict[str, Any]:
    defaults = recipe_values(Recipe(recipe.name))
    return {name: value for name, value in recipe_values(recipe).items() if value != defaults.get(name)}


def parse_recipe(text: str, name: str) -> Recipe:
    """Return the recipe that the TOML text describes. `name` is used if the text gives none."""
    try:
        return recipe_from({"name": name} | _with_control_names(tomllib.loads(text)))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise CrosscutError(f"not TOML: {error}") from error


def recipe_values(recipe: Recipe) -> dict[str, Any]:
    """Return every setting by its name, as a file has them. `recipe_from` does the reverse."""
    values = asdict(recipe)
    extra = values.pop("extra")
    return values | dict(extra)


def recipe_from(values: dict[str, Any]) -> Recipe:
    """Make a recipe from settings by name.

    A name that is not a field of `Recipe` is kept in `extra`, because only a collection knows whether it has such a
    control.
    """
    known = {name: value for name, value in values.items() if name in FIELDS and name != "extra"}
    extra = {name: value for name, value in values.items() if name not in known}
    for name in known.keys() & _CHOICE_FIELDS:
        known[name] = str(known[name]).lower()
    try:
        return serial.load(Recipe, serial.dump(known | {"extra": extra}))
    except ValidationError as error:
        first = error.errors()[0]
        raise CrosscutError(f"{'.'.join(map(str, first['loc']))}: {first['msg'].lower()}") from error


def control_name(typed: str) -> str:
    """Return the name of a control as a recipe spells it, given the name that a user typed."""
    return typed.lower().replace("-", "_")


def _with_control_names(table: dict[str, Any]) -> dict[str, Any]:
    return {
        control_name(key): _with_control_names(value) if isinstance(value, dict) else value
        for key, value in table.items()
    }
