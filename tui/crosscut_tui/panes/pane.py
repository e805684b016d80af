"""What the panes have in common."""

from collections.abc import Callable, Iterable, Iterator

from rich.text import Text
from textual.containers import Vertical

from crosscut.domain.analysis import State
from crosscut_tui.lines import Line, Lines, plain
from crosscut_tui.state.session import Session

STATE_MARKS: dict[State, str] = {"present": "●", "absent": "○", "failed": "×"}


class Pane(Vertical, can_focus=True):
    """A titled box that can have the focus."""

    def __init__(self, session: Session, id: str) -> None:
        super().__init__(id=id, classes="pane")
        self.session = session
        self.titles = ("", "")

    def set_titles(self, title: str, subtitle: str = "") -> None:
        """Setting a title repaints the whole box, so one that is the same is left alone."""
        if self.titles != (title, subtitle):
            self.titles = (title, subtitle)
            self.border_title, self.border_subtitle = plain(title), plain(subtitle) if subtitle else None

    def update(self) -> None:
        """Called when the session may have changed."""
        raise NotImplementedError

    def move(self, rows: int) -> None:
        """Handles the keys for up and down."""

    def step(self, direction: int) -> None:
        """Handles the keys for left and right."""


class Paragraphs(Lines):
    """Paragraphs, wrapped, that can be scrolled."""

    def __init__(self) -> None:
        super().__init__(classes="paragraphs")
        self._paragraphs: list[Text] = []
        self._scrolled = 0

    def show(self, paragraphs: Iterable[Text], from_the_top: bool = False) -> None:
        self._paragraphs, self._scrolled = list(paragraphs), 0 if from_the_top else self._scrolled
        self.redraw()

    def move(self, rows: int) -> None:
        self._scrolled += rows
        self.redraw()

    def draw(self, width: int, height: int) -> Iterator[Line]:
        lines = self.wrapped(self._paragraphs, width)
        self._scrolled = max(0, min(self._scrolled, len(lines) - height))
        shown = lines[self._scrolled : self._scrolled + height]
        if self._scrolled + height < len(lines):
            shown[-1].rstrip()
            shown[-1].truncate(width - 2, overflow="ellipsis", pad=True)
            shown[-1].append(" ↓", "bold")
        yield from shown


class Canvas(Lines):
    """Shows the lines that a function draws for a width and height."""

    def __init__(self, draw_lines: Callable[[int, int], Iterable[Line]]) -> None:
        super().__init__(classes="canvas")
        self._draw_lines = draw_lines

    def draw(self, width: int, height: int) -> Iterable[Line]:
        return self._draw_lines(width, height)


def cursor_line(line: Text, here: bool, focused: bool, width: int) -> Text:
    """A row of a list, marked if the cursor is `here`. The mark is a character, so it shows without colour."""
    marked = Text.assemble(">" if here else " ", line)
    marked.truncate(width, pad=True)
    if here:
        marked = Text(marked.plain, "reverse bold" if focused else "bold")
    return marked
