"""Finds the speech that a transcript leaves out, and joins the words recognised there to its cues."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import replace

from rapidfuzz.distance import Levenshtein

from crosscut.domain.intervals import Interval
from crosscut.domain.transcripts import Cue, Word
from crosscut.speech.intervals import between, intersection, merged, total, within
from crosscut.text.tokens import folded

_SLACK = 1.0  # seconds by which cues often miss their speech
_LOOSE_SLACK = 4.0  # the same for live captions
_MIN_SPEECH = 0.8  # seconds of speech, clear of any cue, that show that something is left out
_PARTIAL = 0.7  # A transcript that covers less of the speech than this leaves things out at every gap.
_MIN_WORD = 0.25
# Seconds of a cue's own speech that are recognised with a gap. They show where the cue's words begin or end.
_CONTEXT = 2.5
_EDGE_CHARACTERS = 24  # how much of a cue's text is compared at its edge
_CHARACTERS_PER_SECOND = 2.0  # how many matching characters make up for a boundary that lies a second off the cue's


def coverage(speech: Sequence[Interval], cues: Sequence[Cue]) -> float:
    """Return the share of the speech that falls within cues that have words."""
    covered = merged(((cue.start, cue.end) for cue in cues if cue.text), _SLACK)
    return total(intersection(speech, covered)) / total(speech) if speech else 0.0


def find_gaps(speech: Sequence[Interval], cues: Sequence[Cue], duration: float, is_loose: bool) -> list[Interval]:
    """Return the times between cues in which something is said that no cue has."""
    covered = merged((cue.start, cue.end) for cue in cues if cue.start < duration)
    is_partial = total(intersection(speech, merged(covered, _SLACK))) < _PARTIAL * total(speech)
    slack = _LOOSE_SLACK if is_loose else _SLACK
    gaps = []
    for start, end in between(covered, 0, duration):
        heard = within(speech, start, end)
        clear_of_cues = within(heard, start + slack if start else 0, end - slack if end < duration else end)
        separate = [(a, b) for a, b in heard if start < a and b < end and not is_loose]
        if max(total(clear_of_cues), total(separate)) >= _MIN_SPEECH or (is_partial and total(heard) >= _MIN_WORD):
            gaps.append((start, end))
    return gaps


def speech_around(speech: Sequence[Interval], gaps: Sequence[Interval]) -> list[Interval]:
    """Return the speech to recognise: that of the gaps, and a little of the cues beside them."""
    return intersection(speech, merged((start - _CONTEXT, end + _CONTEXT) for start, end in gaps))


def fill_gaps(cues: Sequence[Cue], gaps: Sequence[Interval], recognised: Sequence[Cue]) -> tuple[list[Cue], list[Cue]]:
    """Return the transcript's cues, and one cue of recognised words for each gap. No word is in both.

    A cue's times are too rough to say which words are its own, so its text decides. A cue that turns out to
    overlap the words of a gap is shortened.
    """
    cues = sorted(cues, key=lambda cue: cue.start)
    starts = [cue.start for cue in cues]
    words = [word for phrase in recognised for word in phrase.words]
    middles = [(word.start + word.end) / 2 for word in words]
    filled, taken = [], 0
    for start, end in gaps:
        following = bisect_left(starts, end)
        earliest, latest = max(bisect_left(middles, start - _CONTEXT), taken), bisect_right(middles, end + _CONTEXT)
        near = words[earliest:latest]
        before, after = cues[max(following - 3, 0) : following], cues[following : following + 3]
        first = _count_owned(_letters(before), near, start) if before else 0
        last = len(near) - (_count_owned(_letters(after)[::-1], _mirrored(near), -end) if after else 0)
        if not (said := near[first:last]):
            continue
        filled.append(Cue(said[0].start, said[-1].end, "".join(word.text for word in said).strip(), tuple(said)))
        taken = earliest + last
        if before and before[-1].start < said[0].start < before[-1].end:
            cues[following - 1] = replace(before[-1], end=said[0].start)
        if after and after[0].start < said[-1].end < after[0].end:
            cues[following] = replace(after[0], start=said[-1].end)
    return cues, filled


def _count_owned(written: str, words: Sequence[Word], edge: float) -> int:
    """Return how many of the first `words` belong to the cues that end at `edge` with the letters `written`."""
    best, best_score, heard = 0, -float("inf"), ""
    for count in range(len(words) + 1):
        pause_start = words[count - 1].end if count else -float("inf")
        pause_end = words[count].start if count < len(words) else float("inf")
        distance = max(pause_start - edge, edge - pause_end, 0)
        if pause_start > edge + _LOOSE_SLACK:
            break
        heard += _letters(words[count - 1 : count])
        length = min(len(written), len(heard), _EDGE_CHARACTERS)
        agreement = length - 2 * Levenshtein.distance(written[len(written) - length :], heard[len(heard) - length :])
        if (score := max(agreement, 0) - _CHARACTERS_PER_SECOND * distance) > best_score:
            best, best_score = count, score
    return best


def _letters(parts: Sequence[Cue | Word]) -> str:
    return "".join(filter(str.isalnum, folded("".join(part.text for part in parts))))


def _mirrored(words: Sequence[Word]) -> list[Word]:
    """Reverse both time and text, so that the start of a cue can be treated as an end."""
    return [Word(-word.end, -word.start, _letters([word])[::-1]) for word in reversed(words)]
