"""Detects speech with the Silero voice activity detector."""

from collections.abc import Callable

import numpy as np

from crosscut.domain.intervals import Interval
from crosscut.domain.media import SAMPLE_RATE
from crosscut.speech.audio import Audio

_BLOCK_SECONDS = 120  # how much audio is read at a time
_CONTEXT_SECONDS = 4  # Silero is recurrent, so each block is preceded by this much of the one before
_MIN_SILENCE = 0.15  # seconds; speech on both sides of a shorter gap is merged
_MIN_SPEECH = 0.2  # seconds; anything shorter is dropped
_MAX_GAIN = 30


def detect_speech(audio: Audio, on_progress: Callable[[float], None]) -> list[Interval]:
    """Return the sorted intervals that contain speech. `on_progress` is called with the seconds processed."""
    from faster_whisper.vad import VadOptions, get_speech_timestamps

    options = VadOptions(min_silence_duration_ms=round(_MIN_SILENCE * 1000), speech_pad_ms=0)
    spans: list[Interval] = []
    for block_start in range(0, int(audio.seconds) + 1, _BLOCK_SECONDS):
        read_start = max(0, block_start - _CONTEXT_SECONDS)
        samples = audio.read(read_start, block_start + _BLOCK_SECONDS)
        peak = float(np.abs(samples).max(initial=0))
        # Silero misses speech that was recorded at a very low level, so each block's peak is normalised.
        detected = get_speech_timestamps(samples * min(0.9 / peak, _MAX_GAIN), options) if peak else []
        for found in detected:
            start, end = (
                max(block_start, read_start + found["start"] / SAMPLE_RATE),
                read_start + found["end"] / SAMPLE_RATE,
            )
            if end <= start:
                continue
            if spans and start - spans[-1][1] < _MIN_SILENCE:
                start = spans.pop()[0]
            spans.append((start, end))
        on_progress(min(block_start + _BLOCK_SECONDS, audio.seconds))
    return [(start, end) for start, end in spans if end - start >= _MIN_SPEECH]
