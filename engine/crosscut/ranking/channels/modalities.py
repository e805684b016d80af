"""The two channels that compare one encoder's vectors: what is said, and what is shown."""

import math
from collections.abc import Sequence

import numpy as np

from crosscut.base.ranges import counted_values, expanded
from crosscut.base.vectors import Mask, Rows, Vectors, range_max, range_mean, unit
from crosscut.domain.analysis import Modality
from crosscut.domain.recipe import Recipe
from crosscut.index.frame_graph import rows_showing
from crosscut.models.encoders.names import is_sentence_encoder
from crosscut.ranking.channels.base import Channel
from crosscut.ranking.queries.anchor import AnchorQuery
from crosscut.ranking.queries.base import Query
from crosscut.ranking.queries.search import TEXT_SPREADS, SearchQuery
from crosscut.ranking.queries.sequences import frame_sequence_scores, sequence_scores
from crosscut.ranking.scope import Scope, Similarities

_MEAN_PICTURE = 0.5  # what it counts in a search, beside the best frame
_FRAME_STEP = 200  # frames are looked up in such steps, so that a change of weights seldom needs them again

# The cosines that make a search's hit strong by themselves. docs/results.md says how well they divide.
_STRONG_SENTENCE = 0.57  # of a query with speech, counted from that of unrelated sentences
_ONE_SENTENCE = 0.85  # what the best of several sentences counts, since one of them may be near by chance
_STRONG_DESCRIPTION = 0.095  # of a query with a frame, less half of the mean frame's
_STRONG_PICTURE = 0.3  # of a picture with a frame, above the mean frame's
_READ_BY_SENTENCE = 10  # the best rows, whose videos are opened, since one sentence may fit where the rest does not


class _ModalityChannel(Channel):
    modality: Modality
    depends_on: Sequence[str] = ("missing",)
    indexed = True
    always_fitted = True
    search_weight = 1.0

    def for_anchor(self, query: AnchorQuery, scope: Scope) -> Similarities | None:
        applicable = applicable_rows(query, scope, self.modality, translated=expands(scope))
        return None if applicable is None else Similarities.where(applicable, self._cosines(query, scope))

    def is_hidden(self, query: Query, recipe: Recipe) -> bool:
        # An anchor's hidden modality is missing from its vectors, and a missing one can still be translated.
        return isinstance(query, SearchQuery) and super().is_hidden(query, recipe)

    def is_quick(self, query: Query, scope: Scope) -> bool:
        if isinstance(query, SearchQuery):
            return scope.rows is not None and scope.is_small and query.is_encoded(self.modality)
        return super().is_quick(query, scope)

    def _cosines(self, query: AnchorQuery, scope: Scope) -> Vectors:
        return scope.model.dot(self.modality, getattr(query.vectors, self.modality)[0], scope.rows)

    def _by_segment(self, scope: Scope, vectors: Sequence[Vectors | None]) -> Similarities | None:
        """`vectors` has one vector for each step of a search."""
        steps = [None if vector is None else _above_mean(scope, self.modality, vector) for vector in vectors]
        values = sequence_scores(steps, scope.model)
        return None if values is None else Similarities.of(scope.table.from_segments(values))


class Speech(_ModalityChannel):
    name = label = "speech"
    help = "The weight of what is said."
    modality = "speech"
    standardised = ("search",)

    def for_search(self, query: SearchQuery, scope: Scope) -> Similarities | None:
        return self._by_segment(scope, [query.speech_vector(step) for step in query.steps])

    def spread(self, query: Query, scope: Scope) -> float:
        """Some encoders put all texts close together, and their cosines vary that much less."""
        if not isinstance(query, SearchQuery):
            return super().spread(query, scope)
        centre = query.model.space.speech_centre
        return TEXT_SPREADS["speech"] * float(np.sqrt(1 - centre @ centre))

    def evidence(self, query: Query, scope: Scope, similarities: Vectors, rows: Rows) -> Vectors:
        if not isinstance(query, SearchQuery):
            return super().evidence(query, scope, similarities, rows)
        vector = query.speech_vector(query.steps[0])
        if vector is None or not is_sentence_encoder(query.model.learnt.made_by("speech").name):
            return np.zeros_like(similarities)  # the cosines of mean word vectors are high for any text
        unrelated = query.unrelated_cosine()
        cosines = _raw_cosines(similarities, vector, query.model.space.speech_centre)
        if scope.table is not scope.model:  # a shot's similarity is its segments', and says little of the shot
            cosines[:] = unrelated
        for number, row in enumerate(rows[:_READ_BY_SENTENCE].tolist()):
            span = scope.table.span(row)
            sentences = query.model.video(span.video).sentences_in(span, query.model.keys)
            best = max((one.vector @ unit(vector) for one in sentences), default=unrelated)
            cosines[number] = max(cosines[number], unrelated + _ONE_SENTENCE * (best - unrelated))
        return (cosines - np.float32(unrelated)) / np.float32((1 - unrelated) * _STRONG_SENTENCE)


class Visual(_ModalityChannel):
    name = label = "visual"
    help = "The weight of what is shown."
    modality = "visual"
    depends_on = ("missing", "frames")
    slow_to_scan = True
    search_spread = TEXT_SPREADS["visual"]

    def for_search(self, query: SearchQuery, scope: Scope) -> Similarities | None:
        model, vectors = scope.model, [query.visual_vector(step) for step in query.steps]
        if not model.has_frames:
            return self._by_segment(scope, vectors)
        frames, ranges = _frames_in(scope)
        steps = [None if vector is None else model.above_mean("frames", vector, frames) for vector in vectors]
        if (by_frame := frame_sequence_scores(steps, model)) is None:
            return None
        pool = range_mean if scope.recipe.frames == "mean" else range_max
        return Similarities.of(pool(by_frame, *ranges) + _support(query, scope))

    def estimate(self, query: SearchQuery, scope: Scope) -> Vectors:
        """A segment's mean picture stands in for its best frame."""
        factor = 1 + _MEAN_PICTURE if _is_supported(query, scope) else 1
        return np.float32(factor) * _of_mean_pictures(query, scope)

    def underestimated(self, query: SearchQuery, scope: Scope, count: int) -> Rows:
        """Something that is shown only briefly leaves little trace in the mean picture."""
        vector = query.visual_vector(query.steps[0])
        if vector is None or not scope.model.has_frames or scope.recipe.frames == "mean":
            return super().underestimated(query, scope, count)
        count = _FRAME_STEP * math.ceil(count / _FRAME_STEP)
        return query.scans(scope.model).get(("showing", count), (), lambda: rows_showing(scope.model, vector, count))

    def evidence(self, query: Query, scope: Scope, similarities: Vectors, rows: Rows) -> Vectors:
        if not isinstance(query, SearchQuery) or (vector := query.visual_vector(query.steps[0])) is None:
            return super().evidence(query, scope, similarities, rows)
        similarities = similarities - _support(query, scope.only(rows))
        if any(part.picture for part in query.steps[0].parts):
            return similarities / np.float32(np.linalg.norm(vector) * _STRONG_PICTURE)
        # Some queries are near every picture, but in footage of one kind a right frame is not far above the mean.
        cosines = _raw_cosines(similarities, vector, query.model.space.visual_centre / np.float32(2))
        return cosines / _STRONG_DESCRIPTION

    def _cosines(self, query: AnchorQuery, scope: Scope) -> Vectors:
        with_mean_frame = super()._cosines(query, scope)
        if scope.recipe.frames != "best":
            return with_mean_frame
        best = range_max(scope.model.dot("frames", query.vectors.visual[0]), *scope.model.frame_ranges)
        return np.where(np.isnan(best), with_mean_frame, best)


def _frames_in(scope: Scope) -> tuple[Rows | None, tuple[Rows, Rows]]:
    """Returns the keyframes of the rows in scope, or None for all, and each row's range among those."""
    if scope.rows is None:
        return None, scope.table.frame_ranges
    first, last = map(scope.of, scope.table.frame_ranges)
    frames = counted_values(expanded(first, last)[1])[0].astype(np.intp)
    return frames, (np.searchsorted(frames, first), np.searchsorted(frames, last))


def _is_supported(query: SearchQuery, scope: Scope) -> bool:
    model = scope.model
    return scope.recipe.frames == "auto" and scope.table is model and not query.is_sequence and model.has_frames


def _support(query: SearchQuery, scope: Scope) -> Vectors:
    """What the rest of a segment adds to its best frame, since one frame can fit a query by chance."""
    if not _is_supported(query, scope):
        return np.zeros(len(scope), np.float32)
    return np.float32(_MEAN_PICTURE) * _of_mean_pictures(query, scope)


def _of_mean_pictures(query: SearchQuery, scope: Scope) -> Vectors:
    vector = query.visual_vector(query.steps[0])
    assert vector is not None
    return scope.model.above_mean("visual", vector, scope.rows) * scope.of(scope.model.has_visual)


def expands(scope: Scope) -> bool:
    """Whether a missing modality's translation stands in for it in every channel."""
    return scope.recipe.missing == "expand" and scope.model.space.network is not None


def applicable_rows(query: AnchorQuery, scope: Scope, modality: Modality, translated: bool) -> Mask | None:
    """The rows that have a modality, or None if the anchor lacks it. If it is `translated`, either one will do."""
    model, own = scope.model, query.vectors
    if translated:
        return scope.of(model.has_speech) | scope.of(model.has_visual) if own.fused.any() else None
    if modality == "speech":
        return scope.of(model.has_speech) if own.has_speech[0] else None
    return scope.of(model.has_visual) if own.has_visual[0] else None


def _raw_cosines(above_mean: Vectors, vector: Vectors, centre: Vectors) -> Vectors:
    """Adds the product with `centre` again, which `above_mean` took away."""
    cosines: Vectors = (above_mean + vector @ centre) / np.linalg.norm(vector)
    return cosines


def _above_mean(scope: Scope, modality: Modality, vector: Vectors) -> Vectors:
    """A search's product with each of the model's segments in scope, or NaN for one that lacks the modality."""
    real = scope.model.has_speech if modality == "speech" else scope.model.has_visual
    return np.where(scope.of(real), scope.model.above_mean(modality, vector, scope.rows), np.float32("nan"))
