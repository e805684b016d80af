"""A widget that draws only what is visible, and sends only the lines that changed."""

from collections.abc import Iterable, Sequence

from rich.cells import cell_len, set_cell_size
from rich.style import Style
from rich.text import Text
from textual.geometry import Region, Size
from textual.strip import Strip
from textual.widget import Widget

from crosscut import CrosscutError
from crosscut.base.strings import printable
from crosscut_tui.colours import console_for

Line = Text | Strip


def plain(text: object, style: str = "") -> Text:
    """Text that is shown as written, whatever brackets or control characters it holds."""
    return Text(printable(str(text)), style)


def one_line(text: str) -> str:
    """Joins the lines of a text with spaces, leaving out empty lines and control characters."""
    lines = text.splitlines()
    if len(lines) > 1:
        lines = [line.strip() for line in lines if line.strip()]
    return printable(" ".join(lines))


def cell(text: object, width: int, style: str = "") -> Text:
    """Text that is padded or cut to a width."""
    line = printable(str(text))
    return Text(
        set_cell_size(line, width - 1) + "…" if cell_len(line) > width > 0 else set_cell_size(line, width), style
    )


def name_cell(name: str, width: int, style: str = "") -> Text:
    """A name that is too long is cut in the middle, because names in one archive tend to differ at the end."""
    if cell_len(name) > width > 4:
        tail = name[-(width // 2) :]
        name = cell(name, max(width - cell_len(tail), 1)).plain + cell(tail, min(cell_len(tail), width - 1)).plain
    return cell(name, width, style)


def video_cell(name: str, title: str | None, width: int, style: str = "") -> Text:
    """A video's title from the catalogue, or else its name."""
    return cell(title, width, style) if title else name_cell(name, width, style)


def fit(line: Text, width: int) -> Text:
    """A copy of a styled line, padded or cut to a width."""
    if width <= 0:
        return Text()
    fitted = Text.assemble(line)
    fitted.truncate(width, overflow="ellipsis", pad=True)
    return fitted


def cut_to(lines: list[Text], count: int, width: int) -> list[Text]:
    """The first `count` lines of a wrapped text. If there are more, the last one ends in an ellipsis."""
    if len(lines) <= count or count <= 0:
        return lines[: max(count, 0)]
    last = Text.assemble(lines[count - 1])
    last.rstrip()
    last.truncate(width - 1)
    return [*lines[: count - 1], last.append("…")]


def place(widget: Widget, region: Region | None) -> None:
    """Puts a widget at a region of its parent, or hides it. Its style must have `position: absolute`."""
    widget.display = bool(region)
    if region:
        widget.styles.offset, widget.styles.width, widget.styles.height = region.offset, region.width, region.height


class Lines(Widget):
    """A subclass implements `draw`. Call `redraw` when what it would draw has changed."""

    DEFAULT_CSS = "Lines.canvas, Lines.paragraphs { height: 1fr; }"
    ALLOW_SELECT = False

    def __init__(self, id: str | None = None, classes: str | None = None) -> None:
        super().__init__(id=id, classes=classes)
        self._drawn: list[Line] | None = None
        self._strips: dict[int, Strip] = {}
        self._drawn_for = (Size(0, 0), "")  # the size and the theme
        self._top = 0
        self._synced_state: object = None
        self._known_style: Style | None = None

    def draw(self, width: int, height: int) -> Iterable[Line]:
        raise NotImplementedError

    def redraw(self) -> None:
        old, self._drawn, self._synced_state = self._drawn, None, None
        if not self.display:
            return
        if old is None or not self.is_on_screen:
            self.refresh()
            return
        strips, drawn_for, new = self._strips, self._drawn_for, self._current_lines()
        if drawn_for != self._drawn_for:  # The size or the theme has changed, so no strip can be kept.
            self.refresh()
            return
        changed = [y for y in range(max(len(old), len(new))) if not _same_line(old[y : y + 1], new[y : y + 1])]
        self._strips = {y: strip for y, strip in strips.items() if y not in changed}
        # When a list scrolls, most of its lines only move, and need not be rendered again.
        moved = {id(old[y]): strip for y, strip in strips.items() if y < len(old)}
        self._strips |= {y: moved[id(new[y])] for y in changed if y < len(new) and id(new[y]) in moved}
        if changed:
            width = self.size.width
            self.refresh(*(Region(0, y, width, 1) for y in changed))

    def redraw_for(self, state: object) -> None:
        """Draws again only if `state`, which must hold whatever the lines depend on, has changed."""
        if state != self._synced_state:
            self.redraw()
            self._synced_state = state

    def wrapped(self, paragraphs: Iterable[Text], width: int) -> list[Text]:
        return [line for paragraph in paragraphs for line in paragraph.wrap(self.app.console, max(width, 1))]

    def window(self, cursor: int, count: int, height: int) -> range:
        """The rows of a list to draw, scrolled as little as keeps the cursor in view."""
        self._top = max(0, min(max(self._top, cursor - height + 1), cursor, count - height))
        return range(self._top, min(count, self._top + height))

    def render_lines(self, crop: Region) -> list[Strip]:
        self._current_lines()  # This drops the strips if the size or the theme has changed.
        return super().render_lines(crop)

    def render_line(self, y: int) -> Strip:
        if self._drawn is None or y not in self._strips:
            lines = self._current_lines() if self._drawn is None else self._drawn
            width, style = self._drawn_for[0].width, self._base_style()
            line = lines[y] if y < len(lines) else Text()
            if isinstance(line, Text):
                console = console_for(self.app.current_theme.dark)
                line = Strip(list(Text.assemble(line).render(console))).apply_style(style)
            self._strips[y] = line.adjust_cell_length(width, style)
        return self._strips[y]

    def notify_style_update(self) -> None:
        super().notify_style_update()
        self._known_style, self._strips = None, {}

    def _base_style(self) -> Style:
        """Textual works `rich_style` out anew each time, which takes longer than drawing a line."""
        self._known_style = self._known_style or self.rich_style
        return self._known_style

    def _current_lines(self) -> list[Line]:
        setting = (self.size, self.app.theme)
        if self._drawn is None or setting != self._drawn_for:
            try:
                self._drawn = list(self.draw(*self.size)) if self.size else []
            except (CrosscutError, OSError) as error:  # The video was removed, or its analysis is damaged.
                self._drawn = [*self.wrapped([plain(error, "red")], self.size.width)]
            self._drawn_for, self._strips = setting, {}
        return self._drawn


def _same_line(old: Sequence[Line], new: Sequence[Line]) -> bool:
    if old and new and old[0] is not new[0] and isinstance(old[0], Text) and isinstance(new[0], Text):
        return old[0] == new[0] and old[0].style == new[0].style
    return bool(old and new) and old[0] is new[0]
