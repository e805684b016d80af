"""Measures how often a translation finds its own segment, on videos that the network did not train on."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from crosscut.base.vectors import Vectors


@dataclass(frozen=True, slots=True)
class TranslationAccuracy:
    """The share of held-out segments whose translation is nearer to the truth than to any other."""

    to_speech: float
    to_visual: float
    chance: float
    segments: int


def translation_accuracy(
    speech: Vectors, visual: Vectors, to_speech: Vectors, to_visual: Vectors
) -> TranslationAccuracy | None:
    """Compares translations with the true vectors.

    No two rows may overlap in time, since a near copy would be neither a right answer nor a fair wrong one.
    """
    if len(speech) < 2:
        return None
    return accuracy_of(to_speech @ speech.T, to_visual @ visual.T)


def accuracy_of(to_speech: Vectors, to_visual: Vectors) -> TranslationAccuracy:
    """Each matrix has a row of scores for each segment's translation, with the right answer on the diagonal."""

    def accuracy(scores: Vectors) -> float:
        as_good = (scores >= scores.diagonal()[:, None]).sum(axis=1)
        return float((as_good == 1).mean())

    return TranslationAccuracy(accuracy(to_speech), accuracy(to_visual), 1 / len(to_speech), len(to_speech))


def pooled(folds: Sequence[TranslationAccuracy]) -> TranslationAccuracy | None:
    """Averages the folds' accuracies, weighted by their numbers of segments."""
    if not folds:
        return None
    sizes = [fold.segments for fold in folds]
    shares = np.average([(fold.to_speech, fold.to_visual, fold.chance) for fold in folds], 0, sizes)
    return TranslationAccuracy(float(shares[0]), float(shares[1]), float(shares[2]), sum(sizes))
