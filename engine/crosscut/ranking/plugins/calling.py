"""Checks what a plug-in declares and what it returns, and turns its failures into errors that name it."""

import inspect
import traceback
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from crosscut.base.errors import CrosscutError
from crosscut.base.strings import counted, printable
from crosscut.domain.additions import require_setting_name
from crosscut.domain.controls import Control
from crosscut.domain.recipe import Recipe
from crosscut.ranking.plugins.interface import Plugin


class PluginMethod:
    """The `score` or `rerank` of a plug-in. `controls` has a control named NAME_SETTING for each of its settings."""

    def __init__(self, plugin: Plugin, method: Callable[..., Any]) -> None:
        name, self._method = getattr(plugin, "name", None), method
        if name is None:
            raise CrosscutError(f"the plug-in {type(plugin).__name__} needs a `name`")
        require_setting_name("plug-in", name)
        if not (isinstance(version := getattr(plugin, "version", None), str) and version.strip()):
            raise CrosscutError(f'the plug-in {name} needs a `version` that is text, such as "1"')
        self.name, self.version = name, printable(version)
        self.help = printable((type(plugin).__doc__ or "A plug-in.").strip().partition("\n")[0])
        self._settings = {setting: self._control(setting, steps) for setting, steps in plugin.settings.items()}
        self.controls = tuple(self._settings.values())

    def numbers(self, recipe: Recipe, count: int, *arguments: object) -> NDArray[np.float64] | None:
        """Calls the method with the recipe's settings, and returns its `count` finite numbers, or None."""
        settings = {setting: _as_declared(control, recipe) for setting, control in self._settings.items()}
        try:
            result = self._method(*arguments, **settings)
            values = None if result is None else np.asarray(list(result) if inspect.isgenerator(result) else result)
        except (Exception, SystemExit) as error:
            raise CrosscutError(f"the plug-in {self.name} failed: {describe_failure(error, self._method)}") from error
        if values is None:
            return None
        if values.shape != (count,) or values.dtype.kind not in "fiub":
            found = f"{values.dtype.name} of shape {values.shape}" if values.ndim else f"one {type(result).__name__}"
            wanted = f"one number for each of {counted(count, 'target')}"
            raise CrosscutError(f"the plug-in {self.name} must return {wanted}, and returned {found}")
        if bad := int((~np.isfinite(values)).sum()):
            raise CrosscutError(f"the plug-in {self.name} returned NaN or infinity for {counted(bad, 'target')}")
        return values.astype(np.float64)

    def _control(self, setting: str, steps: Sequence[Any]) -> Control:
        require_setting_name(f"setting of the plug-in {self.name}", setting)
        parameter = inspect.signature(self._method).parameters.get(setting)
        if parameter is None or not isinstance(parameter.default, int | float | str):
            raise CrosscutError(f"the plug-in {self.name} needs a keyword argument {setting}, with a default value")
        default, values = parameter.default, list(dict.fromkeys([*steps, parameter.default]))
        if len({(isinstance(value, bool), isinstance(value, str)) for value in values}) > 1:
            raise CrosscutError(f"the values of {setting} in the plug-in {self.name} must all be of one type")
        if not isinstance(default, bool | str):
            default, values = float(default), sorted(values)
        return Control(f"{self.name}_{setting}", f" {setting}", f"The {setting} of {self.name}.", values, None, default)


def _as_declared(control: Control, recipe: Recipe) -> Any:
    """A recipe holds every number as a float. A setting whose values are all integers is given an integer."""
    value = recipe.value(control)
    if not all(type(step) is int for step in control.steps):
        return value
    if value != int(value):
        raise CrosscutError(f"{control.name} must be a whole number, not {value:g}")
    return int(value)


def describe_failure(error: BaseException, method: Callable[..., Any] | None = None) -> str:
    """Returns one line with the error, and the last line that ran in the method's own file or else in any file."""
    frames = [frame for frame in traceback.extract_tb(error.__traceback__)[1:] if Path(frame.filename).is_file()]
    own_file = getattr(getattr(method, "__code__", None), "co_filename", None)
    frames = [frame for frame in frames if frame.filename == own_file] or frames
    frames = [frame for frame in frames if "importlib" not in Path(frame.filename).parts]
    place = f" ({Path(frames[-1].filename).name}, line {frames[-1].lineno})" if frames else ""
    kind = "" if isinstance(error, CrosscutError) else f"{type(error).__name__}: "
    return printable(" ".join(f"{kind}{error}".split())[:300] + place)
