"""The recipes of a collection: the built-in ones and those that people saved."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from crosscut.errors import CrosscutError
from crosscut.formats.places import in_file
from crosscut.formats.recipes import parse_recipe, recipe_toml
from crosscut.formats.text import read_text
from crosscut.ranking.recipe import BUILT_IN, Recipe
from crosscut.store.manifest import Manifest
from crosscut.store.people import People
from crosscut.text import printable


class RecipeBook:
    def __init__(self, people: People, manifest: Callable[[], Manifest], has_captions: Callable[[], bool]) -> None:
        self._shelf, self._manifest, self._has_captions = people.recipes, manifest, has_captions
        self._changes = people.changes

    def names(self) -> list[str]:
        """Each model has a recipe of its own name: the default one, on that model."""
        models = self._manifest().models
        ready = [name for name, recipe in BUILT_IN.items() if self.is_ready(recipe)]
        return list(dict.fromkeys([*ready, *models, *self._shelf.names()]))

    def is_ready(self, recipe: Recipe) -> bool:
        manifest = self._manifest()
        return (
            (recipe.model in manifest.models or not manifest.models)
            and ("w2vv" not in (recipe.weights or ()) or recipe.searcher in manifest.searchers)
            and (not (recipe.boost or "captions" in (recipe.weights or ())) or self._has_captions())
        )

    def get(self, name: str) -> Recipe:
        if name in BUILT_IN:
            return BUILT_IN[name]
        if (saved := self._shelf.get(printable(name))) is not None:
            return replace(parse_recipe(saved, name), name=name)
        if name in self._manifest().models:
            return Recipe(name, model=name)
        raise CrosscutError(f"there is no recipe {name!r}: use {', '.join(self.names())}")

    def save(self, recipe: Recipe) -> None:
        if recipe.name in BUILT_IN:
            raise CrosscutError(f"{recipe.name} is a built-in recipe: choose another name")
        with self._changes.recording(f"save the recipe {recipe.name}", "save"):
            self._shelf.put(recipe.name, recipe_toml(recipe))

    def is_taken(self, name: str) -> bool:
        """A built-in recipe holds its name even while it cannot be used."""
        return name in BUILT_IN or name in self.names()

    def is_saved(self, name: str) -> bool:
        return self._shelf.get(printable(name)) is not None

    def delete(self, name: str) -> None:
        if not self.is_saved(name):
            raise CrosscutError(f"there is no saved recipe {name!r}")
        with self._changes.recording(f"delete the recipe {name}", "delete"):
            self._shelf.delete(name)

    def import_file(self, path: Path, name: str | None = None) -> Recipe:
        """Never replaces a different recipe of the same name."""
        with in_file(path):
            recipe = parse_recipe(read_text(path), name or "_".join(path.stem.split()))
        recipe = replace(recipe, name=name or recipe.name)
        if self.is_saved(recipe.name) and self.get(recipe.name) != recipe:
            raise CrosscutError(f"another recipe is already named {recipe.name}: choose a name with --name")
        with self._changes.importing("recipe", path):
            self.save(recipe)
        return recipe
