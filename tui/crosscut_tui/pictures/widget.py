"""The widget that shows one picture."""

from rich.segment import Segment
from textual.geometry import Size
from textual.strip import Strip
from textual.widget import Widget

from crosscut import CrosscutError
from crosscut.api.videos import Videos
from crosscut.base.strings import printable
from crosscut_tui.background import Background
from crosscut_tui.pictures.blocks import Blocks, to_blocks
from crosscut_tui.pictures.frame import Frame


def fitted(size: tuple[int, int], room: Size) -> Size:
    """The most columns and rows that keep the picture's shape."""
    scale = min(room.width / size[0], 2 * room.height / size[1])
    return Size(max(1, round(size[0] * scale)), max(1, round(size[1] * scale / 2)))


class Picture(Widget):
    """Fills the space that it is given with a frame, centred and in its own shape."""

    DEFAULT_CSS = "Picture { width: 1fr; height: 1fr; }"
    ALLOW_SELECT = False

    def __init__(self, videos: Videos | None = None, id: str | None = None, classes: str | None = None) -> None:
        super().__init__(id=id, classes=classes)
        self.frame: Frame | None = None
        self._videos, self._placeholder = videos, ""
        self._blocks: Blocks | None = None

    def show(self, frame: Frame | None, placeholder: str = "") -> None:
        """Returns at once, and the picture follows. With no frame, the placeholder is shown."""
        if (frame, placeholder) != (self.frame, self._placeholder):
            self.frame, self._placeholder = frame, placeholder
            self._load()

    def on_resize(self) -> None:
        self._load()

    def _load(self) -> None:
        if not self.is_attached:
            return
        background: Background = self.screen.background  # type: ignore[attr-defined]
        frame, room, job = self.frame, self.size, f"picture {id(self)}"
        if not frame or not room:
            background.cancel(job)
            self._loaded(None)
            return

        def draw() -> Blocks | None:
            try:
                image = frame.image()
            except (CrosscutError, OSError):
                return None
            return to_blocks(image, *fitted(image.size, room), true_colour)

        true_colour = self.app.console.color_system == "truecolor"
        background.start(job, lambda _: draw(), self._loaded)

    def _loaded(self, blocks: Blocks | None) -> None:
        self._blocks = blocks
        self.refresh()

    def render_line(self, y: int) -> Strip:
        (width, height), style = self.size, self.rich_style
        segments = []
        if self._blocks:
            row = y - (height - len(self._blocks.rows)) // 2
            segments = self._blocks.segments(row) if 0 <= row < len(self._blocks.rows) else []
        elif y == (height - 1) // 2:
            segments = [Segment(printable(self._placeholder), style)]
        margin = max(0, width - Strip(segments).cell_length) // 2
        return Strip([Segment(" " * margin, style), *segments]).adjust_cell_length(width, style)
