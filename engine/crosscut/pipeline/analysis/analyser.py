"""Runs the stages of one file's analysis. Each is stored under a key of its inputs and version, and done once."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TypeVar

import numpy as np

from crosscut.base.errors import DamagedError, MediaError
from crosscut.base.strings import printable
from crosscut.domain.analysis import RECOGNISED_BY, Coverage, VideoEntry, Voice, Words, Written
from crosscut.domain.media import DecodeResult, Keyframes, Probe
from crosscut.domain.spans import clock
from crosscut.domain.transcripts import Cue
from crosscut.domain.versions import VERSIONS, MadeBy
from crosscut.media.decoder import Decoder
from crosscut.pipeline.analysis import word_sources
from crosscut.pipeline.analysis.same_recording import SPECTRUM
from crosscut.pipeline.analysis.sidecars import Sidecars, labelled
from crosscut.pipeline.analysis.spectrum import Spectrum, spectrum_of
from crosscut.speech.audio import Audio
from crosscut.speech.intervals import total
from crosscut.speech.recogniser import Recogniser
from crosscut.speech.transcripts.languages import language_code
from crosscut.speech.transcripts.sounds import speech as speech_in
from crosscut.speech.vad import detect_speech
from crosscut.store.catalog import Choices, SeenFile
from crosscut.store.stages import Stages, array_bytes, stage_name

T = TypeVar("T")
R = TypeVar("R", Keyframes, Voice)
Report = Callable[[str, float], None]  # what is being done, and the share of the file's work that is done

_SHORTFALL = 1.0  # seconds by which healthy files miss the length that they state
_AS_MUCH_SPEECH = 0.5  # the default track is kept if it has this share of the fullest track's speech


@dataclass(frozen=True, slots=True)
class AnalysisTools:
    decoder: Decoder
    recogniser: Recogniser


@dataclass(frozen=True, slots=True)
class Analysed:
    """`entry` has no name yet. `length` is what the file states, which a copy in progress does not change."""

    entry: VideoEntry
    length: float
    transcript: Path | None


@dataclass(frozen=True, slots=True)
class Reuse:
    """What made a video's present stages. They are kept as they are, unless the user has asked to `update` them."""

    made_by: Mapping[str, MadeBy] = field(default_factory=dict)
    update: bool = False

    def acceptable(self, stage: str, current: MadeBy) -> list[MadeBy]:
        """The makers whose stored result will do, the best first."""
        earlier = self.made_by.get(stage, MadeBy())
        if earlier.name not in ("", current.name):
            return [current]
        other_weights = earlier.name and not earlier.has_weights_of(current.name, current.revision)
        if self.update and (other_weights or earlier.is_outdated(stage)):
            return [current]
        return [earlier, current]


class Analyser:
    """Raises MediaError if nothing of the file can be used."""

    def __init__(
        self, file: SeenFile, stages: Stages, tools: AnalysisTools, workspace: Path, report: Report, reuse: Reuse
    ) -> None:
        self._file, self._path, self._reuse = file, file.path, reuse
        self._stages, self._workspace, self._report = stages, workspace, report
        self._decoder, self._recogniser = tools.decoder, tools.recogniser
        self._names: dict[str, str] = {}
        self._made_by: dict[str, MadeBy] = {}
        self._tracks: dict[int, DecodeResult] = {}
        self.probe = self._stage("probe", [], Probe, lambda: self._decoder.probe(file.path))

    def run(self, choices: Choices, sidecars: Sidecars, kept: str | None = None) -> Analysed:
        """`kept` names a stored `written` stage to use in place of `sidecars`."""
        wanted = wanted_track(self.probe, choices.audio_track)
        seen, visual = self._attempt(bool(self.probe.pictures), self._keyframes)
        voice, speech = self._attempt(bool(self.probe.audio), lambda: self._voice(wanted))
        duration = round(max(visual.end, speech.end), 3)
        if duration <= 0:
            raise MediaError(visual.failure or speech.failure or "nothing in it can be decoded")
        if kept and self._stages.has(kept):
            self._record("written", kept, self._reuse.made_by.get("written", MadeBy()))
            written = self._stages.result(kept, list[Written])
        else:
            written = self._stage("written", [sidecars.digest], list[Written], sidecars.labelled)
        problems = [f"no pictures: {visual.failure}"] if visual.failure and not seen else []
        problems += [f"no sound: {speech.failure}"] if speech.failure and not voice else []
        try:
            written += self._stage("subtitles", [], list[Written], self._subtitles) if self.probe.subtitles else []
        except MediaError as error:
            problems.append(f"its subtitles cannot be read: {printable(str(error))}")
        words = self._words(voice, written, duration, choices.language)
        problems += (problem for part in (seen, voice) if part for problem in part.decoded.problems)
        if self.probe.duration and self.probe.duration - duration > _SHORTFALL:
            problems.append(f"cut short: {clock(duration)} of {clock(self.probe.duration)} can be decoded")
        entry = VideoEntry(
            name="",
            content=self._stages.content,
            duration=duration,
            stages=self._names,
            speech=speech,
            visual=visual,
            language=words.language,
            words=sum(len(passage.words) for passage in words.passages),
            pictures=_picture_count(seen) if seen else 0,
            problems=tuple(dict.fromkeys([*problems, *sidecars.problems, *words.problems])),
            made_by=self._made_by,
        )
        used = dict(enumerate(sidecars.paths)).get(-1 if words.transcript is None else words.transcript)
        return Analysed(entry, self.probe.duration or duration, used)

    def decode(self, audio_track: int | None) -> dict[str, str]:
        """Runs only the stages that decode pictures and sound, and returns their names."""
        wanted = wanted_track(self.probe, audio_track) if (audio_track or 0) <= len(self.probe.audio) else None
        seen, visual = self._attempt(bool(self.probe.pictures), self._keyframes)
        voice, speech = self._attempt(bool(self.probe.audio), lambda: self._voice(wanted))
        if not (seen or voice):
            raise MediaError(visual.failure or speech.failure or "nothing in it can be decoded")
        return self._names

    def _stage(
        self,
        stage: str,
        inputs: Sequence[object],
        kind: type[T],
        compute: Callable[[], T],
        members: Callable[[T], Iterable[tuple[str, bytes]]] = lambda _: (),
    ) -> T:
        """The stored result, or else a new one. Where the recogniser is among the `inputs`, its weights count."""
        recogniser, current = self._recogniser, MadeBy(version=VERSIONS[stage])
        if recogniser in inputs:
            current = replace(current, name=recogniser.name, revision=recogniser.revision)

        def name_for(maker: MadeBy) -> str:
            weights = f"{recogniser.name}@{maker.revision}" if maker.revision else recogniser.name
            return stage_name(stage, *(weights if one is recogniser else one for one in inputs), version=maker.version)

        makers = self._reuse.acceptable(stage, current)
        for maker in makers:
            with suppress(DamagedError):
                result = self._stages.result(name_for(maker), kind)
                self._record(stage, name_for(maker), maker)
                return result
        self._before_computing(stage, name_for(makers[0]))
        result = compute()
        if self._file.has_changed():  # The result would be stored under the checksum of other content.
            raise MediaError("it changed or went away while it was being read")
        self._stages.put(name_for(current), result, members(result))
        self._record(stage, name_for(current), current)
        return result

    def _record(self, stage: str, name: str, maker: MadeBy) -> None:
        self._names[stage] = name
        if maker != MadeBy():
            self._made_by[stage] = maker

    def _before_computing(self, stage: str, name: str) -> None:
        pass

    def _attempt(self, has_track: bool, read: Callable[[], R]) -> tuple[R | None, Coverage]:
        """One track that cannot be read does not cost the other."""
        if not has_track:
            return None, Coverage()
        try:
            result = read()
        except MediaError as error:
            return None, Coverage(True, 0.0, printable(str(error)))
        return result, Coverage(True, result.decoded.end, next(iter(result.decoded.problems), None))

    def _reporter(self, doing: str, first: float, last: float) -> Callable[[float], None]:
        length = self.probe.duration or self.probe.rough_duration
        return lambda at: self._report(doing, first + (last - first) * min(at / length, 1) if length else first)

    def _keyframes(self) -> Keyframes:
        def files(seen: Keyframes) -> Iterable[tuple[str, bytes]]:
            names = (f"{number}.webp" for number in range(_picture_count(seen)))
            return ((name, (self._workspace / name).read_bytes()) for name in names)

        def decode() -> Keyframes:
            return self._decoder.keyframes(self._path, self._workspace, self._reporter("keyframes", 0, 0.15))

        return self._stage("keyframes", [], Keyframes, decode, files)

    def _audio(self, track: int) -> Audio:
        """Only one track is on disk at a time: a long file may have sixteen."""
        path = self._workspace / "audio"
        if track not in self._tracks:
            self._tracks = {}
            self._tracks[track] = self._decoder.audio(self._path, track, path, self._reporter("sound", 0.15, 0.2))
        return Audio(path)

    def _voice(self, wanted: int | None) -> Voice:
        tracks = [track.number for track in sorted(self.probe.audio, key=lambda track: not track.default)]
        spectra: dict[int, Spectrum] = {}

        def listen() -> Voice:
            voices, failures = [], []
            for track in [wanted] if wanted else tracks:
                try:
                    speech = detect_speech(self._audio(track), self._reporter("finding speech", 0.2, 0.25))
                    spectra[track] = spectrum_of(self._audio(track))
                    voices.append(Voice(track, tuple(speech), self._tracks[track]))
                except MediaError as error:
                    failures.append((track, error))
            most = max((total(voice.speech) for voice in voices), default=0)
            if failures and not most:
                raise failures[0][1]
            voice = next(voice for voice in voices if total(voice.speech) >= _AS_MUCH_SPEECH * most)
            unheard = (printable(f"audio track {track} cannot be read: {error}") for track, error in failures)
            return replace(voice, decoded=DecodeResult(voice.decoded.end, (*voice.decoded.problems, *unheard)))

        def files(voice: Voice) -> Iterable[tuple[str, bytes]]:
            return [(SPECTRUM, array_bytes(spectra[voice.track].astype(np.float16)))]

        return self._stage("voice", [wanted], Voice, listen, files)

    def _subtitles(self) -> list[Written]:
        written = []
        for track in self.probe.subtitles:
            lines = self._decoder.subtitles(self._path, track.number)
            if cues := tuple(Cue(start, end, speech_in(text.splitlines())) for start, end, text in lines):
                written.append(labelled("subtitles", cues, language_code(track.language)))
        return written

    def _spoken(self, voice: Voice | None, language: str | None) -> Mapping[str, float]:
        if language:
            return {language: 1.0}
        if not voice or not voice.speech:
            return {}

        def detect() -> dict[str, float]:
            self._report("detecting the language", 0.25)
            return self._recogniser.languages(self._audio(voice.track), voice.speech)

        return self._stage("language", [self._names["voice"], self._recogniser], dict[str, float], detect)

    def _words(self, voice: Voice | None, written: list[Written], duration: float, language: str | None) -> Words:
        speech = voice.speech if voice else ()
        spoken = self._spoken(voice, language)
        position, translation = word_sources.choose(written, spoken)
        original = None if position is None else written[position]
        language = language or (original and original.language) or max(spoken, key=spoken.__getitem__, default=None)
        sources = {original.origin: original.cues} if original else {}
        left = word_sources.speech_without_cues(speech, original.cues if original else (), duration)
        if voice and left:
            heard = language if language and language in spoken else max(spoken, key=spoken.__getitem__)

            def recognise() -> list[Cue]:
                report = self._reporter("recognising", 0.25, 1)
                return list(self._recogniser.recognise(self._audio(voice.track), left, heard, report))

            key = (self._names["voice"], self._recogniser, heard, left)
            cues = self._stage("recognised", key, list[Cue], recognise)
            sources[RECOGNISED_BY + Path(self._recogniser.name).name] = tuple(cues)

        def assemble() -> Words:
            problems = word_sources.overrun(original.cues, self.probe.duration or duration) if original else []
            return Words(
                word_sources.passages(sources, speech, duration), language, translation, position, tuple(problems)
            )

        inputs = [self._names.get(stage) for stage in ("voice", "written", "subtitles", "recognised")]
        return self._stage("words", [*inputs, position, language, duration], Words, assemble)


class NotStored(Exception):
    def __init__(self, stage: str, name: str) -> None:
        self.stage, self.name = stage, name


class StoredAnalyser(Analyser):
    """Computes and writes nothing. It raises NotStored at the first stage that would have to be computed."""

    def __init__(self, file: SeenFile, stages: Stages, tools: AnalysisTools, reuse: Reuse) -> None:
        super().__init__(file, stages, tools, Path(), lambda doing, share: None, reuse)

    def _before_computing(self, stage: str, name: str) -> None:
        raise NotStored(stage, name)


def wanted_track(probe: Probe, audio_track: int | None) -> int | None:
    """The user's choice, which matters only to a file with several tracks."""
    tracks = len(probe.audio)
    if not audio_track or tracks <= 1:
        return None
    if audio_track > tracks:
        raise MediaError(f"audio track {audio_track} was asked for, but it has only {tracks}")
    return audio_track


def _picture_count(seen: Keyframes) -> int:
    return max((frame.picture + 1 for frame in seen.frames), default=0)
