"""Chooses which of a video's transcripts says what was said, and explains what became of each."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from crosscut.base.strings import counted
from crosscut.domain.analysis import Passage, Written
from crosscut.domain.intervals import Interval
from crosscut.domain.spans import clock
from crosscut.domain.transcript_choice import Retiming, TranscriptChoice, Use, UseTranscript
from crosscut.domain.transcripts import Cue
from crosscut.pipeline.analysis.candidates import Candidate
from crosscut.speech.checking.retiming import retimed
from crosscut.speech.checking.unspoken import credit_cues, thin_cues
from crosscut.speech.checking.verdict import Finding, Verdict
from crosscut.speech.gaps import coverage
from crosscut.speech.language import is_translation
from crosscut.speech.telemetry import is_telemetry
from crosscut.speech.timing import timed_words

_SLACK = 1.0  # cues are often this far off
_SPARSE = 0.4  # A transcript that covers less of the speech than this may be a track of signs.
_VERY_SPARSE = 0.15  # the same, where the recogniser might not have confirmed a true transcript
_AS_FULL = 0.8  # A preferred transcript is taken if it covers this share of what the fullest one covers.

_ROLES = {
    "commentary": "it is marked as a commentary",
    "description": "it is marked as a description of the picture",
    "forced": "it is marked as forced, so it holds only signs and foreign lines",
}
_REJECTIONS: dict[Finding, str] = {
    "other programme": "its words are not those that are said, so it belongs to another programme",
    "other cut": "its words are said at times that no single move explains, so it was made for another cut",
    "notes": "it has far too few words for the speech, and they are not heard, so it holds only chapters or notes",
}
_DOUBTS: dict[Finding, str] = {
    "no sound": "there is no sound",
    "no speech": "no speech is heard",
    "little speech": "too few words were made out within its cues",
    "unclear speech": "the speech is too unclear for the recogniser",
    "weak language": "its language is mixed, or is one that the recogniser knows badly",
    "unsure": "it agrees with only some of the samples",
}


@dataclass(frozen=True, slots=True)
class Selection:
    """`position` is that of the transcript in use. `transcript` and `translation` have the video's own times.

    `thin` has those of the transcript's cues that have too few words to stand for the speech that they cover, and
    those that read as a subtitler's credit. The speech under both is recognised, and decides whether they stay.
    """

    choices: tuple[TranscriptChoice, ...]
    position: int | None = None
    transcript: Written | None = None
    translation: Written | None = None
    is_loose: bool = False
    thin: tuple[Cue, ...] = ()


def why_not_speech(candidate: Candidate) -> str | None:
    """Say why a transcript cannot be the programme's speech, if its labels or its own text show that."""
    if candidate.track and candidate.track.role in _ROLES:
        return _ROLES[candidate.track.role]
    if is_telemetry(candidate.written.cues):
        return "it is a camera's telemetry"
    return None if any(cue.text for cue in candidate.written.cues) else "it has no words"


def originals(candidates: Sequence[Candidate], spoken: Mapping[str, float]) -> list[int]:
    """Return the positions of the transcripts that may be of what is said."""
    return [
        position
        for position, one in enumerate(candidates)
        if not (why_not_speech(one) or is_translation(one.written.language, spoken))
    ]


def select(
    candidates: Sequence[Candidate],
    verdicts: Mapping[int, Verdict],
    speech: Sequence[Interval],
    spoken: Mapping[str, float],
    use_transcript: UseTranscript | None,
) -> Selection:
    """`verdicts` has one for each of the `originals`, unless the user has ruled out every transcript."""
    if use_transcript == "never":
        reason = "the user chose --use-transcript never"
        return Selection(tuple(TranscriptChoice(one.source, "set aside", reason) for one in candidates))
    cues = {place: _voiced_cues(candidates[place].written, verdict) for place, verdict in verdicts.items()}
    thin = {place: () if use_transcript else _doubtful_cues(cues[place], speech) for place in verdicts}
    covered = {place: coverage(speech, except_for(cues[place], thin[place])) for place in verdicts}
    rejections = {place: _rejection(candidates[place], verdicts[place], covered[place]) for place in verdicts}
    usable = [place for place in verdicts if not rejections[place]]
    position = _best(usable, candidates, verdicts, covered, spoken)
    translations = [place for place, one in enumerate(candidates) if place not in verdicts and not why_not_speech(one)]
    translated = min(translations, key=lambda place: candidates[place].written.language != "en", default=None)

    def choice(place: int, candidate: Candidate) -> TranscriptChoice:
        if place in translations:
            use: Use = "translation" if place == translated else "spare"
            return TranscriptChoice(candidate.source, use, f"its language, {candidate.written.language}, is not spoken")
        if reason := rejections.get(place) or why_not_speech(candidate):
            return TranscriptChoice(candidate.source, "set aside", reason)
        if place == position:
            return _chosen(candidate, verdicts[place], covered[place], thin[place])
        is_thinner = position is not None and covered[place] < _AS_FULL * covered[position]
        reason = f"it covers only {covered[place]:.0%} of the speech" if is_thinner else "another is preferred"
        return TranscriptChoice(candidate.source, "spare", reason)

    selection = Selection(tuple(choice(*numbered) for numbered in enumerate(candidates)))
    if position is not None:
        transcript = replace(candidates[position].written, cues=cues[position])
        is_loose = verdicts[position].is_loose
        selection = replace(selection, position=position, transcript=transcript, is_loose=is_loose, thin=thin[position])
    if translated is not None:
        other = candidates[translated]
        is_twin = position is not None and _have_the_same_times(other.written, candidates[position].written)
        retiming = verdicts[position].retiming if position is not None and is_twin else other.start
        selection = replace(selection, translation=replace(other.written, cues=retimed(other.written.cues, retiming)))
    return selection


def except_for(cues: Sequence[Cue], unwanted: Sequence[Cue]) -> list[Cue]:
    left_out = set(unwanted)
    return [cue for cue in cues if cue not in left_out]


def _doubtful_cues(cues: Sequence[Cue], speech: Sequence[Interval]) -> tuple[Cue, ...]:
    return tuple(dict.fromkeys([*thin_cues(cues, speech), *credit_cues(cues)]))


def _voiced_cues(written: Written, verdict: Verdict) -> tuple[Cue, ...]:
    silent = set(verdict.silent)
    return tuple(cue for cue in retimed(written.cues, verdict.retiming) if (cue.start, cue.end) not in silent)


def _rejection(candidate: Candidate, verdict: Verdict, covered: float) -> str | None:
    """Say why the sound rules a transcript out, if it does."""
    if verdict.finding in ("agrees", "trusted", "no sound", "no speech", "not heard yet"):
        return None
    # Nobody embeds a few corrected cues in a video, and signs are written in capitals.
    looks_like_signs = candidate.is_embedded or " ".join(cue.text for cue in candidate.written.cues).isupper()
    is_hard_to_hear = verdict.finding in ("weak language", "unclear speech")
    if covered < (_VERY_SPARSE if is_hard_to_hear else _SPARSE) and looks_like_signs:
        return f"it covers {covered:.0%} of the speech and its words were not heard, so it holds only signs or notes"
    return _REJECTIONS.get(verdict.finding)


def _best(
    usable: Sequence[int],
    candidates: Sequence[Candidate],
    verdicts: Mapping[int, Verdict],
    covered: Mapping[int, float],
    spoken: Mapping[str, float],
) -> int | None:
    """Of those that agree with the sound and cover about as much as any, files come first, then the default track."""
    likeliest = max(spoken, key=spoken.__getitem__, default=None)
    credible = usable
    if any(verdicts[place].finding == "agrees" for place in usable):
        credible = [place for place in usable if _has_words_heard(verdicts[place])]
    fullest = max((covered[place] for place in credible), default=0)

    def preference(place: int) -> tuple[bool, ...]:
        candidate = candidates[place]
        return (
            candidate.written.language not in (likeliest, None),
            covered[place] < _AS_FULL * fullest,
            candidate.is_embedded,
            candidate.track is not None and not candidate.track.default,
        )

    return min(credible, key=preference, default=None)


def _has_words_heard(verdict: Verdict) -> bool:
    return verdict.finding == "agrees" or (verdict.finding == "little speech" and bool(verdict.agreement))


def _chosen(candidate: Candidate, verdict: Verdict, covered: float, doubtful: Sequence[Cue]) -> TranscriptChoice:
    if verdict.finding == "agrees":
        manner = ", though with a varying lag," if verdict.is_loose else ""
        reason = f"it agrees with the sound{manner} and covers {covered:.0%} of the speech"
    elif verdict.finding == "trusted":
        reason = "it is not checked, since the user chose --use-transcript always"
    elif verdict.finding == "not heard yet":
        reason = "it comes first, but has yet to be checked against the sound"
    else:
        reason = f"it could not be checked, since {_DOUBTS[verdict.finding]}"
    if verdict.silent:
        reason += f"; it is used without {counted(len(verdict.silent), 'cue')} in which the sound is silent"
    if credits := len(credit_cues(doubtful)):
        reason += f"; it is used without {counted(credits, 'cue')} of credits or adverts, unless those words are heard"
    if thin := len(doubtful) - credits:
        reason += f"; the speech under {counted(thin, 'cue')} with too few words is recognised"
    is_moved = verdict.retiming != Retiming()
    return TranscriptChoice(
        candidate.source,
        "moved" if is_moved else "used",
        f"{verdict.retiming}; {reason}" if is_moved else reason,
        verdict.retiming,
        checked=verdict.finding == "agrees",
    )


def _have_the_same_times(one: Written, other: Written) -> bool:
    """Translations are usually made from the original's cues, and are then off by as much as it is."""
    starts = {round(cue.start, 1) for cue in other.cues}
    return sum(round(cue.start, 1) in starts for cue in one.cues) > len(one.cues) / 2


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
