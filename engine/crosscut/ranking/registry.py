"""The channels, rerankers and controls that a collection's recipes can use.

Recipes, `--set`, `--help`, fitting and the what-if pane all learn of them here.
"""

from collections.abc import Callable, Iterable
from typing import Any

from crosscut.base import serial
from crosscut.base.errors import CrosscutError
from crosscut.base.wording import nearest_name
from crosscut.domain.controls import Control, Kind
from crosscut.domain.recipe import DEFAULT_RECIPE, FIELDS, Recipe
from crosscut.domain.settings import require_between
from crosscut.formats.recipes import control_name, recipe_from, recipe_values
from crosscut.index.model import IndexedModel
from crosscut.ranking.channels import CHANNELS
from crosscut.ranking.channels.base import Channel
from crosscut.ranking.controls import CONTROLS, UNIT
from crosscut.ranking.filters import FILTERS
from crosscut.ranking.rerankers import RERANKERS
from crosscut.ranking.rerankers.base import Reranker
from crosscut.ranking.scope import Sources

_WEIGHTS = (0, 0.25, 0.5, 1, 1.5, 2, 2.5, 3, 4, 5, 6, 8, 10)


class Registry:
    """It starts with the built-in tables. What is added belongs to this collection alone."""

    def __init__(self) -> None:
        self.sources: Sources | None = None  # the collection's, once it is open
        self.channels: dict[str, Channel] = {}
        self.rerankers: list[Reranker] = []
        declared = [*CONTROLS, *(control for one in FILTERS for control in one.controls), UNIT]
        self.controls = {control.name: control for control in declared}
        for channel in CHANNELS:
            self.add(channel)
        for reranker in RERANKERS:
            self.add(reranker)

    def add(self, part: Channel | Reranker) -> None:
        taken = {*self.channels, *(reranker.name for reranker in self.rerankers), "diversity"}  # the shares of a score
        if part.name in taken:
            raise CrosscutError(f"a channel or a reranker is already named {part.name}")
        names = [control.name for control in part.controls]
        if isinstance(part, Channel):
            names.append(part.name)
        for name in names:
            if name in self.channels or name in self.controls or name in ("name", "model", "weights", "extra"):
                raise CrosscutError(f"a channel or a control is already named {name}")
        for control in part.controls:
            if control.name not in FIELDS:
                _check_value(control, control.default)
        self.controls |= {control.name: control for control in part.controls}
        if isinstance(part, Channel):
            self.channels[part.name] = part
        else:
            self.rerankers.append(part)

    def weight_controls(self) -> list[Control]:
        """One control for each channel's weight."""
        return [Control(one.name, one.label, one.help, _WEIGHTS, kinds=one.kinds) for one in self.channels.values()]

    def usual_weights(self, kind: Kind, model: IndexedModel) -> dict[str, float]:
        """The weights of a recipe that gives none."""
        usable = [one for one in self.channels.values() if self.sources is None or one.has_data(model, self.sources)]
        if kind == "anchor":
            declared = {channel.name: channel.link_weight for channel in usable if channel.link_weight}
            return (declared if model.has_speech.any() else {}) | model.learnt.weights
        return {channel.name: channel.search_weight for channel in usable if channel.search_weight}

    def weights(self, recipe: Recipe, kind: Kind, model: IndexedModel) -> dict[str, float]:
        """The weights above 0 that a recipe comes to, in the order of the table."""
        weights = self.usual_weights(kind, model) if recipe.weights is None else recipe.weights
        return {name: weights[name] for name in self.channels if weights.get(name)}

    def rerankers_of(self, recipe: Recipe, kind: Kind) -> list[Reranker]:
        """The rerankers that a recipe uses for this kind of query."""
        return [one for one in self.rerankers if kind in one.controls[0].kinds and one.is_on(recipe)]

    def changed_controls(self, recipe: Recipe) -> list[Control]:
        return [control for control in self.controls.values() if recipe.value(control) != DEFAULT_RECIPE.value(control)]

    def check(self, recipe: Recipe) -> None:
        """Raises unless every channel and control that the recipe names is here, with a value that it can take."""
        for name in recipe.weights or ():
            if name not in self.channels:
                raise CrosscutError(f"there is no channel {name!r}: use {', '.join(self.channels)}")
        for name, value in recipe.extra.items():
            if name in self.channels:
                raise CrosscutError(f"a recipe has no control {name!r}: put it under [weights]")
            if name not in self.controls or name in FIELDS:
                guess = nearest_name(name, ["model", *self.controls, *self.channels])
                raise CrosscutError(f"a recipe has no control {name!r}" + (f": did you mean {guess}?" if guess else ""))
            _check_value(self.controls[name], value)

    def require_data(self, recipe: Recipe, sources: Sources) -> None:
        """Raises, naming the command to run, if the recipe needs something that has not been made."""
        self.check(recipe)
        channels = [self.channels[name] for name, weight in (recipe.weights or {}).items() if weight]
        channels += [channel for one in self.rerankers if one.is_on(recipe) for channel in one.channels]
        for channel in channels:
            channel.version(recipe, sources)

    def with_settings(
        self, recipe: Recipe, settings: Iterable[str], usual: Callable[[str], dict[str, float]]
    ) -> Recipe:
        """Applies `control=value` and `channel=weight` as typed. `usual` gives a model's usual weights."""
        values, weights = recipe_values(recipe), {}
        for setting in settings:
            typed, equals, value = (part.strip() for part in setting.partition("="))
            name = control_name(typed)
            if not equals:
                raise CrosscutError(f"{setting!r} should be NAME=VALUE, such as speech=2")
            if name in self.channels:
                weights[name] = value
            elif name in self.controls and name not in FIELDS:
                values[name] = _typed_value(self.controls[name], value)
            else:
                values[name] = value
        if weights:
            values["weights"] = (usual(values["model"]) if recipe.weights is None else recipe.weights) | weights
        self.check(changed := recipe_from(values))
        return changed


def _typed_value(control: Control, typed: str) -> Any:
    try:
        return serial.load(type(control.default), serial.dump(typed))
    except ValueError as error:
        raise CrosscutError(f"{control.name} cannot be {typed!r}") from error


def _check_value(control: Control, value: bool | float | str) -> None:
    """A number must lie between the control's first and last steps, and a name must be one of them."""
    same_type = all(isinstance(value, kind) == isinstance(control.default, kind) for kind in (bool, str))
    if not same_type or (isinstance(value, str) and control.steps and value not in control.steps):
        raise CrosscutError(f"{control.name} cannot be {value!r}")
    if control.steps and not isinstance(value, bool | str):
        require_between(control.name, value, min(control.steps), max(control.steps))
