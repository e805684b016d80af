"""Analyses one file: its pictures, its sound, and the words that are said in it."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TypeVar

from crosscut.base.errors import MediaError
from crosscut.base.strings import printable
from crosscut.domain.analysis import Coverage, VideoEntry, Voice, Written
from crosscut.domain.media import Keyframes, Probe
from crosscut.domain.mentions import SCREEN
from crosscut.domain.spans import clock
from crosscut.domain.transcript_choice import TranscriptChoice
from crosscut.domain.versions import MadeBy
from crosscut.pipeline.analysis.candidates import list_candidates, read_subtitles
from crosscut.pipeline.analysis.listener import Listener, wanted_track
from crosscut.pipeline.analysis.sidecars import Sidecars
from crosscut.pipeline.analysis.stage_runner import (
    AnalysisTools,
    FileProgress,
    Report,
    Reuse,
    StageRunner,
    StoredStageRunner,
)
from crosscut.pipeline.analysis.word_stages import WordStages
from crosscut.store.catalog import Choices, SeenFile
from crosscut.store.fingerprints import store_fingerprints
from crosscut.store.stages import Stages

R = TypeVar("R", Keyframes, Voice)

_SHORTFALL = 1.0  # seconds by which healthy files miss the length that they state


@dataclass(frozen=True, slots=True)
class Analysed:
    """`entry` has no name yet. `length` is what the file states, which a copy in progress does not change."""

    entry: VideoEntry
    length: float
    transcript: Path | None


class Analyser:
    """Raises MediaError if nothing of the file can be used."""

    _runner_type = StageRunner

    def __init__(
        self, file: SeenFile, stages: Stages, tools: AnalysisTools, workspace: Path, report: Report, reuse: Reuse
    ) -> None:
        self._path, self._reuse = file.path, reuse
        self._stages, self._workspace = stages, workspace
        self._decoder = tools.decoder
        self._runner = self._runner_type(file, stages, tools.recogniser, reuse)
        self.probe = self._runner.stage("probe", [], Probe, lambda: self._decoder.probe(file.path))
        self._progress = FileProgress(report, self.probe.duration or self.probe.rough_duration)
        self._listener = Listener(file.path, self.probe, self._runner, tools, workspace, self._progress)
        self._words = WordStages(self._runner, self._listener, tools.recogniser, self._progress)

    def run(self, choices: Choices, sidecars: Sidecars, kept: str | None = None) -> Analysed:
        """`kept` names a stored `written` stage to use in place of `sidecars`."""
        wanted = wanted_track(self.probe, choices.audio_track)
        seen, visual = self._attempt(bool(self.probe.pictures), self._keyframes)
        voice, speech = self._attempt(bool(self.probe.audio), lambda: self._listener.voice(wanted))
        duration = round(max(visual.end, speech.end), 3)
        if duration <= 0:
            raise MediaError(visual.failure or speech.failure or "nothing in it can be decoded")
        written = self._written(sidecars, kept)
        problems = [f"no pictures: {visual.failure}"] if visual.failure and not seen else []
        problems += [f"no sound: {speech.failure}"] if speech.failure and not voice else []
        written += self._subtitles(problems)
        length = self.probe.duration or duration
        words, transcripts = self._words.earlier_words(self._stages, self._reuse, choices) or self._words.words(
            voice, list_candidates(written, sidecars, self.probe, length), choices, duration, length
        )
        problems += (problem for part in (seen, voice) if part for problem in part.decoded.problems)
        if self.probe.duration and self.probe.duration - duration > _SHORTFALL:
            problems.append(f"cut short: {clock(duration)} of {clock(self.probe.duration)} can be decoded")
        screen_failure = self._keep_screen_text()
        entry = VideoEntry(
            name="",
            content=self._stages.content,
            duration=duration,
            stages=self._runner.names,
            speech=speech,
            visual=visual,
            language=words.language,
            words=sum(len(passage.words) for passage in words.passages),
            pictures=_picture_count(seen) if seen else 0,
            problems=tuple(dict.fromkeys([*problems, *sidecars.problems, *words.problems])),
            made_by=self._runner.made_by,
            audio=voice.reason if voice else "",
            transcripts=transcripts,
            passed_over=sidecars.passed_over,
            timecode=str(self.probe.timecode) if self.probe.timecode else None,
            screen_failure=screen_failure,
        )
        used = dict(enumerate(sidecars.paths)).get(-1 if words.transcript is None else words.transcript)
        return Analysed(entry, length, used)

    def choose(self, sidecars: Sidecars) -> tuple[str, tuple[TranscriptChoice, ...]]:
        """Runs only the stages that choose the sound and the transcript, and returns the reasons for both."""
        voice, speech = self._attempt(bool(self.probe.audio), lambda: self._listener.voice(None))
        written = self._written(sidecars, None) + self._subtitles([])
        candidates = list_candidates(written, sidecars, self.probe, self.probe.duration or speech.end)
        selection = self._words.select(voice, candidates, self._listener.spoken(voice, None), Choices())
        return voice.reason if voice else speech.failure or "", selection.choices

    def decode(self, audio_track: int | None) -> dict[str, str]:
        """Runs only the stages that decode pictures and sound, and returns their names."""
        wanted = wanted_track(self.probe, audio_track) if (audio_track or 0) <= len(self.probe.audio) else None
        seen, visual = self._attempt(bool(self.probe.pictures), self._keyframes)
        voice, speech = self._attempt(bool(self.probe.audio), lambda: self._listener.voice(wanted))
        if not (seen or voice):
            raise MediaError(visual.failure or speech.failure or "nothing in it can be decoded")
        return self._runner.names

    def _attempt(self, has_track: bool, read: Callable[[], R]) -> tuple[R | None, Coverage]:
        """One track that cannot be read does not cost the other."""
        if not has_track:
            return None, Coverage()
        try:
            result = read()
        except MediaError as error:
            return None, Coverage(True, 0.0, printable(str(error)))
        return result, Coverage(True, result.decoded.end, next(iter(result.decoded.problems), None))

    def _keyframes(self) -> Keyframes:
        fingerprints = self._workspace / "fingerprints"

        def files(seen: Keyframes) -> Iterable[tuple[str, bytes]]:
            # This is called just before the keyframes are stored, so a stopped ingest never has them alone.
            store_fingerprints(self._stages, fingerprints)
            names = (f"{number}.webp" for number in range(_picture_count(seen)))
            return ((name, (self._workspace / name).read_bytes()) for name in names)

        def decode() -> Keyframes:
            report = self._progress.reporter("keyframes", 0, 0.15)
            return self._decoder.keyframes(self._path, self._workspace, report, fingerprints)

        return self._runner.stage("keyframes", [], Keyframes, decode, files)

    def _keep_screen_text(self) -> str:
        """That text is read in a later pass. This keeps what was read of the same bytes, and returns any failure."""
        earlier = self._reuse.earlier.entry if self._reuse.earlier else None
        if not earlier or earlier.content != self._stages.content:
            return ""
        if SCREEN in earlier.stages:
            self._runner.record(SCREEN, earlier.stages[SCREEN], earlier.maker_of(SCREEN))
        return earlier.screen_failure

    def _subtitles(self, problems: list[str]) -> list[Written]:
        """Subtitles that cannot be read are added to the `problems`, and do not cost the video."""
        if not self.probe.subtitles:
            return []
        try:
            read = partial(read_subtitles, self._decoder, self._path, self.probe)
            return self._runner.stage("subtitles", [], list[Written], read)
        except MediaError as error:
            problems.append(f"its subtitles cannot be read: {printable(str(error))}")
            return []

    def _written(self, sidecars: Sidecars, kept: str | None) -> list[Written]:
        if kept and self._stages.has(kept):
            self._runner.record("written", kept, self._reuse.made_by.get("written", MadeBy()))
            return self._stages.result(kept, list[Written])
        return self._runner.stage("written", [sidecars.digest], list[Written], sidecars.labelled)


class StoredAnalyser(Analyser):
    """Computes and writes nothing. It raises NotStored at the first stage that would have to be computed."""

    _runner_type = StoredStageRunner

    def __init__(self, file: SeenFile, stages: Stages, tools: AnalysisTools, reuse: Reuse) -> None:
        super().__init__(file, stages, tools, Path(), lambda doing, share: None, reuse)


def _picture_count(seen: Keyframes) -> int:
    return max((frame.picture + 1 for frame in seen.frames), default=0)
