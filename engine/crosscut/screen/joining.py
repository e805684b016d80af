"""Turns the lines that were read into a video's text: drops junk, joins each line's sightings, and marks logos."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import pairwise

from crosscut.domain.screen_text import ScreenLine
from crosscut.screen.boxes import is_same_place
from crosscut.text.words import is_unspaced

LEAST_CONFIDENCE = 0.9
_LEAST_CONFIDENCE_IN_DOUBT = 0.97  # for a line that is short, or that was seen only for a moment
_FEWEST_LETTERS = 2
_SHORT = 4  # letters; textures and shapes are taken for lines of this length or less
_LONG = 20  # letters
_MOMENT = 0.5  # seconds
_LONGEST_GAP = 1.0  # seconds for which a line can be lost, and still be the same one
_MISSED_LOOK = 2.5  # the same, if no other text takes its place. Two seconds can pass from one look to the next.
_LONGEST_MISREADING = 2.0  # seconds
_LONGEST_BRIDGE = 30.0  # seconds of misreadings between two right readings of a line
_SURE, _UNSURE = 0.995, 0.97  # confidences; a line that is misread has less than the first, and often than the second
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
    mended = _without_misreadings(_across_failed_looks(_across_gaps(lines)))
    return _with_logos_marked(_across_failed_looks(_across_gaps(mended)), duration)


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


def _across_failed_looks(lines: Sequence[ScreenLine]) -> list[ScreenLine]:
    """Joins two sightings of a line if, between them, it was only missed or misread. The misreadings are dropped."""
    by_start = sorted(range(len(lines)), key=lambda number: lines[number].start)
    starts = [lines[number].start for number in by_start]
    kept = dict(enumerate(lines))
    recent: dict[str, list[int]] = defaultdict(list)  # by their letters, the numbers of lines that may go on
    for number in by_start:
        line = lines[number]
        same = recent[letters(line.text)]
        same[:] = [other for other in same if other in kept and line.start - kept[other].end <= _LONGEST_BRIDGE]
        earlier = next((other for other in reversed(same) if is_same_place(kept[other].box, line.box)), None)
        if earlier is not None:
            first = kept[earlier]
            in_gap = by_start[bisect_left(starts, first.end) : bisect_left(starts, line.start)]
            between = [other for other in in_gap if other in kept and is_same_place(kept[other].box, line.box)]
            if _stayed(first, [kept[other] for other in between], line):
                kept[earlier] = replace(first, end=max(first.end, line.end))
                for dropped in (*between, number):
                    del kept[dropped]
                continue
        same.append(number)
    return list(kept.values())


def _stayed(first: ScreenLine, between: Sequence[ScreenLine], again: ScreenLine) -> bool:
    """Whether a line was on screen all the time from one sighting to the next. `between` was read in its place."""
    if any(later.start - earlier.end > _MISSED_LOOK for earlier, later in pairwise([first, *between, again])):
        return False
    right = letters(first.text)

    def is_misreading(line: ScreenLine) -> bool:
        own = letters(line.text)
        is_alike = _could_be(own, right) if _seconds(line) <= _LONGEST_MISREADING else _is_misspelling(own, right)
        return line.end <= again.start + _MOMENT and is_alike and (own in right or line.confidence < _SURE)

    return all(map(is_misreading, between))


def _without_misreadings(lines: Sequence[ScreenLine]) -> list[ScreenLine]:
    """Mends each brief line that borders on a longer one, in its place, and is nearly it or a part of it.

    If it comes first, as when a line slides in, it is dropped. Later, as under a pointer, it becomes the longer line.
    An unsure reading of any length becomes the sure one that it borders on, if it only misspells that.
    """
    edges = sorted((time, number) for number, line in enumerate(lines) for time in (line.start, line.end))
    times = [time for time, _ in edges]

    def meant(line: ScreenLine) -> ScreenLine | None:
        for time in (line.start, line.end):
            for _, number in edges[bisect_left(times, time - _LONGEST_GAP) : bisect_right(times, time + _LONGEST_GAP)]:
                if _is_misreading_of(line, lines[number]):
                    return lines[number]
        return None

    mended = []
    for line in lines:
        is_brief = _seconds(line) <= _LONGEST_MISREADING
        if not (is_brief or line.confidence < _UNSURE) or not (right := meant(line)):
            mended.append(line)
        elif not is_brief or right.start <= line.start <= right.end + _LONGEST_GAP:
            mended.append(replace(right, start=line.start, end=line.end))
    return mended


def _is_misreading_of(line: ScreenLine, other: ScreenLine) -> bool:
    if not is_same_place(line.box, other.box) or (own := letters(line.text)) == (others := letters(other.text)):
        return False
    if _seconds(line) > _LONGEST_MISREADING:
        return other.confidence >= _SURE and _seconds(other) > _LONGEST_MISREADING and _is_misspelling(own, others)
    is_less_sure = line.confidence <= other.confidence + _SURER
    return _seconds(other) >= 2 * _seconds(line) and (own in others or is_less_sure) and _could_be(own, others)


def _could_be(reading: str, line: str) -> bool:
    """Whether some letters are a part of a line's or nearly the same. "Part 1" and "Part 2" differ in a digit."""
    from rapidfuzz import fuzz

    return reading in line or (_digits(reading) == _digits(line) and fuzz.ratio(reading, line) >= _ALIKE)


def _is_misspelling(reading: str, line: str) -> bool:
    """Whether one letter is wrong, or two in a long line. Three could be a word, such as "not"."""
    from rapidfuzz.distance import Levenshtein

    most = 2 if len(line) >= _LONG else 1
    return len(line) > _SHORT and _digits(reading) == _digits(line) and Levenshtein.distance(reading, line) <= most


def _digits(text: str) -> list[str]:
    return list(filter(str.isdigit, text))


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
