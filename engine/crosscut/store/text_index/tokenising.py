"""Turns tracks into arrays of numbered tokens. Each distinct chunk of text is tokenised only once."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from crosscut.base.ranges import Integers, expanded, offsets_of
from crosscut.base.vectors import Mask
from crosscut.store.text_index.tracks import Track
from crosscut.text.numbers import can_lead_number, is_number_word, number_runs
from crosscut.text.words import Token, broken_runs, chunk_tokens, chunks, is_broken, joined_runs

_LONGEST_REPEATED_CHUNK = 40  # a longer one is a sentence without spaces, and is not worth remembering
_NUMBER_REACH = 2  # number words this far apart can be one number, as in "hundred and five"
_PAUSE = 3000  # milliseconds; words that are this far apart are not one number, nor halves of one word
Runs = NDArray[np.int32]  # a row for each run: its first position, the one after its last, and its term


class VocabularyKey(NamedTuple):
    source: str
    language: str
    is_cased: bool


@dataclass(frozen=True)
class Stream:
    """The tokens of one track, with their times in milliseconds."""

    tokens: NDArray[np.int32]
    starts: NDArray[np.int32]
    ends: NDArray[np.int32]
    runs: Runs


class _Chunks(dict[str, tuple[int, ...]]):
    """The numbers of each chunk's tokens, which are worked out when the chunk is first met."""

    def __init__(self, number: Callable[[str], tuple[int, ...]]) -> None:
        self._number = number

    def __missing__(self, chunk: str) -> tuple[int, ...]:
        numbers = self._number(chunk)
        if len(chunk) <= _LONGEST_REPEATED_CHUNK:
            self[chunk] = numbers
        return numbers


class Tokenised:
    """Some tracks as `streams`, with the distinct `tokens` and `terms` that those refer to.

    Token 0 is the empty one that separates tracks, and has no term.
    """

    def __init__(self, tracks: Sequence[Track]) -> None:
        self.keys = [VocabularyKey(track.source, track.language, track.is_cased) for track in tracks]
        self.terms: dict[tuple[VocabularyKey, str], int] = {}
        self.tokens, self.token_terms = [Token("", 0, 0, "")], [-1]
        self._joined: list[tuple[tuple[int, int], ...]] = [()]  # the length and term of the runs that start at a token
        self._numbers: dict[object, int] = {}
        self._chunks = {key: _Chunks(self._chunk_numberer(key)) for key in self.keys}
        numbered = [
            np.fromiter(chain.from_iterable(map(self._chunks[key].__getitem__, chunks(track.text))), np.int32)
            for key, track in zip(self.keys, tracks, strict=True)
        ]
        self._make_tables()
        self._stretch_runs = lru_cache(2**16)(self._read_stretch)
        self.streams = list(map(self._stream, tracks, self.keys, numbered))

    def _term(self, key: VocabularyKey, form: str) -> int:
        return self.terms.setdefault((key, form), len(self.terms))

    def _chunk_numberer(self, key: VocabularyKey) -> Callable[[str], tuple[int, ...]]:
        def number(chunk: str) -> tuple[int, ...]:
            tokens = chunk_tokens(chunk, key.is_cased)
            joined: list[tuple[tuple[int, int], ...]] = [()] * len(tokens)
            for run in joined_runs(tokens, key.language, key.is_cased) if len(tokens) > 1 else ():
                joined[run.first] += ((run.last - run.first, self._term(key, run.form)),)
            return tuple(self._token(key, token, runs) for token, runs in zip(tokens, joined, strict=True))

        return number

    def _token(self, key: VocabularyKey, token: Token, joined: tuple[tuple[int, int], ...]) -> int:
        number = self._numbers.setdefault((key, token, joined), len(self.tokens))
        if number == len(self.tokens):
            self.tokens.append(token)
            self.token_terms.append(self._term(key, token.form))
            self._joined.append(joined)
        return number

    def _make_tables(self) -> None:
        """Puts what is known of each token into arrays, so that a whole track can be looked up at once."""
        self._sizes = np.array([len(token.text) for token in self.tokens])
        self.margins = np.array([(token.start, len(token.text) - token.end) for token in self.tokens], np.int32)
        self._joined_offsets = offsets_of(np.array(list(map(len, self._joined))))
        self._joined_runs = np.array(list(chain.from_iterable(self._joined)), np.int32).reshape(-1, 2)
        # The extra value at the end of each list is for the empty token, whose term is -1.
        is_number = [*(is_number_word(form, key.language) for key, form in self.terms), False]
        can_lead = [*(can_lead_number(form) for _, form in self.terms), False]
        self._is_number, self._can_lead = np.array(is_number)[self.token_terms], np.array(can_lead)[self.token_terms]
        self._is_broken = np.array(list(map(is_broken, self.tokens)))
        self._has_joined = np.diff(self._joined_offsets) > 0

    def _stream(self, track: Track, key: VocabularyKey, tokens: NDArray[np.int32]) -> Stream:
        offsets, margins = offsets_of(self._sizes[tokens]), self.margins[tokens]
        # A recogniser may give one word in several pieces, such as "1" and ",500".
        first_pieces = np.searchsorted(track.offsets, offsets[:-1] + margins[:, 0], "right") - 1
        last_pieces = np.searchsorted(track.offsets, offsets[1:] - margins[:, 1]) - 1
        starts, ends = track.starts[first_pieces], track.ends[last_pieces]
        pauses = starts[1:] - ends[:-1] >= _PAUSE
        runs = np.concatenate([self._joined_in(tokens), self._spaced_in(key, tokens, pauses)])
        return Stream(tokens, starts, ends, runs.astype(np.int32))

    def _joined_in(self, tokens: Integers) -> Runs:
        positions = np.flatnonzero(self._has_joined[tokens])
        owners, runs = expanded(self._joined_offsets[tokens[positions]], self._joined_offsets[tokens[positions] + 1])
        firsts, (lengths, terms) = positions[owners], self._joined_runs[runs].T
        return np.column_stack([firsts, firsts + lengths, terms])

    def _spaced_in(self, key: VocabularyKey, tokens: Integers, pauses: Mask) -> Runs:
        """Finds the runs that can have spaces in them: numbers, and words that are broken at the end of a line.

        Only the few stretches that may have one are read. `pauses` tells whether there is one after each token.
        """
        is_wanted = self._is_number[tokens]
        is_wanted[1:] |= self._is_broken[tokens[:-1]]
        can_lead = self._can_lead[tokens] | self._is_broken[tokens]
        stretches: list[list[int]] = []
        for position in np.flatnonzero(is_wanted).tolist():
            stop = stretches[-1][1] if stretches else -_NUMBER_REACH
            if position - stop < _NUMBER_REACH and not pauses[stop - 1 : position].any():
                stretches[-1][1] = position + 1
            else:
                has_lead = position > 0 and can_lead[position - 1] and not pauses[position - 1]
                stretches.append([position - 1 if has_lead else position, position + 1])
        runs = [
            (start + first, start + last, term)
            for start, stop in stretches
            for first, last, term in self._stretch_runs(key, tuple(tokens[start:stop].tolist()))
        ]
        return np.array(runs, np.int32).reshape(-1, 3)

    def _read_stretch(self, key: VocabularyKey, tokens: tuple[int, ...]) -> list[tuple[int, int, int]]:
        stretch = [self.tokens[number] for number in tokens]
        runs = [*number_runs(stretch, key.language), *broken_runs(stretch, key.is_cased)]
        return [(run.first, run.last, self._term(key, run.form)) for run in runs]
