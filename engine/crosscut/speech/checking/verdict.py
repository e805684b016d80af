"""Decides, from recognised samples and voice activity, whether a transcript is kept, moved or set aside."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from crosscut.domain.intervals import Interval
from crosscut.domain.transcript_choice import Retiming
from crosscut.domain.transcripts import Cue
from crosscut.speech.checking.matching import Match, Token, TranscriptIndex, heard_tokens
from crosscut.speech.checking.retiming import (
    best_supported,
    centred,
    fitted,
    fitting_match,
    retimed,
    share_outside_cues,
)
from crosscut.speech.checking.samples import Sample
from crosscut.speech.checking.steps import has_step, is_steady
from crosscut.speech.checking.unspoken import is_mostly_thin
from crosscut.speech.intervals import merged, touching

Finding = Literal[
    "agrees",
    # These rule the transcript out.
    "other programme",
    "other cut",
    "notes",
    # These say why the samples decide nothing.
    "little speech",
    "unclear speech",
    "weak language",
    "unsure",
    # These say why there are no samples.
    "no sound",
    "no speech",
    "trusted",
    "not heard yet",
]

_MIN_WEIGHT = 15  # of the words of a sample that fall within cues; about four words
_AGREES = 0.4  # the share of that weight that the transcript must have; live captions have little more
_DISAGREES = 0.2
_VERBATIM = 0.7
_WORD_FOR_WORD = 0.8  # Samples that agree this closely time their cues well enough to show a step in the lag.
_MIN_CONFIDENCE = 0.7  # below this mean word probability, a sample that disagrees may itself be wrong
_MIN_DISAGREEING_WEIGHT = 80  # about twenty words
_MAX_CUE_GAP = 1.5  # seconds; a word between cues that are this near lies within the transcript
_SEARCH_REACH = 5.0  # seconds around the cues in which further samples look for their words
_LOOSE = 0.12  # If more than this share of the words is said outside its own cue, the cues follow only loosely.


@dataclass(frozen=True, slots=True)
class Verdict:
    """`agreement` is the share of the sampled words within cues that the transcript has, or None if there are none.

    `is_loose` means that the cues lag by a varying time, as live captions do. `silent` has the starts and ends,
    in the video, of the cues in which there is no voice.
    """

    finding: Finding
    retiming: Retiming
    agreement: float | None = None
    is_loose: bool = False
    silent: tuple[Interval, ...] = ()


@dataclass(frozen=True, slots=True)
class _Comparison:
    """One sample against the retimed transcript.

    `weight` is the most that could match: that of the sample's words within cues, or of those cues if they say less.
    """

    sample: Sample
    weight: int
    match: Match | None
    is_elsewhere: bool  # whether the transcript has these very words, at whatever time

    @property
    def share(self) -> float:
        return self.match.weight / self.weight if self.match else 0.0


def judge(
    index: TranscriptIndex, start: Retiming, speech: Sequence[Interval], samples: Sequence[Sample]
) -> tuple[Verdict, list[Interval]]:
    """Judge a transcript whose times are as `start` makes them.

    Also returns the times at which more samples would test the verdict. There are none if all these samples agree
    closely with the transcript as it is.
    """
    cues = index.cues
    heard = [heard_tokens(sample) for sample in samples]
    matches = [index.matches(tokens, start.undo(one.start)) for one, tokens in zip(samples, heard, strict=True)]

    def compare(retiming: Retiming) -> list[_Comparison]:
        covered = _covered(cues, retiming)
        return [_compare(*parts, index, retiming, covered) for parts in zip(samples, heard, matches, strict=True)]

    rough = best_supported(matches, start)
    # One sample is no reason to move a transcript if there are others, since programmes can share a sentence.
    # It is enough if it has most of what the transcript says.
    found = [one.match.weight for one in _agreeing(compare(rough)) if one.match]
    if len(found) < min(2, len(samples)) and sum(found) < max(index.weight / 2, 2 * _MIN_WEIGHT):
        rough = start
    comparisons = compare(rough)
    # A few cues that are some seconds off lie largely over other speech, which must not count against them.
    if index.weight < sum(token.weight for tokens in heard for token in tokens) / 2:
        comparisons = compare(rough := centred(matches, rough))
    to_verify = merged((begin - _SEARCH_REACH, end + _SEARCH_REACH) for begin, end in _covered(cues, rough))
    tested = [one for one in comparisons if one.weight >= _MIN_WEIGHT]
    agreeing = _agreeing(tested)
    agreement = _agreement(tested) if tested else None
    misplaced = [one for one in comparisons if one.is_elsewhere and one not in agreeing]
    if len(misplaced) >= 2 and len(misplaced) + len(agreeing) >= 0.6 * len(tested):
        return Verdict("other cut", start, agreement), to_verify
    if not agreeing or len(agreeing) < 0.6 * len([one for one in tested if one in agreeing or _is_clear(one)]):
        is_heard_clearly = any(one.weight and _is_clear(one) for one in comparisons)
        is_notes = is_heard_clearly and not agreeing and is_mostly_thin(retimed(cues, start), speech)
        finding = "notes" if is_notes else _disagreement(tested)
        return Verdict(finding, start, agreement, is_loose=finding == "unsure"), to_verify
    retiming = fitted(agreeing_matches := [one.match for one in agreeing if one.match], start, cues, speech)
    is_word_for_word = _agreement(agreeing) >= _WORD_FOR_WORD
    if is_word_for_word and has_step(agreeing_matches, retiming, start, cues):
        return Verdict("other cut", start, agreement), to_verify
    verdict = Verdict("agrees", retiming, agreement, share_outside_cues(agreeing_matches, retiming) > _LOOSE)
    is_certain = len(agreeing) == len(samples) and retiming == start and (agreement or 0) >= _VERBATIM
    return verdict, [] if is_certain and is_steady(agreeing_matches, retiming) else to_verify


def _compare(
    sample: Sample,
    heard: Sequence[Token],
    matches: Sequence[Match],
    index: TranscriptIndex,
    retiming: Retiming,
    covered: Sequence[Interval],
) -> _Comparison:
    match = fitting_match(matches, retiming)
    matched = {token for token, _ in match.pairs} if match else set()
    within_cues = [token for token in heard if token in matched or touching(covered, token.time, token.time + 0.01)]
    best, whole = max((one.weight for one in matches), default=0), sum(token.weight for token in heard)
    is_elsewhere = best >= max(_VERBATIM * whole, 2 * _MIN_WEIGHT)
    written = index.weight_between(retiming.undo(sample.start), retiming.undo(sample.end))
    weight = min(sum(token.weight for token in within_cues), written)
    return _Comparison(sample, max(weight, match.weight if match else 0), match, is_elsewhere)


def _agreeing(comparisons: Sequence[_Comparison]) -> list[_Comparison]:
    return [one for one in comparisons if one.match and one.match.weight >= _MIN_WEIGHT and one.share >= _AGREES]


def _agreement(comparisons: Sequence[_Comparison]) -> float:
    return sum(one.share * one.weight for one in comparisons) / sum(one.weight for one in comparisons)


def _is_clear(comparison: _Comparison) -> bool:
    return comparison.sample.confidence >= _MIN_CONFIDENCE


def _disagreement(tested: Sequence[_Comparison]) -> Finding:
    """Say why too few samples agree."""
    if sum(one.weight for one in tested) < _MIN_DISAGREEING_WEIGHT:
        return "little speech"
    clear = [one for one in tested if _is_clear(one)]
    if len(clear) < len(tested) / 2:
        return "unclear speech"
    disagreeing = [one for one in clear if one.share < _DISAGREES]
    # The episodes of a series share many sentences, so a third is enough. Live captions have some of nearly every one.
    is_enough = sum(one.weight for one in disagreeing) >= _MIN_DISAGREEING_WEIGHT
    return "other programme" if is_enough and len(disagreeing) >= len(tested) / 3 else "unsure"


def _covered(cues: Sequence[Cue], retiming: Retiming) -> list[Interval]:
    return merged(((cue.start, cue.end) for cue in retimed(cues, retiming) if cue.text), _MAX_CUE_GAP)
