"""What a stretch of speech is about, as one short vector that also takes in the minute on each side of it.

Half of the vector is a latent semantic analysis of the collection's own keywords, which learns its jargon. The other
half is the sentence encoder's vector in its main directions. A segment of talk often names no subject, so each is
averaged with its neighbours in time.
"""

import zlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from crosscut.base.vectors import Matrix, Vectors, present, present_rows, unit
from crosscut.domain.segments import Segment
from crosscut.text.words import ENGLISH, chunk_tokens, is_stop_word, stem

FEWEST_SEGMENTS = 40  # with words; fewer do not show which words go together
_DIMENSIONS = 64  # of each half
_SEGMENTS_FOR_A_DIMENSION = 4
_SAMPLE = 30_000  # segments to learn from
_AT_ONCE = 20_000  # about this many segments are embedded together
_MOST_TERMS = 30_000
_FEWEST_USES = 3  # segments; overlapping ones put every word in two
_DECAY = 30.0  # seconds over which a neighbour's weight falls by a factor of e
_REACH = 3 * _DECAY
_TERM_RANGE = 2**32

Talk = tuple[str | None, Sequence[Segment]]  # one video's language and segments


@dataclass(frozen=True)
class Subjects:
    """`terms` has a checksum of each known stem, in order."""

    terms: NDArray[np.int64]
    idf: Vectors
    word_basis: Vectors
    word_centre: Vectors
    speech_basis: Vectors

    @classmethod
    def learn(cls, talks: Sequence[Talk], speech: Matrix, seed: int) -> "Subjects | None":
        """`speech` has every segment's centred vector, or zeros. None if there is too little speech."""
        spoken = np.flatnonzero(present_rows(speech))
        if len(spoken) < FEWEST_SEGMENTS:
            return None
        random = np.random.default_rng(seed)
        rows, texts = np.sort(random.permutation(spoken)[:_SAMPLE]), list(_texts(talks))
        counts = _term_counts([texts[row] for row in rows])
        terms, uses = np.unique(counts.indices, return_counts=True)
        kept = np.sort(np.argsort(-uses, kind="stable")[: min(_MOST_TERMS, np.count_nonzero(uses >= _FEWEST_USES))])
        width = min(_DIMENSIONS, len(rows) // _SEGMENTS_FOR_A_DIMENSION, len(kept), speech.shape[1])
        if width < 2:
            return None
        idf = np.log(1 + (len(rows) - uses[kept] + 0.5) / (uses[kept] + 0.5)).astype(np.float32)
        weighted = _tf_idf(counts, terms[kept], idf)
        basis = _main_directions(weighted, width, random)
        return cls(
            terms[kept], idf, basis, (weighted @ basis).mean(axis=0), _main_directions(speech[rows], width, random)
        )

    def embed(self, talks: Sequence[Talk], speech: Matrix) -> Vectors:
        """One vector of unit length for each segment, or zeros if nothing is said in it."""
        embedded = np.empty((len(speech), self.word_basis.shape[1] + self.speech_basis.shape[1]), np.float32)
        for group, rows in _groups(talks):
            embedded[rows] = self._embed_group(group, speech[rows])
        return embedded

    def _embed_group(self, talks: Sequence[Talk], speech: Vectors) -> Vectors:
        spoken, first = present(speech)[:, None], 0
        weighted = _tf_idf(_term_counts(list(_texts(talks))), self.terms, self.idf)
        halves = [unit(weighted @ self.word_basis - self.word_centre) * spoken, unit(speech @ self.speech_basis)]
        for _, segments in talks:
            rows = slice(first, first := first + len(segments))
            nearness = _nearness(segments)
            for half in halves:
                half[rows] = unit(nearness @ half[rows])
        return unit(np.hstack(halves) * spoken)


def _groups(talks: Sequence[Talk]) -> Iterator[tuple[Sequence[Talk], slice]]:
    """Yields a few whole videos at a time, with their rows, so that memory does not grow with the collection."""
    first_talk = first_row = row = 0
    for end, (_, segments) in enumerate(talks, 1):
        row += len(segments)
        if row - first_row >= _AT_ONCE or end == len(talks):
            yield talks[first_talk:end], slice(first_row, row)
            first_talk, first_row = end, row


def _texts(talks: Iterable[Talk]) -> Iterable[tuple[str, str]]:
    return ((language or ENGLISH, segment.text) for language, segments in talks for segment in segments)


def _term_counts(texts: Sequence[tuple[str, str]]) -> Any:
    """A sparse matrix with a row for each text, whose columns are the checksums of stems."""
    from scipy import sparse  # it is slow to import, and a writer with nothing to embed should not wait

    @cache
    def reader(language: str) -> Any:
        def terms_in(chunk: str) -> list[int]:
            forms = (token.form for token in chunk_tokens(chunk, False))
            return [zlib.crc32(stem(form, language).encode()) for form in forms if not is_stop_word(form)]

        return cache(terms_in)

    rows = [np.fromiter(chain.from_iterable(map(reader(one), text.split())), np.int64) for one, text in texts]
    columns, starts = np.concatenate(rows), np.cumsum([0, *map(len, rows)])
    counts = sparse.csr_array((np.ones(len(columns), np.float32), columns, starts), (len(texts), _TERM_RANGE))
    counts.sum_duplicates()
    return counts


def _tf_idf(counts: Any, terms: NDArray[np.int64], idf: Vectors) -> Any:
    """The known terms' weights, with rows of unit length."""
    from scipy import sparse

    columns = np.minimum(np.searchsorted(terms, counts.indices), len(terms) - 1)
    weights = (1 + np.log(counts.data)) * idf[columns] * (terms[columns] == counts.indices)
    weighted = sparse.csr_array((weights, columns, counts.indptr), (counts.shape[0], len(terms)))
    lengths = np.sqrt(weighted.power(2).sum(axis=1))
    return sparse.diags_array(1 / np.maximum(lengths, 1e-9)) @ weighted


def _main_directions(matrix: Any, count: int, random: np.random.Generator) -> Vectors:
    """The first right singular vectors, as columns, by subspace iteration."""
    basis = random.standard_normal((matrix.shape[1], min(2 * count, matrix.shape[1])), np.float32)
    for _ in range(4):
        basis = np.linalg.qr(matrix.T @ (matrix @ basis))[0]
    projected = matrix @ basis
    return np.ascontiguousarray(basis @ np.linalg.eigh(projected.T @ projected)[1][:, -count:], np.float32)


def _nearness(segments: Sequence[Segment]) -> Any:
    """A sparse matrix of the weight that each segment gives to each of its neighbours, and to itself."""
    from scipy import sparse
    from scipy.spatial import KDTree

    middles = KDTree([[(one.span.start + one.span.end) / 2] for one in segments])
    pairs = middles.sparse_distance_matrix(middles, _REACH, output_type="ndarray")
    return sparse.csr_array((np.exp(-pairs["v"] / _DECAY).astype(np.float32), (pairs["i"], pairs["j"])))
