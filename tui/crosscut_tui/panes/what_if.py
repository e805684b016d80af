"""The recipe's controls. Each change ranks the whole collection again."""

from dataclasses import replace
from typing import Any

from textual.app import ComposeResult

from crosscut import Recipe
from crosscut_tui.panes.controls import ControlList
from crosscut_tui.panes.pane import Pane
from crosscut_tui.state.session import Session


class WhatIfPane(Pane):
    def __init__(self, session: Session) -> None:
        super().__init__(session, "what-if")
        registry = session.collection.registry
        self._channels, self._controls = registry.channels, registry.controls
        self.controls = ControlList(
            [*registry.weight_controls(), *registry.controls.values()],
            lambda name: self.value(session.recipe, name),
            lambda name: self.value(session.baseline, name),
        )

    def compose(self) -> ComposeResult:
        yield self.controls

    def update(self) -> None:
        self.set_titles("What if")
        self.controls.active = self.has_focus
        self.controls.redraw()

    def move(self, rows: int) -> None:
        self.controls.move(rows)

    def step(self, direction: int) -> None:
        control, recipe = self.controls.control, self.session.recipe
        if not control.steps:
            return
        value = control.turned(self.value(recipe, control.name), direction)
        if control.name not in self._channels:
            self.session.rerank(recipe.with_value(control, value))
            return
        changed = self.session.weights(recipe) | {control.name: value}
        weights = {name: weight for name, weight in changed.items() if weight}
        usual = self.session.weights(replace(recipe, weights=None))
        self.session.rerank(replace(recipe, weights=None if weights == usual else weights))

    def value(self, recipe: Recipe, name: str) -> Any:
        if name in self._channels:
            return self.session.weights(recipe).get(name, 0)
        return recipe.value(self._controls[name])
