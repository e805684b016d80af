"""Small operations on matrices that have one vector in each row. A row of zeros stands for a missing modality."""

from collections.abc import Iterator, Sequence
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

Vectors = NDArray[np.float32]
Rows = NDArray[np.intp]
Mask = NDArray[np.bool_]

_CHUNK = 4096
_SKIP = 12  # `highest` samples one score in this many
# Scores this close are a tie. Two copies of a vector can score differently in the last digit, because the order of a
# matrix product's additions depends on the processor and on where in the matrix the row lies.
TIE = 1.5e-6


class Matrix(Protocol):
    """Vectors that may be too many to hold at once, and are asked for by their rows. `Vectors` will do as one."""

    @property
    def shape(self) -> tuple[int, ...]: ...

    def __len__(self) -> int: ...

    def __getitem__(self, rows: slice | Rows, /) -> Vectors: ...


def parts_of(matrix: Matrix) -> Iterator[Vectors]:
    return (matrix[rows] for rows in chunks(len(matrix)))


def unit(vectors: Vectors) -> Vectors:
    """Scales each row to length 1. A row of zeros stays zero."""
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    scaled: Vectors = (vectors / np.where(lengths > 0, lengths, 1)).astype(np.float32, copy=False)
    return scaled


def present(vectors: Vectors) -> Mask:
    """Tells which rows are not all zeros."""
    return np.asarray(vectors.any(axis=-1))


def present_rows(matrix: Matrix) -> Mask:
    """Tells the same as `present`, and reads a chunk at a time."""
    return np.concatenate([np.zeros(0, bool), *map(present, parts_of(matrix))])


def centre_of(vectors: Matrix) -> Vectors:
    """Returns the mean of the rows that are present, shrunk as if there were two more rows of zeros.

    Subtracting the exact mean would turn a lone row into zero, and identical rows into rounding noise.
    """
    total, count = np.zeros(vectors.shape[1]), 2
    for part in parts_of(vectors):
        total += part.sum(axis=0, dtype=np.float64)
        count += int(present(part).sum())
    return (total / count).astype(np.float32)


def centred(vectors: Vectors, centre: Vectors) -> Vectors:
    """Subtracts the centre from the rows that are present, and scales them to length 1."""
    return unit((vectors - centre) * present(vectors)[..., None])


def distances_from(centre: Vectors, along: Vectors) -> Vectors:
    """Returns how far unit vectors were from the centre before they were centred.

    `along` has the dot product of each centred vector `u` with the centre. The distance `d` solves `|centre + d * u| =
    1`.
    """
    distances: Vectors = np.sqrt(along**2 + 1 - centre @ centre) - along
    return distances


def above_mean(products: Vectors, centre: Vectors) -> Vectors:
    """Returns a vector's product with some rows as their encoder gave them, less its product with their centre.

    Rows are stored centred and of unit length, which ranks worse for text. Multiplying by each row's original distance
    from the centre undoes that. `products` has two columns: a stored row's with the vector, and with the centre.
    """
    return distances_from(centre, products[:, 1]) * products[:, 0]


def range_max(values: Vectors, first: Rows, last: Rows) -> Vectors:
    """Returns the maximum of `values[first[i]:last[i]]` for each `i`, ignoring NaN. An empty range gives NaN."""
    # reduceat also reduces the gaps between the ranges, which `[::2]` drops. The extra NaN lets a range reach the end.
    highest = np.fmax.reduceat(np.append(values, np.float32("nan")), np.column_stack([first, last]).ravel())[::2]
    return np.where(first < last, highest, np.float32("nan"))


def range_mean(values: Vectors, first: Rows, last: Rows) -> Vectors:
    """Returns the mean of `values[first[i]:last[i]]` for each `i`. An empty range gives NaN."""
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
    """Yields consecutive slices of at most `size` that cover `count` rows."""
    return (slice(start, min(start + size, count)) for start in range(0, count, size))


def best_first(scores: Vectors, count: int) -> Rows:
    """Returns the positions of the `count` highest scores, best first. Of tied scores, the earliest comes first."""
    if 0 < count < len(scores):
        candidates = np.flatnonzero(scores >= np.partition(scores, -count)[-count] - TIE)
    else:
        candidates = np.arange(len(scores))
    order = candidates[np.argsort(-scores[candidates], kind="stable")]
    descending = scores[order]
    if (tied := descending[1:] >= descending[:-1] - TIE).any():
        tie_groups = np.concatenate([[0], np.cumsum(~tied)])
        order = order[np.lexsort((order, tie_groups))]
    return order[:count]


def highest(scores: Vectors, count: int, above: float = -np.inf) -> Rows:
    """Returns the positions of the `count` highest scores in any order, but of none that is not `above` a bound."""
    if len(scores) > _SKIP**2 * count:
        # A sample gives a bound that enough scores pass, so that only those have to be compared with each other.
        floor = np.partition(scores[::_SKIP], -count)[-count]
        above = max(above, np.nextafter(floor, -np.inf))
    positions = np.flatnonzero(scores > above)
    return positions[np.argpartition(scores[positions], -count)[-count:]] if len(positions) > count else positions


def earliest_best(scores: Vectors) -> int:
    """Returns the position of the highest score, or of the first that ties with it."""
    return int(np.argmax(scores >= scores.max() - TIE))
