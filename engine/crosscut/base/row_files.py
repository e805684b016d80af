"""Matrices that are as long as a collection, kept in temporary files so that only the rows in use take memory.

The files are read and not mapped, because every page of a map that has been touched counts as the process's memory.
"""

import threading
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import Self

import numpy as np

from crosscut.base.vectors import Rows, Vectors

_IN_MEMORY = 16 * 2**20  # bytes; a smaller matrix needs no file
_NUMBER = np.dtype(np.float32).itemsize


class RowFile:
    """A `Matrix` that grows at its end. Its file has no name, so even a killed process leaves nothing behind."""

    def __init__(self, folder: Path) -> None:
        self._file = SpooledTemporaryFile(_IN_MEMORY, dir=str(folder))  # noqa: SIM115 (`close` closes it)
        self._lock, self._count, self._width = threading.Lock(), 0, 0

    @property
    def shape(self) -> tuple[int, int]:
        return self._count, self._width

    def __len__(self) -> int:
        return self._count

    def append(self, part: Vectors) -> None:
        """A part of width 0, from a video without that modality, stands for rows of zeros."""
        if part.shape[1]:
            assert self._width in (0, part.shape[1])
            self._width = part.shape[1]
            self._file.seek(self._count * self._width * _NUMBER)
            self._file.write(part.astype(np.float32, copy=False).tobytes())
        self._count += len(part)

    def __getitem__(self, rows: slice | Rows) -> Vectors:
        numbers = np.arange(*rows.indices(self._count)) if isinstance(rows, slice) else rows
        taken = np.zeros((len(numbers), self._width), np.float32)
        if taken.size:
            breaks = np.flatnonzero(np.diff(numbers) != 1) + 1  # consecutive rows are read together
            with self._lock:
                for first, run in zip(numbers[[0, *breaks]].tolist(), np.split(taken, breaks), strict=True):
                    self._file.seek(first * self._width * _NUMBER)
                    self._file.readinto(run.data)
        return taken

    def close(self) -> None:
        with suppress(OSError):  # rows that a full disk refused are of no use any more
            self._file.close()


class Scratch:
    """Makes row files in a folder, and closes them all at the end of a `with` block."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._files = folder, list[RowFile]()

    def matrix(self, parts: Iterable[Vectors] = ()) -> RowFile:
        self._files.append(file := RowFile(self._folder))
        for part in parts:
            file.append(part)
        return file

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        for file in self._files:
            file.close()
