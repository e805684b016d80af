"""The steps of Whisper on one window of sound: encoding it, telling its language, and decoding its words."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from crosscut.domain.media import SAMPLE_RATE
from crosscut.speech.loudness import Samples

_WHISPER_CODES = {"jv": "jw"}
_DOUBTED_SPEECH = 0.6
_CPU_BATCH = 4  # windows
_UNHEARD_TAIL = 0.7  # seconds after the last timestamp, in which another word could fit
_SPOKEN_SIGNS = frozenset("%&+=")  # each stands for a word, and takes as long to say
_OPENING_MARKS = "\"'“‘«„¿¡([{-—♪*「『（"


@dataclass(frozen=True, slots=True)
class HeardWord:
    """A word with its punctuation. The times are those of Whisper's attention, and leave out the punctuation."""

    start: float
    end: float
    text: str
    probability: float


@dataclass(frozen=True, slots=True)
class Hypothesis:
    """What Whisper heard in a window. It is `cut_off` if it reached Whisper's limit on the number of tokens."""

    words: tuple[HeardWord, ...]
    log_probability: float  # the mean over its tokens
    no_speech_probability: float
    cut_off: bool

    @property
    def text(self) -> str:
        return "".join(word.text for word in self.words).strip()

    @property
    def hears_speech(self) -> bool:
        return self.no_speech_probability <= _DOUBTED_SPEECH


@dataclass(frozen=True, slots=True)
class _EncodedWindow:
    """The encoder's `output`. `frames` and `seconds` say how much of its input was not padding."""

    output: Any
    frames: int
    seconds: float


class Whisper:
    """Wraps faster-whisper's model. The last `cached_windows` windows are not encoded again when they are reused."""

    def __init__(self, model: Any, cached_windows: int) -> None:
        self._model = model
        self._encoded = lru_cache(cached_windows)(self._encode)

    @property
    def is_multilingual(self) -> bool:
        return bool(self._model.model.is_multilingual)

    @property
    def batch_size(self) -> int:
        """On a CPU, decoding mostly waits for the weights to come from memory, and a batch reads them only once."""
        return _CPU_BATCH if self._model.model.device == "cpu" else 1

    def unload(self) -> None:
        self._encoded.cache_clear()
        self._model.model.unload_model()

    def is_common_word(self, word: str) -> bool:
        """Return whether a word is so common that it is one token of Whisper's vocabulary."""
        return len(self._model.hf_tokenizer.encode(f" {word}", add_special_tokens=False).ids) == 1

    def languages(self, samples: Samples) -> dict[str, float]:
        """Return the probability of each language."""
        return self._languages(self._encoded(samples.tobytes()).output)

    def guess_languages(self, samples: Samples) -> dict[str, float]:
        """Like `languages`, but without padding the sound to 30 s. That is much cheaper, and less reliable."""
        return self._languages(self._model.encode(self._features(samples)))

    def transcribe(
        self, samples: Samples, language: str, beams: int, prompt: str = "", timestamps: bool = True
    ) -> Hypothesis:
        """`prompt` is text whose style Whisper copies. Without `timestamps` it drops fillers, and errs elsewhere."""
        return self.transcribe_batch([samples], language, beams, prompt, timestamps)[0]

    def transcribe_batch(
        self, windows: Iterable[Samples], language: str, beams: int, prompt: str = "", timestamps: bool = True
    ) -> list[Hypothesis]:
        """Like `transcribe`, for up to `batch_size` windows. Each gets the words that it would get alone."""
        from faster_whisper.tokenizer import Tokenizer

        model = self._model
        code = _WHISPER_CODES.get(language, language)
        tokenizer = Tokenizer(model.hf_tokenizer, self.is_multilingual, task="transcribe", language=code)
        encoded = [self._encoded(samples.tobytes()) for samples in windows]
        previous = tokenizer.encode(f" {prompt}") if prompt else []
        results = self._generate(encoded, tokenizer, model.get_prompt(tokenizer, previous, not timestamps), beams)
        return [
            self._hypothesis(window, result, tokenizer, previous, timestamps)
            for window, result in zip(encoded, results, strict=True)
        ]

    def _hypothesis(
        self, window: _EncodedWindow, result: Any, tokenizer: Any, previous: list[int], timestamps: bool
    ) -> Hypothesis:
        """Finish a window's decoded text, and give each word its times."""
        model = self._model
        tokens, limit = result.sequences_ids[0], model.max_length // 2 - 1
        text = [token for token in tokens if token < tokenizer.eot]
        cut_off = len(tokens) >= limit
        heard_until = (max(tokens, default=0) - tokenizer.timestamp_begin) * model.time_precision
        if timestamps and text and not cut_off and window.seconds - heard_until > _UNHEARD_TAIL:
            # Whisper leaves out a last phrase that might go on in the next window. Without timestamps, it adds it.
            opening = [*model.get_prompt(tokenizer, previous, without_timestamps=True), *text]
            finished = self._generate([window], tokenizer, opening, beams=1)[0].sequences_ids[0]
            text = [token for token in finished if token < tokenizer.eot]
            cut_off = len(finished) >= limit
        aligned = model.find_alignment(tokenizer, [text], window.output, window.frames)[0] if text else []
        words = _with_punctuation(aligned)
        return Hypothesis(
            tuple(words[:-1] if cut_off else words),
            result.scores[0] * len(tokens) / (len(tokens) + 1),
            result.no_speech_prob,
            cut_off,
        )

    def _generate(self, windows: Sequence[_EncodedWindow], tokenizer: Any, opening: list[int], beams: int) -> Any:
        """Decode without sampling, which would make two runs differ. Each result includes any text of the opening."""
        from faster_whisper.transcribe import get_suppressed_tokens

        return self._model.model.generate(
            _stacked([window.output for window in windows]),
            [opening] * len(windows),
            beam_size=beams,
            max_length=self._model.max_length,
            suppress_blank=opening[-1] > tokenizer.eot,  # it may end at once only after some text
            suppress_tokens=get_suppressed_tokens(tokenizer, [-1]),
            return_scores=True,
            return_no_speech_prob=True,
        )

    def _features(self, samples: Samples) -> Samples:
        return np.ascontiguousarray(self._model.feature_extractor(samples)[:, :-1], np.float32)

    def _encode(self, samples: bytes) -> _EncodedWindow:
        from faster_whisper.audio import pad_or_trim

        sound = np.frombuffer(samples, np.float32)
        features = self._features(sound)
        return _EncodedWindow(self._model.encode(pad_or_trim(features)), features.shape[1], len(sound) / SAMPLE_RATE)

    def _languages(self, encoded: Any) -> dict[str, float]:
        return {token.strip("<|>"): chance for token, chance in self._model.model.detect_language(encoded)[0]}


def _stacked(outputs: Sequence[Any]) -> Any:
    """Join the encoder's outputs into one batch. A single one is left where it is, which may be on a GPU."""
    from ctranslate2 import StorageView

    return outputs[0] if len(outputs) == 1 else StorageView.from_array(np.concatenate(list(map(np.asarray, outputs))))


def _with_punctuation(pieces: list[dict[str, Any]]) -> list[HeardWord]:
    """Join each punctuation mark to the word that it belongs to."""
    words: list[HeardWord] = []
    opening = ""
    for piece in pieces:
        text = piece["word"]
        if any(map(str.isalnum, text)) or text.strip() in _SPOKEN_SIGNS:
            start, end, probability = (float(piece[key]) for key in ("start", "end", "probability"))
            words.append(HeardWord(start, end, opening + text, probability))
            opening = ""
        elif opening or not words or (text.startswith(" ") and text.strip() in _OPENING_MARKS):
            opening += text
        else:
            last = words.pop()
            words.append(HeardWord(last.start, last.end, last.text + text, last.probability))
    if opening and words:
        last = words.pop()
        words.append(HeardWord(last.start, last.end, last.text + opening, last.probability))
    return words
