"""Trains a network: trials on held-out videos choose the number of epochs, then it learns from every pair."""

import math
import statistics
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from dataclasses import replace
from itertools import islice

import numpy as np
import torch
from torch import Tensor

from crosscut.base.devices import opted_into
from crosscut.base.errors import CrosscutError
from crosscut.base.progress import Progress
from crosscut.base.torch_guards import guarded_training, seeded, tensor_float_32
from crosscut.base.vectors import Mask, Matrix, chunks
from crosscut.domain.settings import Training
from crosscut.models.fusion.autoencoder import AutoencoderModule
from crosscut.models.fusion.bidnn import BiDNNModule
from crosscut.models.fusion.fit import Fit, Pairs, apart
from crosscut.models.fusion.holdout import MOST_HELD_OUT, held_out_folds
from crosscut.models.fusion.network import Network, network_of
from crosscut.models.fusion.stepping import GraphedStepper, Stepper
from crosscut.models.fusion.translation_accuracy import pooled, translation_accuracy

Module = BiDNNModule | AutoencoderModule

_PATIENCE = 5  # epochs without a gain that end a trial
_MIN_GAIN = 0.001  # the relative fall in the held-out loss that counts as a gain
# With this many pairs the held-out ones would add nothing, so the trial's network is kept.
_NO_RETRAINING_FROM = 30_000
# These two limit a training whose number of epochs the user has not set.
_MOST_EPOCHS = 100
_ENOUGH_PAIRS = 900_000  # it ends with the epoch in which it has seen this many, counting repeats


class _Inputs:
    """One modality's vectors as tensors on a device.

    A GPU gets all of them once. A CPU reads each batch when it is needed, since all may not fit in its memory.
    """

    def __init__(self, matrix: Matrix, device: str) -> None:
        self._matrix, self._on_gpu = matrix, None
        self.width, self.device = matrix.shape[1], torch.device(device)
        if self.device.type != "cpu":
            self._on_gpu = torch.empty(matrix.shape, dtype=torch.float32, device=device)
            self.device = self._on_gpu.device  # this one has the GPU's number
            for rows in chunks(len(matrix)):
                self._on_gpu[rows] = torch.from_numpy(matrix[rows])

    def __getitem__(self, rows: Tensor) -> Tensor:
        if self._on_gpu is not None:
            return self._on_gpu[rows]
        # The copy has torch's own alignment in memory, on which the rounding of a matrix product can depend.
        return torch.tensor(self._matrix[rows.numpy()])


def most_epochs(training: Training, pairs: int) -> int:
    """Returns the user's number of epochs. Without one, a large collection gets few, since each has many steps."""
    if training.epochs or not training.stop_early:
        return training.epochs or _MOST_EPOCHS
    return min(_MOST_EPOCHS, math.ceil(_ENOUGH_PAIRS / pairs))


@guarded_training()
def train_network(pairs: Pairs, training: Training, device: str, progress: Progress) -> tuple[Network, Fit]:
    speech, visual, count = _Inputs(pairs.speech, device), _Inputs(pairs.visual, device), len(pairs.videos)
    training = replace(training, epochs=most_epochs(training, count))
    folds = held_out_folds(pairs.videos, training.seed) if training.stop_early else []
    curves, accuracies = [], []
    for number, held_out in enumerate(folds, 1):
        progress.begin(f"training, trial {number} of {len(folds)}", training.epochs)
        network, curve = _trial(speech, visual, held_out, training, progress)
        rows = apart(np.flatnonzero(held_out), pairs.videos, pairs.times)[:MOST_HELD_OUT]
        x1, x2 = pairs.speech[rows], pairs.visual[rows]
        accuracies.append(translation_accuracy(x1, x2, network.to_speech(x2), network.to_visual(x1)))
        curves.append(tuple(curve))
    epochs = statistics.median_high(map(_best_epoch, curves)) if curves else training.epochs
    if count < _NO_RETRAINING_FROM or not folds:
        progress.begin("training on all videos", epochs)
        with seeded(training.seed, speech.device):
            learning = _epochs(speech, visual, torch.arange(count), training)
            for epoch, (module, loss) in enumerate(islice(learning, epochs), 1):
                progress.loss(loss)
                progress.advance_to(epoch, f"loss {loss:.5f}")
                if epoch == epochs:
                    network = _to_numpy(module)
    accuracy = pooled([fold for fold in accuracies if fold])
    return network, Fit(epochs, device, curves[0] if curves else (), accuracy)


def _trial(
    speech: _Inputs, visual: _Inputs, held_out: Mask, training: Training, progress: Progress
) -> tuple[Network, list[float]]:
    """Trains without the held-out rows, and returns the best epoch's network and the held-out loss after each epoch."""
    unseen = torch.from_numpy(np.flatnonzero(held_out)).to(speech.device)
    x1, x2 = speech[unseen], visual[unseen]
    seen, curve = torch.from_numpy(np.flatnonzero(~held_out)), list[float]()
    with seeded(training.seed, speech.device):
        for module, _ in islice(_epochs(speech, visual, seen, training), training.epochs):
            with torch.no_grad():
                curve.append(module.loss(x1, x2).item())
            progress.loss(curve[-1])
            progress.advance_to(len(curve), f"held-out loss {curve[-1]:.5f}")
            if _best_epoch(curve) == len(curve):
                best = _to_numpy(module)
            elif len(curve) - _best_epoch(curve) >= _PATIENCE:
                break
    return best, curve


def _best_epoch(curve: Sequence[float]) -> int:
    """Returns the last epoch, counted from 1, that made a gain."""
    best = 0
    for epoch, loss in enumerate(curve):
        if loss < curve[best] * (1 - _MIN_GAIN):
            best = epoch
    return best + 1


def _epochs(speech: _Inputs, visual: _Inputs, seen: Tensor, training: Training) -> Iterator[tuple[Module, float]]:
    """Trains a new module on the rows `seen`, without end.

    After each epoch it yields the module, in evaluation mode, and the mean loss.
    """
    shape = (speech.width, visual.width, training.hidden, training.central, training.dropout)
    module: Module
    if training.fusion == "autoencoder":
        module = AutoencoderModule(*shape).to(speech.device)
    else:
        module = BiDNNModule(*shape, tied=training.fusion != "untied").to(speech.device)
    graphed = speech.device.type == "cuda" and opted_into("graphs")
    optimiser = (
        torch.optim.AdamW(module.parameters(), training.rate, fused=True, capturable=graphed)
        if training.optimiser == "adamw"
        else torch.optim.SGD(module.parameters(), training.rate, momentum=0.9, nesterov=True, fused=True)
    )

    def loss(rows: Tensor) -> Tensor:
        return module.loss(speech[rows], visual[rows])

    step = GraphedStepper(loss, optimiser, training.batch, speech.device) if graphed else Stepper(loss, optimiser)
    while True:
        module.train()
        total = torch.zeros((), device=speech.device)
        with tensor_float_32() if graphed else nullcontext():
            for batch in seen[torch.randperm(len(seen))].to(speech.device).split(training.batch):
                total.add_(step(batch), alpha=len(batch))
        if not math.isfinite(mean := total.item() / len(seen)):
            raise CrosscutError("training diverged: try a lower learning rate")
        yield module.eval(), mean


def _to_numpy(module: Module) -> Network:
    return network_of({name: value.detach().cpu().numpy().copy() for name, value in module.named_parameters()})
