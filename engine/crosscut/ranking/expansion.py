"""Translates a span's pictures into real sentences and its speech into real frames, both from other videos."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from crosscut.base.vectors import Mask, Vectors, best_first, earliest_best, unit
from crosscut.domain.hits import Hit
from crosscut.domain.quotes import Quote
from crosscut.domain.recipe import Recipe
from crosscut.domain.segments import Segment
from crosscut.domain.spans import Span
from crosscut.index.model import IndexedModel
from crosscut.models.fusion.network import Network
from crosscut.models.fusion.space import Embedded
from crosscut.models.fusion.translation_accuracy import TranslationAccuracy
from crosscut.ranking.channels.crossmodal import against_pictures, against_speech
from crosscut.ranking.crossmodal_notes import language_notes
from crosscut.ranking.likely_words import likely_words
from crosscut.ranking.passage_parts import as_shown, frames_of, sentences_of
from crosscut.ranking.queries.anchor import AnchorQuery
from crosscut.ranking.selection import Batch, select

SENTENCES = 8
FRAMES = 4


@dataclass(frozen=True, slots=True)
class Neighbour:
    """A real segment of another video, with the `sentence` or the `frame` in it that fits best.

    `keyframe` is that frame's position among its video's keyframes. Imported rows have none.
    """

    segment: Segment
    similarity: float
    keyframe: int | None = None
    sentence: Quote | None = None
    frame: Span | None = None

    @property
    def span(self) -> Span:
        """The anchor to link from, in order to follow this preview."""
        return self.segment.span


@dataclass(frozen=True, slots=True)
class Expansion:
    """The translations of a span, best first. Nothing here was said or shown in the span itself.

    `trust` is how accurate such translations were on held-out videos. `unavailable` says why there are none.
    """

    words: Sequence[str] = ()
    transcripts: Sequence[Neighbour] = ()
    frames: Sequence[Neighbour] = ()
    trust: TranslationAccuracy | None = None
    unavailable: str | None = None
    notes: Sequence[str] = ()

    @property
    def accuracy(self) -> str:
        """`trust` as a sentence."""
        if not (trust := self.trust):
            return "accuracy unknown: nothing held out has measured it"
        return (
            f"on held-out videos, the first sentence came from the right passage {trust.to_speech:.0%} of the time, "
            f"and the first frame {trust.to_visual:.0%}; chance {trust.chance:.1%} (n={trust.segments})"
        )


def expand(model: IndexedModel, span: Span) -> Expansion:
    """Uses the model's alignment if it has one, since that translates far better than the paper's network."""
    network, fit = model.space.network, model.learnt.fit
    if not (network and fit):
        return Expansion(unavailable=model.learnt.untrained_because)
    own = AnchorQuery(model, span, Recipe(), {}).vectors
    translation: _ByAlignment | _ByNetwork
    if isinstance(network, Network) and not model.space.alignment:
        translation = _ByNetwork(model, own, network)
    else:
        translation = _ByAlignment(model, own)
    others = model.videos != model.number_of(span.video)
    expansion = Expansion(trust=fit.trust)
    if own.has_visual[0]:
        scores, eligible = translation.speech_scores(), others & model.has_speech
        transcripts = [
            Neighbour(hit.segment, hit.score, sentence=translation.sentence_in(hit.segment))
            for hit in _best(model, scores, eligible, SENTENCES)
        ]
        words = likely_words(model, (one.sentence.text for one in transcripts if one.sentence), scores, eligible)
        expansion = replace(expansion, words=words, transcripts=transcripts)
    if translation.has_speech:
        hits = _best(model, translation.picture_scores(), others & model.has_visual, FRAMES)
        frames = [_with_frame(model, hit, translation) for hit in hits]
        expansion = replace(expansion, frames=frames, notes=language_notes(model, span.video))
    return expansion


class _ByAlignment:
    """Scores segments by the crossmodal channel, and then the sentences and the frames within them."""

    def __init__(self, model: IndexedModel, own: Embedded) -> None:
        self._model, self._said, self._shown = model, own.said[0], own.shown[0]
        self.has_speech = bool(own.said.any())

    def speech_scores(self) -> Vectors:
        return against_speech(self._model, self._shown)

    def picture_scores(self) -> Vectors:
        return against_pictures(self._model, self._said)

    def sentence_in(self, segment: Segment) -> Quote | None:
        sentences, said = sentences_of(self._model, segment.span)
        return sentences[earliest_best(said @ self._shown)] if sentences else None

    def frame_scores(self, video: str, visual: Vectors) -> Vectors:
        scores: Vectors = as_shown(self._model, video, visual) @ self._said
        return scores


class _ByNetwork:
    """Scores segments by their cosine with what the paper's network predicts. It knows passages, but no sentences."""

    def __init__(self, model: IndexedModel, own: Embedded, network: Network) -> None:
        self._model, self.has_speech = model, bool(own.has_speech[0])
        self._speech, self._visual = unit(network.to_speech(own.visual))[0], unit(network.to_visual(own.speech))[0]

    def speech_scores(self) -> Vectors:
        return self._model.dot("speech", self._speech)

    def picture_scores(self) -> Vectors:
        return self._model.dot("visual", self._visual)

    def sentence_in(self, segment: Segment) -> Quote | None:
        return whole_passage(self._model, segment)

    def frame_scores(self, video: str, visual: Vectors) -> Vectors:
        cosines: Vectors = visual @ self._visual
        return cosines


def whole_passage(model: IndexedModel, segment: Segment) -> Quote | None:
    words = model.video(segment.span.video).words_in(segment.span)
    return Quote.of(words) if words else None


def _best(model: IndexedModel, scores: Vectors, eligible: Mask, count: int) -> list[Hit]:
    rows = np.flatnonzero(eligible)
    rows = rows[best_first(scores[rows], 20 * count)]  # many more than needed, since `select` drops overlaps
    return select(model, Recipe(), [Batch(rows, {"translation": scores[rows]})], count)


def _with_frame(model: IndexedModel, hit: Hit, translation: _ByAlignment | _ByNetwork) -> Neighbour:
    frames, visual = frames_of(model, hit.span)
    best = frames[earliest_best(translation.frame_scores(hit.span.video, visual))]
    return Neighbour(hit.segment, hit.score, best.keyframe, frame=best.span)
