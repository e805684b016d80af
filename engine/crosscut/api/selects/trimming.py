"""Moves one end of a span by words, frames or seconds."""

import re
from dataclasses import dataclass
from typing import Literal

from crosscut.api.footage import Footage
from crosscut.api.selects.finding import span_of_words
from crosscut.api.videos import Video
from crosscut.base.errors import CrosscutError
from crosscut.domain.spans import Span

Edge = Literal["start", "end"]
_STEP = re.compile(r"([+-]\d{1,7}) ?([wf])|([+-]\d{1,7}(?:\.\d+)?) ?(s)", re.ASCII | re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Step:
    """A move by `count` words (`w`), frames (`f`) or seconds (`s`). A negative count is earlier."""

    count: float
    unit: str

    @classmethod
    def parse(cls, text: str) -> "Step | None":
        """Reads a move such as `+2w`, `-3f` or `+0.5s`. Returns None for a text without a sign, which is a time."""
        text = text.strip()
        if not text.startswith(("+", "-")):
            return None
        if not (match := _STEP.fullmatch(text)):
            raise CrosscutError(f"{text[:60]!r} is not a move by words, frames or seconds, such as +2w, -3f or +0.5s")
        return cls(float(match[1] or match[3]), (match[2] or match[4]).lower())


def moved_edge(video: Video, footage: Footage, span: Span, edge: Edge, step: Step) -> float:
    """Returns the new time of one edge. It stops at the video's own ends."""
    if step.unit == "w":
        return _by_words(video, span, edge, int(step.count))
    if not footage.has_frames and step.unit == "s":
        time = getattr(span, edge) + step.count
    else:
        if footage.entry.pictures and not footage.has_frames:
            raise CrosscutError(f"the frames of {span.video} are not known: {footage.problem}")
        grid = footage.grid()
        frames = footage.frames(span, grid)
        count = round(step.count * float(grid.rate.exact) if step.unit == "s" else step.count)
        time = grid.time_of((frames.start if edge == "start" else frames.stop) + count)
    return float(min(max(time, 0), video.entry.duration))


def _by_words(video: Video, span: Span, edge: Edge, count: int) -> float:
    """Each word of the count takes one word into the span or out of it. The edge lands on a word's own start or end."""
    words = [span_of_words(video, [word]) for word in video.words_in(Span(span.video, 0, video.entry.duration + 1))]
    if not words:
        raise CrosscutError(f"nothing is said in {span.video}: trim it by frames or seconds")
    words.sort(key=lambda word: word.start + word.end)
    time = getattr(span, edge)
    before = sum((word.start + word.end) / 2 < time for word in words)
    position = before + count if edge == "start" else before + count - 1
    moved = float(getattr(words[min(max(position, 0), len(words) - 1)], edge))
    if (moved - time) * count < 0:
        raise CrosscutError(f"nothing is said {'later' if count > 0 else 'earlier'} in {span.video}")
    return moved
