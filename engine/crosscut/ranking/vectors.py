"""The speech and visual vectors of spans, as queries and rerankers use them."""

from collections.abc import Mapping, Sequence

import numpy as np

from crosscut.base.vectors import Rows, Vectors, present
from crosscut.domain.spans import Span
from crosscut.index.model import IndexedModel
from crosscut.index.table import Table

_DISLIKE = 0.5  # a dislike says less about what is wanted than a like does


def real_vectors(table: Table, rows: Rows) -> tuple[Vectors, Vectors]:
    """Centred speech and visual vectors. A missing modality is zeros, and not the translation that is stored."""
    return (
        table.take("speech", rows) * table.has_speech[rows, None],
        table.take("visual", rows) * table.has_visual[rows, None],
    )


def span_vectors(model: IndexedModel, span: Span) -> tuple[Vectors, Vectors]:
    """The same for any span, whether or not it is a segment."""
    if (row := model.row_at(span)) is not None:
        return real_vectors(model, np.array([row]))
    return model.space.centre(*model.video(span.video).pool([span], model.keys))


def shared_vectors(model: IndexedModel, spans: Sequence[Span]) -> Vectors:
    """The centred speech of one video's spans, in the pictures' space. It has width 0 if the model has none."""
    if not model.space.alignment:
        return np.zeros((len(spans), 0), np.float32)
    return model.space.centre_shared(model.video(spans[0].video).pool_shared(spans, model.keys))


def feedback_vectors(model: IndexedModel, marks: Mapping[Span, bool]) -> list[tuple[Vectors, Vectors]]:
    """For speech, pictures and speech in their space: what to move the query towards, and what to move it away from."""
    liked = np.array(list(marks.values()))
    each = ((*span_vectors(model, target), shared_vectors(model, [target])) for target in marks)
    marked = map(np.concatenate, zip(*each, strict=True))
    return [(mean_vector(vectors[liked]), _DISLIKE * mean_vector(vectors[~liked])) for vectors in marked]


def mean_vector(vectors: Vectors) -> Vectors:
    """The mean of the rows that are not zeros."""
    mean: Vectors = vectors.sum(axis=0) / max(int(present(vectors).sum()), 1)
    return mean
