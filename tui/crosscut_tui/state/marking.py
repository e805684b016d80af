"""A cursor that moves through a video by line, word or second, and the span that is marked with it."""

from bisect import bisect_left, bisect_right
from dataclasses import dataclass, replace
from itertools import pairwise
from math import ceil, floor
from typing import Literal

from crosscut import Span
from crosscut.api.videos import Video
from crosscut.domain.transcripts import Word
from crosscut.text.sentences import sentence_starts

_SILENCE = 5.0  # seconds without words that get a line of their own
_PAUSE = 2.0  # The cursor stops at each second of a pause this long, so that what is only shown can be marked too.
_TICK = 0.001  # spans are kept to this


@dataclass(frozen=True, slots=True)
class Passage:
    """A sentence, or a stretch with no words."""

    start: float
    end: float
    words: tuple[Word, ...] = ()


class Marking:
    """The cursor stands for a whole line, a word or a moment, according to how it last moved."""

    def __init__(self, video: Video, span: Span, at: float | None) -> None:
        self._duration = video.entry.duration
        words = _with_distinct_starts(video.words_in(Span(span.video, 0, self._duration)))
        self.passages = _passages(words, self._duration)
        self._words = {word.start: word for word in words}
        self._stops = _stops(words, self._duration)
        self.span = Span(span.video, span.start, min(span.end, self._duration))
        self.time = self.span.start if at is None else min(max(at, 0), self._duration)
        self._unit: Literal["line", "word", "moment"] = "word"
        # A hit's time may have been rounded, or lie just before its first word.
        if at is not None and (word := next((word for word in words if word.end > at + _TICK), None)):
            self.time = word.start if word.start < at + _PAUSE else self.time

    @property
    def line(self) -> int:
        return max(0, bisect_right(self.passages, self.time, key=lambda passage: passage.start) - 1)

    @property
    def word(self) -> Word | None:
        return self._words.get(self.time) if self._unit == "word" else None

    def move_lines(self, count: int) -> None:
        self.time = self.passages[max(0, min(self.line + count, len(self.passages) - 1))].start
        self._unit = "line"

    def move_word(self, direction: int) -> None:
        after, before = bisect_right(self._stops, self.time), bisect_left(self._stops, self.time) - 1
        self.time = self._stops[min(after, len(self._stops) - 1) if direction > 0 else max(before, 0)]
        self._unit = "word"

    def move_second(self, direction: int) -> None:
        self.time, self._unit = max(0, min(round(self.time) + direction, self._duration)), "moment"

    def mark_in(self) -> None:
        """An end that would come before the new start moves to the end of the line."""
        ends = (self.span.end, self.passages[self.line].end)
        self.span = Span(self.span.video, self.time, next((end for end in ends if end > self.time), self._duration))

    def mark_out(self) -> None:
        """The line or word under the cursor is included."""
        under_cursor = self.passages[self.line] if self._unit == "line" else self.word
        end = under_cursor.end if under_cursor else self.time
        self.span = Span(self.span.video, self.span.start, min(end, self._duration))

    def holds(self, part: Word | Passage) -> bool:
        """As everywhere, a word belongs where its middle is."""
        return self.span.start <= (part.start + part.end) / 2 < self.span.end


def _with_distinct_starts(words: list[Word]) -> list[Word]:
    """The cursor is a time, so each word must start after the one before. Speakers who overlap break that."""
    distinct: list[Word] = []
    for word in words:
        start = max(word.start, distinct[-1].start + _TICK) if distinct else word.start
        distinct.append(replace(word, start=start, end=max(word.end, start + _TICK)))
    return distinct


def _stops(words: list[Word], duration: float) -> list[float]:
    stops = {0.0, duration, *(word.start for word in words)}
    for start, end in zip([0, *(word.end for word in words)], [*(word.start for word in words), duration], strict=True):
        if end - start >= _PAUSE or not words:
            stops.update(range(floor(start) + 1, ceil(end)))
    return sorted(stops)


def _passages(words: list[Word], duration: float) -> list[Passage]:
    """The whole video in order: stretches of speech, and the silences between them."""
    passages: list[Passage] = []

    def silence_until(end: float) -> None:
        start = passages[-1].end if passages else 0.0
        count = ceil((end - start) / _SILENCE) if end - start >= _SILENCE or not words else 0
        edges = [round(start + (end - start) * i / count, 3) for i in range(count + 1)] if count else []
        passages.extend(Passage(a, b) for a, b in pairwise(edges))

    for first, last in pairwise([*sentence_starts(words), len(words)]):
        said = tuple(words[first:last])
        silence_until(said[0].start)
        passages.append(Passage(said[0].start, said[-1].end, said))
    silence_until(duration)
    return passages
