"""Shows what a change will affect, and asks whether to make it."""

from collections.abc import Callable
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import BindingType

from crosscut_tui.keys import DOWN, UP, key
from crosscut_tui.lines import plain
from crosscut_tui.panes.pane import Paragraphs
from crosscut_tui.screens.base import BaseScreen


class ConfirmScreen(BaseScreen):
    """Enter does not confirm, so that pressing it twice at the prompt before this screen changes nothing."""

    BINDINGS: ClassVar[list[BindingType]] = [
        key("y", "confirm", "Make the change"),
        key("n escape q", "refuse", "Change nothing", "close"),
        key("g", "toggle_grades", "Keep or drop the grades"),
        *(DOWN, UP),
    ]

    def __init__(
        self, summary: str, effect: str, apply: Callable[[], None], other: Callable[[], "ConfirmScreen"] | None = None
    ) -> None:
        """For a correction, `other` gives the same question with the other choice about its grades."""
        super().__init__()
        self.add_class("dialog")
        self._summary, self._effect, self._apply, self._other = summary, effect, apply, other
        self._text = Paragraphs().add_class("framed")

    def compose(self) -> ComposeResult:
        yield self._text

    def on_mount(self) -> None:
        hints = {"confirm": "yes", "refuse": "no"}
        if self._other:
            hints["toggle_grades"] = "keep or drop the grades"
        self._text.border_title = "Make this change?"
        self._text.border_subtitle = plain(self.hint_text(hints | {"down up": "scroll"}))
        effects = [plain(f"• {clause}") for clause in (self._effect or "affects nothing else").split("; ")]
        heading = plain(self._summary[:1].upper() + self._summary[1:], "bold")
        self._text.show([heading, Text(), *effects, Text(), Text("It can be undone from the history.", "dim")])

    def action_move(self, rows: int) -> None:
        self._text.move(rows)

    async def action_toggle_grades(self) -> None:
        if self._other:
            await self.app.switch_screen(self._other())

    async def action_confirm(self) -> None:
        try:
            self._apply()
        finally:
            await self.app.pop_screen()
