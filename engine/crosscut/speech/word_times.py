"""Makes Whisper's word times good enough to cut on, by fitting them to the pauses that the voice detector found.

Whisper's attention leaves no gaps between words. It stretches some word over each pause, and it runs a little early.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from crosscut.domain.intervals import Interval
from crosscut.speech.audio import Audio
from crosscut.speech.intervals import merged, touching
from crosscut.speech.loudness import FRAME_SECONDS, Samples, decibels
from crosscut.speech.whisper import HeardWord

_LEAD = 0.06  # seconds by which Whisper's attention is early
_UNPUNCTUATED_COST = 0.3  # seconds; a pause goes to a punctuation mark that is up to this much further away
_MAX_STRETCH = 0.6  # seconds by which a word is lengthened to meet a pause
_FAR_FROM_SPEECH = 0.3  # seconds
_MIN_WORD = 0.04  # seconds

_MAX_EDGE = 0.4  # seconds by which the detector can miss the start or the end of speech
_EDGE_CONTEXT = 1.0  # seconds on each side of an edge, in which the levels of speech and background are measured
_ABOVE_BACKGROUND = 10  # decibels
_BELOW_SPEECH = 25  # decibels
_SILENT_FRAMES = 7  # a silence inside a word, such as that before the "s" of "caps", is shorter than this
_MIN_PAUSE = 0.1  # seconds that are always left between two intervals


def with_soft_edges(audio: Audio, speech: Sequence[Interval], ignored: float = 0.0) -> list[Interval]:
    """Extend each interval over the soft sounds that the detector misses, such as a first "a" or a last "s".

    Sounds that last no more than `ignored` seconds are left out.
    """
    extended: list[Interval] = []
    for position, (start, end) in enumerate(speech):
        earliest = extended[-1][1] + _MIN_PAUSE if extended else 0.0
        latest = speech[position + 1][0] - _MIN_PAUSE if position + 1 < len(speech) else audio.seconds
        inside = min(_EDGE_CONTEXT, end - start)
        before = audio.read(max(0.0, start - _EDGE_CONTEXT), start)[::-1]
        lead = _sound_beyond(audio.read(start, start + inside), before)
        tail = _sound_beyond(audio.read(end - inside, end), audio.read(end, end + _EDGE_CONTEXT))
        if ignored < lead <= start - earliest:
            start -= lead
        if ignored < tail <= latest - end:
            end += tail
        extended.append((start, end))
    return extended


def _sound_beyond(speech: Samples, beyond: Samples) -> float:
    """Return for how long `beyond`, which leads away from `speech`, is audible. It is 0 unless a silence follows."""
    if len(speech) < 2 or len(beyond) < 2:
        return 0.0
    audible = np.zeros(len(decibels(beyond)), bool)
    # The difference between neighbouring samples stresses high frequencies, where "s" and "f" stand out from music.
    for inner, outer in ((speech, beyond), (np.diff(speech), np.diff(beyond, append=beyond[-1]))):
        levels = decibels(outer)
        audible |= levels > max(np.quantile(levels, 0.2) + _ABOVE_BACKGROUND, decibels(inner).max() - _BELOW_SPEECH)
    for frame in range(min(round(_MAX_EDGE / FRAME_SECONDS), len(audible)) + 1):
        if not audible[frame : frame + _SILENT_FRAMES].any():
            return frame * FRAME_SECONDS
    return 0.0


def fitted(words: Sequence[HeardWord], speech: Sequence[Interval], masked: Sequence[Interval] = ()) -> list[HeardWord]:
    """Return the words with times that are in order, and that start and end where the speech does.

    In the `masked` intervals music may have hidden speech from the detector, so there Whisper's times are believed.
    """
    words = [_unstretched(word, is_last=word is words[-1]) for word in words]
    hidden = [
        (word.start, word.end)
        for word in words
        if touching(masked, word.start, word.end)
        and not touching(speech, _anchor(word) - _FAR_FROM_SPEECH, _anchor(word) + _FAR_FROM_SPEECH)
    ]
    if not (speech := merged([*speech, *merged(hidden, _FAR_FROM_SPEECH)])):
        return words
    breaks = [0]
    for (_, pause_start), (pause_end, _) in pairwise(speech):
        breaks.append(_word_after(words, pause_start, pause_end, breaks[-1]))
    groups = (words[first:last] for first, last in pairwise([*breaks, len(words)]))
    return [word for group, span in zip(groups, speech, strict=True) if group for word in _inside(group, *span)]


def _usual_seconds(word: HeardWord) -> float:
    """Estimate how long a word takes to say. A digit, or a character of an Asian script, stands for several sounds."""
    sounds = sum(5 if c.isdigit() else 3 if ord(c) >= 0x3000 else 1 for c in word.text if c.isalnum())
    return 0.15 + 0.06 * sounds


def _is_punctuated(word: HeardWord) -> bool:
    return not word.text[-1].isalnum()


def _unstretched(word: HeardWord, is_last: bool) -> HeardWord:
    """Take from a word the pause that it was stretched over: the one after it if it ends a clause, else that before."""
    start, end, usual = word.start + _LEAD, word.end + _LEAD, _usual_seconds(word)
    if end - start > 2 * usual:
        start, end = (start, start + 1.5 * usual) if is_last or _is_punctuated(word) else (end - usual, end)
    return replace(word, start=start, end=end)


def _anchor(word: HeardWord) -> float:
    """Return the moment that lies most surely inside the word. Its end is more reliable than its start."""
    return word.end - min(word.end - word.start, _usual_seconds(word)) / 3


def _word_after(words: Sequence[HeardWord], pause_start: float, pause_end: float, first: int) -> int:
    """Return the position, from `first` on, of the word that most likely follows the pause."""

    def cost(position: int) -> float:
        late = sum(max(0.0, _anchor(word) - pause_start) for word in words[:position])
        early = sum(max(0.0, pause_end - _anchor(word)) for word in words[position:])
        is_break = position in (0, len(words)) or _is_punctuated(words[position - 1])
        return late + early + (0.0 if is_break else _UNPUNCTUATED_COST)

    return min(range(first, len(words) + 1), key=cost)


def _inside(words: Sequence[HeardWord], start: float, end: float) -> list[HeardWord]:
    """Fit words into the interval of speech that they were said in, from its start to its end."""
    shortest = min(_MIN_WORD, (end - start) / len(words))
    placed: list[HeardWord] = []
    for position, word in enumerate(words):
        latest_end = end - shortest * (len(words) - 1 - position)
        word_start = min(max(word.start, placed[-1].end if placed else start), latest_end - shortest)
        word_end = min(max(word.end, word_start + shortest), latest_end)
        placed.append(replace(word, start=word_start, end=word_end))
    if math.isclose(placed[0].start, start, abs_tol=_MAX_STRETCH):
        placed[0] = replace(placed[0], start=start)
    if math.isclose(placed[-1].end, end, abs_tol=_MAX_STRETCH):
        placed[-1] = replace(placed[-1], end=end)
    return placed
