"""Text to read: help, a result, an address to copy."""

from collections.abc import Iterable
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import BindingType

from crosscut_tui.keys import CLOSE, DOWN, PAGES, UP, key
from crosscut_tui.lines import plain
from crosscut_tui.panes.pane import Paragraphs
from crosscut_tui.screens.base import BaseScreen


class TextScreen(BaseScreen):
    BINDINGS: ClassVar[list[BindingType]] = [CLOSE, DOWN, UP, *PAGES, key("enter ?", "dismiss", "Close", "close")]

    def __init__(self, title: str, paragraphs: Iterable[Text]) -> None:
        super().__init__()
        self._text = Paragraphs()
        self._text.add_class("framed")
        self._text.border_title = plain(title)
        self._paragraphs = list(paragraphs)

    def compose(self) -> ComposeResult:
        yield self._text

    def on_mount(self) -> None:
        self._text.border_subtitle = plain(self.hint_text({"down up": "scroll", "close_screen": "close"}))
        self._text.show(self._paragraphs)

    def action_move(self, rows: int) -> None:
        self._text.move(rows)
