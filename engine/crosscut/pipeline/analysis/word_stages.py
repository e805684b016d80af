"""The stages that give a video its words: reading its transcripts, checking them, and recognising the rest."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from crosscut.base.errors import DamagedError
from crosscut.domain.analysis import RECOGNISED_BY, Voice, Words, Written
from crosscut.domain.intervals import Interval
from crosscut.domain.transcript_choice import TranscriptChoice
from crosscut.domain.transcripts import Cue
from crosscut.pipeline.analysis import word_sources
from crosscut.pipeline.analysis.candidates import Candidate
from crosscut.pipeline.analysis.listener import Listener
from crosscut.pipeline.analysis.stage_runner import FileProgress, Reuse, StageRunner
from crosscut.pipeline.analysis.word_sources import Selection, except_for
from crosscut.speech import gaps
from crosscut.speech.checking.checker import Checker
from crosscut.speech.checking.retiming import retimed
from crosscut.speech.checking.samples import Sample, first_stretches, samples_of
from crosscut.speech.checking.unspoken import outspoken, silent_cues
from crosscut.speech.checking.verdict import Verdict
from crosscut.speech.recogniser import Recogniser
from crosscut.store.catalog import Choices
from crosscut.store.stages import Stages

ChosenWords = tuple[Words, tuple[TranscriptChoice, ...]]  # the words, and what became of each transcript

_INPUT_STAGES = ("voice", "written", "subtitles")
_OWN_STAGES = ("language", "samples", "checked", "recognised", "words")


@dataclass(frozen=True, slots=True)
class WordStages:
    runner: StageRunner
    listener: Listener
    recogniser: Recogniser
    progress: FileProgress

    def earlier_words(self, stages: Stages, reuse: Reuse, choices: Choices) -> ChosenWords | None:
        """Return the words that an older algorithm made, if nothing that they were made from has changed.

        They stay until the user asks for an update. They are found by the stage names that the video already has,
        because today's algorithm would check and recognise other stretches, and so arrive at other keys.
        """
        if not reuse.earlier or reuse.update or reuse.new_names or reuse.earlier.entry.content != stages.content:
            return None
        entry, chosen = reuse.earlier.entry, reuse.earlier.choices
        if not any(entry.maker_of(stage).is_outdated(stage) for stage in _OWN_STAGES if stage in entry.stages):
            return None
        if choices.language not in (chosen.language, entry.language) or choices.use_transcript != chosen.use_transcript:
            return None
        if any(self.runner.names.get(stage) != entry.stages.get(stage) for stage in _INPUT_STAGES):
            return None
        try:
            words = stages.result(entry.stages["words"], Words)
        except DamagedError:
            return None
        origins = {passage.origin for passage in words.passages if passage.origin.startswith(RECOGNISED_BY)}
        if origins - {self._recognised_by} or entry.maker_of("recognised").name not in ("", self.recogniser.name):
            return None
        for stage in _OWN_STAGES:
            if stage in entry.stages and stages.has(entry.stages[stage]):
                self.runner.record(stage, entry.stages[stage], entry.maker_of(stage))
        return words, entry.transcripts

    def select(
        self, voice: Voice | None, candidates: Sequence[Candidate], spoken: Mapping[str, float], choices: Choices
    ) -> Selection:
        """Check the transcripts against the sound, and choose one."""
        originals = {place: candidates[place] for place in word_sources.originals(candidates, spoken)}
        if voice and voice.speech and originals and not choices.use_transcript:
            verdicts = self._check(voice, originals, spoken)
        elif choices.use_transcript:
            verdicts = {place: Verdict("trusted", one.start) for place, one in originals.items()}
        else:
            verdicts = {
                place: Verdict("no speech" if voice else "no sound", one.start) for place, one in originals.items()
            }
        return word_sources.select(candidates, verdicts, voice.speech if voice else (), spoken, choices.use_transcript)

    def words(
        self, voice: Voice | None, candidates: Sequence[Candidate], choices: Choices, duration: float, length: float
    ) -> ChosenWords:
        """`duration` is how much of the file could be decoded, and `length` is what the file states."""
        speech = voice.speech if voice else ()
        spoken = self.listener.spoken(voice, choices.language)
        selection = self.select(voice, candidates, spoken, choices)
        transcript = selection.transcript
        cues = transcript.cues if transcript else ()
        language = choices.language or (transcript and transcript.language) or _likeliest(spoken)
        left_out = gaps.find_gaps(speech, except_for(cues, selection.thin), duration, selection.is_loose)
        recognised: Sequence[Cue] = ()
        if voice and (to_recognise := gaps.speech_around(speech, left_out) if cues else list(speech)):
            heard_in = language if language in spoken else _likeliest(spoken)
            assert heard_in
            recognised = self.listener.recognised(voice, to_recognise, heard_in, fixed=bool(choices.language))

        def assemble() -> Words:
            sources = {self._recognised_by: recognised}
            if transcript:
                kept = except_for(cues, outspoken(selection.thin, recognised))
                to_fill = gaps.find_gaps(speech, kept, duration, selection.is_loose)
                sources[transcript.origin], sources[self._recognised_by] = gaps.fill_gaps(kept, to_fill, recognised)
            passages = word_sources.passages(sources, speech, duration)
            problems = tuple(word_sources.overrun(cues, length))
            return Words(passages, language, selection.translation, selection.position, problems)

        inputs = [self.runner.names.get(stage) for stage in (*_INPUT_STAGES, "checked", "recognised")]
        decisions = [replace(choice, source="") for choice in selection.choices]
        return self.runner.stage("words", [*inputs, decisions, language, duration], Words, assemble), selection.choices

    @property
    def _recognised_by(self) -> str:
        return RECOGNISED_BY + Path(self.recogniser.name).name

    def _check(
        self, voice: Voice, originals: Mapping[int, Candidate], spoken: Mapping[str, float]
    ) -> dict[int, Verdict]:
        """The first samples are a stage of their own, so that editing a right transcript needs no recognition."""
        language = _likeliest(spoken)
        assert language

        def hear(stretches: Sequence[Interval]) -> list[Sample]:
            self.progress.report("checking the transcript", 0.25)
            return samples_of(stretches, self.recogniser.sample(self.listener.audio(voice), stretches, language))

        def check() -> dict[int, Verdict]:
            checker = Checker(voice.speech, spoken, samples, hear)
            return {
                place: self._with_silent_cues(checker.check(one.written, one.start), one.written, voice)
                for place, one in originals.items()
            }

        stretches = first_stretches(voice.speech)
        key = [self.runner.names["voice"], self.recogniser, language, stretches]
        samples = self.runner.stage("samples", key, list[Sample], lambda: hear(stretches))
        inputs = [self.runner.names.get(stage) for stage in (*_INPUT_STAGES, "samples")]
        starts = {place: one.start for place, one in originals.items()}
        return self.runner.stage("checked", [*inputs, starts, dict(spoken)], dict[int, Verdict], check)

    def _with_silent_cues(self, verdict: Verdict, written: Written, voice: Voice) -> Verdict:
        """Silence rules a cue out only where the sound has confirmed the transcript's times."""
        if verdict.finding != "agrees":
            return verdict
        cues = retimed(written.cues, verdict.retiming)
        silent = silent_cues(cues, voice.speech, verdict.is_loose, lambda: self.listener.audio(voice))
        return replace(verdict, silent=tuple((cue.start, cue.end) for cue in silent))


def _likeliest(spoken: Mapping[str, float]) -> str | None:
    return max(spoken, key=spoken.__getitem__, default=None)
