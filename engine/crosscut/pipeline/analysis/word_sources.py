"""Decides what was said: people's transcript in the spoken language, and recognition for what it leaves out."""

from collections.abc import Mapping, Sequence
from itertools import groupby

from crosscut.domain.analysis import Passage, Written
from crosscut.domain.intervals import Interval
from crosscut.domain.spans import clock
from crosscut.domain.transcripts import Cue
from crosscut.speech.intervals import between, merged, total, within
from crosscut.speech.language import is_translation
from crosscut.speech.timing import timed_words

_SLACK = 1.0  # cues are often this far off
_LONG_STRETCH = 5.0  # seconds of speech between two cues, past which the transcript has left something out


def choose(written: Sequence[Written], spoken: Mapping[str, float]) -> tuple[int | None, Written | None]:
    """The position of the best transcript of what is said, and the best translation."""
    translated = [is_translation(one.language, spoken) for one in written]
    likeliest = max(spoken, key=spoken.__getitem__, default=None)
    originals = [position for position, is_one in enumerate(translated) if not is_one]
    translations = [one for one, is_one in zip(written, translated, strict=True) if is_one]
    return (
        min(originals, key=lambda position: written[position].language not in (likeliest, None), default=None),
        min(translations, key=lambda one: one.language != "en", default=None),
    )


def speech_without_cues(speech: Sequence[Interval], cues: Sequence[Cue], duration: float) -> list[Interval]:
    """The speech to recognise."""
    covered = merged((cue.start, cue.end) for cue in cues if cue.start < duration)
    if not covered:
        return list(speech)
    left: list[Interval] = []
    for start, end in between(covered, 0, duration):
        if total(within(speech, start + _SLACK, end - _SLACK)) >= _LONG_STRETCH:
            # A little speech beside a cue is that cue's own first or last word, and must not appear twice.
            left += ((a, b) for a, b in within(speech, start, end) if b - a > _SLACK or (start < a and b < end))
    return left


def passages(sources: Mapping[str, Sequence[Cue]], speech: Sequence[Interval], duration: float) -> tuple[Passage, ...]:
    """Whole cues in order of time, so that two speakers at once are not shuffled together."""
    cues = sorted(((cue, origin) for origin, cues in sources.items() for cue in cues), key=lambda c: c[0].start)
    words = (
        (origin, word)
        for cue, origin in cues
        for word in timed_words(cue, speech)
        if (word.start + word.end) / 2 < duration
    )
    return tuple(Passage(origin, tuple(word for _, word in run)) for origin, run in groupby(words, lambda w: w[0]))


def overrun(cues: Sequence[Cue], duration: float) -> list[str]:
    late = [cue for cue in cues if cue.text and cue.start > duration + _SLACK]
    if not late:
        return []
    return [f"the transcript runs to {clock(late[-1].end)}, past the video's end; the later cues are left out"]
