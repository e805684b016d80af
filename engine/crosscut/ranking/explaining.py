"""Finds what an anchor and a target have in common: words, frames, and one's sentence that fits the other's frame."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from crosscut.base.vectors import Vectors, earliest_best
from crosscut.domain.mentions import SCREEN
from crosscut.domain.quotes import CrossMatch
from crosscut.domain.screen_text import POSSIBLE_SPACE, ScreenLine
from crosscut.domain.segments import Segment
from crosscut.domain.spans import Span
from crosscut.index.bm25 import Bm25
from crosscut.index.model import IndexedModel
from crosscut.index.screen_text import lines_in, text_to_link
from crosscut.ranking.passage_parts import Frame, as_shown, frames_of, sentences_of

_WORDS = 10
_Frames = tuple[list[Frame], Vectors]


@dataclass(frozen=True, slots=True)
class FramePair:
    """The two most similar frames, as positions among the keyframes of their videos."""

    anchor: int
    target: int
    similarity: float


@dataclass(frozen=True, slots=True)
class Explanation:
    """`said_to_shown` joins a sentence of the anchor with a frame of the target, and `shown_to_said` the reverse.

    Each is None if a side lacks that modality, or if the model has no speech in the pictures' space.
    """

    words: Sequence[str]  # rarest first
    frames: FramePair | None
    said_to_shown: CrossMatch | None = None
    shown_to_said: CrossMatch | None = None

    @property
    def best_cross(self) -> CrossMatch | None:
        found = [match for match in (self.said_to_shown, self.shown_to_said) if match]
        return max(found, key=lambda match: match.similarity, default=None)


@dataclass(frozen=True, slots=True)
class SharedOnScreen:
    """The words that are on screen in two spans, rarest first, and the target's line that has the rarest of them."""

    words: Sequence[str]
    line: ScreenLine | None


def shared_on_screen(model: IndexedModel, anchor: Span, target: Span) -> SharedOnScreen:
    text = model.timed_text(SCREEN)
    idf = Bm25(text, text.keywords(text_to_link(model, anchor), stop_words=False)).idf
    lines = {line.text: line for line in reversed(lines_in(model, target))}
    found = {line: text.found_in(line.searchable, target.video, idf) for line in lines.values() if not line.is_logo}
    words = sorted(
        (-idf[keyword], forms[0].replace(POSSIBLE_SPACE, ""))
        for own in found.values()
        for keyword, forms in own.items()
    )
    best = max(found, key=lambda line: sum(idf[keyword] for keyword in found[line]), default=None)
    return SharedOnScreen(list(dict.fromkeys(word for _, word in words))[:_WORDS], best if words else None)


def explain(model: IndexedModel, anchor: Segment, target: Segment) -> Explanation:
    anchor_frames, target_frames = frames_of(model, anchor.span), frames_of(model, target.span)
    return Explanation(
        _shared_words(model, anchor, target),
        _closest_frames(anchor_frames, target_frames),
        _cross_match(model, anchor.span, target_frames),
        _cross_match(model, target.span, anchor_frames),
    )


def _shared_words(model: IndexedModel, anchor: Segment, target: Segment) -> list[str]:
    """Returns each shared word once, in the form in which the target first says it."""
    text = model.text
    found = text.found_in(target.text, target.span.video, text.keywords(anchor.text, stop_words=False))
    rarest_first = sorted((text.whole.frequency(keyword), forms[0]) for keyword, forms in found.items())
    return list(dict.fromkeys(word for _, word in rarest_first))[:_WORDS]


def _closest_frames(anchor: _Frames, target: _Frames) -> FramePair | None:
    if not (anchor[0] and target[0]):
        return None
    row, column, similarity = _best_pair(anchor[1] @ target[1].T)
    ours, theirs = anchor[0][row].keyframe, target[0][column].keyframe
    return None if ours is None or theirs is None else FramePair(ours, theirs, similarity)


def _cross_match(model: IndexedModel, spoken: Span, shown: _Frames) -> CrossMatch | None:
    frames, visual = shown
    if not (model.space.alignment and frames):
        return None
    sentences, said = sentences_of(model, spoken)
    if not sentences:
        return None
    row, column, similarity = _best_pair(said @ as_shown(model, frames[0].span.video, visual).T)
    return CrossMatch(sentences[row], frames[column].span, frames[column].keyframe, similarity)


def _best_pair(scores: Vectors) -> tuple[int, int, float]:
    row, column = np.unravel_index(earliest_best(scores), scores.shape)
    return int(row), int(column), float(scores[row, column])
