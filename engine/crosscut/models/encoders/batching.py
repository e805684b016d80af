"""Runs a network over inputs in batches that fit its device, in mixed precision on a GPU."""

import threading
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import numpy as np
import torch
from numpy.typing import NDArray

from crosscut.base.devices import DeviceError, gpu_errors, opted_into
from crosscut.base.vectors import Vectors

Inputs = TypeVar("Inputs", bound=Sequence[Any] | NDArray[Any])
_LARGEST = 256


class Batcher:
    """`item_bytes` is about what one input needs on a GPU. A batch that does not fit is halved, and stays so.

    Several threads may call it. They take turns, so that the device holds one batch at a time.
    """

    def __init__(self, device: str, on_cpu: int, item_bytes: int) -> None:
        self._device, self._kind, self._turn = device, torch.device(device).type, threading.Lock()
        self.size, self.half_precision = on_cpu, False
        if self._kind == "cuda":
            self.size = max(1, min(torch.cuda.mem_get_info(device)[0] // 2 // item_bytes, _LARGEST))
            self.half_precision = opted_into("half")

    def __call__(self, encode: Callable[[Inputs], Vectors], inputs: Inputs) -> Vectors:
        parts, done = [], 0
        with self._turn, gpu_errors(self._device):
            while done < len(inputs):
                try:
                    parts.append(self._encode(encode, inputs[done : done + self.size]))
                    done += len(parts[-1])
                except torch.OutOfMemoryError as error:
                    if (failed := min(self.size, len(inputs) - done)) == 1:
                        raise DeviceError(f"{self._device} is out of memory: free some, or use --device cpu") from error
                    self.size = failed // 2
        return np.concatenate(parts)

    def _encode(self, encode: Callable[[Inputs], Vectors], batch: Any) -> Vectors:
        """float16 is closer to float32 than bfloat16 is, but ends at 65,504. A network that passes that gives it up."""
        with torch.inference_mode(), torch.autocast(self._kind, torch.float16, enabled=self.half_precision):
            vectors = encode(batch)
        if self.half_precision and not np.isfinite(vectors).all():
            self.half_precision = False
            return self._encode(encode, batch)
        return vectors
