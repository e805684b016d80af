"""Every catalogue field of the video that is being read."""

from collections.abc import Iterator

from rich.text import Text

from crosscut.domain.metadata import joined_values
from crosscut_tui.lines import Line, plain
from crosscut_tui.panes.pane import Pane, indented, scrolled
from crosscut_tui.state.reading import Reading
from crosscut_tui.state.session import Session


class FieldsPane(Pane):
    def __init__(self, session: Session, reading: Reading) -> None:
        super().__init__(session, "fields")
        self._reading = reading
        self._top_of = ("", 0)  # the video, and its line that has been scrolled to the top

    def state(self) -> object:
        return self._reading.name, self._top_of

    def update(self) -> None:
        self.set_titles(f"Catalogue: {self._reading.name}")

    def move(self, rows: int) -> None:
        self._top_of = self._reading.name, self._first_line() + rows

    def body(self, width: int, height: int) -> Iterator[Line]:
        fields = self.session.collection.fields.of(self._reading.name)
        # Short fields come before long ones, so that a description does not push them out of view.
        texts = sorted(((name, joined_values(values)) for name, values in fields.items()), key=_is_long)
        paragraphs = [Text.assemble(plain(f"{name}: ", "accent"), plain(text)) for name, text in texts]
        lines = self.wrapped(paragraphs or [Text("(no fields)", "muted")], width - 2)
        first, lines = scrolled(lines, self._first_line(), width - 2, height)
        self._top_of = self._reading.name, first or 0
        yield from indented(lines)

    def _first_line(self) -> int:
        video, line = self._top_of
        return line if video == self._reading.name else 0


def _is_long(field: tuple[str, str]) -> bool:
    return len(field[1]) > 120
