"""Checks of what is trained on a GPU. Dropout is off wherever two devices must give the same network."""

import tempfile
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import torch
from torch.utils.data import DataLoader, TensorDataset

from crosscut.base.progress import Progress
from crosscut.base.vectors import unit
from crosscut.domain.adhoc_settings import CaptionTraining, SearchTraining
from crosscut.domain.settings import Training
from crosscut.gpu import inputs, random_models
from crosscut.gpu.measuring import Measurement, Setup, Speed, relative_error, timed
from crosscut.models.fusion.bidnn import BiDNNModule
from crosscut.models.fusion.fit import Pairs
from crosscut.models.fusion.training import train_network


class _LastLoss(Progress):
    def loss(self, value: float) -> None:
        self.value = value


def _pairs(count: int) -> Pairs:
    """Of the paper's shape: 100 numbers for speech and 4,096 for pictures."""
    random = np.random.default_rng(0)
    speech = unit(random.standard_normal((count, 100), np.float32))
    visual = unit(np.tanh(speech @ random.standard_normal((100, 4096), np.float32)))
    return Pairs(speech, visual, np.arange(count), np.zeros((count, 2)))


def _training(setup: Setup) -> Training:
    return Training(hidden=32, central=16, rate=0.003) if setup.small else Training()


def check_fusion(setup: Setup) -> Measurement:
    """Each kind of network and optimiser, with a held-out trial and a short last batch."""
    pairs, usual, errors = _pairs(850), replace(_training(setup), dropout=0, epochs=3), []
    for training in (
        usual,
        replace(usual, optimiser="sgd", rate=5),  # a rate at which so few steps change the network
        replace(usual, fusion="untied"),
        replace(usual, fusion="autoencoder"),
    ):
        networks = [train_network(pairs, training, device, Progress())[0] for device in (setup.device, "cpu")]
        errors.append(relative_error(*(network.to_visual(pairs.speech[:]) for network in networks)))
    return Measurement(float(np.max(errors)), 0.02)


def check_bidnn_speed(setup: Setup) -> Measurement:
    """With the default settings, dropout included, it must reach the loss that an eager float32 loop reaches."""
    count, epochs = (3000, 3) if setup.device == "cpu" else (30_000, 10)
    pairs, progress = _pairs(count), _LastLoss()
    training = replace(_training(setup), stop_early=False, epochs=epochs)
    train = partial(train_network, device=setup.device, progress=progress)
    train(_pairs(500), replace(training, epochs=1))  # these two load the kernels
    _eager_loop(_pairs(500), replace(training, epochs=1), setup.device, resident=False)

    _, seconds = timed(partial(train, pairs, training))
    baselines = {"an eager loop with a DataLoader": False}
    if setup.device != "cpu":
        baselines["one with its data on the GPU"] = True
    speeds = []
    for baseline, resident in baselines.items():
        loss, eager_seconds = timed(partial(_eager_loop, pairs, training, setup.device, resident))
        speeds.append(Speed(count * epochs / seconds, count * epochs / eager_seconds, "samples", baseline))
    return Measurement(abs(progress.value / loss - 1), 0.1, tuple(speeds))


def _eager_loop(pairs: Pairs, training: Training, device: str, resident: bool) -> float:
    """The usual loop, and its last epoch's mean loss. `resident` moves all the data to the device first."""
    module = BiDNNModule(100, 4096, training.hidden, training.central, training.dropout).to(device)
    optimiser = torch.optim.AdamW(module.parameters(), training.rate)
    data = TensorDataset(
        *(torch.from_numpy(x[:]).to(device if resident else "cpu") for x in (pairs.speech, pairs.visual))
    )
    for _ in range(training.epochs):
        batches: Iterable[tuple[torch.Tensor, ...]] = DataLoader(data, training.batch, shuffle=True)
        if resident:
            batches = (data[rows] for rows in torch.randperm(len(data), device=device).split(training.batch))
        losses = []
        for speech, visual in batches:
            optimiser.zero_grad()
            loss = module.loss(speech.to(device), visual.to(device))
            loss.backward()
            optimiser.step()
            losses.append(loss.item())
    return float(np.mean(losses))


def check_w2vv(setup: Setup) -> Measurement:
    from crosscut.models.w2vv.training import CaptionedClips, train_w2vv

    texts = inputs.sentences(200 if setup.small else 2000, 12)
    bags = np.array([[word in text.split() for word in inputs.WORDS] for text in texts], np.float32)
    features = unit(bags @ np.random.default_rng(0).standard_normal((len(inputs.WORDS), 768), np.float32))
    data = CaptionedClips(texts, np.arange(len(texts)), features, np.arange(len(texts)))
    settings = SearchTraining(dropout=0, averaging=0.5, epochs=2)
    if setup.small:
        settings = replace(settings, common=32, gru=16, word_size=16)
    train = partial(train_w2vv, data, settings, progress=Progress())
    train(setup.device)  # loads the kernels
    ((ours, _), seconds), ((theirs, _), cpu_seconds) = (timed(partial(train, one)) for one in (setup.device, "cpu"))
    count = len(texts) * settings.epochs
    speed = Speed(count / seconds, count / cpu_seconds, "captions", "the CPU")
    return Measurement(relative_error(ours.encode(texts[:100]), theirs.encode(texts[:100])), 0.2, (speed,))


def check_attention_captioner(setup: Setup) -> Measurement:
    """Compares the held-out losses, and then where one trained model looks as it describes a picture."""
    from crosscut.models.captioning.captioners import load_captioner
    from crosscut.models.captioning.training import train_captioner

    pictures, folder = inputs.pictures(8 if setup.small else 96), Path(tempfile.mkdtemp(dir=setup.scratch))
    captions, texts = {}, inputs.sentences(4, 10)
    for number, picture in enumerate(pictures):
        picture.save(path := folder / f"{number}.jpg")
        captions[path] = [texts[0], texts[0], texts[number % len(texts)]]
    settings = CaptionTraining(random_models.imagenet(setup, "resnet101"), dropout=0, epochs=5, min_count=1)
    if setup.small:
        settings = replace(settings, hidden=16)
    train = partial(train_captioner, captions, progress=Progress())
    train(replace(settings, epochs=1), setup.device)  # loads the kernels
    (model, curve), seconds = timed(partial(train, settings, setup.device))
    (_, cpu_curve), cpu_seconds = timed(partial(train, settings, "cpu"))

    (file := folder / "captioner").write_bytes(model)
    ours, theirs = (
        load_captioner(str(file), 3, one, Progress()).describe(pictures[0]) for one in (setup.device, "cpu")
    )
    assert ours.attention is not None and theirs.attention is not None
    errors = list(np.abs(np.divide(curve, cpu_curve) - 1))
    errors.append(np.abs(ours.attention - theirs.attention).sum(axis=1).max() if ours.text == theirs.text else 1)
    count = len(pictures) * settings.epochs
    return Measurement(
        float(np.max(errors)), 0.05, (Speed(count / seconds, count / cpu_seconds, "pictures", "the CPU"),)
    )
