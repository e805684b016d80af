"""Rescores the top of a search with a cross-encoder, which reads the query and each hit's words together."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from crosscut.base.errors import CrosscutError
from crosscut.base.vectors import Vectors, best_first
from crosscut.domain.controls import Control
from crosscut.domain.recipe import Recipe
from crosscut.index.model import IndexedModel
from crosscut.models.encoders.names import cross_encoder_for, is_sentence_encoder
from crosscut.models.encoders.queries import EncoderId
from crosscut.ranking.queries.search import SearchQuery
from crosscut.ranking.rerankers.base import Reranker, Top


class CrossEncoder(Reranker):
    name = "cross_encoder"
    indexed = True
    controls = (
        Control(
            "cross_encoder",
            "cross-encoder",
            "Read the top hits' words closely. Auto is on when both speech and keywords have a weight.",
            ("auto", "on", "off"),
            kinds=("search",),
            indexed=True,
        ),
        Control(
            "cross_encoder_depth",
            " hits read",
            "How many it reads.",
            (5, 10, 20, 50, 100),
            kinds=("search",),
            indexed=True,
        ),
    )

    def is_on(self, recipe: Recipe) -> bool:
        if recipe.cross_encoder != "auto":
            return recipe.cross_encoder == "on"
        return recipe.weights is None or all(map(recipe.weights.get, ("speech", "keywords")))

    def for_fitting(self, recipe: Recipe) -> Recipe:
        return recipe if self.is_on(recipe) else replace(recipe, cross_encoder="off")

    def depth(self, recipe: Recipe, eligible: int) -> int:
        return recipe.cross_encoder_depth

    def rerank(self, top: Top) -> Vectors | None:
        """The rows with words trade the parts of their scores that came from speech, and the best row takes the most.

        Adding the logits instead would lift every row that has words over every row that was found by its pictures.
        """
        scorer = top.scorer
        texts = [segment.text for segment in scorer.scope.table.segments(top.rows.tolist())]
        spoken = np.flatnonzero(list(map(bool, texts)))
        if len(spoken) < 2 or (logits := _logits(top, [texts[row] for row in spoken])) is None:
            return None
        parts = (_from_speech(top) / scorer.deviation_in_score)[spoken]
        order = best_first(parts + logits, len(spoken))  # a logit counts as much as a standard deviation
        added = np.zeros(len(texts), np.float32)
        added[spoken[order]] = (-np.sort(-parts) - parts[order]) * scorer.deviation_in_score
        return added


def _from_speech(top: Top) -> Vectors:
    """The part of each score that the channels of speech gave, or the whole score if there are none."""
    shares = [top.shares[one.name] for one in top.scorer.channels if one.modality == "speech"]
    return np.sum(shares, axis=0) if shares else top.scores


def _logits(top: Top, texts: Sequence[str]) -> Vectors | None:
    """None if the cross-encoder does not apply, or would have to be waited for. The query keeps what was read."""
    query, scope = top.scorer.query, top.scorer.scope
    assert isinstance(query, SearchQuery)
    is_auto = scope.recipe.cross_encoder == "auto"
    has_sentence_encoder = is_sentence_encoder(query.model.learnt.made_by("speech").name)
    if scope.recipe.hide == "speech" or (is_auto and not has_sentence_encoder):
        return None
    if not query.plain_text:
        if not is_auto:
            top.notes.append("the cross-encoder reads only a query that is plain text")
        return None
    known: dict[str, float] = query.scans(query.model).get(CrossEncoder.name, (), dict)
    if unread := sorted(set(texts) - known.keys()):
        if not top.scorer.may_wait():
            return None
        try:
            logits = scope.sources.encoders().vectors(encoder_of(query.model), [query.plain_text, *unread])
        except CrosscutError as error:
            if not is_auto:
                raise
            top.notes.append(f"ranked without the cross-encoder, since {error}")
            return None
        known.update(zip(unread, logits.tolist(), strict=True))
    return np.array([known[text] for text in texts], np.float32)


def encoder_of(model: IndexedModel) -> EncoderId:
    return EncoderId("cross", cross_encoder_for(model.learnt.made_by("speech").name, model.text.languages))
