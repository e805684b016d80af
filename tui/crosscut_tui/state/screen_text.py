"""Chooses which of a video's text on screen the explorer shows, and which frame stands for it."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import groupby

from crosscut import Span
from crosscut.domain.quotes import WrittenText
from crosscut.domain.screen_text import ScreenLine
from crosscut.screen.boxes import paragraphs
from crosscut_tui.frames import Shot

_MOST_BEFORE_A_MATCH = 24  # characters; a small pane has only one row for the text


def joined_text(lines: Iterable[ScreenLine]) -> str:
    """Each text once."""
    return " / ".join(dict.fromkeys(line.text for line in lines))


def text_in_paragraphs(lines: Iterable[ScreenLine], matched: ScreenLine | None = None) -> str:
    """Keeps the lines of a strap, a subtitle or a slide together. Those that matched come first, and logos last."""
    ordered = sorted(paragraphs(lines), key=lambda own: (matched not in own, own[0].is_logo))
    if matched and ordered and matched in ordered[0]:
        paragraph = ordered[0]
        first = paragraph.index(matched)
        while first and len(joined_text(paragraph[first - 1 : paragraph.index(matched)])) <= _MOST_BEFORE_A_MATCH:
            first -= 1
        ordered[:1] = paragraph[first:], paragraph[:first]
    return " · ".join(dict.fromkeys(joined_text(paragraph) for paragraph in ordered if paragraph))


def appearances(lines: Iterable[ScreenLine]) -> list[tuple[float, str]]:
    """Each time at which some text appears, with that text."""
    in_order = sorted(lines, key=lambda line: line.start)
    return [(start, text_in_paragraphs(together)) for start, together in groupby(in_order, lambda line: line.start)]


def line_of(written: WrittenText, lines: Iterable[ScreenLine]) -> ScreenLine | None:
    """Of the lines that a match is made of, the one that appeared last. Its picture shows the others too."""
    own = (line for line in lines if line.start == written.start)
    return next((line for line in own if line.text in written.text or written.text in line.text), None)


def showing_line(shots: Sequence[Shot], span: Span, line: ScreenLine) -> tuple[list[Shot], int]:
    """Returns the span's shots, one of which shows the line, and that one's position.

    A brief line can fall between two keyframes, so the frame in which it was read takes the place of one.
    """
    is_seen_inside = span.start <= line.seen_at < span.end
    position = max(
        bisect_right(shots, line.seen_at if is_seen_inside else line.start, key=lambda one: one.start) - 1, 0
    )
    shown, shot = list(shots), shots[position]
    if is_seen_inside or not line.start <= shot.start <= shot.end <= line.end:
        shown[position] = replace(shot, line=line)
    return shown, position
