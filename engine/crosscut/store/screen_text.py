"""Stores a video's text on screen: in parts while it is being read, and then as the one stage `screen`."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache

from crosscut.domain.analysis import VideoEntry
from crosscut.domain.mentions import SCREEN
from crosscut.domain.screen_text import ScreenLine, ScreenText
from crosscut.store.stages import Stages
from crosscut.store.videos.video import Video

PART = "screen_part"


@lru_cache(64)
def screen_lines(video: Video) -> Sequence[ScreenLine]:
    """Returns the lines in the order in which they were first read. There are none if the video was not read."""
    name = video.entry.stages.get(SCREEN)
    return video.stages.result(name, ScreenText).lines if name else ()


def screen_picture(video: Video, line: ScreenLine) -> bytes:
    """Returns a small WebP file of a frame that shows the line."""
    return next(video.stages.members(video.entry.stages[SCREEN], [_member(line.picture)]))


def put_part(stages: Stages, name: str, text: ScreenText, pictures: Mapping[int, bytes]) -> None:
    stages.put(name, text, ((_member(number), data) for number, data in pictures.items()))


class Parts:
    """Some stored parts, laid end to end. Their pictures are numbered again, so that no two have one number."""

    def __init__(self, stages: Stages, names: Iterable[str]) -> None:
        self._stages, self._sources = stages, dict[int, tuple[str, int]]()
        lines, frames_read, lines_read = list[ScreenLine](), 0, 0
        for name in names:
            part = stages.result(name, ScreenText)
            self._sources |= {frames_read + line.picture: (name, line.picture) for line in part.lines}
            lines += (replace(line, picture=frames_read + line.picture) for line in part.lines)
            frames_read, lines_read = frames_read + part.frames_read, lines_read + part.lines_read
        self.text = ScreenText(tuple(lines), frames_read, lines_read)

    def put_whole(self, name: str, lines: Sequence[ScreenLine]) -> None:
        """Stores these lines, which were made from those of the parts, with the pictures that they need."""
        self._stages.put(name, replace(self.text, lines=tuple(lines)), self._pictures(lines))

    def _pictures(self, lines: Sequence[ScreenLine]) -> Iterator[tuple[str, bytes]]:
        for number in sorted({line.picture for line in lines}):
            part, own_number = self._sources[number]
            yield _member(number), next(self._stages.members(part, [_member(own_number)]))


def parts_to_keep(stages: Stages, entry: VideoEntry) -> list[str]:
    """The stored parts of a video whose reading was stopped, or failed in places. The next reading needs them."""
    if SCREEN in entry.stages and not entry.screen_failure:
        return []
    return [path.stem for path in stages.path(PART).parent.glob(f"{PART}-*")]


def _member(picture: int) -> str:
    return f"{picture}.webp"
