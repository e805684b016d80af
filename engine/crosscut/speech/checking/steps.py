"""Tells a transcript of another cut, whose lag changes in clean steps, from live captions, whose lag wanders."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import fmean, median

from crosscut.domain.transcript_choice import Retiming
from crosscut.domain.transcripts import Cue
from crosscut.speech.checking.matching import Match, Token

_MAX_ERROR = 0.8  # seconds; words that lie further into a cue are timed too roughly to show its lag
_MIN_WEIGHT = 8  # of the matched words that show a cue's lag
_MIN_STEP = 1.5  # seconds
_MIN_LONE_STEP = 2.5  # the same, where only one cue lies beyond the step
_MAX_SCATTER = 0.3  # the mean seconds by which the cues of a run may differ from its usual lag
_CUES_PER_RUN = 4  # With more runs than this allows, the lag does not step but wanders.
_LIVE_LAGS = (1.0, 15.0)  # seconds by which live captions come after their words
_MIN_CUES_IF_LIVE = 8  # Fewer live captions than this can fall into two runs by chance.


@dataclass(frozen=True, slots=True)
class _TimedCue:
    """`lag` is the seconds by which the cue's first words are said after their times in the retimed transcript."""

    cue: Cue
    lag: float


def is_steady(matches: Sequence[Match], retiming: Retiming) -> bool:
    """Whether all the cues that were heard have about the same lag."""
    return len(_runs(_timed_cues(matches, retiming))) <= 1


def has_step(matches: Sequence[Match], retiming: Retiming, start: Retiming, cues: Sequence[Cue]) -> bool:
    """Whether the cues fall into a few runs, each with a steady lag of its own.

    `retiming` is the best single one, and `start` gives the transcript's own times.
    """
    worded = [cue for cue in cues if cue.text]
    outermost = {*worded[:2], *worded[-2:]}
    timed = _timed_cues(matches, retiming)
    # One cue may just be mistimed, unless no others could have confirmed it.
    confirmed = [one for run in _runs(timed) for one in run if len(run) > 1 or one.cue in outermost]
    runs = _runs(confirmed)
    if len(confirmed) < max(3, 0.8 * len(timed)) or not 2 <= len(runs) <= max(2, len(confirmed) // _CUES_PER_RUN):
        return False
    least, most = _LIVE_LAGS
    may_be_live = all(least <= -one.lag <= most for one in _timed_cues(matches, start))
    if may_be_live and len(confirmed) < _MIN_CUES_IF_LIVE:
        return False
    scatter = fmean(abs(one.lag - _usual_lag(run)) for run in runs if len(run) > 1 for one in run)
    return scatter <= _MAX_SCATTER and any(_is_step(*pair) for pair in pairwise(runs))


def _timed_cues(matches: Sequence[Match], retiming: Retiming) -> list[_TimedCue]:
    """Return, in order, the cues whose first words were heard."""
    pairs: dict[Cue, list[tuple[Token, Token]]] = defaultdict(list)
    for match in matches:
        for heard, written in match.pairs:
            if written.cue and written.error <= _MAX_ERROR:
                pairs[written.cue].append((heard, written))
    return [
        _TimedCue(cue, median(heard.time - retiming(written.time) for heard, written in pairs[cue]))
        for cue in sorted(pairs, key=lambda cue: cue.start)
        if sum(heard.weight for heard, _ in pairs[cue]) >= _MIN_WEIGHT
    ]


def _runs(timed: Sequence[_TimedCue]) -> list[list[_TimedCue]]:
    """Divide the cues wherever the lag jumps."""
    runs: list[list[_TimedCue]] = []
    for one in timed:
        if not runs or abs(one.lag - runs[-1][-1].lag) >= _MIN_STEP:
            runs.append([])
        runs[-1].append(one)
    return runs


def _usual_lag(run: Sequence[_TimedCue]) -> float:
    return median(one.lag for one in run)


def _is_step(before: Sequence[_TimedCue], after: Sequence[_TimedCue]) -> bool:
    least = _MIN_STEP if min(len(before), len(after)) > 1 else _MIN_LONE_STEP
    return abs(_usual_lag(after) - _usual_lag(before)) >= least
