"""Measures how loud sound is, and raises its quiet stretches."""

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
_MAX_LOCAL_GAIN = 50


def normalised(samples: Samples) -> Samples:
    """Scale all the samples alike, so that the loudest is near full scale."""
    peak = float(np.abs(samples).max(initial=0))
    return samples * min(_PEAK / peak, _MAX_OVERALL_GAIN) if peak else samples


def levelling_gain(samples: Samples) -> Samples:
    """Return, for each of these normalised samples, the gain that brings a quiet speaker near a loud one."""
    from scipy.ndimage import maximum_filter1d, uniform_filter1d

    if not len(samples):
        return samples
    peaks = np.abs(_frames(samples)).max(axis=1)
    envelope = uniform_filter1d(maximum_filter1d(peaks, _LEVEL_FRAMES), _LEVEL_FRAMES)
    gain = _QUIET_PEAK / envelope.clip(_QUIET_PEAK / _MAX_LOCAL_GAIN, _QUIET_PEAK)
    middles = (np.arange(len(gain)) + 0.5) * _FRAME_SAMPLES
    return np.asarray(np.interp(np.arange(len(samples)), middles, gain), np.float32)


def levelled(samples: Samples) -> Samples:
    """Normalise the samples, and raise their quiet stretches."""
    samples = normalised(samples)
    return samples * levelling_gain(samples)


def decibels(samples: Samples) -> Samples:
    """Return the power of each frame of FRAME_SECONDS, relative to full scale."""
    return np.asarray(10 * np.log10(np.mean(_frames(samples) ** 2, axis=1) + 1e-10), np.float32)


def _frames(samples: Samples) -> Samples:
    return np.pad(samples, (0, -len(samples) % _FRAME_SAMPLES)).reshape(-1, _FRAME_SAMPLES)
