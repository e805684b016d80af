"""Divides a transcript into cues that are easy to read, by the usual rules for subtitles.

A cue has at most two lines of 42 columns and lasts at most 7 seconds. Within those limits, the breaks are chosen
together, so that as many as possible fall where a sentence or a clause ends.
"""

import math
import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise

from crosscut.domain.transcripts import Word
from crosscut.text.sentences import sentence_ends
from crosscut.text.words import is_unspaced

LINE_COLUMNS = 42
LONGEST_CUE = 7.0  # seconds
_SHORTEST_CUE = 1.0  # A shorter one stays on screen this long, if there is room.
_LONG_PAUSE = 1.5  # seconds, after which a new cue always starts
_OVERLAP = 0.3  # seconds by which a word must start before the previous one ends to be another speaker's
_TICK = 0.001
_CLAUSE_END = re.compile(r"""[,;:—–…、，；：،؛]["'”’»)\]」』）]*$""")
# A line reads best if it ends before a word of the first kind, and worst if it ends after one of the second.
_OPEN_A_CLAUSE = frozenset({"and", "because", "but", "if", "or", "so", "that", "when", "where", "which", "who"})
_LEAD_ON = frozenset({"a", "an", "at", "for", "in", "my", "of", "on", "our", "the", "their", "to", "with", "your"})


@dataclass(frozen=True, slots=True)
class ReadableCue:
    """`lines` are the text of the `words`. Cues never overlap, so its times can differ a little from theirs."""

    start: float
    end: float
    lines: tuple[str, ...]
    words: tuple[Word, ...]

    @property
    def text(self) -> str:
        return _joined(self.words)


def columns(text: str) -> int:
    """Returns a text's width. A Chinese or Japanese character is two columns wide, and an accent has no width."""
    if text.isascii():
        return len(text)
    shown = (character for character in text if unicodedata.category(character) not in ("Mn", "Me", "Cf"))
    return sum(2 if unicodedata.east_asian_width(character) in "WF" else 1 for character in shown)


def readable_cues(words: Sequence[Word], duration: float) -> list[ReadableCue]:
    """Returns cues in order of time, which together have each word once."""
    breaks = _Breaks([part for word in words for part in divided(word)])
    cues = []
    for first, last in pairwise(breaks.of_cues()):
        own = tuple(breaks.words[first:last])
        edges = breaks.of_lines(first, last) or [first, last]
        lines = tuple(_joined(breaks.words[start:end]) for start, end in pairwise(edges))
        cues.append(ReadableCue(min(word.start for word in own), max(word.end for word in own), lines, own))
    return list(_without_overlaps(sorted(cues, key=lambda cue: cue.start), duration))


def divided(word: Word) -> list[Word]:
    """Divides a piece of text that has only one time into its words, which share that time by their lengths.

    In a script without spaces, a piece that is longer than a word can be is divided into characters.
    """
    texts: list[str] = []
    for chunk in re.findall(r"\s*\S+", word.text):
        is_long_run = columns(chunk) > LINE_COLUMNS / 4 and any(map(is_unspaced, chunk))
        texts += _characters(chunk) if is_long_run else [chunk]
    if len(texts) == 1:
        return [word]
    lengths = [0, *accumulate(map(len, texts))]
    edges = [round(word.start + (word.end - word.start) * length / (lengths[-1] or 1), 3) for length in lengths]
    return [replace(word, start=a, end=b, text=text) for text, (a, b) in zip(texts, pairwise(edges), strict=True)]


def _characters(chunk: str) -> list[str]:
    """Splits a text wherever a line may end: never before a mark or closing punctuation, nor inside a Latin word."""
    parts = [chunk[0]]
    for previous, character in pairwise(chunk):
        before, kind = unicodedata.category(previous), unicodedata.category(character)
        may_start_line = kind[0] in "LN" or kind in ("Ps", "Pi")
        may_end_line = before not in ("Ps", "Pi", "Zs") and (is_unspaced(previous) or is_unspaced(character))
        if may_start_line and kind != "Lm" and may_end_line:
            parts.append("")
        parts[-1] += character
    return parts


class _Breaks:
    """Chooses breaks. A break is given as the position of the word after it."""

    def __init__(self, words: Sequence[Word]) -> None:
        self.words, self._ends_sentence = words, sentence_ends(words)
        self._columns = [0, *accumulate(columns(word.text) for word in words)]
        self._costs = [0.0, *(self._cost_before(position) for position in range(1, len(words))), 0.0]

    def of_cues(self) -> list[int]:
        """Returns the cheapest breaks for the whole transcript, with its start and its end."""
        best = [(0.0, 0)]  # for each position, the least cost of the words before it, and where their last cue starts
        for last in range(1, len(self.words) + 1):
            best.append(min((best[first][0] + cost, first) for first, cost in self._cues_ending_at(last)))
        breaks = [len(self.words)]
        while breaks[-1]:
            breaks.append(best[breaks[-1]][1])
        return breaks[::-1]

    def of_lines(self, first: int, last: int) -> list[int] | None:
        """Returns the edges of a cue's one or two lines, or None if its words do not fit."""
        if self._width(first, last) <= LINE_COLUMNS:
            return [first, last]
        choices = [
            (self._costs[middle] + abs(self._width(first, middle) - self._width(middle, last)) / 6, middle)
            for middle in range(first + 1, last)
            if max(self._width(first, middle), self._width(middle, last)) <= LINE_COLUMNS
        ]
        return [first, min(choices)[1], last] if choices else None

    def _cues_ending_at(self, last: int) -> Iterator[tuple[int, float]]:
        """Yields where a cue that ends here may start, with its cost. A single word is always allowed."""
        end, sentences, second_line = self.words[last - 1].end, 0, last - 1
        for first in reversed(range(last)):
            seconds = end - self.words[first].start
            if self._width(first, last) <= LINE_COLUMNS:
                second_line = first
            if first < last - 1:
                fits = max(self._width(first, second_line), self._width(second_line, last)) <= LINE_COLUMNS
                if not fits or seconds > LONGEST_CUE or self._must_break_before(first + 1):
                    return
                sentences += self._ends_sentence[first]
            too_brief = 6 * max(_SHORTEST_CUE - seconds, 0) + max(12 - self._width(first, last), 0) / 4
            # Two whole sentences may share a cue, but a sentence should not start in the middle of one and go on.
            is_whole = not self._costs[first] and not self._costs[last]
            yield first, 1 + self._costs[last] + too_brief + sentences * (1.5 if is_whole else 8)

    def _width(self, first: int, last: int) -> int:
        return self._columns[last] - self._columns[first] - (first < last and self.words[first].text[:1] == " ")

    def _must_break_before(self, position: int) -> bool:
        return not -_OVERLAP <= self.words[position].start - self.words[position - 1].end < _LONG_PAUSE

    def _cost_before(self, position: int) -> float:
        previous, word = self.words[position - 1 : position + 1]
        if self._ends_sentence[position - 1] or self._must_break_before(position):
            return 0.0
        if _CLAUSE_END.search(previous.text):
            return 2.0
        if not word.text[:1].isspace() and not (is_unspaced(word.text) or is_unspaced(previous.text[-1:])):
            return 100.0  # A recogniser can time the parts of one word, such as "e" and "-mail".
        cost = 5.0 if word.text.strip().lower() in _OPEN_A_CLAUSE else 8.0
        if previous.text.strip().lower() in _LEAD_ON:
            cost += 4
        return cost - min(max(word.start - previous.end, 0), 0.5) * 5


def _without_overlaps(cues: Sequence[ReadableCue], duration: float) -> Iterator[ReadableCue]:
    """Cues of people who speak at once share the time that they have in common."""
    free = 0.0
    for cue, following in zip(cues, [*cues[1:], None], strict=False):
        start, end = max(cue.start, free), cue.end
        if following and following.start < end:
            end = (max(following.start, start) + min(end, following.end)) / 2
        else:
            room = following.start if following else math.floor(duration / _TICK) * _TICK
            end = max(end, min(start + _SHORTEST_CUE, room))
        free = round(max(end, start + _TICK), 3)
        yield replace(cue, start=round(start, 3), end=free)


def _joined(words: Sequence[Word]) -> str:
    return "".join(word.text for word in words).strip()
