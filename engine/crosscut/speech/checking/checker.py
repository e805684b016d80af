"""Checks each of a video's transcripts with as little recognition as will decide."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from crosscut.domain.analysis import Written
from crosscut.domain.intervals import Interval
from crosscut.domain.transcript_choice import Retiming
from crosscut.speech.checking.brief import MAX_BRIEF_WEIGHT, BriefTranscript
from crosscut.speech.checking.matching import TranscriptIndex
from crosscut.speech.checking.samples import Sample, further_stretches
from crosscut.speech.checking.verdict import Verdict, judge
from crosscut.speech.intervals import merged
from crosscut.speech.language import written_language

# The languages of which even Whisper's small models get most words right. In any other, a transcript that is unlike
# the recognised words is not thereby wrong. Chinese is left out because it has two sets of characters.
_WELL_KNOWN_LANGUAGES = frozenset({"ca", "de", "en", "es", "fr", "it", "ja", "nl", "pl", "pt", "ru"})
_SURE_LANGUAGE = 0.7
_MAX_PARTS = 6
_MIN_PART_CHARACTERS = 100
_MAX_FURTHER_ROUNDS = 2  # for all of a video's transcripts together


class Checker:
    """`samples` are the first ones, and `hear` recognises more. `spoken` has each language's probability."""

    def __init__(
        self,
        speech: Sequence[Interval],
        spoken: Mapping[str, float],
        samples: Sequence[Sample],
        hear: Callable[[Sequence[Interval]], list[Sample]],
    ) -> None:
        self._speech, self._spoken, self._samples, self._hear = speech, spoken, list(samples), hear
        self._rounds_left = _MAX_FURTHER_ROUNDS

    def check(self, transcript: Written, start: Retiming) -> Verdict:
        """Judge a transcript whose times are as `start` makes them. More is heard only if the samples leave doubt."""
        index = TranscriptIndex(transcript.cues)
        verdict, to_verify = judge(index, start, self._speech, self._samples)
        brief = BriefTranscript(transcript.cues, start) if index.weight <= MAX_BRIEF_WEIGHT else None
        if brief and to_verify:
            to_verify = merged([*to_verify, *brief.own_times])
        if self._rounds_left and (stretches := further_stretches(self._speech, to_verify, self._samples)):
            self._rounds_left -= 1
            self._samples += self._hear(stretches)
            verdict, _ = judge(index, start, self._speech, self._samples)
        if brief and verdict.finding != "other cut":
            verdict = brief.reviewed(verdict, self._samples)
        is_unlike = verdict.finding in ("other programme", "notes", "unclear speech", "unsure")
        if is_unlike and not self._can_refute(transcript):
            return replace(verdict, finding="weak language")
        return verdict

    def _can_refute(self, transcript: Written) -> bool:
        language = max(self._spoken, key=self._spoken.__getitem__)
        is_known = language in _WELL_KNOWN_LANGUAGES and self._spoken[language] >= _SURE_LANGUAGE
        return is_known and {transcript.language, *_languages_of_parts(transcript)} <= {language, None}


def _languages_of_parts(transcript: Written) -> set[str | None]:
    """The samples are recognised in one language, and so cannot match the parts of a transcript that are in another."""
    text = " ".join(cue.text for cue in transcript.cues)
    length = max(len(text) // _MAX_PARTS, _MIN_PART_CHARACTERS)
    return {written_language(text[start : start + length]) for start in range(0, len(text) - length + 1, length)}
