"""Where in a hit the query was found."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from crosscut.analysis.video import Video
from crosscut.ranking.hits import Hit
from crosscut.search.asking import Asking
from crosscut.search.channels import CHANNELS, words_of
from crosscut.speech.cues import Word
from crosscut.terms import folded, phrase_in, tokens
from crosscut.vectors import earliest_best

_SPOKEN = ("phrase", "speech", "keywords")
_AROUND = 6  # words quoted on each side of a phrase


@dataclass(frozen=True, slots=True)
class Match:
    """`words` were said in the hit. `keyframe` is a position among its video's, and `frame` that one's time."""

    jump_in: float
    by: str
    words: str = ""
    keywords: tuple[str, ...] = ()
    keyframe: int | None = None
    frame: float | None = None

    @property
    def is_spoken(self) -> bool:
        return self.by in _SPOKEN


def match_in(asking: Asking, hit: Hit) -> Match:
    """It jumps in at a quoted phrase, or else at what the channel with the greatest share found."""
    video, step = asking.model.video(hit.span.video), asking.steps[0]
    asked = dict.fromkeys(folded(word) for part in step.parts if part.weight > 0 for word in words_of(part))
    found = tuple(word for word in asked if word in folded(hit.segment.text) and phrase_in([hit.segment.text], word))
    by = (
        "phrase"
        if step.phrases
        else max(hit.shares, key=lambda c: (c in CHANNELS and hit.shares[c] != 0, hit.shares[c]))
    )
    keyframe = _best_frame(asking, video, hit)
    frame = None if keyframe is None else max(video.keyframes[keyframe].start, hit.span.start)
    start, words = _phrase(video, hit, step.phrases[0]) if step.phrases else _best_words(asking, video, hit, found)
    moment = start if by in _SPOKEN else frame
    jump_in = round(hit.span.start if moment is None else max(moment, hit.span.start), 3)
    return Match(jump_in, by, "".join(word.text for word in words).strip(), found, keyframe, frame)


def _best_frame(asking: Asking, video: Video, hit: Hit) -> int | None:
    shown, vectors = video.keyframes_in(hit.span), video.keyframe_vectors(asking.model.keys)
    vector = asking.visual_vector(asking.steps[0]) if "visual" in hit.shares else None
    if not shown or vectors is None or vector is None:
        return None
    return shown[earliest_best(vectors[shown] @ vector)]


def _phrase(video: Video, hit: Hit, phrase: str) -> tuple[float | None, Sequence[Word]]:
    words = video.words_in(hit.span)
    if not (found := phrase_in([word.text for word in words], phrase)):
        return None, ()
    return words[found.start].start, words[max(found.start - _AROUND, 0) : found.stop + _AROUND]


def _best_words(
    asking: Asking, video: Video, hit: Hit, keywords: tuple[str, ...]
) -> tuple[float | None, Sequence[Word]]:
    vector = asking.speech_vector(asking.steps[0]) if "speech" in hit.shares else None
    if vector is None and not keywords:
        return None, ()

    def keywords_in(words: Sequence[Word]) -> int:
        said = tokens("".join(word.text for word in words))
        return sum(any(word == token or (not word.isascii() and word in token) for token in said) for word in keywords)

    words: Sequence[Word] = video.words_in(hit.span)
    if stretches := video.stretches_in(hit.span, asking.model.keys):
        counts = [keywords_in(stretch.words) for stretch in stretches]
        fullest = [stretch for stretch, count in zip(stretches, counts, strict=True) if count == max(counts)]
        nearest = 0 if vector is None else earliest_best(np.stack([one.vector for one in fullest]) @ vector)
        words = fullest[nearest].words
    return (words[0].start if words else None), words
