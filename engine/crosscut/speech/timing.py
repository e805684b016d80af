"""Estimates the time of each word of a subtitle cue, using the intervals in which speech was detected."""

import re
from collections.abc import Sequence

from crosscut.domain.intervals import Interval
from crosscut.domain.transcripts import Cue, Word
from crosscut.speech.intervals import total, touching, within

# Seconds. If a cue overlaps neighbouring speech by no more than this, it is mistimed and that speech is not its own.
_MIN_OVERLAP = 0.35
# A cue up to this long is never split at a pause, since the times of its words are only estimates.
_MAX_UNSPLIT_SECONDS = 12.0
# If the text would have to be spoken faster than this to fit the detected speech, the detector missed some.
_MAX_CHARACTERS_PER_SECOND = 40
# With no speech to go by, a long cue's words are not spread more thinly than this. It was left on screen.
_MIN_CHARACTERS_PER_SECOND = 4
# Seconds taken off each cue's end. In speech with no pauses, this makes the gaps between cues the widest, so that
# segments are cut there.
_CUE_GAP = 0.004
_TOKEN = re.compile(r"\s*\S{1,40}")  # the length is limited for scripts that have no spaces


def timed_words(cue: Cue, speech: Sequence[Interval]) -> list[Word]:
    """Return the cue's words with times.

    A cue that has word times keeps them. Otherwise the speech within the cue is shared among the words in proportion
    to their lengths.
    """
    if cue.words:
        first, *rest = cue.words
        return [Word(first.start, first.end, _with_leading_space(first.text)), *rest]
    tokens = _TOKEN.findall(_with_leading_space(cue.text))
    if not tokens:
        return []
    spoken = _spoken_intervals(cue, speech)
    seconds_per_character = total(spoken) / sum(map(len, tokens))
    words = []
    index = 0  # of the current interval in `spoken`
    elapsed = 0.0  # seconds from the start of that interval
    for token in tokens:
        length = len(token) * seconds_per_character
        # A word belongs to the interval in which its middle falls.
        while index < len(spoken) - 1 and elapsed + length / 2 > total([spoken[index]]):
            elapsed -= total([spoken[index]])
            index += 1
        start, end = spoken[index]
        word_start = min(max(start + elapsed, start), end)
        word_end = min(max(start + (elapsed + length), start), end)
        words.append(Word(round(word_start, 3), round(word_end, 3), token))
        elapsed += length
    return words


def _with_leading_space(text: str) -> str:
    return " " + text.lstrip()


def _spoken_intervals(cue: Cue, speech: Sequence[Interval]) -> list[Interval]:
    """Return the intervals over which to spread the cue's words."""
    start, end = cue.start, max(cue.start, cue.end - _CUE_GAP)
    detected = [
        part
        for part, whole in zip(within(speech, start, end), touching(speech, start, end), strict=False)
        if part == whole or total([part]) > _MIN_OVERLAP
    ]
    if total(detected) * _MAX_CHARACTERS_PER_SECOND < len(cue.text):
        return [(start, min(end, start + max(_MAX_UNSPLIT_SECONDS, len(cue.text) / _MIN_CHARACTERS_PER_SECOND)))]
    return detected if end - start > _MAX_UNSPLIT_SECONDS else [(detected[0][0], detected[-1][1])]
