"""Works out the offset and the change of frame rate that bring a transcript's times to those of the sound."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import permutations

import numpy as np
from numpy.typing import NDArray

from crosscut.domain.intervals import Interval
from crosscut.domain.transcript_choice import Retiming
from crosscut.domain.transcripts import Cue, Word
from crosscut.speech.checking.matching import Match, weighted_median
from crosscut.speech.intervals import merged

# All are floats, as they are when read from a stored verdict. A stage's key tells 25 from 25.0.
_FRAME_RATES = (24_000 / 1001, 24.0, 25.0, 30_000 / 1001, 30.0)
_HOUR = 3600
_MAX_LAG = 5.0  # seconds by which a match may be off and still fit, since the lag of live captions varies
MIN_MOVE = 0.8  # seconds; subtitlers set cues this far off on purpose
LEAD = 0.2  # seconds by which a subtitle usually comes before its first word
_NEGLIGIBLE = 0.2  # an offset that is no more than the error of measuring it
_CUE_SLACK = 0.3  # seconds outside a cue at which a word still counts as inside it
_ONSET_REACH = 0.6  # seconds from a cue's start within which the end of a pause is taken for the same moment
_MIN_PAUSE = 0.25
_MIN_ONSETS = 3


def _stretches() -> dict[float, tuple[float, float]]:
    """Each ratio of two frame rates, with the most usual pair that gives it."""
    found: dict[float, tuple[float, float]] = {}
    for made_for, played_at in permutations(_FRAME_RATES, 2):
        found.setdefault(round(made_for / played_at, 6), (round(made_for, 3), round(played_at, 3)))
    return found


_STRETCHES = _stretches()


def retimed(cues: Sequence[Cue], retiming: Retiming) -> tuple[Cue, ...]:
    """Return the cues at their new times, without those that then lie mostly before the video's start."""
    if retiming == Retiming():
        return tuple(cues)

    def times(part: Cue | Word) -> Interval:
        return round(max(retiming(part.start), 0.0), 3), round(max(retiming(part.end), 0.0), 3)

    return tuple(
        Cue(*times(cue), cue.text, tuple(Word(*times(word), word.text) for word in cue.words))
        for cue in cues
        if retiming((cue.start + cue.end) / 2) >= 0
    )


def clock_origin(cues: Sequence[Cue], duration: float, timecode: float | None) -> Retiming:
    """Return the move for a transcript that counts from the source `timecode` or from a whole hour, such as 10:00:00.

    It needs no sound: the move is made only if it brings more of the cues inside the video.
    """
    starts = np.array([cue.start for cue in cues if cue.text] or [0.0])
    origins = [0.0, timecode or 0.0, float(starts.min() // _HOUR * _HOUR)]
    possible = [origin for origin in origins if origin <= starts.min() + 1]
    return Retiming(origin=max(possible, key=lambda origin: np.count_nonzero(starts - origin < duration)))


def lag(match: Match, retiming: Retiming) -> float:
    """Return the seconds by which the match's words are said after their times in the retimed transcript."""
    said, written = match.times
    return said - retiming(written)


def fitting_match(matches: Sequence[Match], retiming: Retiming) -> Match | None:
    """Return the best of one sample's matches that lies about where the retiming puts it."""
    near = [match for match in matches if abs(lag(match, retiming)) <= _MAX_LAG + match.error]
    return max(near, key=lambda match: match.weight, default=None)


def best_supported(matches: Sequence[Sequence[Match]], start: Retiming) -> Retiming:
    """Return a rough retiming under which most of what was heard is found. `matches` has a list for each sample."""

    def support(retiming: Retiming) -> int:
        return sum(match.weight for options in matches if (match := fitting_match(options, retiming)))

    strongest = [max(options, key=lambda match: match.weight) for options in matches if options]
    shifts = [through([match], start.origin, 1.0) for match in strongest]
    stretched = [through([match], start.origin, rate) for rate in _STRETCHES for match in strongest]
    best = start
    for proposals in (shifts, stretched):
        proposal = max(proposals, key=support, default=start)
        if support(proposal) > 1.1 * support(best):  # The simpler explanation is kept unless it is clearly worse.
            best = proposal
    return best


def centred(matches: Sequence[Sequence[Match]], rough: Retiming) -> Retiming:
    """Return a rough retiming without the usual lag that it leaves. `matches` has a list for each sample."""
    fitting = [match for options in matches if (match := fitting_match(options, rough))]
    return through(fitting, rough.origin, rough.rate) if fitting else rough


def fitted(matches: Sequence[Match], start: Retiming, cues: Sequence[Cue], speech: Sequence[Interval]) -> Retiming:
    """Return the exact retiming for one match of each sample. It is `start` if the transcript is good as it is."""
    shift = through(matches, start.origin, 1.0)
    onsets = np.array([begin for begin, _ in merged(speech, _MIN_PAUSE)])
    starts = np.array([cue.start for cue in cues if cue.text])
    stretches = [through(matches, start.origin, rate) for rate in _STRETCHES]
    # The samples hardly tell 24 frames a second from 23.976, but the pauses of the whole sound do.
    least = min(spread(matches, one) for one in stretches)
    likely = [one for one in stretches if spread(matches, one) <= least + _NEGLIGIBLE]
    stretch = min(likely, key=lambda one: (_fit_to_onsets(one, starts, onsets)[1], spread(matches, one)))
    gain = spread(matches, shift) - spread(matches, stretch)
    # Live captions drift by chance, so a stretch must explain nearly all the spread, and not only some of it.
    is_stretched = len(matches) >= 3 and gain >= 0.25 and spread(matches, stretch) <= max(0.4, gain / 3)
    best = stretch if is_stretched else shift
    lead = 0.0 if all(cue.words for cue in cues if cue.text) else LEAD
    offset = round(best.offset + _fit_to_onsets(best, starts, onsets)[0] - lead, 2)
    best = replace(best, offset=offset if abs(offset) >= _NEGLIGIBLE else 0.0)
    largest_move = max(abs(best(written.time) - start(written.time)) for one in matches for _, written in one.pairs)
    # In long cues the times of words are too rough to go by, so a move must also bring words into their own cues.
    brought_inside = share_outside_cues(matches, start) - share_outside_cues(matches, best)
    return best if largest_move >= MIN_MOVE and brought_inside > (0 if is_stretched else 0.05) else start


def spread(matches: Sequence[Match], retiming: Retiming) -> float:
    """Return the mean seconds by which the matches are still off. The worst few may be mismatches, and are left out."""
    kept = sorted(matches, key=lambda match: abs(lag(match, retiming)))[: len(matches) - len(matches) // 6]
    return float(np.average([abs(lag(match, retiming)) for match in kept], weights=_precisions(kept)))


def through(matches: Sequence[Match], origin: float, rate: float) -> Retiming:
    """Return the retiming of this rate that suits the matches best."""
    lags = [lag(match, Retiming(origin, rate)) for match in matches]
    return Retiming(origin, rate, round(weighted_median(lags, _precisions(matches)), 2), _STRETCHES.get(rate))


def _fit_to_onsets(retiming: Retiming, starts: NDArray[np.float64], onsets: NDArray[np.float64]) -> tuple[float, float]:
    """Compare the starts of cues with the ends of pauses, over the whole sound and not only the samples.

    Return how long after a cue's start a pause usually ends, and the mean error that is left after allowing for that.
    """
    moved = np.array([retiming(start) for start in starts])
    differences = onsets[np.searchsorted((onsets[:-1] + onsets[1:]) / 2, moved)] - moved
    near = differences[np.abs(differences) <= _ONSET_REACH]
    if len(near) < max(_MIN_ONSETS, 0.4 * min(len(starts), len(onsets))):
        return 0.0, _ONSET_REACH
    usual = float(np.median(near))
    return usual, float(np.minimum(np.abs(differences - usual), _ONSET_REACH).mean())


def share_outside_cues(matches: Sequence[Match], retiming: Retiming) -> float:
    """Return the share of the matched words that are not said during their own cue."""
    inside = [
        retiming(written.cue.start) - _CUE_SLACK <= heard.time <= retiming(written.cue.end)
        for match in matches
        for heard, written in match.pairs
        if written.cue
    ]
    return 1 - sum(inside) / len(inside)


def _precisions(matches: Sequence[Match]) -> list[float]:
    return [match.weight / match.error for match in matches]
