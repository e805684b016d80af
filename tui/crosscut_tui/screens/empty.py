"""What a collection with no segments shows, until it has some."""

from collections.abc import Awaitable, Callable
from shlex import quote
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType

from crosscut import Collection
from crosscut_tui.keys import key
from crosscut_tui.lines import plain
from crosscut_tui.panes.pane import Paragraphs
from crosscut_tui.screens.base import BaseScreen


class EmptyScreen(BaseScreen):
    BINDINGS: ClassVar[list[BindingType]] = [key("q ctrl+c", "quit", "Quit", "app.quit")]

    def __init__(self, collection: Collection, check: Callable[[], Awaitable[None]]) -> None:
        super().__init__()
        self._collection, self._check, self._text = collection, check, Paragraphs()

    def compose(self) -> ComposeResult:
        yield self._text

    def on_mount(self) -> None:
        where = quote(str(self._collection.folder.root))
        lines = [
            "This collection has no segments yet. In another terminal, run",
            "",
            f"    crosscut ingest FOLDER -c {where}",
            "",
            "and the explorer opens here when that is done. If an ingest has run,",
            "",
            f"    crosscut status -c {where}",
            "",
            f"says what failed and why. {self.hint_text({'quit': 'quits.'})}",
        ]
        self._text.add_class("framed").show(map(plain, lines))
        self.set_interval(1, lambda: self.app.call_later(self._check))
