"""Starts training with other settings, and plots its loss."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any, ClassVar

import numpy as np
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Horizontal

from crosscut import CrosscutError
from crosscut.domain.recipe import BUILT_IN, require_name
from crosscut_tui.keys import CLOSE, DOWN, LEFT, RIGHT, UP, key
from crosscut_tui.lines import Line, plain
from crosscut_tui.panes.controls import ControlList
from crosscut_tui.panes.pane import Canvas
from crosscut_tui.screens.base import BaseScreen
from crosscut_tui.state.session import Session
from crosscut_tui.state.training_controls import TRAINING
from crosscut_tui.state.training_run import read_training, start_training

_BARS = " ▁▂▃▄▅▆▇█"


class TrainingScreen(BaseScreen):
    BINDINGS: ClassVar[list[BindingType]] = [
        *(CLOSE, DOWN, UP, LEFT, RIGHT),
        key("enter", "open", "Type a value"),
        key("s", "start_training", "Start"),
    ]

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._collection, settings = session.collection, session.model.learnt.settings
        self._usual: dict[str, Any] = {"model": "trial", **asdict(settings.training)}
        if not session.model.entry(session.model.names[0]).imported:
            self._usual["segment_seconds"] = settings.cutting.seconds
            self._usual["cut_at"] = "sentence" if settings.cutting.cut_at == "sentence" else "pause"
        self._values = dict(self._usual)
        controls = [control for control in TRAINING if control.name in self._usual]
        self._controls = ControlList(controls, self._values.__getitem__, self._usual.__getitem__).add_class("framed")
        self._plot = Canvas(self._draw).add_class("framed")

    def compose(self) -> ComposeResult:
        yield Horizontal(self._controls, self._plot)

    def on_mount(self) -> None:
        self._controls.border_title, self._plot.border_title = "Train another model", "Loss"
        self._controls.border_subtitle = plain(self.hint_text({"left right": "change", "start_training": "start"}))
        self._plot.border_subtitle = plain(self.hint_text({"close_screen": "closes; training goes on"}))
        self.set_interval(0.5, self.update)

    def update(self) -> None:
        self._controls.redraw()
        self._plot.redraw()

    def action_move(self, rows: int) -> None:
        self._controls.move(rows)

    def action_step(self, direction: int) -> None:
        if (control := self._controls.control).steps:
            self._values[control.name] = control.turned(self._values[control.name], direction)

    async def action_open(self) -> None:
        control = self._controls.control
        kind = type(self._usual[control.name])

        def apply(typed: str) -> None:
            try:
                self._values[control.name] = kind(typed)
            except ValueError:
                expected = "a whole number" if kind is int else "a number"
                raise CrosscutError(f"{typed!r} is not {expected}") from None

        if kind in (bool, str) and control.steps:
            self.action_step(1)
        else:
            await self.ask(control.label, apply, str(self._values[control.name]))

    def action_start_training(self) -> None:
        require_name("model", name := self._values["model"])
        if name in BUILT_IN:
            raise CrosscutError(f"{name} is taken: give the new model another name, so that the two can be compared")
        start_training(self._collection, self._values)

    def _draw(self, width: int, height: int) -> Iterator[Line]:
        if not (run := read_training(self._collection)):
            yield from self._plot.wrapped([Text("Nothing has been trained from the explorer yet.", "dim")], width)
            return
        failure = f"failed: {run.message or 'it was stopped'}"
        state = "finished; close this screen to take it up" if run.done else run.stage if run.running else failure
        yield from (heading := self._plot.wrapped([plain(f"{run.model}: {state}", "bold")], width))
        stages = list(run.losses.items())
        shown = stages[:1] + stages[1:][-1:]
        for stage, losses in shown:
            kind = "held-out" if "trial" in stage else "training"
            yield plain(f"{kind} loss, {stage.removeprefix('training').strip(', ')}, epochs 1-{len(losses)}", "cyan")
            yield from plot(losses, width, (height - len(heading)) // len(shown) - 1)


def plot(values: Sequence[float], width: int, height: int) -> Iterator[Text]:
    """A bar chart whose axis runs from the lowest value to the highest."""
    low, high, height = min(values), max(values), max(height, 1)
    columns = max(1, min(width - 10, 3 * len(values)))
    sampled = np.array(values)[np.arange(columns) * len(values) // columns]
    eighths = 1 + np.rint((sampled - low) / ((high - low) or 1) * (8 * height - 1)).astype(int)
    for row in reversed(range(height)):
        label = f"{high:.3g}" if row == height - 1 else f"{low:.3g}" if row == 0 else ""
        yield Text.assemble((f"{label:>9} ", "dim"), "".join(_BARS[np.clip(one - 8 * row, 0, 8)] for one in eighths))
