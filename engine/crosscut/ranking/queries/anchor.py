"""A span of video as a query."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from crosscut.base.vectors import Mask, unit
from crosscut.domain.hits import Hit
from crosscut.domain.recipe import Recipe
from crosscut.domain.segments import Segment
from crosscut.domain.spans import Span
from crosscut.index.model import IndexedModel
from crosscut.models.fusion.smoothing import video_hashes
from crosscut.models.fusion.space import Embedded
from crosscut.ranking.crossmodal_notes import language_notes, why_unaligned
from crosscut.ranking.queries.base import Marks, Query
from crosscut.ranking.scope import Scope
from crosscut.ranking.vectors import all_vectors, feedback_vectors, mean_vector, real_vectors, shared_vectors


class AnchorQuery(Query):
    """`vectors` has one row: the anchor's own, after the recipe's context, feedback and hiding."""

    kind = "anchor"
    first_batch = 400
    most_from_index = 200
    depends_on = ("hide", "context", "feedback")  # the controls that change its vectors
    anchor: Segment

    def __init__(self, model: IndexedModel, span: Span, recipe: Recipe, marks: Marks) -> None:
        self.anchor = model.describe(span)
        super().__init__(model, self.anchor.text, marks)
        self.vectors = _embedded(model, span, recipe, marks)

    def in_own_video(self, scope: Scope) -> Mask:
        own: Mask = scope.of(scope.table.videos) == scope.model.number_of(self.anchor.span.video)
        return own

    def eligible(self, scope: Scope, found: Mask, notes: list[str]) -> Mask:
        """Targets come from other videos if any can be compared, and never overlap the anchor."""
        if scope.model is not self.model:  # a pool is ranked as it was given
            return found
        span, own = self.anchor.span, self.in_own_video(scope)
        others = found & ~own
        if others.any() and not scope.recipe.same_video:
            return others
        if found.any() and not others.any():
            notes.append("no other video can be compared, so any targets come from the anchor's own")
        times = scope.of(scope.table.table)
        return found & ~(own & (times["start"] < span.end) & (times["end"] > span.start))

    def with_own_notes(self, scope: Scope, notes: list[str], hits: Sequence[Hit]) -> list[str]:
        cause, weights = self.model.learnt.untrained_because, scope.recipe.weights
        wants_bidnn = weights is None or any(channel.startswith("bidnn") for channel in weights)
        if weights is None or weights.get("crossmodal"):
            notes = [*notes, *self._crossmodal_notes(asked_for=weights is not None)]
        return [f"no BiDNN: {cause}", *notes] if cause and wants_bidnn else notes

    def _crossmodal_notes(self, asked_for: bool) -> list[str]:
        if not self.model.space.alignment:
            return [why_unaligned(self.model)] if asked_for else []
        return language_notes(self.model, self.anchor.span.video) if self.vectors.has_speech[0] else []


def _embedded(model: IndexedModel, span: Span, recipe: Recipe, marks: Marks) -> Embedded:
    is_plain = not (marks or recipe.context or recipe.hide != "nothing")
    if is_plain and (row := model.row_at(span)) is not None:
        return model.embedded(np.array([row]))
    modalities = all_vectors(model, span)
    if recipe.context:
        own = model.rows_of(span.video)
        rows = np.arange(own.start, own.stop)
        shared = shared_vectors(model, [model.span(row) for row in rows.tolist()])
        for side, video in enumerate((*real_vectors(model, rows), shared, model.take("subject", rows))):
            modalities[side] = unit((1 - recipe.context) * modalities[side] + recipe.context * mean_vector(video))
    if marks:
        for side, (towards, away) in enumerate(feedback_vectors(model, marks)):
            wanted = modalities[side] + recipe.feedback * towards
            if wanted.any():  # with nothing to move towards, moving away would only give the opposite of a dislike
                modalities[side] = unit(wanted - recipe.feedback * away)
    speech, visual, shared, subject = modalities
    if recipe.hide == "speech":
        speech, shared, subject = map(np.zeros_like, (speech, shared, subject))
    elif recipe.hide == "visual":
        visual = np.zeros_like(visual)
    return replace(model.space.embed_anchor(speech, visual, shared, video_hashes([span.video])), subject=subject)
