"""The vectors of a video's segments, each of which was encoded whole, and an estimate from them for any other span."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from crosscut.base.vectors import Vectors, present, unit
from crosscut.domain.spans import Span


@dataclass(frozen=True)
class Passages:
    times: NDArray[np.float64]  # a start and an end for each vector
    vectors: Vectors

    def vectors_of(self, spans: Sequence[Span], from_sentences: Vectors) -> Vectors:
        """`from_sentences` has the mean of each span's own sentences, or zeros if it has no words.

        Encoding an anchor would make a link wait for the encoder. So a span that is not a passage takes the passages
        that it overlaps, as far as they lie inside it, and its own sentences for the rest.
        """
        rows = {tuple(times): row for row, times in enumerate(self.times.tolist())}
        found = from_sentences.copy()
        for number in np.flatnonzero(present(from_sentences)).tolist():
            span = spans[number]
            row = rows.get((span.start, span.end))
            found[number] = self._estimate(span, from_sentences[number]) if row is None else self.vectors[row]
        return found

    def _estimate(self, span: Span, from_sentences: Vectors) -> Vectors:
        starts, ends = self.times.T
        seconds = np.maximum(np.minimum(ends, span.end) - np.maximum(starts, span.start), 0)
        inside = seconds @ (seconds / (ends - starts)) / max(seconds.sum(), 1e-9)
        return unit(inside * unit(seconds @ self.vectors) + (1 - inside) * from_sentences)
