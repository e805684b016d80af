"""Finds where a transcript of a few cues is said, such as one corrected passage that was timed by hand.

Its words are often split between two samples, so that neither has enough of them to move it. A phrase that is said
twice can also draw it away from its right place. Here its words are sought in all that was heard around it.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from rapidfuzz import fuzz
from rapidfuzz.distance import LCSseq

from crosscut.domain.intervals import Interval
from crosscut.domain.transcript_choice import Retiming
from crosscut.domain.transcripts import Cue
from crosscut.speech.checking.matching import Match, Token, heard_tokens, written_tokens
from crosscut.speech.checking.retiming import LEAD, MIN_MOVE, through
from crosscut.speech.checking.samples import Sample
from crosscut.speech.checking.verdict import Verdict

MAX_BRIEF_WEIGHT = 200  # about forty words, which two or three samples hold

_MAX_MOVE = 5.0  # seconds; the samples reach this far around the cues
_LEAST_MOVE = 1.0  # seconds; a few words do not measure a smaller one
_STEP = 0.25
_SLACK = 0.3  # seconds outside a cue at which a word still counts as inside it
_MIN_WEIGHT = 10  # two words or more, since one can be said twice in a few seconds
_MIN_SHARE = 0.5  # of the transcript's words, which must be heard inside their cues
_MIN_GAIN = 5  # the weight that a move must bring inside, of words that are outside without it
_ALIKE = 75  # out of 100: a cue and the words heard under it, if the cue only corrects how those are spelt


class BriefTranscript:
    """A transcript whose times are as `start` makes them."""

    def __init__(self, cues: Sequence[Cue], start: Retiming) -> None:
        self._written, self._start = {cue: written_tokens(cue) for cue in cues if cue.text}, start
        self._weight = sum(token.weight for tokens in self._written.values() for token in tokens)

    @property
    def own_times(self) -> list[Interval]:
        """Where it must be listened to, whatever other place the first samples suggest."""
        return [(self._start(cue.start) - MIN_MOVE, self._start(cue.end) + MIN_MOVE) for cue in self._written]

    def reviewed(self, verdict: Verdict, samples: Sequence[Sample]) -> Verdict:
        """Return the verdict, with a move only if that brings clearly more of the words inside their cues."""
        heard = sorted((token for sample in samples for token in heard_tokens(sample)), key=lambda token: token.time)
        start = self._start
        as_it_is = _weight(self._matches(heard, start, MIN_MOVE))
        if verdict.retiming != start:
            is_small = verdict.retiming.rate == 1 and abs(verdict.retiming.offset - start.offset) < _LEAST_MOVE
            is_no_better = _weight(self._matches(heard, verdict.retiming, _SLACK)) <= as_it_is
            return replace(verdict, retiming=start) if is_small or is_no_better else verdict
        shifts = sorted(np.arange(-_MAX_MOVE, _MAX_MOVE + _STEP, _STEP).tolist(), key=abs)
        moves = (replace(start, offset=start.offset + shift) for shift in shifts)
        best = max((self._matches(heard, move, _SLACK) for move in moves), key=_weight)
        if _weight(best) < max(_MIN_WEIGHT, _MIN_SHARE * self._weight, as_it_is + _MIN_GAIN):
            return verdict
        found = through(best, start.origin, 1.0)
        offset = round(found.offset - (0 if all(cue.words for cue in self._written) else LEAD), 2)
        if abs(offset - start.offset) < _LEAST_MOVE or self._is_respelt(heard, best):
            return verdict
        return Verdict("agrees", replace(found, offset=offset), _weight(best) / self._weight)

    def _matches(self, heard: Sequence[Token], move: Retiming, slack: float) -> list[Match]:
        found = (_aligned(_heard_in(heard, cue, move, slack), tokens) for cue, tokens in self._written.items())
        return [match for match in found if match.pairs]

    def _is_respelt(self, heard: Sequence[Token], elsewhere: Sequence[Match]) -> bool:
        """Whether each cue is much like the other words that are heard under it.

        A corrected name may have been recognised wrongly under its own cue, and rightly a moment later.
        """
        taken = {token for match in elsewhere for token, _ in match.pairs}
        for cue, tokens in self._written.items():
            under = "".join(one.text for one in _heard_in(heard, cue, self._start, _SLACK) if one not in taken)
            own = "".join(token.text for token in tokens)
            if 2 * len(under) < len(own) or fuzz.partial_ratio(own, under) < _ALIKE:
                return False
        return True


def _heard_in(heard: Sequence[Token], cue: Cue, move: Retiming, slack: float) -> list[Token]:
    first, last = move(cue.start) - slack, move(cue.end) + slack
    return [token for token in heard if first <= token.time <= last]


def _aligned(heard: Sequence[Token], written: Sequence[Token]) -> Match:
    """Pair as many tokens as can be paired in order."""
    edits = LCSseq.editops([token.text for token in heard], [token.text for token in written])
    return Match.of(heard, written, ((block.a, block.b, block.size) for block in edits.as_matching_blocks()))


def _weight(matches: Sequence[Match]) -> int:
    return sum(match.weight for match in matches)
