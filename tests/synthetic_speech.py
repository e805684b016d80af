"""Sound to lay the sample videos' narration into."""

import numpy as np

RATE = 16_000


def placed(seconds, *sounds):
    """Silence of this length, with each (time, samples) added to it."""
    mix = np.zeros(round(seconds * RATE), np.float32)
    for time, samples in sounds:
        part = mix[round(time * RATE) :][: len(samples)]
        part += samples[: len(part)]
    return mix


def music(seconds):
    """Chords with overtones that change every second, about as loud as the narration."""
    random, time = np.random.default_rng(1), np.arange(RATE) / RATE
    bars = []
    for root in random.choice([131, 147, 165, 175, 196, 220], int(np.ceil(seconds))):
        notes = [root * ratio * overtone for ratio in (1, 1.26, 1.5) for overtone in (1, 2, 3, 4)]
        chord = sum(np.sin(2 * np.pi * hertz * time) * root / hertz for hertz in notes)
        bars.append(chord * np.minimum(50 * time, 1) * np.exp(-time))
    tune = np.concatenate(bars)[: round(seconds * RATE)]
    return (0.1 * tune / tune.std()).astype(np.float32)
