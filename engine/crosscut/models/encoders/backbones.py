"""torchvision's ImageNet networks."""

import pickle
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from urllib.error import URLError

import numpy as np
import torch
from PIL.Image import Image
from safetensors import SafetensorError
from safetensors.torch import load_file
from torchvision import models
from torchvision.transforms.functional import center_crop, resize

from crosscut.base.downloads import checked_path, fetch_model
from crosscut.base.errors import CrosscutError
from crosscut.base.progress import Progress
from crosscut.base.torch_guards import for_inference
from crosscut.base.vectors import Vectors, unit
from crosscut.models.encoders.batching import Batcher
from crosscut.models.encoders.pixels import Pixels, normalised, pixels_of

_CONCEPTS = 10


class _ImageNet:
    def __init__(
        self, architecture: str, weights: str | None, device: str, progress: Progress, revision: str | None
    ) -> None:
        self._network = for_inference(pretrained_network(architecture, weights, progress, revision), device)
        self._preset = models.get_model_weights(architecture).DEFAULT.transforms()
        self._device, self._batched = torch.device(device), Batcher(device, 8, 64 * 2**20)

    def _outputs(self, pictures: Sequence[Image]) -> Vectors:
        preset = self._preset
        resized = (resize(picture, preset.resize_size, preset.interpolation) for picture in pictures)
        return self._batched(self._forward, pixels_of([center_crop(picture, preset.crop_size) for picture in resized]))

    def _forward(self, pixels: Pixels) -> Vectors:
        inputs = normalised(pixels, self._preset.mean, self._preset.std, self._device)
        outputs: Vectors = self._network(inputs).float().cpu().numpy()
        return outputs


class Backbone(_ImageNet):
    """The last hidden layer."""

    def __init__(
        self, architecture: str, weights: str | None, device: str, progress: Progress, revision: str | None
    ) -> None:
        super().__init__(architecture, weights, device, progress, revision)
        if hasattr(self._network, "fc"):
            self._network.fc = torch.nn.Identity()
        else:
            self._network.classifier[-1] = torch.nn.Identity()

    def encode(self, pictures: Sequence[Image]) -> Vectors:
        return unit(self._outputs(pictures))


class Classifier(_ImageNet):
    """The numbers of each picture's likeliest classes, sorted."""

    def encode(self, pictures: Sequence[Image]) -> Vectors:
        return np.sort(np.argsort(-self._outputs(pictures))[:, :_CONCEPTS]).astype(np.float32)


def pretrained_network(architecture: str, weights: str | None, progress: Progress, revision: str | None = None) -> Any:
    network = models.get_model(architecture)
    try:
        network.load_state_dict(_state(architecture, weights, progress, revision))
    except URLError as error:
        raise CrosscutError(
            f"the weights of {architecture} are not cached and cannot be downloaded: "
            f"connect once, or name a weights file as {architecture}:FILE"
        ) from error
    except (RuntimeError, TypeError, EOFError, pickle.UnpicklingError, SafetensorError) as error:
        raise CrosscutError(f"{weights} does not hold weights for torchvision's {architecture}") from error
    return network


def _state(architecture: str, weights: str | None, progress: Progress, revision: str | None) -> Any:
    if weights is None:
        progress.end()
        published = models.get_model_weights(architecture)[revision or "DEFAULT"]
        return published.get_state_dict(check_hash=True, weights_only=True)
    if Path(weights).is_file():
        file = checked_path(weights, revision)
    else:
        file = fetch_model(weights, progress, revision) / "model.safetensors"
    if file.suffix == ".safetensors":
        return load_file(file)
    return torch.load(file, map_location="cpu", weights_only=True)
