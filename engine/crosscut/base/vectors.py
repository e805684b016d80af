"""Small operations on matrices with one vector a row. A row of zeros is an absent modality."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

Vectors = NDArray[np.float32]
Rows = NDArray[np.intp]
Mask = NDArray[np.bool_]

_CHUNK = 4096
# Scores this close are a tie. Two copies of a vector can score differently in the last digit, because the order of a
# matrix product's additions depends on the processor and on where in the matrix the row lies.
TIE = 1.5e-6


def unit(vectors: Vectors) -> Vectors:
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    scaled: Vectors = (vectors / np.where(lengths > 0, lengths, 1)).astype(np.float32, copy=False)
    return scaled


def present(vectors: Vectors) -> Mask:
    return np.asarray(vectors.any(axis=-1))


def centre_of(vectors: Vectors) -> Vectors:
    """The mean of the rows that are present, shrunk a little.

    The exact mean would turn a lone row into zero, and identical rows into rounding noise.
    """
    return np.asarray(vectors.sum(axis=0, dtype=np.float64) / (present(vectors).sum() + 2), np.float32)


def centred(vectors: Vectors, centre: Vectors) -> Vectors:
    return unit((vectors - centre) * present(vectors)[..., None])


def distances_from(centre: Vectors, along: Vectors) -> Vectors:
    """How far vectors of unit length were from the centre, from their centred forms' products with it."""
    distances: Vectors = np.sqrt(along**2 + 1 - centre @ centre) - along
    return distances


def highest_in(values: Vectors, first: Rows, last: Rows) -> Vectors:
    """The highest of each range of values, leaving out NaN. An empty range gives NaN."""
    highest = np.fmax.reduceat(np.append(values, np.float32("nan")), np.column_stack([first, last]).ravel())[::2]
    return np.where(first < last, highest, np.float32("nan"))


def mean_in(values: Vectors, first: Rows, last: Rows) -> Vectors:
    sums = np.concatenate([[0], np.cumsum(values, dtype=np.float64)])
    return np.where(first < last, (sums[last] - sums[first]) / np.maximum(last - first, 1), np.nan).astype(np.float32)


def stack(parts: Sequence[Vectors]) -> Vectors:
    """Joins matrices. One of width 0, from a video without that modality, becomes rows of zeros."""
    joined = np.zeros((sum(map(len, parts)), max((part.shape[1] for part in parts), default=0)), np.float32)
    row = 0
    for part in parts:
        joined[row : row + len(part), : part.shape[1]] = part
        row += len(part)
    return joined


def chunks(count: int, size: int = _CHUNK) -> Iterator[slice]:
    return (slice(start, min(start + size, count)) for start in range(0, count, size))


def best_first(scores: Vectors, count: int) -> Rows:
    """The positions of the `count` highest scores. Of scores that tie, the earliest comes first."""
    if 0 < count < len(scores):
        reached = np.flatnonzero(scores >= np.partition(scores, -count)[-count] - TIE)
    else:
        reached = np.arange(len(scores))
    order = reached[np.argsort(-scores[reached], kind="stable")]
    falling = scores[order]
    if (tied := falling[1:] >= falling[:-1] - TIE).any():
        ties = np.concatenate([[0], np.cumsum(~tied)])
        order = order[np.lexsort((order, ties))]
    return order[:count]


def earliest_best(scores: Vectors) -> int:
    """The position of the highest score, or of the first that ties with it."""
    return int(np.argmax(scores >= scores.max() - TIE))
