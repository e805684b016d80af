"""Detects speech with the Silero voice activity detector, also where it is quiet or lies under music."""

from collections.abc import Callable, Sequence

import numpy as np

from crosscut.domain.intervals import Interval
from crosscut.domain.media import SAMPLE_RATE
from crosscut.speech.audio import Audio
from crosscut.speech.intervals import between, merged, total, within
from crosscut.speech.loudness import Samples, decibels, levelled, levelling_gain, normalised, without_tones

_BLOCK_SECONDS = 120  # how much audio is read at a time
_CONTEXT_SECONDS = 4  # Silero is recurrent, so each block is preceded by this much of the one before
_MIN_SILENCE = 0.15  # seconds; speech on both sides of a shorter gap is merged
_MIN_SPEECH = 0.2  # seconds; anything shorter is dropped

_QUIET_GAIN = 2.0  # speech is quiet if levelling raises it by this factor
_MIN_QUIET_SPEECH = 0.4  # seconds; shorter sounds that only levelling brings out are breaths and clicks

_MIN_MASKED_GAP = 0.8  # seconds without detected speech, below which Whisper hears the gap in any case
_MASKING_DECIBELS = 10  # music can hide speech if it is no more than this far below the speech nearby
_AUDIBLE = -50  # decibels; it stands for the level of speech where there is none nearby
_MIN_HINT = 0.6  # seconds; with its notes suppressed, music itself often passes for speech for less than this
_MASKED_MARGIN = 1.5  # seconds; under music Silero hears only the loudest syllables of a sentence


def detect_speech(audio: Audio, on_progress: Callable[[float], None]) -> list[Interval]:
    """Return the sorted intervals that contain speech. `on_progress` is called with the seconds processed."""
    return _detect(audio, lambda samples: _silero(normalised(samples)), on_progress)


def detect_quiet_speech(audio: Audio) -> list[Interval]:
    """Return the speech that is much quieter than the sound around it, of which `detect_speech` misses some."""

    def find(samples: Samples) -> list[Interval]:
        samples = normalised(samples)
        gain = levelling_gain(samples)
        return [
            (start, end)
            for start, end in _silero(samples * gain)
            if end - start >= _MIN_QUIET_SPEECH
            and np.median(gain[round(start * SAMPLE_RATE) : round(end * SAMPLE_RATE)]) >= _QUIET_GAIN
        ]

    return _detect(audio, find)


def combined(speech: Sequence[Interval], more: Sequence[Interval]) -> list[Interval]:
    return merged([*speech, *more], _MIN_SILENCE)


def detect_masked_speech(audio: Audio, speech: Sequence[Interval]) -> list[Interval]:
    """Return the intervals outside `speech` in which music may hide more of it. Many of them hold only music."""
    masked: list[Interval] = []
    for block_start in range(0, int(audio.seconds) + 1, _BLOCK_SECONDS):
        block_end = min(block_start + _BLOCK_SECONDS, audio.seconds)
        heard = within(speech, block_start, block_end)
        speech_level = np.median([_level(audio, *span) for span in heard]) if heard else _AUDIBLE
        for start, end in between(speech, block_start, block_end):
            if end - start < _MIN_MASKED_GAP or _level(audio, start, end) < speech_level - _MASKING_DECIBELS:
                continue
            read_start = max(0.0, start - _MASKED_MARGIN)
            samples = levelled(without_tones(audio.read(read_start, end + _MASKED_MARGIN)))
            hints = [(read_start + a, read_start + b) for a, b in _silero(samples)]
            hints = [hint for hint in within(hints, start, end) if total([hint]) >= _MIN_HINT]
            near_hints = merged((a - _MASKED_MARGIN, b + _MASKED_MARGIN) for a, b in hints)
            clear = [gap for gap in between(near_hints, start, end) if total([gap]) >= _MIN_MASKED_GAP]
            masked += between(clear, start, end)
    return merged(masked)


def _detect(
    audio: Audio, find: Callable[[Samples], list[Interval]], on_progress: Callable[[float], None] = lambda _: None
) -> list[Interval]:
    """Run `find` on each block of the audio, and join what it finds."""
    spans: list[Interval] = []
    for block_start in range(0, int(audio.seconds) + 1, _BLOCK_SECONDS):
        read_start, block_end = max(0, block_start - _CONTEXT_SECONDS), block_start + _BLOCK_SECONDS
        if (samples := audio.read(read_start, block_end)).any():
            spans += within([(read_start + a, read_start + b) for a, b in find(samples)], block_start, block_end)
        on_progress(min(block_end, audio.seconds))
    return [(start, end) for start, end in merged(spans, _MIN_SILENCE) if end - start >= _MIN_SPEECH]


def _silero(samples: Samples) -> list[Interval]:
    from faster_whisper.vad import VadOptions, get_speech_timestamps

    options = VadOptions(min_silence_duration_ms=round(_MIN_SILENCE * 1000), speech_pad_ms=0)
    return [(one["start"] / SAMPLE_RATE, one["end"] / SAMPLE_RATE) for one in get_speech_timestamps(samples, options)]


def _level(audio: Audio, start: float, end: float) -> float:
    """Return the median power in decibels. An interval that is too short to hold a sample counts as silent."""
    levels = decibels(audio.read(start, end))
    return float(np.median(levels)) if len(levels) else -np.inf
