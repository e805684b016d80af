"""Makes one training step on rows of data that is already on the device, without synchronising with the host."""

from collections.abc import Callable

import torch
from torch import Tensor

Loss = Callable[[Tensor], Tensor]
_WARM_UP = 3  # steps before the capture, in which the optimiser makes its state and cuBLAS its workspace


class Stepper:
    """When called with row numbers, makes one optimiser step on them and returns the loss."""

    def __init__(self, loss: Loss, optimiser: torch.optim.Optimizer) -> None:
        self._loss, self._optimiser = loss, optimiser

    def __call__(self, rows: Tensor) -> Tensor:
        self._optimiser.zero_grad()
        loss = self._loss(rows)
        loss.backward()
        self._optimiser.step()
        return loss.detach()


class GraphedStepper(Stepper):
    """Replays a full batch's kernels as one CUDA graph. The first steps and short batches run as usual."""

    def __init__(self, loss: Loss, optimiser: torch.optim.Optimizer, batch: int, device: torch.device) -> None:
        super().__init__(loss, optimiser)
        self._rows = torch.zeros(batch, dtype=torch.long, device=device)
        self._stream, self._steps = torch.cuda.Stream(device), 0
        self._captured: tuple[torch.cuda.CUDAGraph, Tensor] | None = None

    def __call__(self, rows: Tensor) -> Tensor:
        self._steps += 1
        with torch.cuda.device(rows.device):
            if self._steps <= _WARM_UP:  # on a side stream, as capturing requires
                self._stream.wait_stream(torch.cuda.current_stream())
                with torch.cuda.stream(self._stream):
                    loss = super().__call__(rows)
                torch.cuda.current_stream().wait_stream(self._stream)
                return loss
            if len(rows) != len(self._rows):
                return super().__call__(rows)
            self._rows.copy_(rows)
            if self._captured is None:
                self._optimiser.zero_grad()
                graph = torch.cuda.CUDAGraph()
                # By default, any other thread that used a GPU meanwhile would spoil the capture.
                with torch.cuda.graph(graph, stream=self._stream, capture_error_mode="thread_local"):
                    self._captured = graph, super().__call__(self._rows)
            self._captured[0].replay()
            return self._captured[1]
