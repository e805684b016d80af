"""Finds where a transcript of a few cues is said, such as one corrected passage that was timed by hand.

Its words are often split between two samples, so that neither has enough of them to move it. Here they are sought in
all that was heard around it.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from rapidfuzz import fuzz

from crosscut.domain.transcript_choice import Retiming
from crosscut.domain.transcripts import Cue
from crosscut.speech.checking.matching import Match, Token, aligned, written_tokens
from crosscut.speech.checking.retiming import LEAD, MIN_MOVE, through

_MAX_MOVE = 5.0  # seconds; the samples reach this far around the cues
_STEP = 0.25
_SLACK = 0.3  # seconds outside a cue at which a word still counts as inside it
_MIN_WEIGHT = 10  # two words or more, since one can be said twice in a few seconds
_MIN_SHARE = 0.5  # of the transcript's words, which the move must bring inside their cues
_MIN_GAIN = 5  # the weight that it must bring inside, of words that are outside without it
_ALIKE = 75  # out of 100: a cue and the words heard under it, if the cue only corrects how those are spelt


def brief_retiming(cues: Sequence[Cue], start: Retiming, heard: Sequence[Token]) -> tuple[Retiming, float] | None:
    """Return the move that brings clearly more of the words inside their cues, with the share of them that it finds.

    Return None if there is no such move. `heard` must be in order of time.
    """
    written = {cue: written_tokens(cue) for cue in cues if cue.text}

    def heard_in(cue: Cue, shift: float, slack: float) -> list[Token]:
        first, last = start(cue.start) + shift - slack, start(cue.end) + shift + slack
        return [token for token in heard if first <= token.time <= last]

    def matches(shift: float, slack: float = _SLACK) -> list[Match]:
        found = (aligned(heard_in(cue, shift, slack), tokens) for cue, tokens in written.items())
        return [match for match in found if match.pairs]

    def weight(found: Sequence[Match]) -> int:
        return sum(match.weight for match in found)

    shifts = sorted(np.arange(-_MAX_MOVE, _MAX_MOVE + _STEP, _STEP).tolist(), key=abs)
    best, whole = max(map(matches, shifts), key=weight), sum(one.weight for cue in written.values() for one in cue)
    as_it_is = weight(matches(0, MIN_MOVE))
    if weight(best) < max(_MIN_WEIGHT, _MIN_SHARE * whole, as_it_is + _MIN_GAIN):
        return None
    found = through(best, start.origin, 1.0)
    offset = round(found.offset - (0 if all(cue.words for cue in written) else LEAD), 2)
    # A corrected name may have been recognised rightly a moment later, and wrongly under its own cue.
    is_respelt = all(_is_respelt(tokens, heard_in(cue, 0, _SLACK), best) for cue, tokens in written.items())
    if abs(offset - start.offset) < MIN_MOVE or is_respelt:
        return None
    return replace(found, offset=offset), weight(best) / whole


def _is_respelt(written: Sequence[Token], under: Sequence[Token], elsewhere: Sequence[Match]) -> bool:
    """Whether the words heard under a cue are much like its own, without those that match it at another place."""
    taken = {token for match in elsewhere for token, _ in match.pairs}
    letters = "".join(token.text for token in under if token not in taken)
    own = "".join(token.text for token in written)
    return 2 * len(letters) >= len(own) and fuzz.partial_ratio(own, letters) >= _ALIKE
