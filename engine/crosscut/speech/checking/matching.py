"""Finds the places in a transcript that say what was heard in a sample, allowing for other wording."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property

import numpy as np

from crosscut.domain.transcripts import Cue, Word
from crosscut.speech.checking.samples import Sample
from crosscut.speech.timing import timed_words
from crosscut.text.tokens import folded, terms

_BAND = 8  # tokens; the words of one match lie about this near to where the sample's order puts them
_MAX_PLACES = 12  # how many places are tried for a sample, since a chorus or a slogan comes more than once
_COMMON = 500  # a token that occurs more often than this says nothing about the place
_MAX_WEIGHT = 8
_MIN_MATCHED_WEIGHT = 10
_LEAST_ERROR = 0.3  # seconds by which any word's time may be off
_ERROR_PER_SECOND = 0.25  # further error for each second between a cue's start and a word that has no time of its own


@dataclass(frozen=True, slots=True)
class Token:
    """A word, or a pair of characters in a script without spaces. `error` is how far off its `time` may be."""

    text: str
    time: float
    error: float = _LEAST_ERROR
    cue: Cue | None = None

    @property
    def weight(self) -> int:
        """In any language, a long word is less likely than a short one to match by chance."""
        return min(len(self.text), _MAX_WEIGHT)


@dataclass(frozen=True)
class Match:
    """Tokens that were heard in a sample, each with the same token of the transcript, in order."""

    pairs: tuple[tuple[Token, Token], ...]

    @classmethod
    def of(cls, heard: Sequence[Token], written: Sequence[Token], blocks: Iterable[tuple[int, int, int]]) -> "Match":
        """Each block has a position in `heard`, one in `written`, and the number of tokens that agree from there."""
        return cls(tuple((heard[a + step], written[b + step]) for a, b, size in blocks for step in range(size)))

    @cached_property
    def weight(self) -> int:
        return sum(heard.weight for heard, _ in self.pairs)

    @cached_property
    def error(self) -> float:
        return min(written.error for _, written in self.pairs)

    @cached_property
    def times(self) -> tuple[float, float]:
        """When one typical word is said, and its time in the transcript. Words near a cue's start count most."""
        differences = [heard.time - written.time for heard, written in self.pairs]
        weights = [written.weight / written.error**2 for _, written in self.pairs]
        heard, written = self.pairs[differences.index(weighted_median(differences, weights))]
        return heard.time, written.time


def weighted_median(values: Sequence[float], weights: Sequence[float]) -> float:
    return float(np.quantile(values, 0.5, weights=weights, method="inverted_cdf"))


def heard_tokens(sample: Sample) -> list[Token]:
    return [Token(text, time) for text, time in _timed_tokens(sample.words)]


class TranscriptIndex:
    """A transcript's tokens, with the places where each occurs."""

    def __init__(self, cues: Sequence[Cue]) -> None:
        self.cues = cues
        by_cue = [written_tokens(cue) for cue in cues]
        self._tokens = [token for of_cue in by_cue for token in of_cue]
        self._cue_times = np.array([(cue.start, cue.end) for cue in cues])
        self._cue_weights = np.array([sum(token.weight for token in of_cue) for of_cue in by_cue])
        self._positions: dict[str, list[int]] = defaultdict(list)
        for position, token in enumerate(self._tokens):
            self._positions[token.text].append(position)

    def matches(self, heard: Sequence[Token], expected: float) -> list[Match]:
        """Return the best matches. Of equally good places, those nearest to the time `expected` are tried first."""
        found = (self._align(heard, place) for place in self._places(heard, expected))
        return [match for match in found if match.weight >= _MIN_MATCHED_WEIGHT]

    @property
    def weight(self) -> int:
        return int(self._cue_weights.sum())

    def weight_between(self, start: float, end: float) -> int:
        """Return the weight of the cues that reach into these times of the transcript."""
        return int(self._cue_weights[(self._cue_times[:, 0] < end) & (self._cue_times[:, 1] > start)].sum())

    def _places(self, heard: Sequence[Token], expected: float) -> list[int]:
        """Each heard token votes for the positions at which the sample would then begin."""
        votes: Counter[int] = Counter()
        for number, token in enumerate(heard):
            positions = self._positions.get(token.text, ())
            if len(positions) <= _COMMON:
                bands = {(position - number) // _BAND + side for position in positions for side in (0, 1)}
                votes.update(dict.fromkeys(bands, token.weight))

        def preference(band: int) -> tuple[int, float]:
            token = self._tokens[min(max(band * _BAND, 0), len(self._tokens) - 1)]
            return -votes[band], abs(token.time - expected)

        return [band * _BAND for band in sorted(votes, key=preference)[:_MAX_PLACES]]

    def _align(self, heard: Sequence[Token], place: int) -> Match:
        written = self._tokens[max(place - _BAND, 0) : max(place + len(heard) + _BAND, 0)]
        matcher = SequenceMatcher(None, [one.text for one in heard], [one.text for one in written], autojunk=False)
        return Match.of(heard, written, matcher.get_matching_blocks())


def written_tokens(cue: Cue) -> list[Token]:
    growth = 0 if cue.words else _ERROR_PER_SECOND
    timed = _timed_tokens(timed_words(cue, ()))
    return [Token(text, time, _LEAST_ERROR + growth * (time - cue.start), cue) for text, time in timed]


def _timed_tokens(words: Sequence[Word]) -> Iterator[tuple[str, float]]:
    """Yield each token with its start. Pieces with no space between them, as in Japanese, are read as one run."""
    runs: list[Word] = []
    for word in words:
        if runs and not word.text[:1].isspace():
            runs[-1] = Word(runs[-1].start, word.end, runs[-1].text + word.text)
        else:
            runs.append(word)
    for run in runs:
        parts = terms(folded(run.text))
        for number, part in enumerate(parts):
            yield part, run.start + (run.end - run.start) * number / len(parts)
