"""Helpers that control torch's random state, precision and errors for a piece of work."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TypeVar

import torch

from crosscut.base.devices import DeviceError, gpu_errors, release_gpu_memory

M = TypeVar("M", bound=torch.nn.Module)


@contextmanager
def seeded(seed: int, device: torch.device) -> Iterator[None]:
    """Seed torch within the block, and afterwards restore the random state of the program that called Crosscut."""
    gpus = [device] if device.type == "cuda" else []
    with torch.random.fork_rng(gpus):
        torch.default_generator.manual_seed(seed)
        for gpu in gpus:
            torch.cuda.default_generators[gpu.index].manual_seed(seed)
        yield


@contextmanager
def guarded_training() -> Iterator[None]:
    """Wrap a whole training run, to report a GPU's failure in one line and to free the GPU's memory at the end."""
    with gpu_errors():
        try:
            yield
        except torch.OutOfMemoryError as error:
            raise DeviceError("the GPU is out of memory: choose smaller layers or batches, or --device cpu") from error
        finally:
            release_gpu_memory()


@contextmanager
def tensor_float_32() -> Iterator[None]:
    """Let a GPU multiply float32 matrices on its tensor cores, which keep 10 bits of each mantissa."""
    before = torch.backends.cuda.matmul.fp32_precision
    torch.backends.cuda.matmul.fp32_precision = "tf32"
    try:
        yield
    finally:
        torch.backends.cuda.matmul.fp32_precision = before


def for_inference(network: M, device: str) -> M:
    """Move a network to the device, and put it in evaluation mode."""
    with gpu_errors(device):
        return network.to(device).eval()
