"""Chooses, among a file's tracks or a track's channels, those that together hold the programme's speech once."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import permutations
from typing import Literal

import numpy as np

from crosscut.domain.intervals import Interval
from crosscut.pipeline.analysis.spectrum import STEP, Spectrum
from crosscut.speech.intervals import intersection, merged, total, without

Exclusion = Literal[
    "no speech", "the same speech again", "another language", "other speech at the same time", "probably a commentary"
]

_AS_MUCH_SPEECH = 0.5  # the preferred sound is kept if it has this share of the fullest one's speech
MIN_SPEECH = 1.0  # seconds that a further track or channel must add
_MAX_CROSSTALK = 0.4  # speakers who take turns overlap for less than this share of their speech
_MAX_LACKING = 0.1  # the share of the programme's speech that the detector may miss in a copy of it

_STRETCH = 10  # rows of a spectrum that are compared at a time
_MAX_STRETCHES = 100
_MAX_DELAY = 5  # rows by which a copy may run early or late
_SAME_SOUND = 0.35  # the correlation of one voice, even across a hall, is well above this
_MAX_UNLIKE_SHARE = 0.25  # two language versions share their interviews, and may differ only in the narration
_NEARER = 3.0  # a voice has its own microphone where it is this many times louder than on the others
_AUDIBLE = 0.2  # the share of the usual level of speech, below which a difference may be only in the background
_SMOOTHED_ROWS = 5


@dataclass(frozen=True, eq=False)
class Candidate:
    """A track or a channel. `language` is the one that it is tagged with.

    `width` is given for a track that is meant to be played by itself: 1 for mono sound, or else its channels.
    """

    number: int
    speech: Sequence[Interval]
    spectrum: Spectrum
    language: str | None = None
    is_dub: bool = False
    quiet: Sequence[Interval] = ()  # the speech that was found only by levelling
    width: int | None = None

    @cached_property
    def speaking(self) -> np.ndarray:
        """For each row of the spectrum, whether it holds speech."""
        rows = np.zeros(len(self.spectrum), bool)
        for start, end in self.speech:
            rows[round(start / STEP) : round(end / STEP)] = True
        return rows


@dataclass(frozen=True, slots=True)
class Choice:
    """The candidates to hear, and why each of the others is not heard.

    The members of one group are microphones that pick up each other's speakers, so they are mixed. Different groups
    share no sound, and are recognised one by one.
    """

    groups: list[list[Candidate]]
    excluded: dict[Candidate, Exclusion]

    @property
    def heard(self) -> list[Candidate]:
        return [candidate for group in self.groups for candidate in group]


def speech_of(candidates: Sequence[Candidate]) -> list[Interval]:
    return merged(span for candidate in candidates for span in candidate.speech)


def choose(candidates: Sequence[Candidate]) -> Choice:
    """`candidates` are in order of preference."""
    delay = cache(_delay)  # every lead compares the same pairs
    first, *others = [candidate for candidate in candidates if candidate.speech] or candidates[:1]

    def may_lead(one: Candidate) -> bool:
        """What seems a commentary is the programme if it has most of the speech, as a screencast's microphone does."""
        has_most = _AS_MUCH_SPEECH * total(without(one.speech, first.speech)) > total(first.speech)
        return has_most or not _is_commentary(one, first, delay(first, one) is not None)

    leads = [first, *filter(may_lead, others)]
    choices = [_gather(lead, candidates, delay) for lead in leads]
    seconds = [total(speech_of(choice.heard)) for choice in choices]
    return next(choice for choice, one in zip(choices, seconds, strict=True) if one >= _AS_MUCH_SPEECH * max(seconds))


def _gather(
    lead: Candidate, candidates: Sequence[Candidate], delay: Callable[[Candidate, Candidate], int | None]
) -> Choice:
    """Start from `lead`, and add each candidate that has speakers of its own."""
    choice = Choice([[lead]], {})
    for candidate in candidates:
        if candidate is lead:
            continue
        delays = {other: rows for other in choice.heard if (rows := delay(other, candidate)) is not None}
        related = [group for group in choice.groups if delays.keys() & set(group)]
        joined = [other for group in related for other in group]
        # Mixed with a copy that runs late, everything would be heard twice.
        is_in_step = all(abs(rows) <= 1 for rows in delays.values())
        if total(candidate.speech) < MIN_SPEECH:
            choice.excluded[candidate] = "no speech"
        elif any(_are_other_languages(candidate, other) for other in choice.heard):
            choice.excluded[candidate] = "another language"
        elif _is_commentary(candidate, lead, shares_sound=lead in delays):
            choice.excluded[candidate] = "probably a commentary"
        elif related and is_in_step and _has_own_speaker(candidate, joined):
            choice.groups[:] = [[*joined, candidate], *(group for group in choice.groups if group not in related)]
        elif _take_turns(candidate.speech, speech_of(choice.heard)):
            choice.groups.append([candidate])
        else:
            choice.excluded[candidate] = "the same speech again" if related else "other speech at the same time"
    return choice


def _are_other_languages(one: Candidate, other: Candidate) -> bool:
    return one.is_dub != other.is_dub or len({one.language, other.language} - {None}) > 1


def _is_commentary(candidate: Candidate, programme: Candidate, shares_sound: bool) -> bool:
    """Whether a track that speaks in another's pauses was made apart from it, and not in the same conversation.

    A commentary or a description is either the whole programme with a voice added, or a voice alone beside a wider mix.
    Two microphones are alike in width, and each has a speaker who is fainter on the other, or absent.
    """
    if candidate.width is None or programme.width is None:
        return False
    if not shares_sound:
        return candidate.width < programme.width and _take_turns(candidate.speech, programme.speech)
    added, lacking = (total(without(a.speech, b.speech)) for a, b in permutations((candidate, programme)))
    has_programme = lacking < _MAX_LACKING * total(programme.speech) and not _has_own_speaker(programme, [candidate])
    return added >= MIN_SPEECH and has_programme and _has_own_speaker(candidate, [programme])


def _take_turns(speech: Sequence[Interval], other: Sequence[Interval]) -> bool:
    """A translation or a commentary runs alongside the speech, while people in a conversation wait for each other."""
    return total(intersection(speech, other)) < _MAX_CROSSTALK * min(total(speech), total(other))


def _delay(one: Candidate, other: Candidate) -> int | None:
    """Return by how many rows `other` lags, if the two hold the same voice while both have speech. Else None.

    It compares how the spectra rise and fall, which differs little between microphones, rooms and codecs.
    """
    rows = min(len(one.spectrum), len(other.spectrum))
    both = np.flatnonzero(one.speaking[:rows] & other.speaking[:rows])
    both = both[(both > _MAX_DELAY) & (both < rows - _MAX_DELAY - 1)]
    if not (count := len(both) // _STRETCH):
        return None
    stretches = both[: count * _STRETCH].reshape(count, _STRETCH)[:: 1 + count // _MAX_STRETCHES]

    def changes(spectrum: Spectrum, delay: int) -> np.ndarray:
        steps = np.sqrt(spectrum[stretches + delay + 1]) - np.sqrt(spectrum[stretches + delay - 1])
        steps = steps.reshape(len(stretches), -1)
        return np.asarray(steps / (np.linalg.norm(steps, axis=1, keepdims=True) + 1e-12))

    ours = changes(one.spectrum, 0)
    correlations = {
        delay: float(np.quantile((ours * changes(other.spectrum, delay)).sum(axis=1), _MAX_UNLIKE_SHARE))
        for delay in range(-_MAX_DELAY, _MAX_DELAY + 1)
    }
    best = max(correlations, key=correlations.__getitem__)
    return best if correlations[best] >= _SAME_SOUND else None


def _has_own_speaker(candidate: Candidate, others: Sequence[Candidate]) -> bool:
    """Whether some speech is much louder on the candidate than on the others, once their gains are made alike."""
    ours = _relative_level(candidate)
    theirs = np.zeros(len(ours))
    for other in others:
        level = _relative_level(other)[: len(ours)]
        theirs[: len(level)] = np.maximum(theirs[: len(level)], level)
    own = candidate.speaking & (ours > _AUDIBLE) & (ours > _NEARER * theirs)
    return bool(own.sum() * STEP >= MIN_SPEECH)


def _relative_level(candidate: Candidate) -> np.ndarray:
    """Return the amplitude around each row, where 1 is that of the candidate's louder speech."""
    level = np.sqrt(np.convolve((candidate.spectrum**2).sum(axis=1), np.ones(_SMOOTHED_ROWS), "same"))
    return np.asarray(level / np.quantile(level[candidate.speaking], 0.9))
