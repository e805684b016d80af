"""Compares a vector with the captions of every segment or shot."""

from collections.abc import Callable

import numpy as np

from crosscut.base.errors import CrosscutError
from crosscut.base.vectors import Rows, Vectors
from crosscut.index.caption_reader import CaptionReader
from crosscut.index.table import Table, moments
from crosscut.models.encoders.queries import QueryEncoders
from crosscut.store.folder import Folder
from crosscut.store.user_data import UserData


class CaptionIndex:
    def __init__(self, folder: Folder, user_data: UserData, encoders: Callable[[], QueryEncoders]) -> None:
        self.reader = CaptionReader(folder, user_data, encoders)

    def required(self) -> CaptionReader:
        if self.reader.is_empty():
            raise CrosscutError(
                "this recipe needs captions: `crosscut caption` or `crosscut import captions` makes them"
            )
        return self.reader

    def best(self, table: Table, vector: Vectors) -> Vectors:
        """Each row's highest cosine with a caption that overlaps it, or NaN if none does."""
        vectors, captions, rows = table.cache.get("captions", self.required().version, lambda: self._paired(table))
        best = np.full(len(table), np.nan, np.float32)
        if len(vectors):
            np.fmax.at(best, rows, (vectors @ vector)[captions])
        return best

    def _paired(self, table: Table) -> tuple[Vectors, Rows, Rows]:
        """All the captions' vectors, then two parallel arrays that list each caption and row that overlap."""
        spans, vectors = self.required().vectors()
        numbers = {name: number for number, name in enumerate(table.names)}
        videos = np.array([numbers.get(span.video, -1) for span in spans])
        starts, ends = (moments(videos, np.array([getattr(span, edge) for span in spans])) for edge in ("start", "end"))
        first = np.searchsorted(np.maximum.accumulate(table.bounds[1]), starts, "right")
        counts = np.maximum(np.searchsorted(table.bounds[0], ends) - first, 0)
        captions = np.repeat(np.arange(len(spans)), counts)
        rows = np.arange(len(captions)) + np.repeat(first - (np.cumsum(counts) - counts), counts)
        overlapping = table.bounds[1][rows] > starts[captions]
        return vectors, captions[overlapping], rows[overlapping]
