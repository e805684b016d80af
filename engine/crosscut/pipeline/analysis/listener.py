"""The stages that listen to a file: which sound holds its speech, in which language, and the recognised words."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import numpy as np

from crosscut.base.errors import MediaError
from crosscut.domain.analysis import Voice, VoicePart
from crosscut.domain.intervals import Interval
from crosscut.domain.media import DecodeResult, Feed, Probe
from crosscut.domain.transcripts import Cue
from crosscut.domain.versions import NAMES, MadeBy, names_key
from crosscut.media.mixing import add_samples
from crosscut.pipeline.analysis.same_recording import SPECTRUM
from crosscut.pipeline.analysis.spectrum import Spectrum
from crosscut.pipeline.analysis.stage_runner import AnalysisTools, FileProgress, StageRunner
from crosscut.pipeline.analysis.voice_search import VoiceSearch
from crosscut.speech.audio import Audio
from crosscut.speech.intervals import intersection, without
from crosscut.speech.vad import detect_masked_speech
from crosscut.store.stages import array_bytes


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
        self._decoder, self._recogniser, self._names = tools.decoder, tools.recogniser, tools.names
        self._workspace, self._progress = workspace, progress
        self._on_disk: tuple[Feed, ...] = ()  # only one sound is kept at a time: a long file may have sixteen tracks

    def voice(self, wanted: int | None) -> Voice:
        """Find the programme's speech, in the `wanted` track if there is one."""
        spectra: list[Spectrum] = []

        def listen() -> Voice:
            search = VoiceSearch(
                self._decode_track, self._workspace, self._progress.reporter("finding speech", 0.2, 0.25)
            )
            # A probe that format 1 stored has no roles and no counts of channels.
            is_complete = all(track.channels for track in self._probe.audio)
            probe = self._probe if is_complete else self._decoder.probe(self._path)
            voice, spectrum = search.run(probe.audio, wanted)
            spectra.append(spectrum)
            return voice

        def files(_: Voice) -> Iterable[tuple[str, bytes]]:
            return [(SPECTRUM, array_bytes(spectra[0].astype(np.float16)))]

        return self._runner.stage("voice", [wanted], Voice, listen, files)

    def audio(self, voice: Voice) -> Audio:
        """Return the sound in which `voice` was found. It is decoded when it is first asked for."""
        return self._mix(tuple(feed for part in voice.parts for feed in part.feeds) or voice.played)

    def spoken(self, voice: Voice | None, language: str | None) -> Mapping[str, float]:
        if language:
            return {language: 1.0}
        if not voice or not voice.speech:
            return {}

        def detect() -> dict[str, float]:
            self._progress.report("detecting the language", 0.25)
            return self._recogniser.languages(self.audio(voice), voice.speech)

        return self._runner.stage("language", [self._runner.names["voice"], self._recogniser], dict[str, float], detect)

    def recognised(self, voice: Voice, speech: Sequence[Interval], language: str, fixed: bool = False) -> list[Cue]:
        """Recognise some of the voice's speech. Unless the language is `fixed`, a change of it is followed."""

        def recognise() -> list[Cue]:
            parts = voice.parts or (VoicePart(voice.played, voice.speech),)
            cues: list[Cue] = []
            for position, part in enumerate(parts):
                if wanted := intersection(speech, part.speech):
                    audio = self._mix(part.feeds)
                    # Where there is a transcript, or another speaker's track, the words under music may be theirs.
                    is_whole = len(parts) == 1 and not without(voice.speech, speech)
                    masked = detect_masked_speech(audio, voice.speech) if is_whole else []
                    first, last = (0.25 + 0.75 * done / len(parts) for done in (position, position + 1))
                    report = self._progress.reporter("recognising", first, last)
                    cues += self._recogniser.recognise(audio, wanted, language, report, masked, not fixed, self._names)
            return sorted(cues, key=lambda cue: cue.start)

        def inputs(names: str) -> list[object]:
            key: list[object] = [self._runner.names["voice"], self._recogniser, language, speech]
            if fixed:
                key.append("fixed")
            return [*key, {NAMES: names}] if names else key

        names = self._runner.reuse.kept_names
        if names is None or not self._runner.is_stored("recognised", inputs(names)):
            names = names_key(self._names)
        cues = self._runner.stage("recognised", inputs(names), list[Cue], recognise)
        if names:
            self._runner.made_by[NAMES] = MadeBy(names)
        return cues

    def _decode(self, feed: Feed, out: Path, channel_files: Sequence[Path] = ()) -> DecodeResult:
        return self._decoder.audio(self._path, feed, out, self._progress.reporter("sound", 0.15, 0.2), channel_files)

    def _decode_track(self, track: int, channel_files: Sequence[Path]) -> tuple[Audio, DecodeResult]:
        audio, self._on_disk = Audio(self._workspace / "audio"), ()
        decoded = self._decode(Feed(track), audio.path, channel_files)
        self._on_disk = (Feed(track),)
        return audio, decoded

    def _mix(self, feeds: tuple[Feed, ...]) -> Audio:
        audio, further = Audio(self._workspace / "audio"), self._workspace / "further-audio"
        if feeds != self._on_disk:
            self._on_disk = ()
            self._decode(feeds[0], audio.path)
            for feed in feeds[1:]:
                self._decode(feed, further)
                with audio.path.open("r+b") as mix, further.open("rb") as more:
                    add_samples(mix, more)
            self._on_disk = feeds
        return audio


def wanted_track(probe: Probe, audio_track: int | None) -> int | None:
    """The user's choice, which matters only to a file with several tracks."""
    tracks = len(probe.audio)
    if not audio_track or tracks <= 1:
        return None
    if audio_track > tracks:
        raise MediaError(f"audio track {audio_track} was asked for, but it has only {tracks}")
    return audio_track
