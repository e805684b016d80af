"""A coarse spectrogram of a sound track, by which the same sound is recognised in another file."""

from collections.abc import Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from crosscut.domain.media import SAMPLE_RATE
from crosscut.speech.audio import Audio

Spectrum = NDArray[np.float32]

STEP = 0.1  # seconds from one row to the next
_WINDOW = 2 * round(STEP * SAMPLE_RATE)
_BAND_EDGES = np.geomspace(100, 4000, 17)  # hertz; a lossy codec may drop what lies higher
_BLOCK = 120  # seconds read at a time
_STRETCH = 20  # rows that are compared at a time
_LARGEST_SHIFT = 2  # rows; containers disagree about the silence with which a codec starts
_LARGEST_DIFFERENCE = 0.18  # the samples' remuxes reach 0.12, and other speech in the same voice starts at 0.29
_SILENCE = 1e-4  # the amplitude below which differences are noise


def spectrum_of(audio: Audio) -> Spectrum:
    """The amplitude in each band of frequencies, with a row for each `STEP`."""
    edges = np.round(_BAND_EDGES * _WINDOW / SAMPLE_RATE).astype(int)
    taper = np.hanning(_WINDOW).astype(np.float32)
    rows: list[Spectrum] = [np.zeros((0, len(edges) - 1), np.float32)]
    for start in range(0, int(audio.seconds), _BLOCK):
        samples = audio.read(start, start + _BLOCK + STEP)
        windows = sliding_window_view(samples, _WINDOW)[:: _WINDOW // 2]
        power = np.abs(np.fft.rfft(windows * taper)[:, : edges[-1]]) ** 2
        rows.append((np.sqrt(np.add.reduceat(power, edges[:-1], axis=1)) / _WINDOW).astype(np.float32))
    return np.concatenate(rows)


def combined_spectrum(spectra: Sequence[Spectrum]) -> Spectrum:
    """That of unrelated sounds that are played together. It lasts as long as the longest."""
    if len(spectra) == 1:
        return spectra[0]
    power = np.zeros((max(map(len, spectra)), len(_BAND_EDGES) - 1), np.float32)
    for spectrum in spectra:
        power[: len(spectrum)] += spectrum**2
    return np.sqrt(power)


def sound_alike(one: Spectrum, other: Spectrum) -> bool:
    """Whether every stretch agrees, for as long as both last."""
    return difference(one, other) <= _LARGEST_DIFFERENCE


def difference(one: Spectrum, other: Spectrum) -> float:
    """That of the two seconds that differ most, from 0 to 1, at the shift in time that suits the whole best."""
    one, other = _smoothed(one), _smoothed(other)
    shifts = np.arange(-_LARGEST_SHIFT, _LARGEST_SHIFT + 0.25, 0.25)
    return min(_worst_stretch(_from(one, max(shift, 0)), _from(other, max(-shift, 0))) for shift in shifts)


def _smoothed(spectrum: Spectrum) -> Spectrum:
    """Over three rows, after which it changes slowly enough to be read between rows."""
    power = spectrum.astype(np.float32) ** 2
    smooth: Spectrum = np.sqrt((power[:-2] + 2 * power[1:-1] + power[2:]) / 4)
    return smooth


def _from(spectrum: Spectrum, start: float) -> Spectrum:
    """Its rows from a position that may lie between two of them."""
    first, share = int(start), np.float32(start % 1)
    between: Spectrum = (1 - share) * spectrum[first:-1] + share * spectrum[first + 1 :]
    return between


def _worst_stretch(one: Spectrum, other: Spectrum) -> float:
    if not (rows := min(len(one), len(other))):
        return 1.0
    one, other, stretch = one[:rows], other[:rows], np.ones(min(_STRETCH, rows))
    apart = np.convolve(np.abs(one - other).sum(axis=1), stretch, "valid")
    together = np.convolve((one + other + 2 * _SILENCE).sum(axis=1), stretch, "valid")
    return float((apart / together).max())
