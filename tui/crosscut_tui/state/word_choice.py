"""A cursor that chooses one word of a transcript, or a few in a row, to be corrected."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from crosscut.api.videos import Video
from crosscut.domain.transcripts import Word
from crosscut.text.cues import divided
from crosscut.text.sentences import sentence_starts
from crosscut.text.words import is_stop_word, tokenise

_POSSESSIVE = re.compile(r"['’]s$")


@dataclass(frozen=True, slots=True)
class Line:
    """A sentence or an imported row: the words from `first` up to `last`."""

    start: float
    first: int
    last: int


class WordChoice:
    """The words from `first` up to `last` are chosen. There must be at least one word."""

    def __init__(self, video: Video) -> None:
        edited = video.overlay.edited
        self.video, self._are_rows = video, edited.are_rows
        parts = [divided(word) for word in edited.words]
        self.words: list[Word] = [part for own in parts for part in own]
        starts = sentence_starts(self.words)
        if edited.are_rows:
            starts, count = [], 0
            for own in filter(None, parts):
                starts.append(count)
                count += len(own)
        self.lines = [
            Line(self.words[first].start, first, last) for first, last in pairwise([*starts, len(self.words)])
        ]
        self.first, self.last = 0, 1

    @property
    def line(self) -> int:
        return bisect_right(self.lines, self.first, key=lambda line: line.first) - 1

    @property
    def time(self) -> float:
        return self.words[self.first].start

    @property
    def text(self) -> str:
        """The chosen words, without the punctuation around them or a possessive's ending."""
        text = "".join(word.text for word in self.words[self.first : self.last])
        if not (tokens := tokenise(text)):
            return text.strip()
        text = text[tokens[0].start : len(text) - len(tokens[-1].text) + tokens[-1].end]
        return text if is_stop_word(tokens[-1].form) else _POSSESSIVE.sub("", text)

    def go_to(self, time: float, until: float = 0.0, terms: Sequence[str] = ()) -> None:
        """Chooses the first of the `terms` that is said between two times, or else the word at the first time."""
        near = min(range(len(self.words)), key=lambda position: abs(self.words[position].start - time))
        wanted = {token.form for term in terms for token in tokenise(term, cased=False)}
        for position in range(near, len(self.words)):
            if self.words[position].start > until:
                break
            if any(token.form in wanted for token in tokenise(self.words[position].text, cased=False)):
                near = position
                break
        self._choose(near)

    def move_word(self, direction: int) -> None:
        self._choose(self.last if direction > 0 else self.first - 1)

    def move_line(self, count: int) -> None:
        self._choose(self.lines[max(0, min(self.line + count, len(self.lines) - 1))].first)

    def extend(self, direction: int) -> None:
        end = self.lines[self.line].last if self._are_rows else len(self.words)
        self.last = max(self.first + 1, min(self.last + direction, end))

    def _choose(self, position: int) -> None:
        self.first = max(0, min(position, len(self.words) - 1))
        self.last = self.first + 1
