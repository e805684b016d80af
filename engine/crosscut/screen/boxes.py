"""Compares the places of lines, and puts lines in reading order."""

from collections.abc import Sequence

from crosscut.domain.screen_text import Box

_SAME_PLACE = 0.5  # the share of the smaller box that the other must cover
_LINE_GAP = 0.7  # in heights of a line; lines that are nearer than this belong to one paragraph


def share_inside(box: Box, other: Box) -> float:
    """The share of a box's area that lies inside another."""
    width = min(box[2], other[2]) - max(box[0], other[0])
    height = min(box[3], other[3]) - max(box[1], other[1])
    return width * height / ((box[2] - box[0]) * (box[3] - box[1])) if width > 0 and height > 0 else 0.0


def is_same_place(box: Box, other: Box) -> bool:
    return max(share_inside(box, other), share_inside(other, box)) >= _SAME_PLACE


def reading_order(boxes: Sequence[Box]) -> list[int]:
    """Orders boxes that are listed from top to bottom so that each paragraph's lines stay together."""
    paragraphs: list[list[int]] = []
    for number, box in enumerate(boxes):
        if above := next((one for one in reversed(paragraphs) if _continues(boxes[one[-1]], box)), None):
            above.append(number)
        else:
            paragraphs.append([number])
    return [number for paragraph in paragraphs for number in paragraph]


def _continues(above: Box, below: Box) -> bool:
    height = min(above[3] - above[1], below[3] - below[1])
    is_underneath = above[0] < below[2] and below[0] < above[2]
    return is_underneath and abs(below[1] - above[3]) < _LINE_GAP * height
