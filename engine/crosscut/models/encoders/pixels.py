"""Pictures to a network's input. They travel to the device as bytes, and are normalised there."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from PIL.Image import Image

Pixels = NDArray[np.uint8]  # picture, row, column, colour


def pixels_of(pictures: Sequence[Image]) -> Pixels:
    """The pictures must be RGB, and all of one size."""
    return np.stack([np.asarray(picture) for picture in pictures])


def normalised(pixels: Pixels, mean: Sequence[float], deviation: Sequence[float], device: torch.device) -> torch.Tensor:
    """Each colour's `mean` and `deviation` are on a scale of 0 to 1. The result has the colours before the rows."""
    scaled = torch.from_numpy(pixels).to(device) / 255
    return ((scaled - scaled.new_tensor(mean)) / scaled.new_tensor(deviation)).permute(0, 3, 1, 2)
