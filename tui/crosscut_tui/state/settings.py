"""A recipe's weights and controls as one list of settings, in groups."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from typing import Any

from crosscut import Collection, CrosscutError, Recipe
from crosscut.domain.controls import Control, Kind
from crosscut.domain.recipe import DEFAULT_RECIPE
from crosscut.ranking.filters import FILTERS

# The controls that have a key of their own, which works whether or not the what-if pane is open. Each has the id of
# that key's action.
COMMON = {
    "unit": "shots",
    "per_video": "one_per_video",
    "hide": "hide_modality",
    "same_video": "own_video",
    "fold_reuse": "fold_reuse",
    "cross_encoder": "cross_encoder",
}


class Settings:
    """Reads and changes recipes for one kind of query, since the usual weights differ between links and searches."""

    def __init__(self, collection: Collection, kind: Kind) -> None:
        self._collection, self._registry, self._kind = collection, collection.registry, kind

    def groups(self, recipe: Recipe) -> dict[str, list[Control]]:
        """By heading. A control that does not apply to this kind of query is listed only if the recipe changes it."""
        registry = self._registry
        registry.added.load_all()
        rerankers = [control for one in registry.rerankers for control in one.controls]
        filters = [control for one in FILTERS for control in one.controls]
        groups = {
            "Common": [registry.controls[name] for name in COMMON if registry.controls[name] not in rerankers],
            "Weights": registry.weight_controls(),
            "Scores": [control for control in registry.controls.values() if control.in_pools],
            "Rerankers": rerankers,
            "Targets": [control for control in registry.controls.values() if not control.in_pools],
            "Filters": filters,
        }
        # "Scores" and "Targets" take whatever belongs to no other group.
        placed = {*COMMON, *(control.name for control in (*rerankers, *filters))}
        for heading in ("Scores", "Targets"):
            groups[heading] = [control for control in groups[heading] if control.name not in placed]
        for heading, controls in groups.items():
            groups[heading] = [control for control in controls if self._is_listed(recipe, control)]
        return {heading: controls for heading, controls in groups.items() if controls}

    def value(self, recipe: Recipe, control: Control) -> Any:
        if control.name in self._registry.channels:
            return self._weights(recipe).get(control.name, 0)
        return recipe.value(control)

    def with_value(self, recipe: Recipe, control: Control, value: Any) -> Recipe:
        if control.name not in self._registry.channels:
            return recipe.with_value(control, value)
        changed = self._weights(recipe) | {control.name: value}
        weights = {name: weight for name, weight in changed.items() if weight}
        return replace(recipe, weights=None if weights == self._usual_weights(recipe) else weights)

    def with_new_channels(self, recipe: Recipe, names: Iterable[str]) -> Recipe:
        """Gives their usual weights to channels that had no data when the usual weights were changed here.

        Nobody can have switched those off. A recipe that was saved with weights of its own stays as it is.
        """
        saved = DEFAULT_RECIPE
        with suppress(CrosscutError):
            saved = self._collection.recipes.get(recipe.name)
        if recipe.weights is None or saved.weights is not None:
            return recipe
        usual = self._usual_weights(recipe)
        return replace(recipe, weights={name: usual[name] for name in names if name in usual} | recipe.weights)

    def after_fit(self, recipe: Recipe, fitted: Recipe) -> Recipe:
        """A fit gives only the weights for this kind of query, so the recipe's others are kept."""
        return replace(fitted, weights=self._weights(recipe) | self._weights(fitted))

    def typed(self, recipe: Recipe, control: Control, text: str) -> Recipe:
        adjusted = self._collection.recipes.adjusted(recipe, [f"{control.name}={text}"], self._kind)
        return self.with_value(recipe, control, self.value(adjusted, control))

    def turned(self, recipe: Recipe, control: Control, direction: int) -> Recipe:
        return self.with_value(recipe, control, control.turned(self.value(recipe, control), direction))

    def _is_listed(self, recipe: Recipe, control: Control) -> bool:
        if self._kind in control.kinds:
            return True
        if control.name in self._registry.channels:
            weight = (recipe.weights or {}).get(control.name)
            return bool(weight) and weight != self._usual_weights(recipe).get(control.name)
        return bool(recipe.value(control) != DEFAULT_RECIPE.value(control))

    def _weights(self, recipe: Recipe) -> dict[str, float]:
        return self._usual_weights(recipe) if recipe.weights is None else recipe.weights

    def _usual_weights(self, recipe: Recipe) -> dict[str, float]:
        """Those of this kind of query, and those of the channels that only the other kind uses."""
        registry, model = self._registry, self._collection.models.get(recipe.model)
        others = registry.weights(DEFAULT_RECIPE, "anchor" if self._kind == "search" else "search", model)
        unused = {name: weight for name, weight in others.items() if self._kind not in registry.channels[name].kinds}
        return registry.weights(DEFAULT_RECIPE, self._kind, model) | unused
