"""Compares the places of lines, and puts lines in reading order."""

from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

from crosscut.domain.screen_text import Box, ScreenLine

Line = TypeVar("Line")

_SAME_PLACE = 0.5  # the share of the smaller box that the other must cover
_LINE_GAP = 0.7  # in heights of a line; lines that are nearer than this belong to one paragraph
_TOGETHER = 0.5  # the share of their time on screen that two lines of one paragraph have in common


def share_inside(box: Box, other: Box) -> float:
    """The share of a box's area that lies inside another."""
    width = min(box[2], other[2]) - max(box[0], other[0])
    height = min(box[3], other[3]) - max(box[1], other[1])
    return width * height / ((box[2] - box[0]) * (box[3] - box[1])) if width > 0 and height > 0 else 0.0


def is_same_place(box: Box, other: Box) -> bool:
    return max(share_inside(box, other), share_inside(other, box)) >= _SAME_PLACE


def reading_order(boxes: Sequence[Box]) -> list[int]:
    """Orders boxes that are listed from top to bottom so that each paragraph's lines stay together."""
    grouped = _grouped(range(len(boxes)), lambda above, below: _continues(boxes[above], boxes[below]))
    return [number for paragraph in grouped for number in paragraph]


def paragraphs(lines: Iterable[ScreenLine]) -> list[list[ScreenLine]]:
    """Groups lines that stand one under another, and are on screen for about the same time, as those of a strap are.

    The paragraphs come in the order in which they appear.
    """

    def continues(above: ScreenLine, below: ScreenLine) -> bool:
        together = min(above.end, below.end) - max(above.start, below.start)
        either = max(above.end, below.end) - min(above.start, below.start)
        return together >= _TOGETHER * either and _continues(above.box, below.box)

    grouped = _grouped(sorted(lines, key=lambda line: line.box[1]), continues)
    return sorted(grouped, key=lambda paragraph: min(line.start for line in paragraph))


def _grouped(lines: Iterable[Line], continues: Callable[[Line, Line], bool]) -> list[list[Line]]:
    groups: list[list[Line]] = []
    for line in lines:
        if above := next((group for group in reversed(groups) if continues(group[-1], line)), None):
            above.append(line)
        else:
            groups.append([line])
    return groups


def _continues(above: Box, below: Box) -> bool:
    height = min(above[3] - above[1], below[3] - below[1])
    is_underneath = above[0] < below[2] and below[0] < above[2]
    return is_underneath and abs(below[1] - above[3]) < _LINE_GAP * height
