"""Whisper, run only where there is speech, and without the phrases that it invents."""

import threading
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

from crosscut.base.devices import cores, gpu_errors, load_cublas_12
from crosscut.base.errors import CrosscutError
from crosscut.base.progress import Progress
from crosscut.base.strings import printable
from crosscut.domain.intervals import Interval
from crosscut.domain.transcripts import Cue
from crosscut.speech.audio import Audio
from crosscut.speech.language_changes import speech_by_language
from crosscut.speech.transcriber import Transcriber
from crosscut.speech.whisper import Whisper
from crosscut.speech.whisper_files import converted_whisper
from crosscut.speech.windows import PADDING, split_at_lulls, windows
from crosscut.speech.word_times import with_soft_edges

CPU_RECOGNISER = "openai/whisper-base"
GPU_RECOGNISER = "openai/whisper-large-v3-turbo"

_LANGUAGE_SAMPLES = 3
_CACHED_WINDOWS = 8  # a window in which the language was detected is recognised soon after, and a batch is heard again
_SURE_LANGUAGE = 0.9
_LOADING = threading.Lock()


class Recogniser:
    """Up to `lanes` threads can use it at once. A failure of its GPU is raised as `DeviceError`.

    CTranslate2 keeps one CUDA stream for each thread, so a thread that has used or closed a recogniser
    must never touch one on another GPU.
    """

    def __init__(
        self, name: str, device: Callable[[], str], progress: Progress, lanes: int = 1, revision: str | None = None
    ) -> None:
        self.name, self.revision = name, revision
        self._device, self._progress, self._lanes = device, progress, lanes
        self._loaded: Whisper | None = None

    @property
    def _model(self) -> Whisper:
        with _LOADING:
            if self._loaded is None:
                self._loaded = self._load()
            return self._loaded

    def _load(self) -> Whisper:
        folder = str(converted_whisper(self.name, self._progress, self.revision))
        self._progress.begin("loading the recogniser")
        try:
            with gpu_errors(self._device()):
                model = self._open(folder)
        except (RuntimeError, ValueError, MemoryError) as error:  # no video is to blame for these
            raise CrosscutError(f"cannot load {self.name}: {printable(str(error)) or 'out of memory'}") from error
        return Whisper(model, _CACHED_WINDOWS * self._lanes)

    def _open(self, folder: str) -> Any:
        from faster_whisper import WhisperModel

        kind, _, number = self._device().partition(":")
        if kind == "cuda" and can_recognise_on_gpu():
            load_cublas_12()
            return WhisperModel(folder, "cuda", int(number), compute_type="auto", num_workers=self._lanes)
        if kind == "cuda":
            self._progress.note("recognising on the CPU, since this build of CTranslate2 has no CUDA")
        threads = max(1, min(cores() // self._lanes, 8))
        return WhisperModel(folder, "cpu", compute_type="int8", cpu_threads=threads, num_workers=self._lanes)

    def close(self) -> None:
        """Frees the model's memory, for the next stage to use."""
        model, self._loaded = self._loaded, None
        if model is not None:
            with suppress(RuntimeError):  # a GPU that has failed raises its error again
                model.unload()

    def languages(self, audio: Audio, speech: Sequence[Interval]) -> dict[str, float]:
        """How likely each language is to be the spoken one, from the fullest windows."""
        if not (model := self._model).is_multilingual:
            return {"en": 1.0}
        speech = split_at_lulls(audio, with_soft_edges(audio, speech, PADDING))  # as `recognise` will have it
        fullest = sorted(windows(speech, audio.seconds), key=lambda window: -window.seconds)
        votes: Counter[str] = Counter()
        for window in fullest[:_LANGUAGE_SAMPLES]:
            with gpu_errors(self._device()):
                chances = model.languages(window.samples(audio))
            votes.update({language: chance * window.seconds for language, chance in chances.items()})
            if max(chances.values()) >= _SURE_LANGUAGE:
                break
        return {language: vote / votes.total() for language, vote in votes.most_common(10)}

    def recognise(
        self,
        audio: Audio,
        speech: Sequence[Interval],
        language: str,
        on_progress: Callable[[float], None],
        masked: Sequence[Interval] = (),
        follow: bool = False,
        names: Sequence[str] = (),
    ) -> list[Cue]:
        """Return the phrases that are said in `speech`, and those that are clearly heard in the `masked` intervals.

        With `follow`, `language` is only the main one, and each stretch is recognised in its own. `names` give
        their spelling to words that sound like them.
        """
        model, speech = self._model, with_soft_edges(audio, speech, PADDING)
        with gpu_errors(self._device()):
            stretches = {language: list(speech)}
            if follow and model.is_multilingual:
                stretches = speech_by_language(model, audio, speech, language, on_progress)
            return Transcriber(model, audio, speech, masked, names).transcribe(stretches, language, on_progress)

    def sample(self, audio: Audio, speech: Sequence[Interval], language: str) -> list[tuple[Cue, float]]:
        """Recognise a few intervals quickly. Each phrase comes with the mean probability of its words."""
        transcriber = Transcriber(self._model, audio, speech)
        with gpu_errors(self._device()):
            return transcriber.sample(language)


def can_recognise_on_gpu() -> bool:
    """CTranslate2's wheel for ARM processors has no CUDA, and lists no GPU."""
    import ctranslate2

    return bool(ctranslate2.get_cuda_device_count())
