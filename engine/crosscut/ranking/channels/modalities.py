"""The two channels that compare one encoder's vectors: what is said, and what is shown."""

from collections.abc import Sequence

import numpy as np

from crosscut.base.vectors import (
    Mask,
    Rows,
    Vectors,
    distances_from,
    range_max,
    range_mean,
    unit,
)
from crosscut.domain.analysis import Modality
from crosscut.domain.recipe import Recipe
from crosscut.index.model import IndexedModel
from crosscut.models.encoders.names import is_sentence_encoder
from crosscut.ranking.channels.base import Channel
from crosscut.ranking.queries.anchor import AnchorQuery
from crosscut.ranking.queries.base import Query
from crosscut.ranking.queries.search import TEXT_SPREADS, SearchQuery
from crosscut.ranking.queries.sequences import frame_sequence_scores, sequence_scores
from crosscut.ranking.scope import Scope, Similarities

_MEAN_PICTURE = 0.5  # what it counts in a search, beside the best frame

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

    def _cosines(self, query: AnchorQuery, scope: Scope) -> Vectors:
        return scope.model.dot(self.modality, getattr(query.vectors, self.modality)[0], scope.rows)

    def _by_segment(self, scope: Scope, vectors: Sequence[Vectors | None]) -> Similarities | None:
        """`vectors` has one vector for each step of a search."""
        steps = [_above_mean(scope.model, self.modality, vector) for vector in vectors]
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
    search_spread = TEXT_SPREADS["visual"]

    def for_search(self, query: SearchQuery, scope: Scope) -> Similarities | None:
        model, vectors = scope.model, [query.visual_vector(step) for step in query.steps]
        if not len(model.keyframes):  # imported features have no frames
            return self._by_segment(scope, vectors)
        steps = [_above_mean(model, "frames", vector) for vector in vectors]
        if (by_frame := frame_sequence_scores(steps, model.frame_bounds)) is None:
            return None
        pool = range_mean if scope.recipe.frames == "mean" else range_max
        return Similarities.of(pool(by_frame, *scope.table.frame_ranges) + _support(query, scope))

    def evidence(self, query: Query, scope: Scope, similarities: Vectors, rows: Rows) -> Vectors:
        if not isinstance(query, SearchQuery) or (vector := query.visual_vector(query.steps[0])) is None:
            return super().evidence(query, scope, similarities, rows)
        similarities = similarities - _support(query, scope)[rows]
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


def _support(query: SearchQuery, scope: Scope) -> Vectors:
    """What the rest of a segment adds to its best frame, since one frame can fit a query by chance."""
    model = scope.model
    if scope.recipe.frames != "auto" or scope.table is not model or len(query.steps) > 1 or not len(model.keyframes):
        return np.zeros(len(scope), np.float32)

    def of_mean_pictures() -> Vectors:
        above_mean = _above_mean(model, "visual", query.visual_vector(query.steps[0]))
        assert above_mean is not None
        return np.float32(_MEAN_PICTURE) * np.nan_to_num(above_mean)

    return query.scans(model).get("mean pictures", (), of_mean_pictures)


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
    """Adds the product with `centre` again, which `_above_mean` took away."""
    cosines: Vectors = (above_mean + vector @ centre) / np.linalg.norm(vector)
    return cosines


def _above_mean(model: IndexedModel, matrix: str, vector: Vectors | None) -> Vectors | None:
    """The product with each row as its encoder gave it, less the product with the mean row.

    Rows are stored centred and of unit length, which ranks worse for text. Multiplying by each row's original
    distance from the centre undoes that.
    """
    if vector is None:
        return None
    centre = model.space.speech_centre if matrix == "speech" else model.space.visual_centre
    distances = model.cache.get(("distances", matrix), (), lambda: distances_from(centre, model.dot(matrix, centre)))
    real = {"speech": model.has_speech, "visual": model.has_visual}.get(matrix, True)
    return np.where(real, distances * model.dot(matrix, vector), np.float32("nan"))
