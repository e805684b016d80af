"""Chooses the few short stretches of speech that are recognised in order to check a transcript."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from crosscut.domain.intervals import Interval
from crosscut.domain.transcripts import Cue, Word
from crosscut.speech.intervals import merged, total, within

# Four samples, with their padding, fill one of Whisper's windows. A window costs nearly the same however full it is.
_PER_WINDOW = 4
_SECONDS_PER_WINDOW = 1200  # of speech, for the first samples
_MAX_FIRST_WINDOWS = 3
_FURTHER_SAMPLES = 8
_MAX_SECONDS = 6.5
_MIN_SECONDS = 2.0  # shorter stretches hold too few words, and are used only if there are no others
_MAX_PAUSE = 1.0
_MIN_OVERLAP = 1.0


@dataclass(frozen=True, slots=True)
class Sample:
    """The words that were recognised from `start` to `end`, and their mean probability."""

    start: float
    end: float
    words: tuple[Word, ...]
    confidence: float


def first_stretches(speech: Sequence[Interval]) -> list[Interval]:
    """Return the stretches to recognise first. They do not depend on any transcript."""
    windows = min(math.ceil(total(speech) / _SECONDS_PER_WINDOW), _MAX_FIRST_WINDOWS)
    return _spread(_stretches(speech), _PER_WINDOW * windows)


def further_stretches(
    speech: Sequence[Interval], wanted: Sequence[Interval], heard: Sequence[Sample]
) -> list[Interval]:
    """Return more stretches of the speech, which reach into the `wanted` intervals and have not been heard."""
    done = {(sample.start, sample.end) for sample in heard}
    unheard = [stretch for stretch in _stretches(speech) if stretch not in done]
    return _spread([one for one in unheard if total(within(wanted, *one)) >= _MIN_OVERLAP], _FURTHER_SAMPLES)


def samples_of(stretches: Sequence[Interval], phrases: Sequence[tuple[Cue, float]]) -> list[Sample]:
    """Give each recognised word to the nearest stretch. `phrases` come with their mean word probability."""
    heard: dict[Interval, list[tuple[Word, float]]] = {stretch: [] for stretch in stretches}
    for phrase, confidence in phrases:
        for word in phrase.words:
            middle = (word.start + word.end) / 2
            nearest = min((max(start - middle, middle - end), (start, end)) for start, end in stretches)[1]
            heard[nearest].append((word, confidence))
    return [
        Sample(start, end, tuple(word for word, _ in words), sum(chance for _, chance in words) / max(len(words), 1))
        for (start, end), words in heard.items()
    ]


def _stretches(speech: Sequence[Interval]) -> list[Interval]:
    """Divide the speech at its long pauses, and then into equal parts that are short enough."""
    stretches: list[Interval] = []
    for start, end in merged(speech, _MAX_PAUSE):
        edges = np.linspace(start, end, math.ceil((end - start) / _MAX_SECONDS) + 1)
        stretches += pairwise(round(float(edge), 3) for edge in edges)
    return stretches


def _spread(stretches: Sequence[Interval], count: int) -> list[Interval]:
    """Return up to `count` of the stretches, spread evenly from the first to the last."""
    long_enough = [stretch for stretch in stretches if total([stretch]) >= _MIN_SECONDS]
    if len(long_enough) < count:
        return sorted(sorted(stretches, key=lambda stretch: -total([stretch]))[:count])
    # The very first and last words are avoided where possible, since the episodes of a series often share them.
    places = np.linspace(0.08, 0.92, count) * len(long_enough)
    chosen: list[int] = []
    for number, place in enumerate(places):
        earliest, latest = chosen[-1] + 1 if chosen else 0, len(long_enough) - (count - number)
        chosen.append(min(max(int(place), earliest), latest))
    return [long_enough[index] for index in chosen]
