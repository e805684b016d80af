"""The cosine between vectors that a user imported. A collection has one such channel for each file."""

from collections.abc import Hashable, Sequence
from pathlib import PurePath

import numpy as np

from crosscut.base.cache import Cache
from crosscut.base.errors import CrosscutError
from crosscut.base.vectors import Rows, Vectors, unit
from crosscut.domain.additions import Addition, ImportedVectors
from crosscut.domain.judging import Anchor, Question, Topic
from crosscut.domain.recipe import USUAL_SPREAD, Recipe
from crosscut.index.model import IndexedModel
from crosscut.index.pooled_vectors import Pooled, SpanVectors
from crosscut.index.query_encoders import query_encoder
from crosscut.index.table import Table
from crosscut.models.encoders.names import reads_text
from crosscut.models.encoders.queries import EncoderId
from crosscut.ranking.channels.base import Channel, by_text_encoder
from crosscut.ranking.queries.anchor import AnchorQuery
from crosscut.ranking.queries.base import Query
from crosscut.ranking.queries.search import SearchQuery
from crosscut.ranking.scope import Scope, Similarities, Sources
from crosscut.ranking.vectors import feedback_directions, mean_vector
from crosscut.store.folder import Folder
from crosscut.store.vector_store import open_vectors, vectors_path

_SAMPLE = 1000  # segments, on which the cosine that is to be expected by chance is measured
_LEAST_SPREAD = 0.005


class ImportedChannel(Channel):
    def __init__(self, name: str, record: ImportedVectors, folder: Folder) -> None:
        self.name = self.label = name
        self.record, self._folder, self._cache = record, folder, Cache()
        self.help = f"The weight of the vectors imported from {PurePath(record.file).name}."
        self.addition = Addition(name, "vectors", record.hash)

    def for_anchor(self, query: AnchorQuery, scope: Scope) -> Similarities | None:
        return self._for_vector(query, scope)

    def for_search(self, query: SearchQuery, scope: Scope) -> Similarities | None:
        if len(query.steps) == 1 or self._given_vector(query.text, scope.sources) is not None:
            return self._for_vector(query, scope)
        if not self._can_encode(query.model):
            return None
        pooled = self.pooled(scope.table)

        def cosines(vector: Vectors) -> Vectors:
            return np.where(pooled.covered, pooled.cosines(self._checked(vector)), np.float32("nan"))

        return by_text_encoder(query, scope, self._encoder(query.model), cosines)

    def why_left_out(self, query: Query, scope: Scope) -> str:
        if isinstance(query, AnchorQuery):
            return "its vectors do not cover this anchor"
        if self.record.space and not self._can_encode(query.model):
            return f"the model has no {self.record.space} encoder that reads text"
        if self.record.space:
            return "it needs a search with words"
        if self.record.queries:
            return "its file has no vector for this search; add one to `query` and `query_vectors`"
        return "it has no vectors for searches; import it with `query` and `query_vectors`, or with --space"

    def version(self, recipe: Recipe, sources: Sources) -> Hashable:
        """A search may be given a topic's id, and with it a vector, after it was first ranked."""
        self.opened()
        return self._file_version(), sources.user_data().topics.version if self.record.queries else None

    def spread(self, query: Query, scope: Scope) -> float:
        return self._by_chance(query, scope)[1]

    def evidence(self, query: Query, scope: Scope, similarities: Vectors, rows: Rows) -> Vectors:
        return super().evidence(query, scope, similarities - np.float32(self._by_chance(query, scope)[0]), rows)

    def is_quick(self, query: Query, scope: Scope) -> bool:
        is_pooled = scope.table.cache.has((self.name, "pooled"), self._file_version())
        return is_pooled and isinstance(query, AnchorQuery)

    def opened(self) -> SpanVectors:
        """Raises DamagedError, with the command to run, if the file of the vectors is missing or damaged."""
        return self._cache.get(
            "opened", self._file_version(), lambda: SpanVectors(open_vectors(self._folder, self.name, self.record))
        )

    def pooled(self, table: Table) -> Pooled:
        return table.cache.get((self.name, "pooled"), self._file_version(), lambda: self.opened().for_table(table))

    def query_vector(self, query: Query, scope: Scope) -> Vectors | None:
        """Returns the query's vector, after the recipe's context and feedback, or None if it has none."""

        def make() -> Vectors | None:
            vector: Vectors | None
            if isinstance(query, AnchorQuery):
                vector = self._anchor_vector(query, scope.recipe.context)
            else:
                assert isinstance(query, SearchQuery)
                vector = self._search_vector(query, scope.sources)
            if vector is None or not vector.any():
                return None
            if query.marks:
                towards, away = feedback_directions(self.opened().for_spans(list(query.marks)).vectors(), query.marks)
                vector = unit(vector + np.float32(scope.recipe.feedback) * (towards - away))
            return vector

        return query.scans(query.model).get((self.name, "vector"), self.version(scope.recipe, scope.sources), make)

    def unserved(self, questions: Sequence[Question], model: IndexedModel, sources: Sources) -> list[Question]:
        """Returns the anchors and topics that have no vector, without ranking anything."""
        anchors = [one for one in questions if isinstance(one, Anchor)]
        covered = self.opened().for_spans([anchor.span for anchor in anchors]).covered
        topics = [] if self._can_encode(model) else [one for one in questions if isinstance(one, Topic)]
        return [
            *(anchor for anchor, is_covered in zip(anchors, covered, strict=True) if not is_covered),
            *(topic for topic in topics if self._given_vector(topic.text, sources) is None),
        ]

    def _for_vector(self, query: Query, scope: Scope) -> Similarities | None:
        """A row without a vector takes the cosine expected by chance, since 0 may be far from that."""
        if (vector := self.query_vector(query, scope)) is None:
            return None
        pooled, (mean, _) = self.pooled(scope.table), self._by_chance(query, scope)
        values = np.where(pooled.covered, pooled.cosines(vector), np.float32(mean))
        return Similarities(values, np.ones(len(values), bool), pooled.covered)

    def _by_chance(self, query: Query, scope: Scope) -> tuple[float, float]:
        """Returns the mean and the standard deviation of the query's cosines with a sample of all the segments."""
        model, vector = query.model, self.query_vector(query, scope)

        def sample() -> Vectors:
            pooled = self.pooled(model)
            rows = model.rows_by_name[pooled.covered[model.rows_by_name]]
            return pooled.vectors(rows[:: len(rows) // _SAMPLE + 1])

        vectors = model.cache.get((self.name, "sample"), self._file_version(), sample)
        if vector is None or len(vectors) < 2:
            return 0.0, USUAL_SPREAD
        cosines = vectors @ vector
        return float(cosines.mean()), max(float(cosines.std()), _LEAST_SPREAD)

    def _anchor_vector(self, query: AnchorQuery, context: float) -> Vectors:
        vector: Vectors = self.opened().for_spans([query.anchor.span]).vectors()[0]
        if context:
            rows = query.model.rows_of(query.anchor.span.video)
            video = mean_vector(self.pooled(query.model).vectors(np.arange(rows.start, rows.stop)))
            vector = unit(np.float32(1 - context) * vector + np.float32(context) * video)
        return vector

    def _search_vector(self, query: SearchQuery, sources: Sources) -> Vectors | None:
        vector = self._given_vector(query.text, sources)
        if vector is None and self._can_encode(query.model):
            vector = query.text_vector(query.steps[0], self._encoder(query.model))
        return None if vector is None else self._checked(vector)

    def _given_vector(self, search: str, sources: Sources) -> Vectors | None:
        """Returns the vector that the file has for the search's text, or for the id of a topic with that text."""
        stored, text = self.opened().stored, Topic.of(search).text
        if not stored.queries:
            return None
        rows, user_data = {name: row for row, name in enumerate(stored.queries)}, sources.user_data()
        for rename in user_data.changes.renames():
            if rename.kind == "query" and rename.old in rows:
                rows.setdefault(rename.new, rows[rename.old])
        ids = [id for id, topic_text in user_data.topics.all().items() if topic_text == text]
        return next((stored.query_vectors[rows[name]] for name in (*ids, text) if name in rows), None)

    def _can_encode(self, model: IndexedModel) -> bool:
        settings = model.learnt.settings
        if self.record.space == "visual":
            return reads_text(settings.visual_encoder)
        return self.record.space == "speech" and bool(settings.text_encoder)

    def _encoder(self, model: IndexedModel) -> EncoderId:
        return query_encoder(model, "text" if self.record.space == "speech" else "shown")

    def _checked(self, vector: Vectors) -> Vectors:
        if len(vector) != self.record.width:
            raise CrosscutError(
                f"the channel {self.name} has vectors of {self.record.width} numbers, but the model's "
                f"{self.record.space} encoder gives {len(vector)}"
            )
        return unit(vector)

    def _file_version(self) -> Hashable:
        """The file is written again under the same name when a video is removed, or when it is imported again."""
        try:
            status = vectors_path(self._folder, self.record).stat()
        except FileNotFoundError:
            return None
        return self.record.hash, status.st_ino, status.st_mtime_ns
