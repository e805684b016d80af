"""Finds where speech changes its language. Told the wrong language, Whisper would translate it or skip it."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from math import log
from statistics import fmean

from crosscut.domain.intervals import Interval
from crosscut.speech.audio import Audio
from crosscut.speech.intervals import merged, total
from crosscut.speech.language import probability_of
from crosscut.speech.loudness import Samples, levelled
from crosscut.speech.whisper import Whisper
from crosscut.speech.windows import split_evenly, windows

_UTTERANCE_SECONDS = 2.5  # an utterance of this length ends at any pause
_MAX_UTTERANCE_SECONDS = 6.0
_MIN_GUESS_SECONDS = 1.0  # the language of a shorter utterance cannot be told
_PAUSE = 0.5  # seconds; it ends an utterance of any length
_PADDING = 0.1  # seconds

_SUSPECT = 0.2  # an utterance may be in another language if the main one is less likely than this
_MIN_OTHER_SECONDS = 1.5  # less speech than this is no evidence of another language
_LIKELY = 0.6
_CERTAIN = 0.97
_MIN_PROBABILITY = 0.01
_CHANGE_COST = 2.5  # in nats for a second of speech; it falls to half at a long pause


@dataclass(frozen=True, slots=True)
class _Utterance:
    """A few seconds of speech, with a guess at the probability of each language. The guess may be empty."""

    speech: list[Interval]
    guess: Mapping[str, float]


def speech_by_language(
    whisper: Whisper, audio: Audio, speech: Sequence[Interval], main: str, on_progress: Callable[[float], None]
) -> dict[str, list[Interval]]:
    """Divide the speech among the languages that it is in. `main` is that of the recording as a whole."""
    utterances = []
    for group in _utterances(speech):
        guess: dict[str, float] = {}
        if total(group) >= _MIN_GUESS_SECONDS:
            samples = audio.read(max(0.0, group[0][0] - _PADDING), group[-1][1] + _PADDING)
            guess = whisper.guess_languages(levelled(samples))
        utterances.append(_Utterance(group, {code: chance for code, chance in guess.items() if chance > 0.001}))
        on_progress(0.0)  # nothing is recognised yet, but the work can be cancelled here
    others = [
        language
        for language, suspected in _suspects(utterances, main).items()
        if total(suspected) >= _MIN_OTHER_SECONDS
        and _is_spoken(whisper, next(windows(suspected, audio.seconds)).samples(audio), language, main)
    ]
    stretches: dict[str, list[Interval]] = {main: []}
    for utterance, language in zip(utterances, _likeliest_path(utterances, [main, *others]), strict=True):
        stretches.setdefault(language, []).extend(utterance.speech)
    return {language: merged(intervals) for language, intervals in stretches.items()}


def _utterances(speech: Sequence[Interval]) -> list[list[Interval]]:
    groups: list[list[Interval]] = []
    for start, end in (part for span in speech for part in split_evenly(*span, _MAX_UTTERANCE_SECONDS)):
        if groups and start - groups[-1][-1][1] < _PAUSE and total(groups[-1]) < _UTTERANCE_SECONDS:
            groups[-1].append((start, end))
        else:
            groups.append([(start, end)])
    return groups


def _suspects(utterances: Sequence[_Utterance], main: str) -> dict[str, list[Interval]]:
    """Return, for each language, the speech that seems to be in it and not in the main one."""
    suspects: dict[str, list[Interval]] = defaultdict(list)
    for utterance in utterances:
        if (guess := utterance.guess) and probability_of(main, guess) < _SUSPECT:
            suspects[max(guess, key=guess.__getitem__)] += utterance.speech
    return suspects


def _is_spoken(whisper: Whisper, samples: Samples, language: str, main: str) -> bool:
    """Confirm a guess. An accent can mislead the detector, but then the words still fit the main language better."""
    probability = probability_of(language, whisper.languages(samples))
    if probability < _LIKELY or probability >= _CERTAIN:
        return probability >= _CERTAIN

    def confidence(code: str) -> float:
        return fmean([word.probability for word in whisper.transcribe(samples, code, 1).words] or [0])

    return confidence(language) > confidence(main)


def _likeliest_path(utterances: Sequence[_Utterance], languages: Sequence[str]) -> list[str]:
    """Give each utterance a language, by the Viterbi algorithm, so that one doubtful guess makes no change."""
    if not utterances:
        return []
    costs = {language: _misfit(utterances[0], language) for language in languages}
    steps: list[dict[str, str]] = []  # for each later utterance and language, the best language before it
    for before, utterance in pairwise(utterances):
        pause = utterance.speech[0][0] - before.speech[-1][1]
        best = min(costs, key=costs.__getitem__)
        changed = costs[best] + _CHANGE_COST * (1 - min(pause, 2 * _PAUSE) / (4 * _PAUSE))
        steps.append({language: best if changed < cost else language for language, cost in costs.items()})
        costs = {language: min(cost, changed) + _misfit(utterance, language) for language, cost in costs.items()}
    path = [min(costs, key=costs.__getitem__)]
    for step in reversed(steps):
        path.append(step[path[-1]])
    return path[::-1]


def _misfit(utterance: _Utterance, language: str) -> float:
    return -log(max(probability_of(language, utterance.guess), _MIN_PROBABILITY)) * total(utterance.speech)
