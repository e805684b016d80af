"""Guards around work in torch: its random state, its precision and its errors."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TypeVar

import torch

from crosscut.base.devices import DeviceError, gpu_errors, release_gpu_memory

M = TypeVar("M", bound=torch.nn.Module)


@contextmanager
def seeded(seed: int, device: torch.device) -> Iterator[None]:
    """Leaves the random state of a program that calls Crosscut as it was."""
    gpus = [device] if device.type == "cuda" else []
    with torch.random.fork_rng(gpus):
        torch.default_generator.manual_seed(seed)
        for gpu in gpus:
            torch.cuda.default_generators[gpu.index].manual_seed(seed)
        yield


@contextmanager
def within_memory() -> Iterator[None]:
    """For a whole training run. It reports a GPU's failure in one line, and frees the GPU's memory at the end."""
    with gpu_errors():
        try:
            yield
        except torch.OutOfMemoryError as error:
            raise DeviceError("the GPU is out of memory: choose smaller layers or batches, or --device cpu") from error
        finally:
            release_gpu_memory()


@contextmanager
def tensor_float_32() -> Iterator[None]:
    """Lets a GPU multiply float32 matrices on its tensor cores, with 10 bits of each mantissa."""
    before = torch.backends.cuda.matmul.fp32_precision
    torch.backends.cuda.matmul.fp32_precision = "tf32"
    try:
        yield
    finally:
        torch.backends.cuda.matmul.fp32_precision = before


def for_inference(network: M, device: str) -> M:
    """Moves a network to its device, in evaluation mode."""
    with gpu_errors(device):
        return network.to(device).eval()
