"""Reads and writes recipes as TOML."""

from dataclasses import asdict, dataclass
from typing import Any, Literal, get_origin, get_type_hints

import tomli_w
from pydantic import ValidationError

from crosscut.base import serial
from crosscut.base.errors import CrosscutError
from crosscut.domain.adhoc_settings import SearcherSettings
from crosscut.domain.recipe import FIELDS, Recipe
from crosscut.domain.settings import ModelSettings
from crosscut.formats.model_settings import MODEL_KEYS, SEARCHER_KEYS, model_changes, model_table, searcher_from
from crosscut.formats.toml_tables import TomlTable, parse_toml

_CHOICE_FIELDS = {name for name, kind in get_type_hints(Recipe).items() if get_origin(kind) is Literal}


@dataclass(frozen=True, slots=True)
class RecipeFile:
    """An exported recipe. `model` has the settings of its model by name, and is empty if the file gives none."""

    recipe: Recipe
    model: dict[str, Any]
    searcher: SearcherSettings | None


def recipe_toml(recipe: Recipe, model: ModelSettings | None = None, searcher: SearcherSettings | None = None) -> str:
    """Return the recipe's name, its differences from the default recipe, and its models' settings, as TOML."""
    table = {"name": recipe.name} | recipe_differences(recipe)
    if model:
        table["model_settings"] = model_table(model)
    if searcher:
        table["searcher_settings"] = searcher.values()
    return tomli_w.dumps(table)


def recipe_summary(recipe: Recipe) -> str:
    """Return one line with the recipe's weights, and the controls that differ from their defaults."""
    controls = recipe_differences(recipe)
    weights, fit = controls.pop("weights", None), controls.pop("fit", None)
    if weights is None:
        parts = ["the usual weights"]
    else:
        parts = [f"{channel}={weight:g}" for channel, weight in weights.items() if weight]
    parts += [f"{name}={value}" for name, value in controls.items()]
    return ", ".join([*parts, "fitted"] if fit else parts)


def recipe_differences(recipe: Recipe) -> dict[str, Any]:
    defaults = recipe_values(Recipe(recipe.name))
    return {name: value for name, value in recipe_values(recipe).items() if value != defaults.get(name)}


def parse_recipe(text: str, name: str) -> Recipe:
    """Return the recipe that the TOML text describes. `name` is used if the text gives none."""
    return parse_recipe_file(text, name).recipe


def parse_recipe_file(text: str, name: str) -> RecipeFile:
    """Like `parse_recipe`, but with the settings of the recipe's models too."""
    table = TomlTable(with_control_names(parse_toml(text)))
    model, searcher = table.table("model_settings", MODEL_KEYS), table.table("searcher_settings", SEARCHER_KEYS)
    values = {key: value for key, value in table.values.items() if key not in (model.where, searcher.where)}
    recipe = recipe_from({"name": name} | values)
    return RecipeFile(recipe, model_changes(model), searcher_from(searcher) if searcher.values else None)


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


def with_control_names(table: dict[str, Any]) -> dict[str, Any]:
    return {
        control_name(key): with_control_names(value) if isinstance(value, dict) else value
        for key, value in table.items()
    }
