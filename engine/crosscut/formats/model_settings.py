"""Reads and writes the settings of a model, and of a W2VV++ model, as tables of recipe files and study files."""

from dataclasses import replace
from typing import Any, get_type_hints

from crosscut.domain.adhoc_settings import SearcherSettings, SearchTraining
from crosscut.domain.settings import Cutting, ModelSettings, Training
from crosscut.formats.toml_tables import TomlTable

# The type of each key.
MODEL_KEYS: dict[str, Any] = {
    "text_encoder": str,
    "visual_encoder": str,
    **get_type_hints(Cutting),
    **get_type_hints(Training),
}
SEARCHER_KEYS: dict[str, Any] = {"features": list[str], **get_type_hints(SearchTraining)}


def model_table(settings: ModelSettings) -> dict[str, Any]:
    """Returns every setting, even one at its default, since another release may have other defaults."""
    return {key: value for key, value in settings.values().items() if value is not None}


def model_changes(table: TomlTable) -> dict[str, Any]:
    """Returns the model's settings that a table gives, after checking each one."""
    changes = {key: table.get(key, kind) for key, kind in MODEL_KEYS.items() if key in table.values}
    for key, value in changes.items():
        with table.blaming(key):
            ModelSettings().changed(**{key: value})
    return changes


def searcher_from(table: TomlTable, start: SearcherSettings | None = None) -> SearcherSettings:
    """Returns the settings of a W2VV++ model. Those that the table leaves out are as in `start`, or the defaults."""
    settings = start or SearcherSettings()
    for key, kind in SEARCHER_KEYS.items():
        if key in table.values:
            value = table.get(key, kind)
            with table.blaming(key):
                if key == "features":
                    settings = replace(settings, features=tuple(value))
                else:
                    settings = replace(settings, training=replace(settings.training, **{key: value}))
    return settings
