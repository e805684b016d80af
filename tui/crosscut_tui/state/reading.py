"""What the view of the videos shows: one video, and a moment in it."""

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from crosscut import CrosscutError, Span
from crosscut.api.models import IndexedModel
from crosscut.api.videos import Video
from crosscut.domain.metadata import folded
from crosscut.domain.screen_text import ScreenLine
from crosscut.domain.transcripts import Word
from crosscut.text.sentences import sentence_starts
from crosscut_tui.frames import Shot, shots_in
from crosscut_tui.state.screen_text import appearances


@dataclass(frozen=True, slots=True)
class Sentence:
    """What is said from some time on, or else the text that appears on screen then."""

    start: float
    words: Sequence[Word] = ()
    on_screen: str = ""

    @property
    def text(self) -> str:
        return "".join(word.text for word in self.words).strip()


@dataclass(frozen=True, slots=True)
class Contents:
    """A whole video. One in which nothing is said has an empty sentence for each segment, to move by."""

    video: Video
    shots: Sequence[Shot]
    sentences: Sequence[Sentence]


def read_contents(model: IndexedModel, video: Video, on_screen: Sequence[ScreenLine] = ()) -> Contents:
    name = video.entry.name
    whole = Span(name, 0, video.entry.duration)
    words = video.words_in(whole)
    sentences = [
        Sentence(words[first].start, words[first:last])
        for first, last in pairwise([*sentence_starts(words), len(words)])
    ]
    spoken_at = {one.start for one in sentences}
    for start, text in appearances(on_screen):
        # The cursor is a time, so no two entries may have the same one.
        sentences.append(Sentence(start + 0.0001 if start in spoken_at else start, on_screen=text))
    silent = [Sentence(float(start)) for start in model.table["start"][model.rows_of(name)]]
    return Contents(video, shots_in(video, whole), sorted(sentences, key=lambda one: one.start) or silent)


class Reading:
    """`contents` is None until the video has been read."""

    def __init__(self, model: IndexedModel, start: Span | None, titles: Mapping[str, str]) -> None:
        self.titles = titles
        self.model, self.names, self.name_filter = model, sorted(model.names), ""
        self.position, self.time = 0, 0.0
        self.contents: Contents | None = None
        self.is_at_shot = False  # whether the cursor last moved by the contact sheet, and not by the transcript
        if start and start.video in model:
            self.position, self.time = self.names.index(start.video), start.start

    @property
    def name(self) -> str:
        return self.names[self.position]

    @property
    def sentence(self) -> int:
        """The position of the sentence that is being said, or else of the one before."""
        sentences = self.contents.sentences if self.contents else ()
        return max(bisect_right(sentences, self.time, key=lambda one: one.start) - 1, 0)

    @property
    def segment(self) -> Span:
        """Of the segments that hold the moment, the one that starts latest."""
        rows = self.model.rows_of(self.name)
        starts, ends = self.model.table["start"][rows], self.model.table["end"][rows]
        time = round(self.time, 3)
        holding = np.flatnonzero((starts <= time) & (time < ends))
        return self.model.span(rows.start + int(holding[-1] if len(holding) else np.abs(starts - time).argmin()))

    def move_video(self, count: int) -> None:
        position = max(0, min(self.position + count, len(self.names) - 1))
        if position != self.position:
            self.position, self.time, self.contents, self.is_at_shot = position, 0.0, None, False

    def move_sentence(self, count: int) -> None:
        if self.contents:
            sentences, self.is_at_shot = self.contents.sentences, False
            self.time = sentences[max(0, min(self.sentence + count, len(sentences) - 1))].start

    def filter_names(self, name_filter: str) -> None:
        words, current = folded(name_filter).split(), self.name
        labels = {name: folded(f"{name} {self.titles.get(name, '')}") for name in self.model.names}
        if not (names := sorted(name for name, label in labels.items() if all(word in label for word in words))):
            raise CrosscutError(f"no video has {name_filter!r} in its name{' or its title' if self.titles else ''}")
        self.names, self.name_filter = names, name_filter
        if current in names:
            self.position = names.index(current)
        else:
            self.position, self.time, self.contents = 0, 0.0, None
