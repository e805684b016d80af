"""The recipe's controls. Each change ranks the whole collection again."""

from dataclasses import replace
from typing import Any

from textual.app import ComposeResult

from crosscut import Recipe
from crosscut.ranking.recipe import CHANNEL_NAMES
from crosscut.ranking.scoring import weights_of
from crosscut_tui.panes.controls import ControlList
from crosscut_tui.panes.pane import Pane
from crosscut_tui.state.controls import WHAT_IF
from crosscut_tui.state.session import Session


class WhatIfPane(Pane):
    def __init__(self, session: Session) -> None:
        super().__init__(session, "what-if")
        self.controls = ControlList(
            WHAT_IF, lambda name: self.value(session.recipe, name), lambda name: self.value(session.baseline, name)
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
        if control.name not in CHANNEL_NAMES:
            self.session.rerank(replace(recipe, **{control.name: value}))
            return
        weights = {name: weight for name, weight in (self._weights(recipe) | {control.name: value}).items() if weight}
        trained = self._weights(replace(recipe, weights=None))
        self.session.rerank(replace(recipe, weights=None if weights == trained else weights))

    def value(self, recipe: Recipe, name: str) -> Any:
        return self._weights(recipe).get(name, 0) if name in CHANNEL_NAMES else getattr(recipe, name)

    def _weights(self, recipe: Recipe) -> dict[str, float]:
        return weights_of(recipe, self.session.usual_weights(recipe))
