"""What the panes have in common."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import zip_longest

from rich.text import Text
from textual.app import ComposeResult
from textual.geometry import Region, Size

from crosscut_tui.background import Background
from crosscut_tui.lines import Line, Lines, fit, place, plain
from crosscut_tui.pictures import Frame, Picture
from crosscut_tui.state.session import Session

_WAIT_FOR_FRAME = 0.1  # seconds for which the last picture stays, while the next one is being chosen
_FAINT_STYLES = ("dim", "muted", "name", "time")  # These cannot be read on the cursor's colour.


@dataclass(frozen=True, slots=True)
class PlacedFrame:
    """A frame, and the region of a pane in which it is drawn. `frame` is None until it has been chosen."""

    region: Region
    frame: Frame | None


class Pane(Lines):
    """A heading, lines of text under it, and pictures that lie over those lines.

    A subclass implements `body`, and may implement the other methods that have no code here.
    """

    def __init__(self, session: Session, id: str, pictures: Sequence[Picture] = ()) -> None:
        super().__init__(id=id, classes="pane")
        self.session, self.pictures = session, pictures
        self.titles = ("", "")
        self.room = Size(0, 0)  # known as soon as the pane is placed, whereas `size` waits for the next layout
        self.active = False  # whether it has the focus
        self.shows_pictures = True
        self.has_stale_pictures = False
        self._drawn_state: object = None
        self._picture_regions: list[Region] = []
        self.display = False
        for picture in pictures:
            picture.display = False

    def compose(self) -> ComposeResult:
        yield from self.pictures

    def place(self, region: Region | None) -> None:
        self.room = region.size if region else Size(0, 0)
        place(self, region)

    def set_titles(self, title: str, subtitle: str = "") -> None:
        self.titles = (title, subtitle)

    def sync(self) -> None:
        """Brings the pane up to date, unless it is hidden or nothing that it shows has changed."""
        if not self.room:
            return
        state = (self.room, self.active, self.shows_pictures, self.state())
        if state != self._drawn_state:
            self.update()
            self._drawn_state = state
            self._show_frames(self.frames() if self.shows_pictures else [])
            self.redraw()

    def state(self) -> object:
        """A value that changes whenever the pane must be drawn again. By default, it always does."""
        return object()

    def update(self) -> None:
        """Called before the pane is drawn again."""

    def body(self, width: int, height: int) -> Iterable[Line]:
        """The lines under the heading."""
        return ()

    def frames(self) -> Sequence[PlacedFrame]:
        return ()

    def move(self, rows: int) -> None:
        """Handles the keys for up and down."""

    def step(self, direction: int) -> None:
        """Handles the keys for left and right."""

    def draw(self, width: int, height: int) -> Iterator[Line]:
        yield heading(*self.titles, self.active, width)
        yield from self.body(width, height - 1)

    def _show_frames(self, frames: Sequence[PlacedFrame]) -> None:
        """Swapping a frame costs nothing. Moving or clearing a picture is slow, so it waits for the key's answer."""
        if not self.pictures:
            return
        background: Background = self.screen.background  # type: ignore[attr-defined]
        job = f"pictures of {self.id}"
        self.has_stale_pictures = True
        if [one.region for one in frames] != self._picture_regions:
            background.after_paint(job, lambda: self._place_pictures(frames))
        elif not all(one.frame for one in frames):
            background.later(job, lambda: self._place_pictures(frames), _WAIT_FOR_FRAME)
        else:
            background.cancel(job)
            self._place_pictures(frames)

    def _place_pictures(self, frames: Sequence[PlacedFrame]) -> None:
        regions = [one.region for one in frames]
        for picture, placed in zip_longest(self.pictures, frames[: len(self.pictures)]):
            if regions != self._picture_regions:
                place(picture, placed.region if placed else None)
            picture.show(placed.frame if placed else None)
        self._picture_regions, self.has_stale_pictures = regions, False


def heading(title: str, subtitle: str, active: bool, width: int) -> Text:
    """A rule with a title. The focus shows in the rule's weight as well as its colour."""
    rule, style = ("━", "accent") if active else ("─", "rule")
    left = Text.assemble((f"{rule} ", style), plain(title, "key" if active else "bold"), " ")
    right = Text.assemble(" ", plain(subtitle, "muted"), (f" {rule}", style)) if subtitle else Text()
    if left.cell_len + right.cell_len >= width:
        right = fit(right, width - left.cell_len - 1) if width - left.cell_len > 12 else Text()
    return fit(Text.assemble(left, (rule * (width - left.cell_len - right.cell_len), style), right), width)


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
        offset, lines = scrolled(self.wrapped(self._paragraphs, width), self._scrolled, width, height)
        self._scrolled = offset or 0
        yield from lines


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
    if here and focused:
        marked.spans = [span for span in marked.spans if span.style not in _FAINT_STYLES]
    if here:
        marked.stylize_before("cursor" if focused else "resting_cursor")
    return marked


def scrolled(lines: Sequence[Text], offset: int | None, width: int, height: int) -> tuple[int | None, list[Text]]:
    """Returns the nearest possible offset, and the lines from there. The last has an arrow if more follow."""
    first = max(0, min(offset or 0, len(lines) - height))
    shown = list(lines[first : first + max(height, 0)])
    if shown and first + height < len(lines):
        last = shown[-1].copy()
        last.rstrip()
        shown[-1] = fit(last, width - 2).append(" ↓", "accent")
    return (None if offset is None else first), shown


def indented(lines: Iterable[Text], columns: int = 1) -> Iterator[Text]:
    return (Text.assemble(" " * columns, line) for line in lines)
