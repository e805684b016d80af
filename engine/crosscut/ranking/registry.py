"""The channels, rerankers and controls that a collection's recipes can use.

Recipes, `--set`, `--help`, fitting and the what-if pane all learn of them here.
"""

from collections.abc import Callable, Iterable
from functools import cached_property
from typing import TYPE_CHECKING, Any

from crosscut.base import serial
from crosscut.base.errors import CrosscutError
from crosscut.base.strings import printable
from crosscut.base.wording import nearest_name
from crosscut.domain.additions import Addition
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
from crosscut.ranking.selection import FOUND_LATE

if TYPE_CHECKING:
    from crosscut.ranking.additions import Additions

_NOT_CONTROLS = ("name", "model", "weights", "extra")  # the other fields of a recipe
_WEIGHTS = (0, 0.25, 0.5, 1, 1.5, 2, 2.5, 3, 4, 5, 6, 8, 10)


class Registry:
    """It starts with the built-in tables. What is added belongs to this collection alone.

    Imported vectors and installed plug-ins join the tables when a recipe names them, or after `added.load_all()`.
    """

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
        self._built_in = {*self.channels, *self.controls, *_NOT_CONTROLS}

    @cached_property
    def added(self) -> "Additions":
        """Loads imported vectors and plug-ins."""
        from crosscut.ranking.additions import Additions

        return Additions(self)

    def add(self, part: Channel | Reranker) -> None:
        """The tables are replaced and not changed, since another thread may be reading them."""
        if part.name in self._share_names():
            raise CrosscutError(f"a channel or a reranker is already named {part.name}")
        names = [control.name for control in part.controls]
        if isinstance(part, Channel):
            names.append(part.name)
        for name in names:
            if self.has(name) or name in _NOT_CONTROLS:
                raise CrosscutError(f"a channel or a control is already named {name}")
        for control in part.controls:
            if control.name not in FIELDS:
                _check_value(control, control.default)
        self.controls = self.controls | {control.name: control for control in part.controls}
        if isinstance(part, Channel):
            self.channels = {one.name: one for one in sorted([*self.channels.values(), part], key=_place)}
        else:
            self.rerankers = sorted([*self.rerankers, part], key=_place)

    def remove_channel(self, channel: Channel) -> None:
        self.channels = {name: one for name, one in self.channels.items() if one is not channel}

    def has(self, name: str) -> bool:
        """Tells whether a channel or a control of this name has been loaded."""
        return name in self.channels or name in self.controls

    def is_reserved(self, name: str) -> bool:
        return self.has(name) or name in _NOT_CONTROLS or name in self._share_names()

    def additions(self, recipe: Recipe) -> list[Addition]:
        """Lists the imported vectors and the plug-ins that a recipe uses. Raises if one is missing."""
        self.check(recipe)
        parts: list[Channel | Reranker] = [one for one in self.rerankers if one.is_on(recipe)]
        parts += [self.channels[name] for name, weight in (recipe.weights or {}).items() if weight]
        return [part.addition for part in sorted(parts, key=_place) if part.addition]

    def weight_controls(self) -> list[Control]:
        """One control for each channel's weight."""
        return [Control(one.name, one.label, one.help, _WEIGHTS, kinds=one.kinds) for one in self.channels.values()]

    def without_data(self, model: IndexedModel) -> tuple[str, ...]:
        """The channels that have nothing to read yet, as `catalogue` has not before one is imported."""
        return tuple(name for name, one in self.channels.items() if not self._has_data(one, model))

    def usual_weights(self, kind: Kind, model: IndexedModel) -> dict[str, float]:
        """The weights of a recipe that gives none."""
        declared = {one: one.link_weight if kind == "anchor" else one.search_weight for one in self.channels.values()}
        weights = {one.name: weight for one, weight in declared.items() if weight and self._has_data(one, model)}
        if kind == "anchor":
            return (weights if model.has_speech.any() else {}) | model.learnt.weights
        return weights

    def _has_data(self, channel: Channel, model: IndexedModel) -> bool:
        return not self.sources or channel.has_data(model, self.sources)

    def weights(self, recipe: Recipe, kind: Kind, model: IndexedModel) -> dict[str, float]:
        """The weights above 0 that a recipe comes to, in the order of the table."""
        self._load(name for name in recipe.weights or () if not self.has(name))
        weights = self.usual_weights(kind, model) if recipe.weights is None else recipe.weights
        return {name: weights[name] for name in self.channels if weights.get(name)}

    def rerankers_of(self, recipe: Recipe, kind: Kind) -> list[Reranker]:
        """The rerankers that a recipe uses for this kind of query."""
        return [one for one in self.rerankers if kind in one.controls[0].kinds and one.is_on(recipe)]

    def changed_controls(self, recipe: Recipe) -> list[Control]:
        return [control for control in self.controls.values() if recipe.value(control) != DEFAULT_RECIPE.value(control)]

    def check(self, recipe: Recipe) -> None:
        """Raises unless every channel and control that the recipe names is here, with a value that it can take."""
        self._load([*(recipe.weights or ()), *recipe.extra])
        for name in recipe.weights or ():
            if name not in self.channels:
                known = ", ".join(self._with_installed(self.channels))
                raise CrosscutError(f"there is no channel {name!r}: use {known}; {_how_to_get(name)}")
        for name, value in recipe.extra.items():
            if name in self.channels:
                raise CrosscutError(f"a recipe has no control {name!r}: put it under [weights]")
            if name not in self.controls or name in FIELDS:
                guess = nearest_name(name, self._with_installed(["model", *self.controls, *self.channels]))
                hint = f"did you mean {guess}? If not, " if guess else ""
                raise CrosscutError(f"a recipe has no control {name!r}: {hint}{_how_to_get(name)}")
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
            self._load([name])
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

    def _load(self, names: Iterable[str]) -> None:
        """A recipe that names only what is built in costs no look at imports or at installed packages."""
        if others := [name for name in names if name not in self._built_in]:
            self.added.load(others)

    def _with_installed(self, names: Iterable[str]) -> list[str]:
        return list(dict.fromkeys([*names, *self.added.installed_names()]))

    def _share_names(self) -> set[str]:
        """The names that the parts of a hit's score can have."""
        return {*self.channels, *(reranker.name for reranker in self.rerankers), "diversity", FOUND_LATE}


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


def _place(part: Channel | Reranker) -> str:
    """Additions follow the built-in parts by name, so that no result depends on which was loaded first."""
    return part.addition.name if part.addition else ""


def _how_to_get(name: str) -> str:
    return f"`crosscut import vectors FILE --name {printable(name)}` or a plug-in of that name adds it"
