"""Asks for conditions on the catalogue's fields, and lists the names and values that could come next."""

from collections.abc import Callable, Iterator, Sequence
from typing import ClassVar

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from crosscut.api.fields import VideoFields
from crosscut.base.strings import counted
from crosscut_tui.lines import Line, Lines, cell
from crosscut_tui.panes.pane import cursor_line
from crosscut_tui.screens.prompt import Prompt
from crosscut_tui.state.where_completion import Completion, WhereCompleter

_ROWS = 6
_WIDEST_WORD = 50


class _Suggestions(Lines):
    """`chosen` is None until tab has put one of the completions into the input."""

    DEFAULT_CSS = f"_Suggestions {{ height: {_ROWS + 1}; background: $surface; }}"

    def __init__(self) -> None:
        super().__init__()
        self.completions: Sequence[Completion] = ()
        self.chosen: int | None = None

    def draw(self, width: int, height: int) -> Iterator[Line]:
        yield cell(" series=sport|news  date>=2018  date=2018..2019  title~ice  id!=7  has:rights", width, "muted")
        room = min(max((Text(one.word).cell_len for one in self.completions), default=0), _WIDEST_WORD)
        for position in self.window(self.chosen or 0, len(self.completions), height - 1):
            word, _, videos = self.completions[position]
            line = Text.assemble(cell(word, room), (f"  {counted(videos, 'video')}" if videos else "", "muted"))
            yield cursor_line(line, position == self.chosen, True, width)


class WherePrompt(Prompt):
    BINDINGS: ClassVar[list[BindingType]] = [
        *Prompt.BINDINGS,
        Binding("tab,down", "complete(1)", priority=True),
        Binding("shift+tab,up", "complete(-1)", priority=True),
    ]

    def __init__(self, fields: VideoFields, then: Callable[[str], None], value: str) -> None:
        """Earlier conditions are kept, with the cursor after them, so that typing adds another."""
        super().__init__("Only videos where", then, f"{value} " if value else "")
        self._input.border_subtitle = "tab completes · ctrl+u clears · enter accepts · escape cancels"
        self._input.select_on_focus = False
        self._completer, self._suggestions = WhereCompleter(fields), _Suggestions()

    def compose(self) -> ComposeResult:
        yield self._suggestions
        yield from super().compose()

    def place_cursor(self) -> None:
        self._input.cursor_position = len(self._input.value)
        self._suggest()

    async def handle_input(self, event: events.Event) -> bool:
        if handled := await super().handle_input(event):
            self._suggest()
        return handled

    def action_complete(self, direction: int) -> None:
        """Takes the next completion. Pressed again, it goes on through the same list."""
        suggestions = self._suggestions
        if not suggestions.completions:
            return
        position = min(direction, 0) if suggestions.chosen is None else suggestions.chosen + direction
        suggestions.chosen = position % len(suggestions.completions)
        self._input.replace(suggestions.completions[suggestions.chosen].text, 0, len(self._input.value))
        suggestions.redraw()

    def _suggest(self) -> None:
        self._suggestions.completions, self._suggestions.chosen = self._completer.completions(self._input.value), None
        self._suggestions.redraw()
