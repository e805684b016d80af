"""The cosine in the space of a trained W2VV++. The videos' side of it runs here, in NumPy."""

from collections.abc import Hashable, Sequence
from itertools import groupby

import numpy as np
from safetensors import safe_open

from crosscut.base.errors import CrosscutError
from crosscut.base.strings import printable
from crosscut.base.vectors import (
    Vectors,
    centred,
    chunks,
    present,
    unit,
)
from crosscut.domain.controls import Control
from crosscut.domain.recipe import Recipe
from crosscut.domain.spans import Span
from crosscut.index.model import IndexedModel
from crosscut.models.encoders.queries import EncoderId
from crosscut.ranking.channels.base import Channel, by_text_encoder
from crosscut.ranking.queries.base import Query
from crosscut.ranking.queries.search import SearchQuery
from crosscut.ranking.scope import Scope, Similarities, Sources
from crosscut.store.manifest import W2vvRecord


class W2vv(Channel):
    name, label = "w2vv", "W2VV++"
    help = "The weight of a trained W2VV++, in a search."
    kinds = ("search",)
    modality = "visual"
    controls = (Control("searcher", "which W2VV++", "Which W2VV++ searcher the w2vv channel uses.", indexed=True),)

    def for_search(self, query: SearchQuery, scope: Scope) -> Similarities | None:
        record = _record(scope.recipe, scope.sources)
        record.checksum.check(path := scope.sources.folder.searchers / record.file)

        def cosines(vector: Vectors) -> Vectors:
            rows = scope.table.cache.get("w2vv", record.file, lambda: _embedded_rows(scope, record))
            return np.where(present(rows), rows @ vector, np.float32("nan"))

        return by_text_encoder(query, scope, EncoderId("w2vv", scope.recipe.searcher, str(path)), cosines)

    def version(self, recipe: Recipe, sources: Sources) -> Hashable:
        return _record(recipe, sources).file

    def spread(self, query: Query, scope: Scope) -> float:
        return _record(scope.recipe, scope.sources).fit.spread


def joined_features(models: Sequence[IndexedModel], spans: Sequence[Span]) -> Vectors:
    """Each span's mean frame vector by each model's encoder, end to end. Zeros where there is no picture."""
    parts = []
    for name, group in groupby(spans, lambda span: span.video):
        own = list(group)
        pooled = [(model.video(name).pool(own, model.keys)[1], len(model.space.visual_centre)) for model in models]
        parts.append(np.hstack([np.pad(vectors, [(0, 0), (0, width - vectors.shape[1])]) for vectors, width in pooled]))
    return unit(np.concatenate(parts))


def _record(recipe: Recipe, sources: Sources) -> W2vvRecord:
    name, manifest = recipe.searcher, sources.manifest()
    command = "`crosscut train-search`" if name == "w2vv" else f"`crosscut train-search --name {printable(name)}`"
    if not (record := manifest.searchers.get(name)):
        raise CrosscutError(f"this recipe needs a trained W2VV++: {command} makes it")
    for model, key in record.features.items():
        if model not in manifest.models or manifest.models[model].learnt.visual_key != key:
            raise CrosscutError(f"the model {model} has another picture encoder now: run {command} again")
    return record


def _embedded_rows(scope: Scope, record: W2vvRecord) -> Vectors:
    table, models = scope.table, [scope.sources.model(name) for name in record.features]
    with safe_open(scope.sources.folder.searchers / record.file, "numpy") as arrays:
        centre, weights, bias = map(arrays.get_tensor, ("centre", "video.weight", "video.bias"))
    embedded = np.zeros((len(table), len(bias)), np.float32)
    for rows in chunks(len(table)):
        features = joined_features(models, [table.span(row) for row in range(rows.start, rows.stop)])
        embedded[rows] = unit(np.tanh(centred(features, centre) @ weights.T + bias)) * present(features)[:, None]
    return embedded
