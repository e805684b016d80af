"""A video known only by rows of a features file. The rows are its segments, and other spans pool them."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from crosscut.base.vectors import Mask, Rows, Vectors, present, unit
from crosscut.domain.analysis import Imported, Modality, State
from crosscut.domain.corrections import CorrectedWord, with_corrected
from crosscut.domain.segments import EncoderKeys, Segment
from crosscut.domain.settings import Cutting
from crosscut.domain.spans import Span
from crosscut.domain.transcripts import Word
from crosscut.speech.intervals import merged
from crosscut.store.videos.video import Video
from crosscut.text.overlay import Overlay, overlaid

SHARED_STAGE = "imported_shared"  # only a video whose file had `speech_shared` has this stage


class ImportedVideo(Video):
    @cached_property
    def _stored_rows(self) -> Imported:
        return self.stages.result(self.entry.stages["imported"], Imported)

    @cached_property
    def overlay(self) -> Overlay:
        """Each row counts as one word here, since it has no times inside it."""
        stored = self._stored_rows
        rows = [Word(*times, " " + text) for times, text in zip(stored.times, stored.texts, strict=True)]
        return overlaid(rows, self.entry.corrections, are_rows=True)

    @cached_property
    def _corrected_rows(self) -> dict[int, Word]:
        if not self.entry.corrections:
            return {}
        edited = self.overlay.edited
        pairs = zip(edited.sources, edited.words, strict=True)
        return {row: word for row, word in pairs if isinstance(word, CorrectedWord)}

    @cached_property
    def rows(self) -> Imported:
        if not self.entry.corrections:
            return self._stored_rows
        texts = [""] * len(self._stored_rows.texts)
        for row, word in zip(self.overlay.edited.sources, self.overlay.edited.words, strict=True):
            texts[row] = word.text.removeprefix(" ")
        return Imported(self._stored_rows.times, tuple(texts))

    @cached_property
    def _times(self) -> NDArray[np.float64]:
        return np.array(self.rows.times)

    @cached_property
    def _row_at(self) -> dict[tuple[float, float], int]:
        return {times: row for row, times in enumerate(self.rows.times)}

    @cached_property
    def _vectors(self) -> dict[Modality, Vectors]:
        modalities: tuple[Modality, ...] = ("speech", "visual")
        return {name: self.stages.array(self.entry.stages["imported"], f"{name}.npy") for name in modalities}

    @cached_property
    def _shared(self) -> Vectors:
        if name := self.entry.stages.get(SHARED_STAGE):
            return self.stages.array(name)
        return np.zeros((len(self.rows.times), 0), np.float32)

    @cached_property
    def _present(self) -> dict[Modality, Mask]:
        return {modality: present(vectors) for modality, vectors in self._vectors.items()}

    def cut(self, cutting: Cutting) -> list[Span]:
        return [Span(self.entry.name, *times) for times in self.rows.times]

    def shots(self) -> Sequence[tuple[float, float]]:
        return self.rows.times

    def describe(self, span: Span) -> Segment:
        rows, _ = self._pooled(span)
        words = self.words_in(span)
        text = "".join(word.text for word in words).strip()

        def state(modality: Modality) -> State:
            return "present" if self._present[modality][rows].any() else "absent"

        return Segment(span, text, with_corrected("imported", words) if text else "", state("speech"), state("visual"))

    def words_in(self, span: Span) -> list[Word]:
        """Whole rows only, each as one piece: nothing says when within a row its words were said."""
        words: list[Word] = []
        for row in self._pooled(span)[0]:
            (start, end), text = self.rows.times[row], self.rows.texts[row]
            if text and start >= (words[-1].end if words else span.start) and end <= span.end:
                words.append(self._corrected_rows.get(row) or Word(start, end, " " + text))
        return words

    def pool(self, spans: Sequence[Span], keys: EncoderKeys) -> tuple[Vectors, Vectors]:
        return self._means(spans, self._vectors["speech"]), self._means(spans, self._vectors["visual"])

    def pool_shared(self, spans: Sequence[Span], keys: EncoderKeys) -> Vectors:
        return self._means(spans, self._shared)

    def _means(self, spans: Sequence[Span], vectors: Vectors) -> Vectors:
        vectors = unit(vectors)
        if tuple((span.start, span.end) for span in spans) == self.rows.times:
            return vectors
        return unit(np.stack([seconds @ vectors[rows] for rows, seconds in map(self._pooled, spans)]))

    def timeline(self, modality: Modality) -> list[tuple[float, float]]:
        return merged(self.rows.times[row] for row in np.flatnonzero(self._present[modality]))

    def why_missing(self, span: Span, modality: Modality) -> str:
        if len(self._pooled(span)[0]):
            return f"the imported {modality} vector is all zeros"
        return "no imported row covers this span"

    def _pooled(self, span: Span) -> tuple[Rows, Vectors]:
        """The rows that make up a span, and the seconds of each."""
        if (row := self._row_at.get((span.start, span.end))) is not None:
            return np.array([row]), np.ones(1, np.float32)
        seconds = np.minimum(self._times[:, 1], span.end) - np.maximum(self._times[:, 0], span.start)
        rows = np.flatnonzero(seconds > 0)
        return rows, seconds[rows].astype(np.float32)
