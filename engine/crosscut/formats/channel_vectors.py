"""Reads the `.npz` file of `import vectors`, which has one vector for each span, and perhaps one for each search."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from crosscut.base import limits
from crosscut.base.errors import CrosscutError
from crosscut.base.vectors import Vectors, present
from crosscut.formats.features import array_names, column, matrix, read_arrays, text_column

_QUERY_ARRAYS = ("query", "query_vectors")


@dataclass(frozen=True)
class ChannelVectors:
    """The rows of the file. `queries` are topic ids or the texts of searches, one for each of the `query_vectors`."""

    videos: list[str]
    starts: NDArray[np.float64]
    ends: NDArray[np.float64]
    vectors: Vectors
    queries: list[str]
    query_vectors: Vectors


def read_channel_vectors(path: Path) -> ChannelVectors:
    arrays = read_arrays(path, ("video", "start", "end", "vectors"), ())
    videos, vectors = text_column(arrays, "video"), matrix("vectors", arrays["vectors"])
    starts, ends = (np.array(column(arrays, name), np.float64) for name in ("start", "end"))
    _refuse_first(np.array([not video for video in videos]), "the video has no name")
    _refuse_first(~((starts >= 0) & (starts <= ends)), "a span must start at 0 or later, and not end before it starts")
    hours = limits.MAX_SECONDS // 3600
    _refuse_first(ends > limits.MAX_SECONDS, f"it ends past the limit of {hours} hours; times are seconds")
    if not vectors.any():
        raise CrosscutError("vectors holds nothing but zeros")
    return ChannelVectors(videos, starts, ends, vectors, *_read_queries(path, vectors.shape[1]))


def _read_queries(path: Path, width: int) -> tuple[list[str], Vectors]:
    if array_names(path).isdisjoint(_QUERY_ARRAYS):
        return [], np.zeros((0, width), np.float32)
    arrays = read_arrays(path, _QUERY_ARRAYS, ())
    queries, vectors = text_column(arrays, "query"), matrix("query_vectors", arrays["query_vectors"])
    if vectors.shape[1] != width:
        raise CrosscutError(f"query_vectors has {vectors.shape[1]} columns, but vectors has {width}")
    _refuse_first(~present(vectors), "query_vectors holds nothing but zeros there")
    rows: dict[str, int] = {}
    for row, query in enumerate(queries):
        if rows.setdefault(query, row) != row:
            raise CrosscutError(f"the query {query!r} is both row {rows[query]} and row {row}")
    return queries, vectors


def _refuse_first(is_wrong: NDArray[Any], cause: str) -> None:
    if is_wrong.any():
        raise CrosscutError(f"row {is_wrong.argmax()}: {cause}")
