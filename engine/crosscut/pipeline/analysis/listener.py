"""The stages that listen to a file: which sound holds its speech, in which language, and the recognised words."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from crosscut.base.errors import MediaError
from crosscut.base.strings import printable
from crosscut.domain.analysis import Voice
from crosscut.domain.intervals import Interval
from crosscut.domain.media import DecodeResult, Probe
from crosscut.domain.transcripts import Cue
from crosscut.pipeline.analysis.same_recording import SPECTRUM
from crosscut.pipeline.analysis.spectrum import Spectrum, spectrum_of
from crosscut.pipeline.analysis.stage_runner import AnalysisTools, FileProgress, StageRunner
from crosscut.speech.audio import Audio
from crosscut.speech.intervals import total
from crosscut.speech.vad import detect_speech
from crosscut.store.stages import array_bytes

_AS_MUCH_SPEECH = 0.5  # the default track is kept if it has this share of the fullest track's speech


class Listener:
    def __init__(
        self,
        path: Path,
        probe: Probe,
        runner: StageRunner,
        tools: AnalysisTools,
        workspace: Path,
        progress: FileProgress,
    ) -> None:
        self._path, self._probe, self._runner = path, probe, runner
        self._decoder, self._recogniser = tools.decoder, tools.recogniser
        self._workspace, self._progress = workspace, progress
        self._tracks: dict[int, DecodeResult] = {}

    def audio(self, voice: Voice) -> Audio:
        """Return the sound in which `voice` was found. It is decoded when it is first asked for."""
        return self._audio(voice.track)

    def _audio(self, track: int) -> Audio:
        """Only one track is on disk at a time: a long file may have sixteen."""
        path = self._workspace / "audio"
        if track not in self._tracks:
            self._tracks = {}
            self._tracks[track] = self._decoder.audio(
                self._path, track, path, self._progress.reporter("sound", 0.15, 0.2)
            )
        return Audio(path)

    def voice(self, wanted: int | None) -> Voice:
        tracks = [track.number for track in sorted(self._probe.audio, key=lambda track: not track.default)]
        spectra: dict[int, Spectrum] = {}

        def listen() -> Voice:
            voices, failures = [], []
            for track in [wanted] if wanted else tracks:
                try:
                    speech = detect_speech(self._audio(track), self._progress.reporter("finding speech", 0.2, 0.25))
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

        return self._runner.stage("voice", [wanted], Voice, listen, files)

    def spoken(self, voice: Voice | None, language: str | None) -> Mapping[str, float]:
        if language:
            return {language: 1.0}
        if not voice or not voice.speech:
            return {}

        def detect() -> dict[str, float]:
            self._progress.report("detecting the language", 0.25)
            return self._recogniser.languages(self.audio(voice), voice.speech)

        return self._runner.stage("language", [self._runner.names["voice"], self._recogniser], dict[str, float], detect)

    def recognised(self, voice: Voice, speech: Sequence[Interval], language: str) -> list[Cue]:
        def recognise() -> list[Cue]:
            report = self._progress.reporter("recognising", 0.25, 1)
            return list(self._recogniser.recognise(self.audio(voice), speech, language, report))

        key = (self._runner.names["voice"], self._recogniser, language, speech)
        return self._runner.stage("recognised", key, list[Cue], recognise)


def wanted_track(probe: Probe, audio_track: int | None) -> int | None:
    """The user's choice, which matters only to a file with several tracks."""
    tracks = len(probe.audio)
    if not audio_track or tracks <= 1:
        return None
    if audio_track > tracks:
        raise MediaError(f"audio track {audio_track} was asked for, but it has only {tracks}")
    return audio_track
