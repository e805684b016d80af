"""Trains a network: trials on held-out videos choose the number of epochs, then it learns from every pair."""

import math
import statistics
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from itertools import islice

import numpy as np
import torch
from torch import Tensor

from crosscut.base.devices import opted_into
from crosscut.base.errors import CrosscutError
from crosscut.base.progress import Progress
from crosscut.base.torch_guards import guarded_training, seeded, tensor_float_32
from crosscut.base.vectors import Mask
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


@guarded_training()
def train_network(pairs: Pairs, training: Training, device: str, progress: Progress) -> tuple[Network, Fit]:
    speech, visual = torch.from_numpy(pairs.speech).to(device), torch.from_numpy(pairs.visual).to(device)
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
    if len(speech) < _NO_RETRAINING_FROM or not folds:
        progress.begin("training on all videos", epochs)
        with seeded(training.seed, speech.device):
            learning = _epochs(speech, visual, torch.arange(len(speech)), training)
            for epoch, (module, loss) in enumerate(islice(learning, epochs), 1):
                progress.loss(loss)
                progress.advance_to(epoch, f"loss {loss:.5f}")
                if epoch == epochs:
                    network = _to_numpy(module)
    accuracy = pooled([fold for fold in accuracies if fold])
    return network, Fit(epochs, device, curves[0] if curves else (), accuracy)


def _trial(
    speech: Tensor, visual: Tensor, held_out: Mask, training: Training, progress: Progress
) -> tuple[Network, list[float]]:
    """Trains without the held-out rows, and returns the best epoch's network and the held-out loss after each epoch."""
    unseen = torch.from_numpy(held_out).to(speech.device)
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


def _epochs(speech: Tensor, visual: Tensor, seen: Tensor, training: Training) -> Iterator[tuple[Module, float]]:
    """Trains a new module on the rows `seen`, without end.

    After each epoch it yields the module, in evaluation mode, and the mean loss.
    """
    shape = (speech.shape[1], visual.shape[1], training.hidden, training.central, training.dropout)
    module: Module
    if training.fusion == "autoencoder":
        module = AutoencoderModule(*shape).to(speech.device)
    else:
        module = BiDNNModule(*shape, tied=training.fusion != "untied").to(speech.device)
    graphed = speech.is_cuda and opted_into("graphs")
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
        total = speech.new_zeros(())
        with tensor_float_32() if graphed else nullcontext():
            for batch in seen[torch.randperm(len(seen))].to(speech.device).split(training.batch):
                total.add_(step(batch), alpha=len(batch))
        if not math.isfinite(mean := total.item() / len(seen)):
            raise CrosscutError("training diverged: try a lower learning rate")
        yield module.eval(), mean


def _to_numpy(module: Module) -> Network:
    return network_of({name: value.detach().cpu().numpy().copy() for name, value in module.named_parameters()})
