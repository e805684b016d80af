"""A list of settings, one of which is under the cursor."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from rich.text import Text

from crosscut.domain.controls import Control
from crosscut_tui.lines import Line, Lines, cell
from crosscut_tui.panes.pane import cursor_line

_HELP_LINES = 3
_LABEL_WIDTH = 16


def control_line(control: Control, value: Any, usual: Any, width: int) -> Text:
    """A control's label and its setting, with the `usual` one if that is different."""
    shown = control.shown(value) + ("" if value == usual else f" (was {control.shown(usual)})")
    style = "warning" if value != usual else "" if value else "muted"
    return Text.assemble(cell(control.label, _LABEL_WIDTH), cell(shown, width - _LABEL_WIDTH, style))


class ControlList(Lines):
    """`value` gives a control's setting, and `usual` the setting against which a change is shown."""

    def __init__(self, controls: Sequence[Control], value: Callable[[str], Any], usual: Callable[[str], Any]) -> None:
        super().__init__(classes="canvas")
        self._controls, self._value, self._usual = controls, value, usual
        self._cursor = 0

    @property
    def control(self) -> Control:
        return self._controls[self._cursor]

    def move(self, rows: int) -> None:
        self._cursor = max(0, min(self._cursor + rows, len(self._controls) - 1))
        self.redraw()

    def draw(self, width: int, height: int) -> Iterator[Line]:
        for position in self.window(self._cursor, len(self._controls), max(height - _HELP_LINES - 1, 1)):
            control = self._controls[position]
            line = control_line(control, self._value(control.name), self._usual(control.name), width - 1)
            yield cursor_line(line, position == self._cursor, True, width)
        yield Text()
        yield from self.wrapped([Text(self.control.help, "dim")], width)
