"""Typed text, a picture, or a mixture of them, as a query."""

import os
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from crosscut.base.cache import Cache
from crosscut.base.errors import CrosscutError
from crosscut.base.vectors import Mask, Vectors, unit
from crosscut.domain.analysis import Modality
from crosscut.domain.hits import Hit
from crosscut.domain.mentions import SCREEN
from crosscut.domain.recipe import Recipe
from crosscut.index.model import IndexedModel
from crosscut.index.query_encoders import query_encoder
from crosscut.index.suggestions import looser_notes, screen_notes, spelling_notes
from crosscut.index.timed_text import Keyword
from crosscut.models.encoders.names import concept_parts, reads_text
from crosscut.models.encoders.queries import EncoderId, QueryEncoders
from crosscut.ranking.coverage import coverage_notes, screen_text_notes
from crosscut.ranking.queries.base import Marks, Query
from crosscut.ranking.queries.quoted import occurrences, rows_allowed
from crosscut.ranking.scope import Scope
from crosscut.ranking.vectors import feedback_vectors
from crosscut.text.query_syntax import Step, parse

# How much a sentence's similarity with a segment varies by chance. Sentences are never near pictures, so that
# spread is small.
TEXT_SPREADS: dict[Modality, float] = {"speech": 0.1, "visual": 0.025}
_SIDES: dict[Modality, int] = {"speech": 0, "visual": 1}
_UNRELATED = (
    "The committee will publish its budget in March.",
    "Stir the onions until they soften.",
    "He scored twice in the second half.",
    "Those cells divide every twenty minutes.",
    "Please mind the gap as you leave the train.",
    "Her first novel was set in a lighthouse.",
    "Restart the server after you change the port.",
    "We had a lot of rain that winter.",
)


class SearchQuery(Query):
    """`steps` has one step, unless the query is a sequence."""

    kind = "search"
    first_batch = 500
    most_from_index = 100
    depends_on = ("feedback",)  # the controls that change its vectors

    def __init__(self, model: IndexedModel, text: str, recipe: Recipe, marks: Marks, encoders: QueryEncoders) -> None:
        super().__init__(model, text, marks)
        self.steps = parse(text)
        self.is_sequence = len(self.steps) > 1
        self._feedback, self._encoders = recipe.feedback, encoders
        self._pictures: dict[str, Vectors] = {}
        self._vectors = Cache()

    @cached_property
    def keywords(self) -> list[Keyword]:
        """The keywords that the first step asks for."""
        return [keyword for text in self.steps[0].wanted_texts() for keyword in self.model.text.keywords(text)]

    @property
    def plain_text(self) -> str | None:
        """The query's words, unless it has steps, pictures or parts with weights of their own."""
        (step, *later), texts = self.steps, self.steps[0].wanted_texts()
        return texts[0] if not later and len(step.parts) == len(texts) == 1 else None

    def unrelated_cosine(self) -> float:
        """The cosine that the sentence encoder gives to sentences that have nothing in common."""

        def measure() -> float:
            vectors = self._encoders.vectors(query_encoder(self.model, "text"), _UNRELATED)
            return float((vectors @ vectors.T)[np.triu_indices(len(vectors), 1)].mean())

        return self.model.cache.get("unrelated cosine", (), measure)

    def text_vector(self, step: Step, encoder: EncoderId) -> Vectors | None:
        """The weighted sum of the vectors of the step's texts, or None if it has only pictures."""
        texts = [part for part in step.parts if not part.picture]
        vectors = [np.float32(part.weight) * self._encoders.vector(encoder, part.text) for part in texts]
        return np.sum(vectors, axis=0) if vectors else None

    def speech_vector(self, step: Step) -> Vectors | None:
        return self._vectors.get(("speech", step), (), lambda: self._speech_vector(step))

    def visual_vector(self, step: Step) -> Vectors | None:
        return self._vectors.get(("visual", step), (), lambda: self._visual_vector(step))

    def is_encoded(self, modality: Modality) -> bool:
        """Tells whether those vectors can be had without waiting for an encoder."""
        return all(self._vectors.has((modality, step), ()) for step in self.steps)

    def _speech_vector(self, step: Step) -> Vectors | None:
        model, name = self.model, self.model.learnt.settings.text_encoder
        if not (name and model.has_speech.any()):
            return None
        return self._with_feedback("speech", self.text_vector(step, query_encoder(model, "text")), name)

    def _visual_vector(self, step: Step) -> Vectors | None:
        model, name = self.model, self.model.learnt.settings.visual_encoder
        if not model.has_visual.any():
            return None
        vector = self.text_vector(step, query_encoder(model, "shown")) if reads_text(name) else None
        for part in (part for part in step.parts if part.picture):
            if not name or concept_parts(name):
                raise CrosscutError("this model cannot encode a picture: `crosscut train --visual-encoder` names one")
            picture = self._picture_vector(part.text)
            self._require_width("visual", picture, name)
            scaled = np.float32(part.weight * self._scale("visual")) * unit(picture - model.space.visual_centre)
            vector = scaled if vector is None else vector + scaled
        return self._with_feedback("visual", vector, name)

    def eligible(self, scope: Scope, found: Mask, notes: list[str]) -> Mask:
        """Only rows that say the quoted phrases, and none that is banned."""
        return found & scope.of(rows_allowed(scope, self.steps))

    def with_own_notes(self, scope: Scope, notes: list[str], hits: Sequence[Hit]) -> list[str]:
        if not hits and any(step.phrases for step in self.steps):
            advice = ": without the quotes, pictures count too" if self.model.has_visual.any() else ""
            on_screen = " or on screen" if scope.sources.manifest().screen_text else ""
            notes = [f"words in quotes must be said{on_screen}{advice}", *notes]
        uses_words = scope.recipe.weights is None or scope.recipe.weights.get("keywords") or not hits
        unsaid = self._unsaid_notes if uses_words and all(hit.strength == "weak" for hit in hits) else []
        notes = [*notes, *unsaid] if hits else [*unsaid, *notes]
        found_little = all(hit.strength == "weak" for hit in hits) and bool(self.steps[0].wanted_texts())
        if found_little and scope.sources.manifest().screen_text:
            words = " ".join(self.steps[0].wanted_texts())
            notes += screen_notes(self.model.text, self.model.timed_text(SCREEN), words, only_misspelt=bool(hits))
        unread = screen_text_notes(self.model, scope.sources.manifest(), found_little)
        return [*notes, *coverage_notes(self.model, scope.sources.catalog()), *unread]

    @cached_property
    def _unsaid_notes(self) -> list[str]:
        """For a phrase or a word that is never said, what is said instead."""
        text = self.model.text
        if not text.lengths.any():
            return []
        phrases = [phrase for step in self.steps for phrase in step.phrases]
        if unsaid := [phrase for phrase in phrases if not occurrences(self.model, phrase)]:
            return [note for phrase in unsaid for note in looser_notes(text, phrase)]
        wanted = [words for step in self.steps for words in step.wanted_texts()]
        return list(spelling_notes(text, [keyword for words in wanted for keyword in text.keywords(words)]))

    def _picture_vector(self, path: str) -> Vectors:
        """Kept by this query and not by the encoder, since the file may change between queries."""
        if path not in self._pictures:
            encoder = query_encoder(self.model, "picture")
            self._pictures[path] = self._encoders.vectors(encoder, [os.path.expanduser(path)])[0]
        return self._pictures[path]

    def _with_feedback(self, modality: Modality, vector: Vectors | None, encoder: str) -> Vectors | None:
        if vector is None:
            return None
        self._require_width(modality, vector, encoder)
        if not vector.any():  # word vectors know none of the words
            return None
        if not self.marks:
            return vector
        towards, away = feedback_vectors(self.model, self.marks)[_SIDES[modality]]
        return vector + np.float32(self._feedback * self._scale(modality)) * (towards - away)

    def _scale(self, modality: Modality) -> float:
        """The factor at which a segment's or a picture's vector counts as much as a sentence's."""
        return TEXT_SPREADS[modality] / self.model.learnt.spreads[modality]

    def _require_width(self, modality: Modality, vector: Vectors, encoder: str) -> None:
        if len(vector) != (width := len(self.model.space.centres[_SIDES[modality]])):
            raise CrosscutError(f"{encoder} gives {len(vector)} numbers, but the collection's vectors have {width}")


def picture_versions(text: str) -> list[tuple[int, int]]:
    """The size and time of each picture file that a search names. A missing one is reported when it is opened."""
    paths = [os.path.expanduser(part.text) for step in parse(text) for part in step.parts if part.picture]
    return [(stat.st_size, stat.st_mtime_ns) for stat in map(os.stat, filter(os.path.exists, paths))]
