"""The text that was read in a collection's pictures."""

from crosscut.api.models import Models
from crosscut.domain.intervals import Interval
from crosscut.domain.screen_text import ScreenLine
from crosscut.domain.settings import DEFAULT_MODEL
from crosscut.domain.spans import Span
from crosscut.index.screen_text import lines_in
from crosscut.speech.intervals import merged
from crosscut.store.screen_text import screen_lines, screen_picture
from crosscut.store.videos.video import Video

__all__ = ["ScreenTexts", "screen_picture", "screen_timeline"]


def screen_timeline(video: Video) -> list[Interval]:
    """When there is text on screen, other than a logo."""
    return merged((line.start, line.end) for line in screen_lines(video) if not line.is_logo)


class ScreenTexts:
    """`collection.ingest(screen_text=True)` reads it. While that is switched off, there are no lines."""

    def __init__(self, models: Models) -> None:
        self._models = models

    @property
    def is_on(self) -> bool:
        return self._models.manifest().screen_text

    def lines(self, where: Span | str, model: str = DEFAULT_MODEL) -> list[ScreenLine]:
        """Returns the lines that are on screen in a span, or in a whole video, in the order in which they were read."""
        if not self.is_on:
            return []
        indexed = self._models.get(model)
        return lines_in(indexed, where) if isinstance(where, Span) else list(screen_lines(indexed.video(where)))

    def picture(self, video: str, line: ScreenLine) -> bytes:
        """Returns a small WebP file of a frame that shows one of a video's lines."""
        return screen_picture(self._models.get().video(video), line)
