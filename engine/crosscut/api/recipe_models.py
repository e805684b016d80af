"""Finds the settings of the models that a recipe names, and gives an imported recipe models with its own settings."""

from collections.abc import Mapping
from dataclasses import asdict, replace
from itertools import count
from typing import Any, TypeVar

from crosscut.domain.adhoc_settings import SearcherSettings
from crosscut.domain.recipe import Recipe
from crosscut.domain.settings import DEFAULT_MODEL, ModelSettings, Training, differing_settings
from crosscut.ranking.scope import Sources
from crosscut.store.decisions import Decisions, settings_of_searcher

Settings = TypeVar("Settings", ModelSettings, SearcherSettings)


class RecipeModels:
    """`notes` collects what the user should be told of an import."""

    def __init__(self, sources: Sources) -> None:
        self._sources, self._manifest = sources, sources.manifest()
        self._decisions = Decisions(sources.user_data())
        self.notes: list[str] = []

    def models(self) -> dict[str, ModelSettings]:
        """Returns the settings that each model was trained with, or else those that its training will use."""
        trained = {name: record.learnt.settings for name, record in self._manifest.models.items()}
        return self._decisions.settings() | trained

    def searchers(self) -> dict[str, SearcherSettings]:
        """Does for W2VV++ models what `models` does."""
        trained = {name: settings_of_searcher(record) for name, record in self._manifest.searchers.items()}
        return self._decisions.searchers() | trained

    def with_model(self, recipe: Recipe, changes: Mapping[str, Any], keep_own: bool) -> Recipe:
        """Returns the recipe on a model with these settings, which are stored if no model has them yet."""
        known = self.models()
        wanted = (known.get(DEFAULT_MODEL) or ModelSettings()).changed(**self._applicable(changes))
        name = self._choose("model", recipe.model, wanted, known, keep_own)
        if name not in known:
            self._decisions.set_settings(name, wanted)
        if name not in self._manifest.models and self._manifest.models:
            self.notes.append(f"`crosscut train --model {name}` trains its model, with the file's settings")
        return replace(recipe, model=name)

    def with_searcher(self, recipe: Recipe, wanted: SearcherSettings, keep_own: bool) -> Recipe:
        """Does for a W2VV++ model what `with_model` does."""
        known = self.searchers()
        name = self._choose("W2VV++ model", recipe.searcher, wanted, known, keep_own)
        if name not in known:
            self._decisions.set_searcher(name, wanted)
        if name not in self._manifest.searchers:
            self.notes.append(f"`crosscut train-search --name {name}` trains its W2VV++, with the file's settings")
        return replace(recipe, searcher=name)

    def _applicable(self, changes: Mapping[str, Any]) -> Mapping[str, Any]:
        """Imported features are already cut and encoded, so only their training can follow a file, or lead one."""
        if DEFAULT_MODEL not in self._manifest.models:
            return changes
        model = self._sources.model(DEFAULT_MODEL)
        if not model.entry(model.names[0]).imported and changes.get("visual_encoder") != "":
            return changes
        training = {key: value for key, value in changes.items() if key in asdict(Training())}
        own = model.learnt.settings
        if unused := differing_settings(own.changed(**changes).values(), own.changed(**training).values()):
            self.notes.append(f"imported features are already cut and encoded, so these stay different: {unused}")
        return training

    def _choose(self, noun: str, name: str, wanted: Settings, known: Mapping[str, Settings], keep_own: bool) -> str:
        """Returns the name of the model that has the wanted settings, or a free name for it."""
        if known.get(name, wanted) == wanted:
            return name
        difference = differing_settings(wanted.values(), known[name].values())
        self.notes.append(f"the {noun} {name} has other settings here: {difference}")
        if keep_own:
            return name
        alike = [other for other, settings in known.items() if settings == wanted]
        free = (other for number in count(2) if (other := f"{name}-{number}") not in known)
        chosen = alike[0] if alike else next(free)
        self.notes.append(f"so the recipe uses the {noun} {chosen}; with --own-model it would use {name}")
        return chosen
