"""Downmixes any number of audio channels or tracks to mono without losing the speech."""

from typing import IO

import numpy as np
from numpy.typing import NDArray

Samples = NDArray[np.float32]

_COVARIANCE_DECAY = 0.8  # the share of the running covariance that is kept from one block to the next
_ANTIPHASE_CORRELATION = -0.5  # a channel is inverted if its correlation with the loudest is below this
_MIN_ACTIVE_POWER = 0.01  # a channel is active if it has this share of the loudest channel's power
_BLOCK_BYTES = 2**20


def add_samples(mix: IO[bytes], more: IO[bytes]) -> None:
    """Add one file of mono s16le to another, which grows if it is the shorter."""
    more.seek(0)
    position = 0
    while data := more.read(_BLOCK_BYTES):
        mix.seek(position)
        earlier = np.frombuffer(mix.read(len(data)).ljust(len(data), b"\0"), "<i2")
        both = earlier.astype(np.int32) + np.frombuffer(data, "<i2")
        mix.seek(position)
        position += mix.write(both.clip(-32768, 32767).astype("<i2").tobytes())


class Mixer:
    """Downmixes by the channels' content. It ignores their labels, which are often missing or wrong.

    A plain mean would cancel channels that are wired in opposite phase, and make one active channel among seven
    silent ones very quiet. So channels in opposite phase are inverted, and the sum is divided by the number of active
    channels.
    """

    def __init__(self, channels: int) -> None:
        self._covariance = np.zeros((channels, channels))
        self._weights: NDArray[np.float64] | None = None

    def mix(self, block: Samples) -> NDArray[np.int16]:
        """Mix the next block of about half a second. It is shaped (samples, channels), and full scale is 1."""
        samples = np.nan_to_num(block).clip(-8, 8).astype(np.float64)
        centred = samples - samples.mean(axis=0)
        self._covariance = _COVARIANCE_DECAY * self._covariance + centred.T @ centred
        weights = self._choose_weights()
        previous = weights if self._weights is None else self._weights
        # Keep the polarity of the output when another channel becomes the loudest.
        if weights @ (previous * self._covariance.diagonal()) < 0:
            weights = -weights
        self._weights = weights
        fade = np.linspace(0, 1, len(samples))  # a sudden change of weights would click
        mono = (samples @ previous) * (1 - fade) + (samples @ weights) * fade
        return np.rint(mono * 32768).clip(-32768, 32767).astype(np.int16)

    def _choose_weights(self) -> NDArray[np.float64]:
        power = self._covariance.diagonal()
        loudest = power.argmax()
        antiphase = self._covariance[loudest] < _ANTIPHASE_CORRELATION * np.sqrt(power * power[loudest])
        return np.where(antiphase, -1.0, 1.0) / int(np.count_nonzero(power >= _MIN_ACTIVE_POWER * power[loudest]))
