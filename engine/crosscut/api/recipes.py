"""The recipes of a collection: the built-in ones and those that people saved."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from crosscut.api.recipe_models import RecipeModels
from crosscut.base.errors import CrosscutError
from crosscut.base.strings import printable
from crosscut.base.text_files import read_text
from crosscut.domain.controls import Kind
from crosscut.domain.recipe import BUILT_IN, Recipe
from crosscut.formats.locations import in_file
from crosscut.formats.recipes import parse_recipe, parse_recipe_file, recipe_toml
from crosscut.ranking.registry import Registry
from crosscut.ranking.scope import Sources
from crosscut.store.user_data.shelves import Shelf


@dataclass(frozen=True, slots=True)
class ImportedRecipe:
    recipe: Recipe
    notes: list[str]


class RecipeBook:
    """Looks up, saves and deletes recipes. A recipe is a named set of channel weights and ranking controls."""

    def __init__(self, registry: Registry, sources: Sources) -> None:
        self._registry, self._sources, self._manifest = registry, sources, sources.manifest

    @property
    def _shelf(self) -> Shelf:
        return self._sources.user_data().recipes

    def names(self) -> list[str]:
        """Lists the usable built-in recipes, the models and the saved recipes.

        A model's name stands for the default recipe on that model.
        """
        models = self._manifest().models
        ready = [name for name, recipe in BUILT_IN.items() if self.is_ready(recipe)]
        return list(dict.fromkeys([*ready, *models, *self._shelf.names()]))

    def is_ready(self, recipe: Recipe) -> bool:
        """Tells whether the collection has the model and the data that a recipe needs."""
        models = self._manifest().models
        try:
            self._registry.require_data(recipe, self._sources)
        except CrosscutError:
            return False
        return recipe.model in models or not models

    def get(self, name: str) -> Recipe:
        if name in BUILT_IN:
            return BUILT_IN[name]
        if (saved := self._shelf.get(printable(name))) is not None:
            return replace(parse_recipe(saved, name), name=name)
        if name in self._manifest().models:
            return Recipe(name, model=name)
        raise CrosscutError(f"there is no recipe {name!r}: use {', '.join(self.names())}")

    def adjusted(self, recipe: Recipe, settings: Sequence[str], kind: Kind = "anchor") -> Recipe:
        """Returns the recipe with typed changes such as `speech=2`. Weights start from the usual ones for `kind`."""
        return self._registry.with_settings(
            recipe, settings, lambda model: self._registry.usual_weights(kind, self._sources.model(model))
        )

    def save(self, recipe: Recipe) -> Recipe | None:
        """Saves a recipe, and returns the different one that it replaced, if there was one."""
        if recipe.name in BUILT_IN:
            raise CrosscutError(f"{recipe.name} is a built-in recipe: choose another name")
        self._registry.check(recipe)
        if recipe.where:
            from crosscut.text.where_syntax import parse_where

            parse_where(recipe.where)
        with self._sources.user_data().changes.recording(f"save the recipe {recipe.name}", "save"):
            before, text = self._shelf.get(recipe.name), recipe_toml(recipe)
            replaced = None if before in (None, text) else self.get(recipe.name)
            self._shelf.put(recipe.name, text)
        return replaced

    def is_taken(self, name: str) -> bool:
        """Tells whether a recipe has this name. A built-in recipe holds its name even while it cannot be used."""
        return name in BUILT_IN or name in self.names()

    def is_saved(self, name: str) -> bool:
        return self._shelf.get(printable(name)) is not None

    def delete(self, name: str) -> None:
        if not self.is_saved(name):
            raise CrosscutError(f"there is no saved recipe {name!r}")
        with self._sources.user_data().changes.recording(f"delete the recipe {name}", "delete"):
            self._shelf.delete(name)

    def export(self, name: str) -> str:
        """Returns the recipe as TOML, with the settings of its model, and of its W2VV++ model if it uses one."""
        recipe, known = self.get(name), RecipeModels(self._sources)
        searcher = known.searchers().get(recipe.searcher) if (recipe.weights or {}).get("w2vv") else None
        return recipe_toml(recipe, known.models().get(recipe.model), searcher)

    def import_file(self, path: Path, name: str | None = None, *, own_model: bool = False) -> Recipe:
        """Saves the recipe of a TOML file. It refuses to replace a different recipe of the same name.

        If the model of that name has other settings here than in the file, the recipe gets another model, which has
        the file's. With `own_model` it keeps the name.
        """
        return self.import_with_notes(path, name, own_model=own_model).recipe

    def import_with_notes(self, path: Path, name: str | None = None, *, own_model: bool = False) -> ImportedRecipe:
        """Does what `import_file` does, and also tells how the models differ and what must be trained."""
        with in_file(path):
            file = parse_recipe_file(read_text(path), name or "_".join(path.stem.split()))
        recipe = replace(file.recipe, name=name or file.recipe.name)
        with self._sources.user_data().changes.importing("recipe", path):
            models = RecipeModels(self._sources)
            if file.model:
                recipe = models.with_model(recipe, file.model, own_model)
            if file.searcher:
                recipe = models.with_searcher(recipe, file.searcher, own_model)
            if self.is_saved(recipe.name) and self.get(recipe.name) != recipe:
                raise CrosscutError(f"another recipe is already named {recipe.name}: choose a name with --name")
            self.save(recipe)
        return ImportedRecipe(recipe, models.notes)
