"""The recipe's controls, in groups. Each change ranks the whole collection again."""

from collections.abc import Iterator, Mapping

from rich.text import Text

from crosscut.domain.controls import Control
from crosscut_tui.lines import Line
from crosscut_tui.panes.controls import control_line
from crosscut_tui.panes.pane import Pane, cursor_line
from crosscut_tui.state.session import Session


class WhatIfPane(Pane):
    def __init__(self, session: Session) -> None:
        super().__init__(session, "what-if")
        self.keys: Mapping[str, str] = {}  # by name, for the controls that have a key of their own
        self._chosen = ""  # the name of the control under the cursor

    @property
    def control(self) -> Control:
        """The control in hand, which at first is the first weight."""
        groups = self._groups()
        listed = (control for controls in groups.values() for control in controls)
        return next((control for control in listed if control.name == self._chosen), groups["Weights"][0])

    def choose(self, control: Control) -> None:
        self._chosen = control.name

    def move(self, rows: int) -> None:
        listed = [control for controls in self._groups().values() for control in controls]
        self.choose(listed[max(0, min(listed.index(self.control) + rows, len(listed) - 1))])

    def move_group(self, direction: int) -> None:
        groups, control = list(self._groups().values()), self.control
        position = next(number for number, controls in enumerate(groups) if control in controls)
        self.choose(groups[(position + direction) % len(groups)][0])

    def step(self, direction: int) -> None:
        session = self.session
        if self.control.steps:
            session.rerank(session.settings.turned(session.recipe, self.control, direction))

    def state(self) -> object:
        return self.session.revision, self._chosen

    def update(self) -> None:
        self.set_titles("What if")

    def body(self, width: int, height: int) -> Iterator[Line]:
        entries: list[str | Control] = []
        for name, controls in self._groups().items():
            entries += [name, *controls]
        cursor = entries.index(self.control)
        self.window(cursor - 1, len(entries), height)  # A group's heading comes into view with its first control.
        for position in self.window(cursor, len(entries), height):
            entry = entries[position]
            if isinstance(entry, str):
                yield Text(f" {entry}", "accent")
            else:
                yield cursor_line(self._line(entry, width - 1), position == cursor, self.active, width)

    def _line(self, control: Control, width: int) -> Text:
        session, settings = self.session, self.session.settings
        value, usual = (settings.value(recipe, control) for recipe in (session.recipe, session.baseline))
        key = f" {self.keys[control.name]} " if control.name in self.keys else ""
        return Text.assemble(" ", control_line(control, value, usual, width - 1 - len(key)), (key, "key"))

    def _groups(self) -> dict[str, list[Control]]:
        return self.session.settings.groups(self.session.recipe)
