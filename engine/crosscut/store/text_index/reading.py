"""Looks words up in one shard's index of timed text.

All the tracks lie end to end in one stream of tokens, with an empty token between them, so that no phrase runs
from one into the next. A position is a place in that stream. Each token is an instance of a term, which is a form
in one vocabulary. A run of tokens can be an instance of a term too, as "twenty one" is of "21".

docs/format.md lists the arrays.
"""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from crosscut.base.ranges import Integers, expanded
from crosscut.base.vectors import Mask, Rows
from crosscut.store.text_index.arrays import Arrays, Strings
from crosscut.store.text_index.windows import Places
from crosscut.text.words import ENGLISH, is_stop_word, spelling

_FEW = 16


@dataclass(frozen=True)
class Vocabulary:
    """The terms, in order of spelling, and the stems of the tracks that share a source, a language and `is_cased`."""

    source: str
    language: str
    is_cased: bool
    terms: range
    stems: range


def _is_among(values: Integers, wanted: Sequence[int]) -> Mask:
    """Gives the same as `np.isin`, which is several times slower for the few values that are usual here."""
    if len(wanted) > _FEW:
        return np.isin(values, wanted)
    among = np.zeros(len(values), bool)
    for one in wanted:
        among |= values == one
    return among


class TextIndex:
    def __init__(self, arrays: Arrays) -> None:
        self.arrays = arrays
        self.forms, self.spellings = Strings(arrays, "forms"), Strings(arrays, "spellings")
        self.stems, self._token_texts = Strings(arrays, "stems"), Strings(arrays, "token_texts")
        self.vocabularies = [
            Vocabulary(source, language, is_cased, range(*terms), range(*stems))
            for source, language, is_cased, terms, stems in json.loads(arrays["vocabularies"].tobytes())
        ]

    def lengths(self, source: str) -> NDArray[np.int32]:
        """Each row's number of words that are not stop words. Only a row with no words at all has the length 0."""
        lengths = self.arrays.get(f"lengths_{source}")
        return np.zeros(len(self.arrays["are_text_rows"]), np.int32) if lengths is None else lengths

    def stem_of(self, term: int) -> str:
        return self.stems[int(self.arrays["term_stems"][term])]

    def terms_with_stems(self, vocabulary: Vocabulary, stems: Iterable[str]) -> Rows:
        own = self.arrays["term_stems"][vocabulary.terms.start : vocabulary.terms.stop]
        numbers = [number for stem in stems for number in self.stems.equal_to(stem, vocabulary.stems)]
        return vocabulary.terms.start + np.flatnonzero(_is_among(own, numbers))

    def postings(self, stem: int) -> tuple[NDArray[np.int32], NDArray[np.uint16]]:
        """The rows that have a stem, in order, and how often each has it."""
        own = slice(*self.arrays["stem_offsets"][stem : stem + 2])
        return self.arrays["stem_rows"][own], self.arrays["stem_counts"][own]

    def count(self, terms: Rows) -> int:
        """How many instances these terms have."""
        offsets = self.arrays["term_offsets"], self.arrays["run_offsets"]
        return sum(int((one[terms + 1] - one[terms]).sum()) for one in offsets)

    def instances(self, terms: Rows) -> tuple[Integers, Integers]:
        """The first position, and the one after the last, of each token and each run that is one of these terms."""
        tokens, (firsts, lasts) = self._grouped("positions", "term_offsets", terms), self.runs(terms)
        return np.concatenate([tokens, firsts]), np.concatenate([tokens + 1, lasts])

    def runs(self, terms: Rows) -> tuple[Integers, Integers]:
        return self._grouped("run_firsts", "run_offsets", terms), self._grouped("run_lasts", "run_offsets", terms)

    def are_terms(self, positions: Integers, terms: Rows) -> Mask:
        """Tells whether the token at each position is one of these terms."""
        return _is_among(self.arrays["token_terms"].take(self.arrays["tokens"].take(positions)), terms.tolist())

    def silences_before(self, positions: Integers) -> Integers:
        """The milliseconds between the word at each position and the word before it."""
        silences: Integers = self.arrays["starts"][positions] - self.arrays["ends"][positions - 1]
        return silences

    def terms_spelt_like(self, vocabulary: Vocabulary, form: str) -> list[int]:
        """The terms with a form's spelling. A word with an accent, such as "thé", is never an English stop word."""
        same = self.spellings.equal_to(spelling(form), vocabulary.terms)
        if vocabulary.language != ENGLISH or form.isascii() or is_stop_word(form):
            return list(same)
        return [term for term in same if not is_stop_word(self.forms[term])]

    def tracks_at(self, positions: Integers) -> Rows:
        return np.searchsorted(self.arrays["track_offsets"], positions, "right") - 1

    def places(self, positions: Integers, track_videos: Integers) -> Places:
        """When the words at these positions are said. `track_videos` numbers the videos as the caller's windows do."""
        tracks, arrays = self.tracks_at(positions), self.arrays
        starts, ends = arrays["starts"][positions], arrays["ends"][positions]
        return Places.of(track_videos[tracks], starts, ends, arrays["track_is_rough"][tracks])

    def positions_between(self, track: int, start: int, end: int) -> Rows:
        """The positions of a track's words that touch a time, which is in milliseconds."""
        first, after = self.arrays["track_offsets"][track : track + 2].tolist()
        own = slice(first, after - 1)
        positions: Rows = first + np.flatnonzero(
            (self.arrays["ends"][own] >= start) & (self.arrays["starts"][own] <= end)
        )
        return positions

    def token_texts(self, positions: Integers | slice) -> Iterator[str]:
        return map(self._token_texts.__getitem__, self.arrays["tokens"][positions].tolist())

    def text(self, first: int, last: int) -> str:
        """The text from one position up to another, with its punctuation."""
        return "".join(self.token_texts(slice(first, last)))

    def punctuation(self, first: int, last: int) -> tuple[int, int]:
        """How many characters of that text come before its first word, and after its last."""
        tokens, margins = self.arrays["tokens"], self.arrays["token_margins"]
        return int(margins[tokens[first], 0]), int(margins[tokens[last - 1], 1])

    def _grouped(self, name: str, offsets_name: str, terms: Rows) -> Integers:
        values, offsets = self.arrays[name], self.arrays[offsets_name]
        if len(terms) == 1:
            return values[offsets[terms[0]] : offsets[terms[0] + 1]]
        return values[expanded(offsets[terms], offsets[terms + 1])[1]]
