"""The speech and visual vectors of spans, as queries and rerankers use them."""

from collections.abc import Mapping, Sequence

import numpy as np

from crosscut.base.vectors import Rows, Vectors, present, unit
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


def subject_vectors(model: IndexedModel, spans: Sequence[Span]) -> Vectors:
    """A span that is not a segment takes the subjects of the segments that it overlaps. Width 0 if there are none."""
    found = np.zeros((len(spans), model.take("subject", np.arange(0)).shape[1]), np.float32)
    for number, span in enumerate(spans if found.size else ()):
        rows = model.rows_making_up(span)
        seconds = np.minimum(model.table["end"][rows], span.end) - np.maximum(model.table["start"][rows], span.start)
        found[number] = seconds @ model.take("subject", rows)
    return unit(found)


def all_vectors(model: IndexedModel, span: Span) -> list[Vectors]:
    """A span's speech, its pictures, its speech in their space, and its subject."""
    speech, visual = span_vectors(model, span)
    return [speech, visual, shared_vectors(model, [span]), subject_vectors(model, [span]) * speech.any()]


def feedback_vectors(model: IndexedModel, marks: Mapping[Span, bool]) -> list[tuple[Vectors, Vectors]]:
    """For speech, pictures, speech in their space and the subject: what to move the query towards, and away from."""
    each = (all_vectors(model, target) for target in marks)
    marked = map(np.concatenate, zip(*each, strict=True))
    return [feedback_directions(vectors, marks) for vectors in marked]


def feedback_directions(marked: Vectors, marks: Mapping[Span, bool]) -> tuple[Vectors, Vectors]:
    """From one row for each mark: the mean of the liked ones, and a share of the mean of the disliked ones."""
    liked = np.array(list(marks.values()))
    return mean_vector(marked[liked]), _DISLIKE * mean_vector(marked[~liked])


def mean_vector(vectors: Vectors) -> Vectors:
    """The mean of the rows that are not zeros."""
    mean: Vectors = vectors.sum(axis=0) / max(int(present(vectors).sum()), 1)
    return mean
