"""Compares a vector with the captions of every segment or shot."""

from functools import cached_property, lru_cache

import numpy as np

from crosscut.errors import CrosscutError
from crosscut.spans import Span
from crosscut.store.caption_reader import CaptionReader
from crosscut.store.captions import Caption
from crosscut.store.folder import Folder
from crosscut.store.people import People
from crosscut.store.table import Table, moments
from crosscut.vectors import Rows, Vectors


class CaptionIndex:
    def __init__(self, folder: Folder) -> None:
        self._folder = folder
        self._pairs = lru_cache(2)(self._paired)

    @cached_property
    def _reader(self) -> CaptionReader:
        return CaptionReader(self._folder, People(self._folder))

    @property
    def store(self) -> CaptionReader | None:
        """None while the collection has no captions."""
        return None if self._reader.is_empty() else self._reader

    def of(self, span: Span) -> list[Caption]:
        return self._reader.of(span)

    def required(self) -> CaptionReader:
        if self._reader.is_empty():
            raise CrosscutError(
                "this recipe needs captions: `crosscut caption` or `crosscut import captions` makes them"
            )
        return self._reader

    def best(self, table: Table, vector: Vectors) -> Vectors:
        """Each row's highest cosine with a caption that overlaps it, or NaN if none does."""
        vectors, captions, rows = self._pairs(table, self.required().version)
        best = np.full(len(table), np.nan, np.float32)
        if len(vectors):
            np.fmax.at(best, rows, (vectors @ vector)[captions])
        return best

    def _paired(self, table: Table, version: object) -> tuple[Vectors, Rows, Rows]:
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
