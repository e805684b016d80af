"""Asks for one line of text."""

from collections.abc import Callable
from typing import ClassVar

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import Input

from crosscut_tui.lines import plain
from crosscut_tui.screens.base import BaseScreen


class Prompt(BaseScreen):
    """`then` gets the answer, and may return a screen to show next. If it raises, the prompt stays open."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "submit", priority=True),
        Binding("escape", "close", priority=True),
    ]

    def __init__(self, question: str, then: Callable[[str], BaseScreen | None], value: str) -> None:
        super().__init__()
        self.add_class("dialog")
        self._then, self._input = then, Input(value)
        self._input.cursor_blink = False
        self._input.border_title, self._input.border_subtitle = plain(question), "enter accepts · escape cancels"

    def compose(self) -> ComposeResult:
        yield self._input

    def on_mount(self) -> None:
        self.set_focus(self._input)
        self.place_cursor()

    def place_cursor(self) -> None:
        """Selects the text that is there, so that typing replaces it."""
        self._input.select_all()

    async def handle_input(self, event: events.Event) -> bool:
        """Applies a key or a paste at once, and says whether it did.

        If the edit went through the input's own message queue, a quick enter would overtake the last letters.
        """
        if isinstance(event, events.Paste):
            self._input.replace(event.text, *self._input.selection)
            return True
        if not isinstance(event, events.Key):
            return False
        if event.is_printable and event.character:
            self._input.replace(event.character, *self._input.selection)
            return True
        bound = self.active_bindings.get(event.key)
        return bool(
            bound and bound.node is self._input and await self.app.run_action(bound.binding.action, self._input)
        )

    async def action_submit(self) -> None:
        if following := self._then(self._input.value.strip()):
            await self.app.switch_screen(following)
        else:
            await self.app.pop_screen()


class RefusingPrompt(Prompt):
    """Says why a question is not asked, and ignores what is typed."""

    def __init__(self, why: str) -> None:
        super().__init__(why, lambda _: None, "")
        self._input.border_subtitle = "what you type is ignored · enter or escape closes this"


class LivePrompt(Prompt):
    """Calls `typed` after each edit, and `cancelled` if it is closed without an answer."""

    def __init__(
        self,
        question: str,
        then: Callable[[str], None],
        value: str,
        typed: Callable[[str], None],
        cancelled: Callable[[], None],
    ) -> None:
        super().__init__(question, then, value)
        self._typed, self._cancelled = typed, cancelled

    async def handle_input(self, event: events.Event) -> bool:
        if handled := await super().handle_input(event):
            self._typed(self._input.value)
        return handled

    async def action_close(self) -> None:
        await super().action_close()
        self._cancelled()
