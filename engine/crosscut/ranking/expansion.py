"""Predicts one modality of a span from the other with the BiDNN, and finds the nearest segments of other videos."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from crosscut.base.vectors import Vectors, best_first, earliest_best, unit
from crosscut.domain.analysis import Modality
from crosscut.domain.recipe import Recipe
from crosscut.domain.segments import Segment
from crosscut.domain.spans import Span
from crosscut.index.bm25 import idf
from crosscut.index.model import IndexedModel
from crosscut.models.fusion.translation_accuracy import TranslationAccuracy
from crosscut.ranking.selection import Batch, select
from crosscut.ranking.vectors import span_vectors
from crosscut.text.tokens import keywords

_NEIGHBOURS = 8
_WORDS = 8
_FRAMES = 4
_INVERSE_TEMPERATURE = 10  # a neighbour whose cosine is 0.1 lower has about a third of the weight


@dataclass(frozen=True, slots=True)
class Neighbour:
    """A real segment that is near a prediction.

    `keyframe` is the position, in its video, of the frame nearest to the prediction.
    """

    segment: Segment
    similarity: float
    keyframe: int | None = None


@dataclass(frozen=True, slots=True)
class Expansion:
    """The predictions for a span. Nothing here was said or shown in the span itself.

    `trust` is how accurate such predictions were on held-out videos. `unavailable` says why there are none.
    """

    words: Sequence[str] = ()
    transcripts: Sequence[Neighbour] = ()
    frames: Sequence[Neighbour] = ()
    trust: TranslationAccuracy | None = None
    unavailable: str | None = None


def expand(model: IndexedModel, span: Span) -> Expansion:
    network, fit = model.space.network, model.learnt.fit
    if not (network and fit):
        return Expansion(unavailable=model.learnt.untrained_because)
    speech, visual = span_vectors(model, span)
    transcripts, frames = [], []
    if visual.any():
        transcripts = _nearest(model, span, "speech", unit(network.to_speech(visual))[0])
    if speech.any():
        predicted = unit(network.to_visual(speech))[0]
        frames = [_with_frame(model, one, predicted) for one in _nearest(model, span, "visual", predicted)[:_FRAMES]]
    return Expansion(_likely_words(model, transcripts), transcripts, frames, fit.trust)


def keyframe_vectors(model: IndexedModel, span: Span) -> tuple[range, Vectors]:
    """Returns the positions of a span's keyframes in its video, and their centred vectors."""
    video = model.video(span.video)
    shown, vectors = video.keyframes_in(span), video.keyframe_vectors(model.keys)
    if vectors is None:
        return shown, np.zeros((0, len(model.space.visual_centre)), np.float32)
    return shown, model.space.centre_visual(vectors[shown.start : shown.stop])


def _nearest(model: IndexedModel, span: Span, modality: Modality, predicted: Vectors) -> list[Neighbour]:
    eligible = (model.has_speech if modality == "speech" else model.has_visual).copy()
    eligible[model.rows_of(span.video)] = False
    cosines, rows = model.dot(modality, predicted), np.flatnonzero(eligible)
    rows = rows[best_first(cosines[rows], 20 * _NEIGHBOURS)]  # many more than needed, since `select` drops overlaps
    hits = select(model, Recipe(), [Batch(rows, {modality: cosines[rows]})], _NEIGHBOURS)
    return [Neighbour(hit.segment, hit.score) for hit in hits]


def _with_frame(model: IndexedModel, neighbour: Neighbour, predicted: Vectors) -> Neighbour:
    shown, vectors = keyframe_vectors(model, neighbour.segment.span)
    keyframe = shown[earliest_best(vectors @ predicted)] if shown else None
    return Neighbour(neighbour.segment, neighbour.similarity, keyframe)


def _likely_words(model: IndexedModel, transcripts: Sequence[Neighbour]) -> list[str]:
    """Returns the words that are frequent in the nearest transcripts and rare in the collection."""
    votes: dict[str, float] = {}
    for neighbour in transcripts:
        weight = np.exp(_INVERSE_TEMPERATURE * (neighbour.similarity - transcripts[0].similarity))
        for term, count in Counter(keywords(neighbour.segment.text)).items():
            votes[term] = votes.get(term, 0) + weight * count**0.5
    common = sorted(votes, key=lambda term: -votes[term])[: 6 * _WORDS]
    return sorted(common, key=lambda t: -votes[t] * idf(len(model.postings(t)[0]), len(model)))[:_WORDS]
