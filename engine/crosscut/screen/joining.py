"""Turns the lines that were read into a video's text: drops junk, joins each line's sightings, and marks logos."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from crosscut.domain.screen_text import ScreenLine
from crosscut.screen.boxes import is_same_place
from crosscut.text.words import is_unspaced

LEAST_CONFIDENCE = 0.9
_LEAST_CONFIDENCE_IN_DOUBT = 0.97  # for a line that is short, or that was seen only for a moment
_FEWEST_LETTERS = 2
_SHORT = 4  # letters; textures and shapes are taken for lines of this length or less
_MOMENT = 0.5  # seconds
_LONGEST_GAP = 1.0  # seconds for which a line can be lost, and still be the same one
_LONGEST_MISREADING = 2.0  # seconds
_SURER = 0.02  # a reading with this much more confidence is kept, however brief
_ALIKE = 80  # of 100, between a line and its misreading
_LOGO_SHARE, _LOGO_SECONDS = 0.6, 45.0  # a line is a logo if it is on screen for more than both


def letters(text: str) -> str:
    """What two readings of one line have in common, whatever they make of its spaces, punctuation and case."""
    return "".join(filter(str.isalnum, text.casefold()))


def is_legible(line: ScreenLine) -> bool:
    own = letters(line.text)
    length = sum(2 if is_unspaced(letter) else 1 for letter in own)
    is_short, is_brief = length <= _SHORT, _seconds(line) < _MOMENT
    is_pattern = len(set(own)) == 1 and not own.isdigit()  # a row of shapes can be read as "VVV"
    if len(own) < _FEWEST_LETTERS or is_pattern or (is_short and is_brief):
        return False
    return line.confidence >= (_LEAST_CONFIDENCE_IN_DOUBT if is_short or is_brief else LEAST_CONFIDENCE)


def joined(lines: Sequence[ScreenLine], duration: float) -> tuple[ScreenLine, ...]:
    """Takes the lines of all the parts of a video, in order."""
    return _with_logos_marked(_across_gaps(_without_misreadings(_across_gaps(lines))), duration)


def _seconds(line: ScreenLine) -> float:
    return line.end - line.start


def _across_gaps(lines: Iterable[ScreenLine]) -> list[ScreenLine]:
    kept: list[ScreenLine] = []
    recent: dict[str, list[int]] = defaultdict(list)  # by their letters, the positions of lines that may go on
    for line in lines:
        same = recent[letters(line.text)]
        same[:] = [position for position in same if line.start - kept[position].end <= _LONGEST_GAP]
        earlier = next((position for position in same if is_same_place(kept[position].box, line.box)), None)
        if earlier is None:
            same.append(len(kept))
            kept.append(line)
        else:
            kept[earlier] = replace(kept[earlier], end=max(kept[earlier].end, line.end))
    return kept


def _without_misreadings(lines: Sequence[ScreenLine]) -> list[ScreenLine]:
    """Mends each brief line that borders on a longer one, in its place, and is nearly it or a part of it.

    If it comes first, as when a line slides in, it is dropped. Later, as under a pointer, it becomes the longer line.
    """
    edges = sorted((time, number) for number, line in enumerate(lines) for time in (line.start, line.end))
    times = [time for time, _ in edges]

    def meant(line: ScreenLine) -> ScreenLine | None:
        near = edges[bisect_left(times, line.start - _LONGEST_GAP) : bisect_right(times, line.end + _LONGEST_GAP)]
        return next((lines[number] for _, number in near if _is_misreading_of(line, lines[number])), None)

    mended = []
    for line in lines:
        if _seconds(line) > _LONGEST_MISREADING or not (right := meant(line)):
            mended.append(line)
        elif right.start <= line.start <= right.end + _LONGEST_GAP:
            mended.append(replace(right, start=line.start, end=line.end))
    return mended


def _is_misreading_of(line: ScreenLine, other: ScreenLine) -> bool:
    if _seconds(other) < 2 * _seconds(line) or not is_same_place(line.box, other.box):
        return False
    own, others = letters(line.text), letters(other.text)
    is_less_sure = line.confidence <= other.confidence + _SURER
    return own != others and (own in others or is_less_sure) and _could_be(own, others)


def _could_be(reading: str, line: str) -> bool:
    """Whether some letters are a part of a line's or nearly the same. "Part 1" and "Part 2" differ in a digit."""
    from rapidfuzz import fuzz

    has_same_digits = list(filter(str.isdigit, reading)) == list(filter(str.isdigit, line))
    return reading in line or (has_same_digits and fuzz.ratio(reading, line) >= _ALIKE)


def _with_logos_marked(lines: Sequence[ScreenLine], duration: float) -> tuple[ScreenLine, ...]:
    """A logo's misreadings are marked with it."""
    by_letters = defaultdict(list)
    for line in lines:
        by_letters[letters(line.text)].append(line)
    least, logos = max(_LOGO_SHARE * duration, _LOGO_SECONDS), []
    for same in by_letters.values():
        longest = max(same, key=_seconds)
        if sum(_seconds(line) for line in same if is_same_place(line.box, longest.box)) > least:
            logos.append(longest)
    return tuple(replace(line, is_logo=any(_is_same_logo(line, logo) for logo in logos)) for line in lines)


def one_of_each_logo(lines: Iterable[ScreenLine]) -> set[ScreenLine]:
    """Returns each logo's longest appearance."""
    chosen: set[ScreenLine] = set()
    for line in sorted((line for line in lines if line.is_logo), key=_seconds, reverse=True):
        if not any(_is_same_logo(line, logo) for logo in chosen):
            chosen.add(line)
    return chosen


def _is_same_logo(line: ScreenLine, logo: ScreenLine) -> bool:
    return is_same_place(line.box, logo.box) and _could_be(letters(line.text), letters(logo.text))
