"""Learns an alignment and its BiDNN. What the BiDNN learns is kept only if it translates held-out videos better."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from crosscut.base.progress import Progress
from crosscut.base.vectors import Mask, Matrix, Rows, Vectors, present_rows
from crosscut.models.fusion.aligned_bidnn import AlignedBidnn, CentralLayers, speech_input
from crosscut.models.fusion.alignment import Alignment, References, Translator, shown
from crosscut.models.fusion.fit import FEWEST_PAIRS, Fit, apart
from crosscut.models.fusion.holdout import MOST_HELD_OUT, every_fold
from crosscut.models.fusion.smoothing import VideoHashes
from crosscut.models.fusion.spectrum import Spectrum
from crosscut.models.fusion.translation_accuracy import TranslationAccuracy, accuracy_of, pooled

_LEAST_SHRINKAGE = 4.0  # only directions with several times the mean variance are scaled down much
_MOST_SHRINKAGE = 256.0
_GAINS = (0.1, 0.2, 0.35, 0.5)  # the shares of the score that trials give to the BiDNN
_FOLDS = 5
_FEWEST_MEASURED = 20  # held-out segments; on fewer, no gain can be told from luck
_ENOUGH_MEASURED = 1000  # held-out segments, after which no more folds are tried
_SAMPLE = 30_000  # rows that a covariance is estimated from
_REFERENCES = 2048
_LEAST_SPREAD = 0.02


@dataclass(frozen=True)
class Segments:
    """The centred vectors of all the segments, with zeros for what is missing, and each one's video, start and end."""

    speech: Matrix
    shared: Matrix
    visual: Matrix
    owners: VideoHashes
    times: NDArray[np.float64]


@dataclass(frozen=True)
class Aligned:
    alignment: Alignment
    network: AlignedBidnn
    fit: Fit


def align(segments: Segments, seed: int, progress: Progress) -> Aligned:
    """Some segments must have a `shared` vector, and some pictures. None needs to have both."""
    has_words, has_pictures = present_rows(segments.shared), present_rows(segments.visual)
    paired = np.flatnonzero(has_words & has_pictures)
    folds = every_fold(segments.owners[paired], _FOLDS, seed)
    progress.begin("aligning speech with pictures", len(folds) + 1)
    trials: list[_Trial] = []
    for held_out in folds:
        if sum(len(trial.losses[0]) for trial in trials) >= _ENOUGH_MEASURED:
            break
        if len(rows := apart(paired[held_out], segments.owners, segments.times)[:MOST_HELD_OUT]) > 1:
            seen = ~np.isin(segments.owners, segments.owners[paired[held_out]])
            trials.append(_trial(_Learner(segments, has_words & seen, has_pictures & seen, seed), segments, rows))
        progress.advance_to(len(trials))
    choice = _best_choice(trials)
    learner = _Learner(segments, has_words, has_pictures, seed)
    gain = (0.0, *_GAINS)[choice] if learner.central else 0.0
    trust = pooled([trial.accuracies[choice] for trial in trials])
    return Aligned(learner.alignment(gain), learner.network(gain), Fit(0, "cpu", (), trust, gain))


class _Learner:
    """Learns from the words and the pictures of some of the segments."""

    def __init__(self, segments: Segments, has_words: Mask, has_pictures: Mask, seed: int) -> None:
        self._segments = segments
        order = np.random.default_rng(seed).permutation(len(has_words))
        self._words, self._pictures, pairs = (
            order[mask[order]][:_SAMPLE] for mask in (has_words, has_pictures, has_words & has_pictures)
        )
        visual = Spectrum.of(segments.visual[self._pictures])
        shared, width = Spectrum.of(segments.shared[self._words]), segments.visual.shape[1]
        self._whitenings = (
            shared.whitening(_shrinkage(len(self._words), width)),
            visual.whitening(_shrinkage(len(self._pictures), width)),
        )
        self.central = None
        if len(pairs) >= FEWEST_PAIRS:
            self.central = CentralLayers.learn(self._inputs(pairs), segments.visual[pairs], visual)

    def alignment(self, gain: float) -> Alignment:
        segments, words, pictures = self._segments, self._words[:_REFERENCES], self._pictures[:_REFERENCES]
        translator, visual = (
            Translator.pretrained(segments.speech.shape[1], *self._whitenings),
            segments.visual[pictures],
        )
        if gain and self.central:
            translator = translator.with_bidnn(self.central, gain, visual)
        said = translator.said(segments.speech[words], segments.shared[words])
        scaled = visual * translator.scales(visual)[:, None]
        unrelated = (said[:256] @ scaled.T)[segments.owners[words[:256], None] != segments.owners[pictures]]
        return Alignment(
            translator,
            References(said.astype(np.float16), segments.owners[words]),
            References(scaled.astype(np.float16), segments.owners[pictures]),
            max(float(unrelated.std()) if len(unrelated) else 0, _LEAST_SPREAD),
        )

    def network(self, gain: float) -> AlignedBidnn:
        speech, visual = self._segments.speech[self._words], self._segments.visual[self._pictures]
        central = (
            self.central if gain and self.central else CentralLayers.pretrained(speech.shape[1], *self._whitenings)
        )
        return AlignedBidnn.around(central, self._inputs(self._words), speech, visual)

    def _inputs(self, rows: Rows) -> Vectors:
        return speech_input(self._segments.speech[rows], self._segments.shared[rows])


def _shrinkage(rows: int, dimensions: int) -> float:
    """A small collection is whitened less, because its main directions are its subjects, which links must keep."""
    return float(np.clip((dimensions / max(rows, 1)) ** 2 / 3, _LEAST_SHRINKAGE, _MOST_SHRINKAGE))


@dataclass(frozen=True)
class _Trial:
    """How held-out segments were translated with no gain, and then with each of `_GAINS`.

    A segment's loss is the logarithm of the rank of its own other modality, averaged over both ways.
    """

    accuracies: list[TranslationAccuracy]
    losses: list[Vectors]


def _trial(learner: _Learner, segments: Segments, rows: Rows) -> _Trial:
    trial = _Trial([], [])
    for scores in _scores_by_gain(learner, segments, rows):
        own = scores.diagonal()
        ranks = (scores >= own[:, None]).sum(axis=1), (scores >= own).sum(axis=0)
        trial.losses.append(np.log(ranks).mean(axis=0))
        trial.accuracies.append(accuracy_of(scores.T, scores))
    return trial


def _scores_by_gain(learner: _Learner, segments: Segments, rows: Rows) -> Iterator[Vectors]:
    """Yields the score of each row's words against each row's pictures, just as a model would compute it."""
    visual, owners = segments.visual[rows], segments.owners[rows]
    for gain in (0.0, *_GAINS):
        alignment = learner.alignment(gain)
        said = alignment.said(segments.speech[rows], segments.shared[rows], owners)
        yield said @ shown(visual, alignment.picture_terms(visual, owners)).T


def _best_choice(trials: list[_Trial]) -> int:
    """Returns the position of the best gain, or 0 unless it beats the pretrained alignment by a standard error."""
    if sum(len(trial.losses[0]) for trial in trials) < _FEWEST_MEASURED:
        return 0
    losses = np.hstack([trial.losses for trial in trials])
    best = int(losses.mean(axis=1).argmin())
    improvements = losses[0] - losses[best]
    standard_error = improvements.std(ddof=1) / np.sqrt(len(improvements))
    return best if improvements.mean() > standard_error else 0
