"""The widget that shows one picture."""

import threading
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Protocol, cast

from PIL import Image
from rich.segment import Segment
from rich.style import Style
from textual.geometry import Region, Size
from textual.strip import Strip
from textual.widget import Widget

from crosscut import CrosscutError
from crosscut.api.videos import Videos
from crosscut_tui.background import Background, StillNeeded
from crosscut_tui.lines import cell
from crosscut_tui.pictures.drawing import Drawing, Manner
from crosscut_tui.pictures.frame import Frame
from crosscut_tui.pictures.originals import Originals
from crosscut_tui.terminal.abilities import Abilities
from crosscut_tui.terminal.cells import PICTURE_CELL
from crosscut_tui.terminal.driver import PaintingDriver

_SOON = 0.005  # seconds
_AFTER_LAST_KEY = 0.04  # the least that a key which is held down must have rested
_KEY_REPEAT = 0.1  # Frames that follow each other faster than this come from a key that is held down.
_STALE_SECONDS = 0.2  # how long the last picture may stay beside the next one's words
_REST_SECONDS = 0.15  # how long a keyframe is shown before its video is opened
_SHARPEN_SECONDS = 3.0  # how long the cursor must rest before a slow link is used to replace a rough picture
_ENLARGED = 0.35  # the share of the screen from which a picture is read from its video

_one_at_a_time = threading.Lock()  # Thirty threads at once would leave the app's own thread little time.


class _HasBackground(Protocol):
    background: Background


class Picture(Widget):
    """Fills the space that it is given with a frame, centred and in its own shape.

    With `videos`, an enlarged frame is read from its video's file, and the last row says where the frame is from.
    `exact` does that at any size. In a terminal, the widget only keeps its cells free, and the painter draws on them.
    """

    DEFAULT_CSS = "Picture { width: 1fr; height: 1fr; }"
    ALLOW_SELECT = False

    def __init__(
        self, videos: Videos | None = None, id: str | None = None, classes: str | None = None, exact: bool = False
    ) -> None:
        super().__init__(id=id, classes=classes)
        self.frame: Frame | None = None
        self.drawing: Drawing | None = None
        self._originals, self._exact = Originals(videos) if videos else None, exact
        self._placeholder = self._message = self._source = ""
        self._job, self._shown_at = f"picture {hash(self)}", 0.0
        self._wipe_job = f"wipe {self._job}"
        self._driver: PaintingDriver | None = None
        self._background: Background | None = None
        self._loaded_for: object = None

    def show(self, frame: Frame | None, placeholder: str = "") -> None:
        """Returns at once, and the picture follows. With no frame, the placeholder is shown."""
        if (frame, placeholder) == (self.frame, self._placeholder):
            return
        is_next_moment = self._is_next_moment(frame)
        self.frame, self._placeholder = frame, placeholder
        now = time.monotonic()
        gap = now - self._shown_at
        if frame:
            self._shown_at = now
        self._load(max(1.5 * gap, _AFTER_LAST_KEY) if gap < _KEY_REPEAT else _SOON, is_next_moment)
        if not frame or (frame.video and not frame.is_final and not is_next_moment):
            self._wipe_soon()

    @property
    def is_busy(self) -> bool:
        """Whether the frame has yet to be drawn and sent."""
        is_loading = self._background is not None and self._background.is_running(self._job)
        return is_loading or (self._driver is not None and self._driver.painter.is_sending(self))

    def reload(self) -> None:
        self._load(_SOON)

    def placement(self) -> tuple[Drawing, Region] | None:
        if not self.drawing or not self.is_attached or not self._is_in_view:
            return None
        region = self._picture_region(self.drawing)
        return (self.drawing, region.translate(self.content_region.offset)) if region else None

    def on_mount(self) -> None:
        self._background = cast(_HasBackground, self.screen).background
        if isinstance(self.app._driver, PaintingDriver):
            self._driver = self.app._driver
            self._driver.painter.holders.append(self)

    def on_unmount(self) -> None:
        if self._background:
            self._background.cancel(self._job)
            self._background.cancel(self._wipe_job)
        if self._driver:
            self._driver.painter.holders.remove(self)
        if self._originals:
            self._originals.close()
        self._background = self._driver = None

    def on_resize(self) -> None:
        self.reload()

    def on_show(self) -> None:
        self.reload()

    def render_line(self, y: int) -> Strip:
        width, height = self.size
        if self._message and y == (height - 1) // 2:
            return self._centred(self._message)
        if y >= self._room.height:
            return self._centred(self._source)
        style = self.visual_style.rich_style
        if self._driver:
            return Strip([Segment(PICTURE_CELL * width, style)], width)
        if not self.drawing or y not in (region := self._picture_region(self.drawing)).line_range:
            return Strip.blank(width, style)
        segments = [Segment(" " * region.x, style), *self.drawing.blocks.segments(y - region.y)]
        return Strip(segments, region.right).adjust_cell_length(width, style)

    def _centred(self, text: str) -> Strip:
        line = cell(text, self.size.width).plain.rstrip()
        return (
            Strip([Segment(line, Style(dim=True))]).text_align(self.size.width, "center").apply_style(self.rich_style)
        )

    @property
    def _is_in_view(self) -> bool:
        """Whether every screen above this widget's lets it show through, as a dialog does."""
        for screen in reversed(self.app.screen_stack):
            if screen is self.screen:
                return True
            if screen.styles.background.a == 1:
                break
        return False

    @property
    def _reads_video(self) -> bool:
        is_enlarged = self.size.area >= _ENLARGED * self.app.size.area
        return self._originals is not None and self.size.height > 1 and (self._exact or is_enlarged)

    @property
    def _room(self) -> Size:
        return self.size - (0, 1) if self._reads_video else self.size

    def _picture_region(self, drawing: Drawing) -> Region:
        """Where a drawing goes in the widget. It is empty if the drawing was made for more room than there now is."""
        spare_width, spare_height = self._room.width - drawing.size.width, self._room.height - drawing.size.height
        if spare_width < 0 or spare_height < 0:
            return Region()
        return Region(spare_width // 2, spare_height // 2, *drawing.size)

    def _is_next_moment(self, frame: Frame | None) -> bool:
        """Whether what is on screen is as close to a frame as its keyframe is, as after a small step or a pause."""
        if not (frame and frame.time is not None and self.frame and self.drawing and self._reads_video):
            return False
        return not self._is_stale and (self.frame.video is None or self.frame.identity == frame.identity)

    def _manner(self) -> Manner:
        if not self._driver:
            return Manner("blocks", Abilities(true_colour=self.app.console.color_system == "truecolor"))
        painter = self._driver.painter
        method = painter.abilities.method(painter.wanted)
        return Manner(method, painter.abilities, painter.link.is_slow and method in ("kitty", "sixel"))

    def _load(self, after: float, is_next_moment: bool = False) -> None:
        if not self._background:
            return
        wanted = (self.frame, self._placeholder, self.size, replace(self._manner(), is_slow=False))
        if wanted == self._loaded_for:
            return
        self._loaded_for = wanted
        if not self.frame or not self.size:
            self._background.cancel(self._job)
            self._set_text("" if self.frame else self._placeholder, "")
            if self._message or not self.size:
                self._set_drawing(None)
        elif is_next_moment:
            self._set_text("", "")
            self._load_original(self.frame, otherwise=partial(self._load_stored, self.frame, _SOON))
        else:
            self._set_text("", "")
            self._load_stored(self.frame, after)

    def _load_stored(self, frame: Frame, after: float) -> None:
        def loaded(result: Drawing | str) -> None:
            self._set_drawing(result if isinstance(result, Drawing) else None)
            if isinstance(result, str):
                self._set_text(f"({result})", "")
            elif frame.video and self._reads_video and not frame.is_final:
                self._set_text("", "keyframe")
                self._load_original(frame)
            elif manner.is_rough and frame.video and not frame.is_final:
                self._sharpen(frame)

        manner = self._manner()
        self._start(lambda _: frame.image(), manner, loaded, after)

    def _sharpen(self, frame: Frame) -> None:
        def loaded(result: Drawing | str) -> None:
            if isinstance(result, Drawing):
                self._set_drawing(result)

        manner = replace(self._manner(), is_second_pass=True)
        self._start(lambda _: frame.image(), manner, loaded, _SHARPEN_SECONDS)

    def _load_original(self, frame: Frame, otherwise: Callable[[], None] | None = None) -> None:
        originals, video, moment = self._originals, frame.video, frame.moment
        assert originals and video

        def loaded(result: Drawing | str) -> None:
            if isinstance(result, Drawing):
                self._set_text("", f"from the video, at {video.clock(moment)}")
                self._set_drawing(result)
            elif otherwise:
                otherwise()
            else:
                self._set_text("", f"keyframe only: {result}")
                if self._manner().is_rough:
                    self._sharpen(frame)

        read = partial(originals.read, video.entry.name, moment)
        self._start(read, replace(self._manner(), is_second_pass=True), loaded, _REST_SECONDS)

    def _start(
        self,
        read: Callable[[StillNeeded], Image.Image],
        manner: Manner,
        then: Callable[[Drawing | str], None],
        after: float,
    ) -> None:
        """`then` is given the drawing, or the reason why there is none."""
        room, is_grey = self._room, self.app.no_color

        def work(still_needed: StillNeeded) -> Drawing | str:
            if not still_needed():  # This also waits until the text that a key changed has been painted.
                return ""
            try:
                image = read(still_needed)
            except (CrosscutError, OSError) as error:
                return str(error)
            with _one_at_a_time:
                if not still_needed():
                    return ""
                return Drawing(image.convert("L").convert("RGB") if is_grey else image, room, manner)

        assert self._background
        self._background.start(self._job, work, then, after)

    def _set_text(self, message: str, source: str) -> None:
        if (message, source) != (self._message, self._source):
            self._message, self._source = message, source
            self.refresh()

    def _set_drawing(self, drawing: Drawing | None) -> None:
        assert self._background
        self._background.cancel(self._wipe_job)
        old, self.drawing = self.drawing, drawing
        if drawing is old:
            return
        if self._driver:
            self._driver.paint()
        else:
            self.refresh()

    def _wipe_soon(self) -> None:
        """The old picture stays for a moment, so that the next one replaces it without a flicker."""
        if self._background and self.drawing and not self._is_stale:
            self._background.later(self._wipe_job, lambda: self._set_drawing(None), _STALE_SECONDS)

    @property
    def _is_stale(self) -> bool:
        return self._background is not None and self._background.is_running(self._wipe_job)
