"""Vectors that are stored as small whole numbers with a scale for each row, in a half or a quarter of the room.

float16 would take the room of 16-bit numbers too, but it is less exact here, and NumPy converts it ten times as slowly.
"""

import mmap
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from crosscut.base.devices import cores
from crosscut.base.vectors import Rows, Vectors, chunks

Bits = Literal[8, 16]

_NARROW = 64  # with fewer columns there is little room to save and rounding counts for more, so float32 is kept
_AT_ONCE = 1024  # rows; their floats stay in the processor's cache, and NumPy lets other threads run from 500 on
_FOR_A_THREAD = 16_384  # rows that are worth handing to another thread
_DIGITS = 3  # in base 128, with which a vector is multiplied with 8-bit rows; they keep 21 bits of it
_MOST_THREADS = 8  # more only wait for the memory, or for each other


def pack(vectors: Vectors, bits: Bits) -> NDArray[Any]:
    """Returns the rows as they are stored. Each row's largest value becomes the largest whole number."""
    if vectors.shape[1] < _NARROW:
        return vectors.astype("<f4", copy=False)
    rows = np.empty(len(vectors), [("scale", "<f4"), ("numbers", f"<i{bits // 8}", vectors.shape[1:])])
    rows["scale"] = scales = np.abs(vectors).max(axis=1) / (2 ** (bits - 1) - 1)
    rows["numbers"] = np.rint(vectors / np.where(scales > 0, scales, 1)[:, None])
    return rows


class PackedMatrix:
    """A `Matrix` over rows from `pack`, or over plain float32 ones, as those of format 1 and of a pool are."""

    def __init__(self, stored: NDArray[Any]) -> None:
        self._stored, self._is_packed = stored, bool(stored.dtype.names)
        self.shape: tuple[int, ...] = (stored["numbers"] if self._is_packed else stored).shape

    def __len__(self) -> int:
        return len(self._stored)

    def __getitem__(self, rows: slice | Rows) -> Vectors:
        stored = self._rows(rows)
        vectors: Vectors = stored["numbers"] * stored["scale"][:, None] if self._is_packed else stored
        return vectors

    def dot(self, vectors: Vectors, rows: Rows | None = None) -> Vectors:
        """Returns each row's products with some vectors, in one column for each. With `rows` None, all are scanned."""
        products = np.empty((len(self if rows is None else rows), len(vectors)), np.float32)

        multiply = self._multiplier(vectors)

        def fill(block: slice) -> None:
            for start in range(block.start, block.stop, _AT_ONCE):
                part = slice(start, min(start + _AT_ONCE, block.stop))
                products[part] = multiply(self._rows(part if rows is None else rows[part]))

        if len(blocks := list(chunks(len(products), _FOR_A_THREAD))) > 1:
            with ThreadPoolExecutor(min(cores(), _MOST_THREADS)) as threads:
                list(threads.map(fill, blocks))
        else:
            fill(slice(0, len(products)))
        return products

    def _multiplier(self, vectors: Vectors) -> Callable[[NDArray[Any]], Vectors]:
        """Returns a function that gives some stored rows' products with these vectors."""
        if not self._is_packed:
            return lambda stored: np.vecdot(stored[:, None], vectors)
        of_numbers = (_in_bytes if self._stored["numbers"].itemsize == 1 else _in_floats)(vectors)
        return lambda stored: of_numbers(stored["numbers"]) * stored["scale"][:, None]

    def release_pages(self) -> None:
        """Stops the rows that have been read from counting as this process's memory. They can still be read."""
        if isinstance(self._stored.base, np.memmap) and isinstance(pages := self._stored.base.base, mmap.mmap):
            pages.madvise(mmap.MADV_DONTNEED)

    def _rows(self, rows: slice | Rows) -> NDArray[Any]:
        return self._stored[rows] if isinstance(rows, slice) else self._stored.take(rows, axis=0)


def _in_floats(vectors: Vectors) -> Callable[[NDArray[Any]], Vectors]:
    return lambda numbers: np.vecdot(numbers.astype(np.float32)[:, None], vectors)


def _in_bytes(vectors: Vectors) -> Callable[[NDArray[Any]], Vectors]:
    """NumKong multiplies bytes with bytes several times as fast as NumPy can turn them into floats.

    So each vector is written as a few vectors of digits. Their products are whole numbers, the same on any processor.
    """
    import numkong

    largest = np.abs(vectors).max(axis=1, initial=np.finfo(np.float32).tiny).astype(np.float64)
    units = largest / 127 / 128 ** np.arange(_DIGITS)[:, None]  # what 1 is worth, in each digit of each vector
    rounded = np.rint(vectors / units[:, :, None])
    rounded[1:] -= 128 * rounded[:-1]
    digits = numkong.dots_pack(rounded.astype(np.int8).reshape(-1, vectors.shape[1]), dtype="int8")
    worth = np.vstack([np.diag(one) for one in units]).astype(np.float32)
    return lambda numbers: np.asarray(numkong.dots_packed(numbers, digits)).astype(np.float32) @ worth
