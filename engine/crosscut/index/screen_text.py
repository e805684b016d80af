"""Looks words up in the text on screen, which is one source in the index of timed text."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from crosscut.domain.mentions import SCREEN, Mention
from crosscut.domain.screen_text import POSSIBLE_SPACE, ScreenLine
from crosscut.domain.spans import Span
from crosscut.index.model import IndexedModel
from crosscut.index.occurrences import Occurrences
from crosscut.store.screen_text import screen_lines


def lines_in(model: IndexedModel, span: Span) -> list[ScreenLine]:
    """Returns the lines that are on screen at any time in a span, logos too."""
    return [line for line in screen_lines(model.video(span.video)) if line.overlaps(span)]


def text_to_link(model: IndexedModel, span: Span) -> str:
    """Returns each of a span's lines once. Logos are left out, since they would link all of a channel's videos."""
    return "\n".join(dict.fromkeys(line.searchable for line in lines_in(model, span) if not line.is_logo))


def videos_not_read(model: IndexedModel) -> list[str]:
    """Returns the videos that have pictures, and whose text on screen is not in the index."""
    read = model.timed_text(SCREEN).tracks
    return [model.names[video] for video in np.unique(model.videos[model.has_visual]).tolist() if video not in read]


class ScreenMentions:
    """Every occurrence of a phrase on screen. Its context is the rest of its own line."""

    def __init__(self, model: IndexedModel, found: Occurrences) -> None:
        self._model, self._found = model, found

    def counts(self) -> dict[str, int]:
        return self._found.counts()

    def mentions(self, video: str) -> Iterator[Mention]:
        mentions = list(self._found.mentions(video))
        logos = [line for line in screen_lines(self._model.video(video)) if line.is_logo] if mentions else []
        for mention in mentions:
            yield replace(
                mention,
                end=_real_end(mention, logos),
                text=_as_read(mention.text),
                before=_as_read(mention.before.rpartition("\n")[2]),
                after=_as_read(mention.after.partition("\n")[0]),
            )


def _as_read(indexed: str) -> str:
    return indexed.replace("\n", " ").replace(POSSIBLE_SPACE, "")


def _real_end(mention: Mention, logos: Sequence[ScreenLine]) -> float:
    """The index holds only one moment of a logo."""
    shown = [line for line in logos if line.start <= mention.end and mention.start < line.end]
    pieces = (piece.strip() for piece in mention.text.split("\n"))
    ends = [max((line.end for line in shown if piece in line.searchable), default=mention.end) for piece in pieces]
    return max(min(ends), mention.end)
