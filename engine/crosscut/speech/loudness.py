"""Measures how loud sound is, raises its quiet stretches, and suppresses the music in it."""

import numpy as np
from numpy.typing import NDArray

from crosscut.domain.media import SAMPLE_RATE

Samples = NDArray[np.float32]

_FRAME_SAMPLES = 320
FRAME_SECONDS = _FRAME_SAMPLES / SAMPLE_RATE
_PEAK = 0.9
_MAX_OVERALL_GAIN = 30
_LEVEL_FRAMES = 51  # about a second, so that the gain follows a speaker and not a syllable
_QUIET_PEAK = 0.25  # stretches with a lower peak are raised to this one
_LEVELLED_PEAK = 0.7  # for Whisper, which hears best when all the speakers are equally loud
_MAX_LOCAL_GAIN = 50
_NEEDED_GAIN = 3  # Whisper does not mind a smaller difference in level
_TONE_FFT = 1024
_TONE_FRAMES = 21  # about 0.7 s; a note holds its pitch for this long, and a voice does not


def normalised(samples: Samples) -> Samples:
    """Scale all the samples alike, so that the loudest is near full scale."""
    peak = float(np.abs(samples).max(initial=0))
    return samples * min(_PEAK / peak, _MAX_OVERALL_GAIN) if peak else samples


def levelling_gain(samples: Samples, peak: float = _QUIET_PEAK) -> Samples:
    """Return, for each of these normalised samples, the gain that brings a quiet speaker near a loud one."""
    from scipy.ndimage import maximum_filter1d, uniform_filter1d

    if not len(samples):
        return samples
    peaks = np.abs(_frames(samples)).max(axis=1)
    envelope = uniform_filter1d(maximum_filter1d(peaks, _LEVEL_FRAMES), _LEVEL_FRAMES)
    gain = peak / envelope.clip(peak / _MAX_LOCAL_GAIN, peak)
    middles = (np.arange(len(gain)) + 0.5) * _FRAME_SAMPLES
    return np.asarray(np.interp(np.arange(len(samples)), middles, gain), np.float32)


def levelled(samples: Samples) -> Samples:
    """Normalise the samples, and raise their quiet stretches if any is much quieter than the rest."""
    samples = normalised(samples)
    if np.count_nonzero(levelling_gain(samples) >= _NEEDED_GAIN) > SAMPLE_RATE / 2:
        return samples * levelling_gain(samples, _LEVELLED_PEAK)
    return samples


def without_tones(samples: Samples) -> Samples:
    """Suppress sustained notes: at each frequency, take away what stays level over time."""
    from scipy.ndimage import median_filter
    from scipy.signal import istft, stft

    _, _, spectrum = stft(samples, nperseg=_TONE_FFT)
    amplitude = np.abs(spectrum)
    # The rows are filtered as one long row, since SciPy is many times faster in one dimension.
    sustained = median_filter(amplitude.ravel(), _TONE_FRAMES).reshape(amplitude.shape)
    kept = np.clip(1 - 1.2 * sustained / (amplitude + 1e-9), 0.05, 1)
    return np.asarray(istft(spectrum * kept, nperseg=_TONE_FFT)[1][: len(samples)], np.float32)


def decibels(samples: Samples) -> Samples:
    """Return the power of each frame of FRAME_SECONDS, relative to full scale."""
    return np.asarray(10 * np.log10(np.mean(_frames(samples) ** 2, axis=1) + 1e-10), np.float32)


def _frames(samples: Samples) -> Samples:
    return np.pad(samples, (0, -len(samples) % _FRAME_SAMPLES)).reshape(-1, _FRAME_SAMPLES)
