"""Exact scans through torch, for when they are asked of a GPU."""

import torch

from crosscut.base.devices import DeviceError, gpu_errors
from crosscut.base.packed import PackedMatrix
from crosscut.base.vectors import Vectors, chunks


class DeviceScan:
    """A matrix is copied to the device when it is first scanned, and stays there."""

    def __init__(self, device: str) -> None:
        self._device = device
        self._held: dict[PackedMatrix, torch.Tensor] = {}

    @gpu_errors()
    def __call__(self, matrix: PackedMatrix, vectors: Vectors) -> Vectors:
        try:
            if matrix not in self._held:
                copy = torch.empty(matrix.shape, device=self._device)
                for rows in chunks(len(matrix), 65_536):
                    copy[rows] = torch.tensor(matrix[rows])
                self._held[matrix] = copy
            return (self._held[matrix] @ torch.tensor(vectors.T, device=self._device)).cpu().numpy()
        except torch.OutOfMemoryError as error:
            raise DeviceError("the vectors do not fit in the GPU's memory: use --device cpu") from error
