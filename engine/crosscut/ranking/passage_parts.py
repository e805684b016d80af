"""The sentences and the frames of a span, each with the vector by which it is compared with the other modality."""

from dataclasses import dataclass

import numpy as np

from crosscut.base.vectors import Vectors
from crosscut.domain.quotes import Quote
from crosscut.domain.segments import Sentence
from crosscut.domain.spans import Span
from crosscut.index.model import IndexedModel
from crosscut.models.fusion.alignment import shown
from crosscut.models.fusion.smoothing import video_hashes

_LONGEST_SENTENCE = 30.0  # seconds; speech without a pause is cut into sentences that are shorter than this


@dataclass(frozen=True, slots=True)
class Frame:
    """When a frame is shown. `keyframe` is its position among its video's keyframes, or None for an imported row."""

    span: Span
    keyframe: int | None


def sentences_of(model: IndexedModel, span: Span) -> tuple[list[Quote], Vectors]:
    """Returns a span's sentences, with their vectors from the model's alignment. An imported row is one sentence."""
    alignment, video = model.space.alignment, model.video(span.video)
    assert alignment
    if video.entry.imported:
        rows = model.rows_making_up(span)
        rows = rows[model.take("said", rows).any(axis=1)]
        quotes = [Quote(one.text, one.span.start, one.span.end) for one in model.segments(rows.tolist())]
        return quotes, model.take("said", rows)
    sentences = _whole_sentences(model, span)
    shared = np.array([one.vector for one in sentences], np.float32).reshape(-1, len(model.space.visual_centre))
    # The sentence encoder reads whole passages, so a sentence is translated from its shared vector alone.
    no_speech = np.zeros((len(shared), len(model.space.speech_centre)), np.float32)
    said = alignment.said(no_speech, model.space.centre_shared(shared), video_hashes([span.video] * len(shared)))
    return [Quote.of(one.words) for one in sentences], said


def frames_of(model: IndexedModel, span: Span) -> tuple[list[Frame], Vectors]:
    """Returns a span's frames, cut to the span, and their centred vectors. An imported row is one frame."""
    video = model.video(span.video)
    if video.entry.imported:
        rows = model.rows_making_up(span)
        rows = rows[model.has_visual[rows]]
        return [Frame(model.span(row), None) for row in rows.tolist()], model.take("visual", rows)
    positions, vectors = video.keyframes_in(span), video.keyframe_vectors(model.keys)
    if vectors is None:
        return [], np.zeros((0, len(model.space.visual_centre)), np.float32)
    frames = []
    for position in positions:
        start, end = max(video.keyframes[position].start, span.start), min(video.keyframes[position].end, span.end)
        # A keyframe can reach into the span by less than the millisecond to which times are kept.
        frames.append(Frame(Span(span.video, start, max(end, start + 0.002)), position))
    return frames, model.space.centre_visual(vectors[positions.start : positions.stop])


def as_shown(model: IndexedModel, video: str, visual: Vectors) -> Vectors:
    """Returns a video's centred frame vectors in the form that multiplies those of `sentences_of`."""
    assert model.space.alignment
    return shown(visual, model.space.alignment.picture_terms(visual, video_hashes([video] * len(visual))))


def _whole_sentences(model: IndexedModel, span: Span) -> list[Sentence]:
    """Returns those that lie mostly in the span or, if none does, any that has a word in it."""
    video = model.video(span.video)
    around = Span(span.video, max(span.start - _LONGEST_SENTENCE, 0), span.end + _LONGEST_SENTENCE)
    inside, sentences = set(video.words_in(span)), video.shared_sentences(around, model.keys)
    mostly = [one for one in sentences if 2 * len(inside.intersection(one.words)) > len(one.words)]
    return mostly or [one for one in sentences if inside.intersection(one.words)]
