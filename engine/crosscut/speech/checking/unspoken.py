"""Finds the cues that are not of the speech: chapter titles and notes that lie over it, and credits."""

from collections.abc import Callable, Sequence

import numpy as np
from rapidfuzz import fuzz

from crosscut.domain.intervals import Interval
from crosscut.domain.transcripts import Cue
from crosscut.speech.audio import Audio
from crosscut.speech.checking.credits import is_credit
from crosscut.speech.intervals import intersection, merged, total, touching, within, without
from crosscut.speech.loudness import decibels
from crosscut.text.tokens import folded

# Text is measured in bytes of UTF-8, so that a Chinese or Japanese character counts as three letters.
_MIN_BYTES_PER_SECOND = 4  # of speech; people say about 15, and condensed subtitles keep half of them
_MIN_HIDDEN_SPEECH = 4.0  # seconds; a shorter cue may hold one drawn-out word
_MANY_MORE_WORDS = 2  # A thin cue gives way to recognised words that are this many times as long as its own.
_HEARD = 60  # out of 100: how like a credit the recognised words must be, to show that somebody says it

_REACH = 1.0  # seconds by which a cue may miss its speech
_LOOSE_REACH = 8.0  # the same for live captions
_MIN_SPEECH = 0.2  # seconds
_INAUDIBLE = 50  # decibels below the speech's peaks, at which not even a whisper is left
_BACKGROUND = 25  # decibels below them, at which a steady sound is only hiss or hum
_STEADY = 6  # decibels by which such a sound rises above its usual level; a voice rises by far more
_MEASURED_INTERVALS = 40
_MAX_MEASURED_SECONDS = 60


def thin_cues(cues: Sequence[Cue], speech: Sequence[Interval]) -> list[Cue]:
    """Return the cues that have far too few words for the speech that only they cover."""

    def is_thin(cue: Cue, others: Sequence[Interval]) -> bool:
        seconds = total(without(within(speech, cue.start, cue.end), others))
        return seconds >= _MIN_HIDDEN_SPEECH and 0 < _length(cue.text) < _MIN_BYTES_PER_SECOND * seconds

    suspects = {cue for cue in cues if is_thin(cue, ())}
    # One speaker's short line may stay on screen during another's.
    covered = _spans([cue for cue in cues if cue.text and cue not in suspects])
    return [cue for cue in cues if cue in suspects and is_thin(cue, covered)]


def is_mostly_thin(cues: Sequence[Cue], speech: Sequence[Interval]) -> bool:
    """Whether most of the speech within the cues lies under thin ones, as in a list of chapters."""
    covered = intersection(speech, _spans([cue for cue in cues if cue.text]))
    return total(intersection(speech, _spans(thin_cues(cues, speech)))) > total(covered) / 2


def credit_cues(cues: Sequence[Cue]) -> list[Cue]:
    return [cue for cue in cues if is_credit(cue.text)]


def outspoken(doubtful: Sequence[Cue], recognised: Sequence[Cue]) -> list[Cue]:
    """Return those of the thin cues and the credits that the recognised words rule out.

    A credit is ruled out unless it is heard. A thin cue may be of slow speech or song, so it takes many more words.
    """
    words = sorted((word for phrase in recognised for word in phrase.words), key=lambda word: word.start)
    starts = np.array([word.start for word in words])

    def heard_in(cue: Cue, reach: float) -> str:
        first, last = np.searchsorted(starts, [cue.start - reach, cue.end + reach])
        return "".join(word.text for word in words[first:last])

    def is_ruled_out(cue: Cue) -> bool:
        heard = heard_in(cue, _REACH)
        is_heard = 2 * len(heard) >= len(cue.text) and fuzz.partial_ratio(folded(cue.text), folded(heard)) >= _HEARD
        if is_credit(cue.text) and not is_heard:
            return True
        return _length(heard_in(cue, 0)) >= _MANY_MORE_WORDS * _length(cue.text)

    return [cue for cue in doubtful if is_ruled_out(cue)]


def silent_cues(
    cues: Sequence[Cue], speech: Sequence[Interval], is_loose: bool, sound: Callable[[], Audio]
) -> list[Cue]:
    """Return the cues in which there is clearly no voice. `sound` is called only if there may be any.

    The detector misses song, whispers and speech under music, so the sound itself must be silent too.
    """
    worded = [cue for cue in cues if cue.text]
    # Speech beside a cue may be its own, unless another cue has it. The times of live captions do not show that.
    unclaimed, reach = (speech, _LOOSE_REACH) if is_loose else (without(speech, _spans(worded)), _REACH)
    suspects = [
        cue
        for cue in worded
        if not touching(speech, cue.start, cue.end)
        and total(within(unclaimed, cue.start - reach, cue.end + reach)) < _MIN_SPEECH
    ]
    if not suspects:
        return []
    audio = sound()
    measured = speech[:: 1 + len(speech) // _MEASURED_INTERVALS]
    peaks = [decibels(audio.read(start, min(end, start + _MAX_MEASURED_SECONDS))).max() for start, end in measured]
    return [cue for cue in suspects if _is_silent(audio, cue, float(np.median(peaks)))]


def _is_silent(audio: Audio, cue: Cue, speech_peak: float) -> bool:
    """Nothing is known of a cue that begins after the end of the sound."""
    if cue.start >= audio.seconds or cue.end - cue.start > _MAX_MEASURED_SECONDS:
        return False
    levels = decibels(audio.read(cue.start, cue.end))
    if not len(levels):
        return False
    peak = float(levels.max())
    is_steady = peak - float(np.median(levels)) <= _STEADY
    return speech_peak - peak >= (_BACKGROUND if is_steady else _INAUDIBLE)


def _length(text: str) -> int:
    return len(text.encode())


def _spans(cues: Sequence[Cue]) -> list[Interval]:
    return merged((cue.start, cue.end) for cue in cues)
