"""Whisper, run only where there is speech, and without the phrases that it invents."""

import re
import threading
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from crosscut.base.devices import cores, gpu_errors, load_cublas_12
from crosscut.base.errors import CrosscutError
from crosscut.base.progress import Progress
from crosscut.base.strings import printable
from crosscut.domain.intervals import Interval
from crosscut.domain.media import SAMPLE_RATE
from crosscut.domain.transcripts import Cue, Word
from crosscut.speech.audio import Audio
from crosscut.speech.intervals import within
from crosscut.speech.whisper_files import converted_whisper
from crosscut.speech.windows import PADDING, Window, windows

CPU_RECOGNISER = "openai/whisper-base"
GPU_RECOGNISER = "openai/whisper-large-v3-turbo"

_WHISPER_CODES = {"jv": "jw"}
_LANGUAGE_SAMPLES = 3
_CACHED_WINDOWS = 6
_SURE_LANGUAGE = 0.9
_LOWEST_LOG_PROBABILITY = -1.0
_LOWEST_WORD_PROBABILITY = 0.4  # the mean over a phrase
_DOUBTED_SPEECH = 0.6  # when Whisper thinks it this likely that nobody speaks...
_SURE_LOG_PROBABILITY = -0.5  # ...it must be this sure of the words
_NO_WORD = 0.3  # seconds that are too few to hold another phrase
_LOADING = threading.Lock()
_LOOP = re.compile(r"(.{4,80}?)\1{3,}")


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
        self._loaded: Any = None

    @property
    def _model(self) -> Any:
        with _LOADING:
            if self._loaded is None:
                self._loaded = self._load()
            return self._loaded

    def _load(self) -> Any:
        folder = str(converted_whisper(self.name, self._progress, self.revision))
        self._progress.begin("loading the recogniser")
        try:
            with gpu_errors(self._device()):
                model = self._open(folder)
        except (RuntimeError, ValueError, MemoryError) as error:  # no video is to blame for these
            raise CrosscutError(f"cannot load {self.name}: {printable(str(error)) or 'out of memory'}") from error
        model.encode = _with_cache(model.encode, _CACHED_WINDOWS * self._lanes)
        return model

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
                del model.encode  # it holds the remembered windows, and the model itself
                model.model.unload_model()

    def languages(self, audio: Audio, speech: Sequence[Interval]) -> dict[str, float]:
        """How likely each language is to be the spoken one, from the fullest windows."""
        if not (model := self._model).model.is_multilingual:
            return {"en": 1.0}
        fullest = sorted(windows(speech, audio.seconds), key=lambda window: -window.seconds)
        votes: Counter[str] = Counter()
        for window in fullest[:_LANGUAGE_SAMPLES]:
            features = model.feature_extractor(_samples(audio, window))[:, :-1]  # as `transcribe` will have them
            with gpu_errors(self._device()):
                _, certainty, chances = model.detect_language(features=features)
            votes.update({language: chance * window.seconds for language, chance in chances})
            if certainty >= _SURE_LANGUAGE:
                break
        return {language: vote / votes.total() for language, vote in votes.most_common(10)}

    def recognise(
        self, audio: Audio, speech: Sequence[Interval], language: str, on_progress: Callable[[float], None]
    ) -> Iterator[Cue]:
        for window in windows(speech, audio.seconds):
            yield from (cue for cue, _ in self._cues(audio, window, speech, language, 5))
            on_progress(window.pieces[-1][1])

    def sample(self, audio: Audio, speech: Sequence[Interval], language: str) -> list[tuple[Cue, float]]:
        """Recognise a few intervals quickly. Each phrase comes with the mean probability of its words."""
        return [one for part in windows(speech, audio.seconds) for one in self._cues(audio, part, speech, language, 1)]

    def _cues(
        self, audio: Audio, window: Window, speech: Sequence[Interval], language: str, beams: int
    ) -> Iterator[tuple[Cue, float]]:
        with gpu_errors(self._device()):
            phrases = self._phrases(self._model, _samples(audio, window), language, beams)
        for phrase in phrases:
            if is_credible(phrase) and (words := _timed_words(phrase.words, window, speech)):
                text = "".join(word.text for word in words).strip()
                probability = float(np.mean([word.probability for word in phrase.words]))
                yield Cue(words[0].start, words[-1].end, text, words), probability

    def _phrases(self, model: Any, samples: NDArray[np.float32], language: str, beams: int) -> list[Any]:
        phrases, _ = model.transcribe(
            samples,
            beam_size=beams,
            language=_WHISPER_CODES.get(language, language),
            word_timestamps=True,
            temperature=0.0,  # sampling would make two runs differ
            condition_on_previous_text=False,  # which is how a loop spreads
        )
        heard = []
        for phrase in phrases:
            heard.append(phrase)
            # Asked for more, faster-whisper would run the whole model again on the padding after the last word.
            if len(samples) / SAMPLE_RATE - phrase.end < PADDING + _NO_WORD:
                break
        return heard


def can_recognise_on_gpu() -> bool:
    """CTranslate2's wheel for ARM processors has no CUDA, and lists no GPU."""
    import ctranslate2

    return bool(ctranslate2.get_cuda_device_count())


def _with_cache(encode: Callable[[NDArray[np.float32]], Any], count: int) -> Callable[[NDArray[np.float32]], Any]:
    """The window in which the language was detected is recognised soon after, and need not be encoded twice."""
    recent = lru_cache(count)(lambda data, shape: encode(np.frombuffer(data, np.float32).reshape(shape).copy()))
    return lambda features: recent(features.astype(np.float32).tobytes(), features.shape)


def is_credible(phrase: Any) -> bool:
    """Whether one of faster-whisper's segments is confident, and neither a loop nor a sound's name."""
    text = phrase.text.strip()
    letters = "".join(filter(str.isalnum, text)).casefold()
    if not letters or not phrase.words or re.fullmatch(r"[\[(*♪].*[\])*♪]", text):
        return False
    looped = sum(len(match[0]) for match in _LOOP.finditer(letters))
    lowest = _SURE_LOG_PROBABILITY if phrase.no_speech_prob > _DOUBTED_SPEECH else _LOWEST_LOG_PROBABILITY
    return bool(
        looped < 24
        and phrase.avg_logprob >= lowest
        and np.mean([word.probability for word in phrase.words]) >= _LOWEST_WORD_PROBABILITY
    )


def _timed_words(words: Sequence[Any], window: Window, speech: Sequence[Interval]) -> tuple[Word, ...]:
    """The words at their times in the video. None, if Whisper squeezed them into no time at all."""
    if words[-1].end - words[0].start < 0.06 * len(words):
        return ()
    placed: list[Word] = []
    for word in words:
        start, end = window.to_video_time(word.start, word.end)
        # Whisper stretches a word over the pause beside it, which would hide the pause from the cutter.
        heard = within(speech, start, end) or within(speech, start - PADDING, end + PADDING) or [(start, end)]
        start, end = max(heard, key=lambda part: part[1] - part[0])
        start = max(start, placed[-1].end if placed else 0.0)
        placed.append(Word(round(start, 3), round(max(start, end), 3), word.word))
    return tuple(placed)


def _samples(audio: Audio, window: Window) -> NDArray[np.float32]:
    samples = np.concatenate([audio.read(start, end) for start, end in window.pieces])
    return samples * (0.9 / max(float(np.abs(samples).max(initial=0)), 0.03))
